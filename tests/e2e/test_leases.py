"""How a cluster's nodes come by their maps and give them up."""
import json
import re
import time
import unittest
import urllib.error
import urllib.request

import postgres
from cluster import ClusterCase
from harness import RpcError, run, wait_for, write_map
from test_data import receive, request, send
from test_following import write_room

RULES = """\
function tw.on.load(e)
  tw.state.loads = (tw.state.loads or 0) + 1
  tw.state.version = %d
  tw.state.data = e.data
end
"""
CELL = {"layer": "ground", "x": 3, "y": 4}
END_SESSION = "UPDATE nodes SET expires = now() WHERE name = '%s'"


def get(address, path):
    try:
        with urllib.request.urlopen(f"http://{address}{path}") as answer:
            return answer.read().decode()
    except urllib.error.HTTPError as refusal:
        return refusal.read().decode()


def leases(node):
    return {each["name"]: each for each in node.call("cluster.status")["maps"]}


class Leases(ClusterCase):
    def maps(self, *names, folder=None, version=1):
        folder = folder or self.folder
        folder.mkdir(exist_ok=True)
        for name in names:
            (folder / f"{name}.lua").write_text(RULES % version)
        return [write_map(folder / f"{name}.tmx", 16) for name in names]

    def test_maps_are_shared_moved_and_drained_with_nothing_lost(self):
        names = ["w", "x", "y", "z"]
        cluster = self.cluster(*self.maps(*names), nodes="a")
        a = cluster.nodes["a"]
        self.assertEqual(a.maps(), names)
        for name in names:
            a.call("tile.set", map=name, gid=0, **CELL)
        b = cluster.start("b")
        cluster.settle(4)
        self.assertEqual((a.maps(), sorted(b.maps())), (["w", "x"], ["y", "z"]))
        self.assertLess(abs(a.call("status")["tick"] - b.call("status")["tick"]), 200)

        door = {"map": "w", "name": "door", "x": 5.5, "y": 3.5}
        a.call("portal.create", to_map="z", **door)
        self.assertRaisesRegex(RpcError, "no map", a.call, "portal.create", to_map="v", **door)

        epoch = leases(a)["w"]["epoch"]
        moved = a.call("map.move", map="w", node="b")
        self.assertEqual((moved["node"], moved["state"], moved["pinned"]), ("b", "open", True))
        self.assertGreater(moved["epoch"], epoch)
        self.assertIs(cluster.settle(4)["w"], b)
        for params, cause in (({"map": "v", "node": "a"}, "no map"),
                              ({"map": "w", "node": "c"}, "no node")):
            self.assertRaisesRegex(RpcError, cause, a.call, "map.move", **params)

        b.call("drain")
        b.wait()
        self.assertEqual(sorted(a.maps()), names)
        for name in names:
            self.assertEqual(a.call("tile.get", map=name, **CELL)["gid"], 0)
        self.assertEqual(a.call("rules.state", map="w", path="loads"), 3)
        self.assertNotIn("error:", cluster.logs())

    def test_a_node_whose_session_has_ended_starts_afresh_and_its_recording_replays(self):
        cluster = self.cluster(*self.maps("x"), nodes="a", settings=["health.stall_ms=500"])
        a = cluster.nodes["a"]
        metrics = a.call("status")["metrics"]
        path = a.call("record.start", path=str(self.folder / "a.rec"))["path"]
        a.call("tile.set", gid=0, **CELL)
        a.call("instance.create", of="x", name="copy")
        with postgres.transaction(cluster.url, "LOCK cluster IN SHARE MODE"):
            cluster.sql(END_SESSION % "a")
            wait_for(lambda: "stops its 2 maps" in a.log())
            wait_for(lambda: "out of the cluster" in get(metrics, "/readyz"))
            wait_for(lambda: cluster.sql("SELECT 1 FROM pg_locks WHERE NOT granted"))
            time.sleep(0.6)
            self.assertEqual(get(metrics, "/healthz").strip(), "ok")
        wait_for(lambda: sorted(a.maps()) == ["copy", "x"])
        self.assertEqual(a.call("tile.get", map="x", **CELL)["gid"], 0)
        wait_for(lambda: "tileward_cluster_sessions_lost_total 1\n" in get(metrics, "/metrics"))
        a.call("instance.destroy", name="copy")
        wait_for(lambda: list(leases(a)) == ["x"])
        a.call("record.stop")
        result = run("replay", path)
        self.assertEqual(result.returncode, 0, result.stderr + result.stdout)

    def test_a_node_that_has_joined_again_still_ticks_through_a_long_search(self):
        side = 800
        cluster = self.cluster(write_map(self.folder / "x.tmx", side, walls=0.2), nodes="a")
        a = cluster.nodes["a"]
        cluster.sql(END_SESSION % "a")
        wait_for(lambda: "stops its 1 maps" in a.log() and a.maps())
        search = request(2, "path.find", x=0.5, y=0.5, to_x=side - 0.5, to_y=side - 0.5)
        before, found, after = a.exchange(json.dumps(
            [request(1, "time.now"), search, request(3, "time.now")]).encode())
        self.assertTrue(found["result"]["complete"])
        self.assertGreater(after["result"]["tick"], before["result"]["tick"] + 2)

    def test_entities_at_rest_are_not_written_again_by_a_node_that_takes_their_map(self):
        [path] = self.maps("x")
        path.with_suffix(".lua").write_text('tw.prefab.define("flag", {})')
        cluster = self.cluster(path)
        a, b = cluster.nodes.values()
        a.call("entity.spawn", map="x", kind="flag", x=2.5, y=2.5)
        versions = []
        for node in (a, b, a, b):
            node.call("map.move", map="x", node=node.name)
            tick = node.call("status")["tick"]
            wait_for(lambda: node.call("status")["tick"] > tick)
            versions += cluster.sql("SELECT xmin FROM records WHERE kind = 'entity'")
        self.assertEqual(versions[1:], [versions[1]] * 3)

    def test_a_commit_under_an_old_epoch_is_not_written(self):
        cluster = self.cluster(*self.maps("x"), nodes="a")
        a = cluster.nodes["a"]
        a.call("tile.set", gid=1, **CELL)
        cluster.sql("UPDATE leases SET epoch = nextval('cluster_serial')")
        self.assertRaises(RpcError, a.call, "tile.set", gid=0, **CELL)
        wait_for(lambda: a.call("status")["cluster"]["sessions_lost"] and a.maps())
        self.assertIn("leases has been taken", a.log())
        self.assertEqual(a.call("tile.get", **CELL)["gid"], 1)

    def test_a_node_that_can_renew_but_not_save_stops_its_maps(self):
        cluster = self.cluster(*self.maps("x"), nodes="a", settings=["cluster.lease_ms=1000"])
        a = cluster.nodes["a"]
        cluster.sql("ALTER TABLE writers ADD CONSTRAINT no_room CHECK (false) NOT VALID")
        self.assertRaises(RpcError, a.call, "tile.set", gid=0, **CELL)
        wait_for(lambda: re.search("stops its .*no_room", a.log()))
        a.kill()

    def test_a_rolling_upgrade_gives_maps_to_nodes_that_have_been_upgraded(self):
        cluster = self.cluster(*self.maps("x", "y"))
        a, b = cluster.nodes.values()
        [moving] = (name for name, node in cluster.settle(2).items() if node is a)
        c = cluster.start("c", args=self.maps("x", "y", folder=self.folder / "new", version=2))
        a.stop()
        self.assertIs(cluster.holder(moving), c)

    def test_a_portal_to_a_map_that_no_node_has_is_reported(self):
        cluster = self.cluster(write_room(self.folder / "east.tmx", "west"),
                               write_room(self.folder / "west.tmx", "moon"))
        cluster.settle(2)
        warnings = [line for line in cluster.logs().splitlines() if "portal" in line]
        self.assertTrue(warnings and all("moon" in line for line in warnings), warnings)

    def test_instances_open_where_they_are_asked_for_and_outlive_their_node(self):
        cluster = self.cluster(*self.maps("x"))
        a, b = cluster.nodes.values()
        names = [node.call("instance.create", of="x", data=7) for node in (a, b)]
        self.assertEqual((a.maps(), b.maps()), (["x", names[0]], names[1:]))
        self.assertNotEqual(*names)
        b.call("tile.set", map=names[1], gid=0, **CELL)

        # Both claim one name before either can see the other's claim.
        params = {node: {"of": "x", "name": "party", "idempotency_key": node.name}
                  for node in (a, b)}
        with postgres.transaction(cluster.url, "LOCK leases IN SHARE MODE"):
            for node in (a, b):
                send(node.rpc, request(1, "instance.create", **params[node]))
            wait_for(lambda: cluster.sql("SELECT count(*) FROM pg_locks WHERE NOT granted")
                     == [["2"]])
        answers = {node: receive(node.rpc) for node in (a, b)}
        winner, other = (a, b) if "party" in a.maps() else (b, a)
        self.assertEqual(answers[winner]["result"], "party")
        self.assertEqual(answers[other]["error"]["message"], "the name party is taken")
        for node in (a, b):
            self.assertEqual(node.call("instance.create", **params[winner]), "party")
            with self.assertRaisesRegex(RpcError, "the name party is taken"):
                node.call("instance.create", **params[other])
        self.assertNotIn("party", other.maps())
        self.assertIn("elsewhere", [each["state"] for each in other.call("instance.list")])
        other.call("instance.destroy", name="party")
        wait_for(lambda: "party" not in leases(a))

        b.kill()
        cluster.sql(END_SESSION % "b")
        wait_for(lambda: names[1] in a.maps())
        self.assertEqual(a.call("tile.get", map=names[1], **CELL)["gid"], 0)
        self.assertEqual(a.call("rules.state", map=names[1], path="data"), 7)
        self.assertEqual(cluster.sql("SELECT count(*) FROM records WHERE kind = 'instance'"),
                         [["2"]])

    def test_an_instance_is_refused_the_name_of_a_map_that_is_only_saved(self):
        a = self.cluster(*self.maps("x", "y"), nodes="a").nodes["a"]
        a.call("map.unload", map="y")
        with self.assertRaisesRegex(RpcError, "the name y is taken"):
            a.call("instance.create", of="x", name="y")
        self.assertEqual(a.call("instance.list"), [])

    def test_an_instance_that_fails_to_open_is_refused_and_leaves_its_name_free(self):
        first, extra = self.maps("x", "extra")
        cluster = self.cluster(first, nodes="a")
        a = cluster.nodes["a"]
        a.call("map.load", path=str(extra))
        extra.unlink()
        b = cluster.start("b")
        for node in (b, b, a):  # Repeats get the refusal too, though `a` could open it.
            with self.assertRaisesRegex(RpcError, "extra.tmx"):
                node.call("instance.create", of="extra", name="party", idempotency_key="k")
        wait_for(lambda: a.call("instance.list") == b.call("instance.list") == [])
        self.assertEqual(a.call("instance.create", of="extra", name="party"), "party")

    def test_a_loaded_map_is_the_whole_clusters_until_it_is_unloaded(self):
        first, extra = self.maps("x", "extra")
        cluster = self.cluster(first)
        a, b = cluster.nodes.values()
        a.call("map.load", path=str(extra), name="arena", set={"movement.mode": "cells"})
        wait_for(lambda: cluster.sql("SELECT name FROM nodes WHERE offers ->> 'arena' > '' "
                                     "ORDER BY name") == [["a"], ["b"]])
        a.call("map.move", map="x", node="a")
        self.assertIs(cluster.settle(2)["arena"], b)
        self.assertEqual(b.call("map.list")[0]["movement"], "cells")
        self.assertRaisesRegex(RpcError, "taken", a.call, "map.load", path=str(extra), name="arena")
        b.call("tile.set", map="arena", gid=0, **CELL)
        b.call("map.unload", map="arena")
        wait_for(lambda: "arena" not in leases(a))

        extra.with_suffix(".lua").write_text("function tw.on.load() error('not today') end")
        self.assertRaisesRegex(RpcError, "not today", b.call, "map.load", path=str(extra))
        self.maps("extra")
        b.call("map.load", path=str(extra), name="arena")
        self.assertEqual(b.call("tile.get", map="arena", **CELL)["gid"], 0)
        self.assertEqual(list(leases(b)), ["x", "arena"])

    def test_a_node_that_differs_says_so_and_a_reload_is_followed(self):
        cluster = self.cluster(*self.maps("x", "y"), nodes="a")
        a = cluster.nodes["a"]
        b = cluster.start("b", args=self.maps("x", "y", folder=self.folder / "new", version=2))
        wait_for(lambda: b.call("status")["cluster"].get("differs") == {"x": "rules", "y": "rules"})
        self.assertIn("differs from the cluster in the rules of map x", b.log())
        self.assertRaisesRegex(RpcError, "differs in the rules", b.call, "map.move", map="x",
                               node="b")
        self.assertEqual(a.maps(), ["x", "y"])

        self.maps("x", version=2)
        a.call("rules.reload", map="x")
        self.assertEqual(cluster.settle(2), {"x": b, "y": a})
        wait_for(lambda: [node["differs"] for node in a.call("cluster.status")["nodes"]]
                 == [[], ["y"]])
        a.stop()
        self.assertEqual(b.call("rules.state", map="y", path="version"), 2)
        self.assertIn("map y is not as it last ran", b.log())

    def test_what_was_saved_in_a_folder_is_taken_up(self):
        first, extra = self.maps("x", "extra")
        lone = self.serve_files(first, "--data", self.folder / "data")
        lone.call("map.load", path=str(extra))
        name = lone.call("instance.create", of="extra")
        lone.call("tile.set", map=name, gid=0, **CELL)
        tick = lone.call("status")["tick"]
        lone.stop()
        cluster = self.cluster(first, nodes="")
        self.assertEqual(run("data", "copy", self.folder / "data", cluster.url).returncode, 0)
        a = cluster.start("a")
        self.assertEqual(cluster.call("tile.get", map=name, **CELL)["gid"], 0)
        self.assertGreater(a.call("status")["tick"], tick)
        self.assertEqual(a.call("instance.create", of="x"), "x#2")

    def test_a_node_that_cannot_work_says_why_and_does_not_start(self):
        maps = self.maps("x")
        cluster = self.cluster(*maps, nodes="a")
        broken = self.maps("y")[0]
        broken.with_suffix(".lua").write_text("function tw.on.load() error('not today') end")
        for args, cause in ((("--set", "cluster.node=a"), "another node is named a"),
                            (("--set", "cluster.address=nowhere"), "must be HOST:PORT"),
                            (("--set", "cluster.websocket=http://a"), "ws:// or wss://"),
                            ((broken,), "not today")):
            result = run("serve", *args, *maps, "--data", cluster.url, "--listen", "127.0.0.1:0",
                         "--http", "none", "--metrics", "none", "--control", self.folder / "sock")
            self.assertNotEqual(result.returncode, 0, result.stderr)
            self.assertIn(cause, result.stderr.splitlines()[-1])

        a = cluster.nodes["a"]
        wait_for(lambda: leases(a).get("y", {}).get("state") == "orphaned")
        a.call("map.unload", map="y", forget=True)
        wait_for(lambda: list(leases(a)) == ["x"])


if __name__ == "__main__":
    unittest.main()
