"""Players in a cluster: logging in at any node, and going from node to node."""
import contextlib
import json
import random
import socket
import threading
import time
import unittest

import postgres
import tileward_pb2 as pb
from cluster import ClusterCase
from follower import follow, port_of
from harness import Server, run, wait_for
from stock_client import connect, join
from test_regions import properties, thing
from test_sharing import receive, request, send
from test_tickets import SECRET, ticket

RULES = """
local function tell(what, e)
  tw.event.emit("hook." .. what, {data = {player = e.player, other = e.to or e.from,
                                          handover = e.handover}})
end
function tw.on.join(e) tell("join", e) end
function tw.on.leave(e) tell("leave", e) end
function tw.messages.earn(e)
  local gold = (tw.field.get(e.entity, "gold") or 0) + 1
  tw.field.set(e.entity, "gold", gold)
  tw.event.emit("earned", {data = {player = e.player, gold = gold}})
end
"""


def verdict(client):
    """The Goodbye that it gets; or an empty one, if it is let in."""
    return client.until(lambda it: it.HasField("goodbye") or it.HasField("reset")).goodbye


class Wire:
    """Passes connections on to a port, and can cut the near half of one."""

    def __init__(self, case, port):
        self.listener, self.near = socket.create_server(("127.0.0.1", 0)), {}
        self.port, self.sockets = self.listener.getsockname()[1], [self.listener]
        threading.Thread(target=self.accept, args=(port,), daemon=True).start()
        case.addCleanup(lambda: [each.close() for each in self.sockets])

    def accept(self, port):
        with contextlib.suppress(OSError):
            while True:
                pair = self.listener.accept()[0], socket.create_connection(("127.0.0.1", port))
                self.sockets += pair
                self.near[pair[1].getsockname()[1]] = pair[0]
                for ends in pair, pair[::-1]:
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self.carry, args=ends, daemon=True).start()

    def carry(self, source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                sink.sendall(data)

    def cut(self, port_seen_from_afar):
        self.near[port_seen_from_afar].shutdown(socket.SHUT_RDWR)


class Handoff(ClusterCase):
    def setUp(self):
        super().setUp()
        (self.folder / "secret").write_text(SECRET)
        (self.folder / "rules.lua").write_text(RULES)
        self.rules = f"rules.file={self.folder}/rules.lua"
        self.secret = f"auth.secret_file={self.folder}/secret"

    def draw(self, name, *things):
        path = self.folder / f"{name}.tmx"
        path.write_text(
            f'<map width="12" height="12" tilewidth="16" tileheight="16">{properties({})}'
            f'<objectgroup>{thing(99, "", "spawn", (1.5, 2.5, 0, 0))}{"".join(things)}'
            '</objectgroup></map>')
        return path

    def start(self, *settings):
        """Node a runs the town, which is the first map, and node b the cave."""
        self.all = self.cluster(
            self.draw("town", thing(1, "portal", "p", (5, 2, 1, 1), to_map="cave", to="well")),
            self.draw("cave", thing(1, "", "well", (8.5, 9.5, 0, 0))),
            settings=("player.speed=20", self.rules, *settings))
        self.a, self.b = self.all.nodes.values()
        self.move_map("town", self.a)
        self.move_map("cave", self.b)

    def move_map(self, name, node):
        node.call("map.move", map=name, node=node.name)

    def kill(self, node):
        """Its lease runs out at once."""
        node.kill()
        self.all.sql(f"UPDATE nodes SET expires = now() WHERE name = '{node.name}'")

    def players(self, node):
        return {each["id"]: each for name in node.maps()
                for each in node.call("player.list", map=name)}

    def find(self, node, client):
        return wait_for(lambda: self.players(node).get(client.player.id))

    def gold(self, node, client):
        player = self.find(node, client)
        return node.call("field.get", map=player["map"], id=player["entity"], name="gold")

    def story(self, node, player, prefix):
        """What the events of one kind say of the player, each as a few words."""
        def words(event):
            data = event["data"]
            return " ".join([event["type"].removeprefix(prefix), event["map"],
                             *filter(None, [data.get("other") or data.get("from"),
                                            data.get("handover") and "handover"])])
        return [words(event) for event in node.call("event.list", after=0, limit=1000)
                if event["type"].startswith(prefix) and event["data"]["player"] == player]

    def assert_story(self, node, player, prefix, *expected):
        """A client that is slow to follow is away meanwhile, so that is left out."""
        def told():
            return [line for line in self.story(node, player, prefix)
                    if not line.startswith(("away", "resumed"))]
        wait_for(lambda: len(told()) >= len(expected))
        self.assertEqual(told(), list(expected))

    def earn(self, node, client):
        """Waits until it is saved."""
        before = len(self.story(node, client.player.id, "earned"))
        client.tell("earn", None)
        wait_for(lambda: len(self.story(node, client.player.id, "earned")) > before)

    def assert_refused(self, node, reason, part, **hello):
        """Follows redirects."""
        for _ in range(10):
            goodbye = verdict(connect(self, node, **hello))
            if goodbye.reason != pb.REASON_REDIRECTED:
                break
            [node] = (it for it in self.all.running() if it.port == port_of(goodbye.redirect.node))
            hello = {"ticket": goodbye.redirect.ticket}
        self.assertEqual(goodbye.reason, reason, goodbye)
        self.assertIn(part, goodbye.text)

    def test_a_guest_goes_through_a_portal_with_all_that_it_has(self):
        self.start()
        for node in (self.a, self.b):
            node.call("record.start", path=str(self.folder / f"{node.name}.replay"))
        client = follow(self, self.b, name="Ada")
        self.assertEqual(client.port, self.a.port)
        self.assertEqual(sorted(map(port_of, client.welcome.nodes)),
                         sorted([self.a.port, self.b.port]))
        me, key = client.player.id, client.welcome.resume_key
        self.earn(self.a, client)
        self.a.call("guild.create", guild="Wolves")
        self.a.call("guild.join", player=me, guild="Wolves")
        self.a.call("chat.mute", player=me, seconds=600)
        client.post("input", pb.Input(epoch=client.ack.epoch, x=127))
        client.wait("reset")

        self.assertEqual((client.port, client.welcome.resume_key), (self.b.port, key))
        self.assertEqual((client.ack.sequence, client.ack.epoch), (client.sequence, 1))
        found = self.find(self.b, client)
        self.assertEqual([found[it] for it in ("id", "name", "map", "x", "y", "guild", "muted")],
                         [me, "Ada", "cave", 8.5, 9.5, "Wolves", True])
        self.assertEqual((self.gold(self.b, client), self.players(self.a)), (1, {}))
        self.assertEqual(*client.check())
        self.assert_refused(self.a, pb.REASON_UNAUTHORIZED, "used",
                            ticket=client.redirects[-1].ticket)

        namesake = join(self, self.a, name="A D A")
        self.assertEqual(self.find(self.a, namesake)["name"], f"guest-{namesake.player.id}")
        self.assertNotEqual(namesake.player.id, me)

        client.close()
        self.assert_story(self.a, me, "player.", "joined town", "moved cave town", "left cave")
        # Each map's rules hear of it on that map's next tick, so either may be first.
        wait_for(lambda: len(self.story(self.a, me, "hook.")) >= 4)
        self.assertEqual(sorted(self.story(self.a, me, "hook."), key=lambda line: line.split()[1]),
                         ["join cave town", "leave cave", "join town", "leave town cave"])
        self.assert_refused(self.a, pb.REASON_UNAUTHORIZED, "nothing left", resume_key=key)
        self.assertEqual(self.all.sql(
            f"SELECT 1 FROM players WHERE id = {me} UNION SELECT 2 FROM records WHERE key = "
            f"int8send({me}) AND kind IN ('body', 'stubs', 'presence')"), [])
        for node in (self.a, self.b):
            result = run("replay", node.call("record.stop")["path"])
            self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def test_a_ticket_is_good_once_at_any_node_and_replaces_the_last_login(self):
        self.start(self.secret)
        first = ticket("ada", name="Ada", map="cave")
        self.assertEqual(verdict(connect(self, self.a, ticket=first)).reason, pb.REASON_REDIRECTED)
        old = join(self, self.b, ticket=first)
        self.earn(self.b, old)
        for node in (self.a, self.b):
            self.assert_refused(node, pb.REASON_UNAUTHORIZED, "used", ticket=first)
        self.assert_refused(self.a, pb.REASON_REFUSED, "no map is named",
                            ticket=ticket("bob", map="moon"))

        new = follow(self, self.a, ticket=ticket("ada", map="town"))
        self.assertEqual(old.wait("goodbye").reason, pb.REASON_REPLACED)
        self.assertEqual((new.port, new.player.id), (self.b.port, old.player.id))
        self.assert_refused(self.a, pb.REASON_UNAUTHORIZED, "nothing left",
                            resume_key=old.welcome.resume_key)
        new.close()
        self.assert_story(self.a, new.player.id, "player.", "joined cave", "replaced cave",
                          "left cave")

        later = follow(self, self.a, ticket=ticket("ada", map="town"))
        self.assertEqual((later.port, later.player.id), (self.a.port, old.player.id))
        self.assertEqual(self.gold(self.a, later), 1)
        self.a.call("ban.add", account="eve")
        self.assert_refused(self.b, pb.REASON_BANNED, "", ticket=ticket("eve", map="cave"))

    def test_a_watcher_follows_its_map_and_is_replaced_from_any_node(self):
        self.start(self.secret)
        old = follow(self, self.b, ticket=ticket("ada", role="watcher"))
        player = follow(self, self.b, ticket=ticket("ada"))
        self.move_map("town", self.b)
        old.wait("reset")
        player.wait("reset")
        self.assertEqual((old.port, old.me, player.port), (self.b.port, 0, self.b.port))
        self.move_map("cave", self.a)
        new = follow(self, self.b, ticket=ticket("ada", role="watcher", map="cave"))
        self.assertEqual(new.port, self.a.port)
        self.assertEqual(old.wait("goodbye").reason, pb.REASON_REPLACED)
        self.assert_refused(self.b, pb.REASON_UNAUTHORIZED, "nothing left",
                            resume_key=old.welcome.resume_key)
        self.assertEqual(*player.check())

    def test_a_map_that_changes_nodes_takes_its_players_along(self):
        self.start()
        client = follow(self, self.a)
        me = client.player.id
        self.a.call("player.teleport", id=me, x=3.5, y=7.5)
        self.earn(self.a, client)
        self.move_map("town", self.b)
        client.wait("reset")
        self.assertEqual(client.port, self.b.port)
        self.earn(self.b, client)
        self.kill(self.b)
        client.wait("reset")
        found = self.find(self.a, client)
        self.assertEqual((found["id"], found["x"], found["y"]), (me, 3.5, 7.5))
        self.assertEqual(self.gold(self.a, client), 2)
        self.assert_story(self.a, me, "hook.", "join town",
                          *["leave town handover", "join town handover"] * 2)
        self.assert_story(self.a, me, "player.", "joined town")

    def test_a_player_arrives_once_though_its_client_and_the_far_node_do_not(self):
        self.start("auth.grace_ms=600000")
        lost, quitter = join(self, self.a), join(self, self.a)
        self.a.call("player.move", id=lost.player.id, to="cave", object="nowhere")
        self.assertEqual(lost.wait("goodbye").reason, pb.REASON_REDIRECTED)
        found = self.find(self.b, lost)
        self.assertEqual((found["away"], found["x"], found["y"]), (True, 1.5, 2.5))
        self.assert_story(self.a, lost.player.id, "player.", "joined town", "moved cave town",
                          "move_failed cave")

        self.b.kill()
        self.a.call("player.move", id=quitter.player.id, to="cave", x=4.5, y=4.5)
        self.kill(self.b)
        self.assertEqual(self.find(self.a, quitter)["x"], 4.5)
        self.assert_story(self.a, quitter.player.id, "player.", "joined town", "moved cave town")
        back = join(self, self.a, resume_key=lost.welcome.resume_key)
        self.assertEqual(back.player.id, lost.player.id)

    def test_a_client_that_waits_is_told_so_and_loses_nothing(self):
        self.start()
        client = follow(self, self.a)
        with postgres.transaction(self.all.url, "LOCK players IN EXCLUSIVE MODE"):
            early = connect(self, self.a)
            early.wait("welcome")
            refusal = early.say("Anyone?")
        self.assertEqual((refusal.outcome, refusal.reason), (pb.OUTCOME_STALE, "not in play yet"))
        early.wait("reset")
        self.assertEqual(len({early.player.id, client.player.id}), 2)

    def test_a_claim_that_is_written_long_after_its_answer_was_lost_lets_the_player_in(self):
        wire = Wire(self, port := postgres.shared().port)
        self.all = self.cluster(self.draw("town"), nodes="", settings=[self.secret])
        url = self.all.url
        self.all.url = url.replace(f":{port}/", f":{wire.port}/")
        node = self.all.start("a")
        self.all.url = url
        join(self, node, ticket=ticket("ada")).close()
        wait_for(lambda: self.all.sql("SELECT count(login) FROM players") == [["0"]])
        self.all.sql("""
            CREATE SEQUENCE claims;
            CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS
              'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END';
            CREATE FUNCTION tally() RETURNS trigger LANGUAGE plpgsql AS
              'BEGIN PERFORM nextval(''claims''); RETURN NULL; END';
            CREATE CONSTRAINT TRIGGER at_commit AFTER UPDATE ON players INITIALLY DEFERRED
              FOR EACH ROW EXECUTE FUNCTION stall();
            CREATE TRIGGER each AFTER INSERT ON players EXECUTE FUNCTION tally()""")
        with postgres.transaction(url, "SELECT pg_advisory_xact_lock(1)"):
            client = connect(self, node, ticket=ticket("ada"))
            wire.cut(int(wait_for(lambda: self.all.sql(
                "SELECT client_port FROM pg_stat_activity WHERE wait_event = 'advisory'"))[0][0]))
            wait_for(lambda: self.all.sql("SELECT last_value > 1 FROM claims") == [["t"]])
        self.assertEqual(verdict(client), pb.Goodbye())

    def test_a_player_is_not_lost_for_arriving_at_a_full_map(self):
        self.start("limits.entities=2")
        client, _, _ = (follow(self, self.a, map=name) for name in ("town", "cave", "cave"))
        self.assert_refused(self.b, pb.REASON_FULL, "limit", map="cave")
        self.a.call("player.move", id=client.player.id, to="cave")
        client.wait("reset")
        self.assertEqual(len(self.players(self.b)), 3)

    def test_a_draining_node_admits_only_those_who_resume(self):
        node = self.cluster(self.draw("town"), nodes="a").nodes["a"]
        stays, key = join(self, node), join(self, node).welcome.resume_key
        node.call("drain", seconds=600)
        self.assertEqual(verdict(connect(self, node)).reason, pb.REASON_SHUTDOWN)
        join(self, node, resume_key=key)
        self.assertEqual(*stays.check())

    def test_nobody_stays_online_on_a_map_that_is_gone(self):
        town, cave = self.draw("town"), self.draw("cave")
        self.all = self.cluster(town, nodes="a", settings=["auth.grace_ms=600000"])
        a, b = self.all.nodes["a"], self.all.start("b", args=[town, cave])
        self.move_map("town", a)
        saved, unsaved = (follow(self, b, map="cave") for _ in range(2))
        self.assert_story(a, unsaved.player.id, "player.", "joined cave")
        self.kill(b)
        self.all.sql("DELETE FROM records WHERE kind = 'body' "
                     f"AND key = int8send({unsaved.player.id})")
        wait_for(lambda: a.call("cluster.status")["maps"][1]["state"] == "orphaned")
        a.call("map.unload", map="cave")
        self.assertEqual(self.find(a, saved)["map"], "town")
        wait_for(lambda: self.all.sql("SELECT id FROM players") == [[str(saved.player.id)]])

    def test_a_node_knows_of_any_map_that_its_caller_has_been_told_of(self):
        self.start()
        client = follow(self, self.a)
        self.a.freeze()
        name = self.b.call("instance.create", of="cave")
        with self.a.connect_control() as connection:
            with postgres.transaction(self.all.url, "LOCK cluster"):  # The directory needs it.
                send(connection, request("player.move", id=client.player.id, to=name))
                self.a.thaw()
                tick = self.a.call("status")["tick"]
                wait_for(lambda: self.a.call("status")["tick"] > tick + 5)
            self.assertNotIn("error", receive(connection))
        self.assertEqual(self.find(self.b, client)["map"], name)

    def test_an_instance_sends_its_players_home_to_another_node(self):
        self.start()
        client = follow(self, self.a)
        name = self.a.call("instance.create", of="town", home="cave", home_object="well")
        self.a.call("player.move", id=client.player.id, to=name)
        client.wait("reset")
        self.a.call("instance.destroy", name=name)
        client.wait("reset")
        found = self.find(self.b, client)
        self.assertEqual((found["map"], found["x"], found["y"]), ("cave", 8.5, 9.5))

    def test_an_ldtk_reference_leads_to_a_level_on_another_node(self):
        def level(name, *entities):
            things = [{"__identifier": kind, "iid": iid, "defUid": 7, "px": [16 * x, 16 * y],
                       "width": 16, "height": 16, "__pivot": [0, 0], "fieldInstances": fields}
                      for kind, iid, x, y, *fields in entities]
            layer = {"layerDefUid": 1, "__cWid": 10, "__cHei": 10, "entityInstances": things}
            path = self.folder / f"{name}.ldtk"
            path.write_text(json.dumps({
                "defs": {"layers": [{"__type": "Entities", "identifier": "E", "uid": 1,
                                     "gridSize": 16}], "entities": [], "tilesets": []},
                "levels": [{"identifier": "A", "pxWid": 160, "pxHei": 160,
                            "layerInstances": [layer]}]}))
            return path

        reference = {"__identifier": "To", "__type": "EntityRef", "__value": {"entityIid": "far"}}
        self.all = self.cluster(
            level("near", ("Player_spawn", "start", 1, 1), ("Portal", "p", 3, 1, reference)),
            level("far", ("Marker", "far", 7, 6)))
        holders = self.all.settle(2)
        client = follow(self, holders["near"])
        client.post("input", pb.Input(epoch=client.ack.epoch, x=127))
        found = self.find(holders["far"], client)
        self.assertEqual((found["map"], found["x"], found["y"]), ("far", 7.5, 6.5))

    def test_a_player_from_a_copied_folder_keeps_its_id_body_and_spent_tickets(self):
        maps = [self.draw("town"), self.draw("cave")]
        lone = Server(self.folder, *maps, "--data", self.folder / "data", "--set", self.secret,
                      "--set", self.rules)
        self.addCleanup(lone.process.kill)
        spent = ticket("ada", map="cave")
        ada = join(self, lone, ticket=spent)
        self.earn(lone, ada)
        lone.stop()
        self.all = self.cluster(*maps, nodes="", settings=[self.secret, self.rules])
        result = run("data", "copy", self.folder / "data", self.all.url)
        self.assertEqual(result.returncode, 0, result.stderr)
        nodes = [self.all.start(name) for name in "ab"]
        holders = self.all.settle(2)

        self.assert_refused(holders["town"], pb.REASON_UNAUTHORIZED, "used", ticket=spent)
        bob, again = (follow(self, holders["town"], ticket=ticket(sub)) for sub in ("bob", "ada"))
        self.assertEqual((again.player.id, again.port), (ada.player.id, holders["cave"].port))
        self.assertGreater(bob.player.id, ada.player.id)
        self.assertEqual(self.gold(holders["cave"], again), 1)
        self.assert_story(nodes[0], ada.player.id, "hook.", "join cave", "leave cave", "join cave")

    def test_racing_logins_and_moves_leave_one_player_with_all_its_gold(self):
        seed = 1
        rng = random.Random(seed)
        self.start(self.secret)
        nodes = [self.a, self.b]
        client = follow(self, *nodes, ticket=ticket("ada"))
        me = client.player.id

        def the_player():
            """Two nodes cannot be asked at once, so a player seen twice is looked for again."""
            found = [(node, it) for node in nodes if (it := self.players(node).get(me))]
            return len(found) == 1 and "away" not in found[0][1] and found[0]

        for turn in range(1, 13):
            node, player = wait_for(the_player)
            self.earn(node, client)
            rivals = [connect(self, rng.choice(nodes), ticket=ticket("ada", jti=f"{turn}.{n}"))
                      for n in range(rng.randrange(3))]
            time.sleep(rng.random() / 10)  # Some are let in before the move, and some after.
            if rng.random() < 0.7:
                node.call("player.move", id=me, to="cave" if player["map"] == "town" else "town")
            else:
                self.move_map(player["map"], rng.choice(nodes))
            for each in rivals:
                verdict(each)
            client = follow(self, *rng.sample(nodes, 2), ticket=ticket("ada"))
            node, _ = wait_for(the_player)
            self.assertEqual((client.player.id, self.gold(node, client)), (me, turn), seed)
        story = self.story(self.a, me, "player.")
        self.assertEqual([line for line in story if line.startswith(("joined", "left"))],
                         ["joined town"])


if __name__ == "__main__":
    unittest.main()
