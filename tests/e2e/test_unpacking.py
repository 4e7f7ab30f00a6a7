"""A map with many saved entities is filled on another thread, and opens with all of them."""
import json
import unittest

from cluster import ClusterCase
from harness import Case, RpcError, run, wait_for, write_map

COUNT = 3000
RULES = f"""
tw.prefab.define("crate", {{speed = 1, fields = {{load = 1}}}})
function tw.on.load(e)
  tw.state.loads = (tw.state.loads or 0) + 1
  for i = 1, e.first and {COUNT} or 0 do
    tw.entity.spawn("crate", 1.5 + i % 60, 1.5 + i // 60)
  end
end
"""


def write_colony(folder):
    (folder / "colony.lua").write_text(RULES)
    return write_map(folder / "colony.tmx", 64)


def assert_whole(case, server, name, loads):
    case.assertEqual(len(server.call("entity.find", map=name)), COUNT)
    case.assertEqual(server.call("rules.state", map=name), {"loads": loads})


class Alone(Case):
    def setUp(self):
        super().setUp()
        self.colony = str(write_colony(self.folder))
        self.server = self.serve_files(write_map(self.folder / "test.tmx", 8),
                                       "--data", self.folder / "data")
        self.server.call("map.load", path=self.colony)
        self.server.call("map.unload", map="colony")

    def ask_for_load(self):
        stream = self.server.connect_control()
        self.addCleanup(stream.close)
        stream.write(json.dumps({"jsonrpc": "2.0", "id": 1, "method": "map.load",
                                 "params": {"path": self.colony}}).encode() + b"\n")
        stream.flush()
        return stream

    def test_of_two_loads_at_once_one_wins_and_a_recording_follows(self):
        recording = self.folder / "game.rec"
        self.server.call("record.start", path=str(recording))
        answers = [json.loads(stream.readline())
                   for stream in [self.ask_for_load(), self.ask_for_load()]]
        won, lost = sorted(answers, key=lambda answer: "error" in answer)
        self.assertEqual(won["result"]["entities"], COUNT)
        self.assertIn("is taken", lost["error"]["message"])
        assert_whole(self, self.server, "colony", 2)
        tick = self.server.call("time.now", map="colony")["tick"]
        wait_for(lambda: self.server.call("time.now", map="colony")["tick"] > tick + 2)
        self.server.call("record.stop")
        replay = run("replay", recording)
        self.assertEqual(replay.returncode, 0, replay.stdout + replay.stderr)

    def test_a_load_that_fails_keeps_what_is_saved_and_does_not_upset_a_shutdown(self):
        (self.folder / "colony.lua").write_text("error('spoilt')")
        with self.assertRaisesRegex(RpcError, "spoilt"):
            self.server.call("map.load", path=self.colony)
        write_colony(self.folder)
        self.server.call("map.load", path=self.colony)
        assert_whole(self, self.server, "colony", 2)
        self.server.call("map.unload", map="colony")
        self.ask_for_load()

    def test_bodies_in_a_generated_world_stay_where_its_edits_have_made_room(self):
        rules = self.folder / "wilds.lua"
        wilds = {"path": "generated", "name": "wilds", "set": {"rules.file": str(rules)}}
        far = RULES.replace("1.5", "9001.5")
        rules.write_text(far)
        self.assertLess(self.server.call("map.load", **wilds)["entities"], COUNT, "no walls there")
        self.server.call("map.unload", map="wilds", forget=True)
        rules.write_text(far.replace(
            "  for i", "  if e.first then tw.tile.fill(9000, 9000, 64, 64, 0) end\n  for i"))
        self.server.call("map.load", **wilds)
        before = self.server.call("entity.list", map="wilds", limit=2000)
        self.server.call("map.unload", map="wilds")
        self.server.call("map.load", **wilds)
        tick = self.server.call("time.now", map="wilds")["tick"]
        wait_for(lambda: self.server.call("time.now", map="wilds")["tick"] > tick)
        assert_whole(self, self.server, "wilds", 2)
        self.assertEqual(self.server.call("entity.list", map="wilds", limit=2000), before)


class InACluster(ClusterCase):
    def test_a_map_and_an_instance_move_and_outlast_their_node(self):
        cluster = self.cluster(write_colony(self.folder))
        first = cluster.holder("colony")
        first.call("instance.create", of="colony", name="outpost")
        wait_for(lambda: cluster.call("entity.find", map="outpost"))
        heir = next(name for name, node in cluster.nodes.items() if node is not first)
        for name in ("outpost", "colony"):
            first.call("map.move", map=name, node=heir)
            assert_whole(self, cluster.holder(name), name, 2)
        cluster.nodes[heir].call("event.emit", type="saved")
        cluster.nodes[heir].kill()
        cluster.sql(f"UPDATE nodes SET expires = now() WHERE name = '{heir}'")
        for name in ("outpost", "colony"):
            assert_whole(self, cluster.holder(name), name, 3)


if __name__ == "__main__":
    unittest.main()
