"""What the nodes of a cluster share: guilds, bans, chat, events, idempotency keys and calls."""
import json
import threading
import unittest

import postgres
import tileward_pb2 as pb
from cluster import ClusterCase
from follower import follow
from harness import RpcError, Server, run, wait_for, write_map
from test_tickets import SECRET, ticket

RULES = """\
tw.prefab.define("flag", {})

tw.method("pay", {summary = "Adds to the gold."}, function()
  tw.state.gold = (tw.state.gold or 0) + 1
  return tw.state.gold
end)

tw.method("types", {summary = "Reads the log."}, function()
  local types = {}
  for _, event in ipairs(tw.event.list()) do types[#types + 1] = event.type end
  return types
end)
"""


def request(method, /, **params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def send(connection, message):
    connection.write(json.dumps(message).encode() + b"\n")
    connection.flush()


def receive(connection):
    return json.loads(connection.readline())


def batch(node, requests):
    with node.connect_control() as connection:
        send(connection, requests)
        return [response["result"] for response in receive(connection)]


def at_once(*jobs):
    results = [None] * len(jobs)

    def work(place):
        results[place] = jobs[place]()
    threads = [threading.Thread(target=work, args=(place,)) for place in range(len(jobs))]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return results


class Sharing(ClusterCase):
    def start(self, *settings):
        """Gives the nodes that run `town` and `cave`."""
        self.maps = [write_map(self.folder / f"{name}.tmx", 16, spawn=(4.5, 4.5))
                     for name in ("town", "cave")]
        for path in self.maps:
            path.with_suffix(".lua").write_text(RULES)
        (self.folder / "secret").write_text(SECRET)
        self.nodes = self.cluster(*self.maps, settings=(
            f"auth.secret_file={self.folder / 'secret'}", "auth.guests=true", *settings))
        holders = self.nodes.settle(2)
        return holders["town"], holders["cave"]

    def end_session(self, node):
        self.nodes.sql(f"UPDATE nodes SET expires = now() WHERE name = '{node.name}'")

    def number(self, sql):
        return int(self.nodes.sql(sql)[0][0])

    def refuses(self, part, node, method, /, **params):
        with self.assertRaisesRegex(RpcError, part):
            node.call(method, **params)

    def test_guilds_and_bans_are_the_same_on_every_node_and_in_a_backup(self):
        town, cave = self.start()
        tape = self.folder / "cave.tape"
        cave.call("record.start", path=str(tape))
        for name in ("Wolves", "Ravens", "Bears"):
            town.call("guild.create", guild=name)
            self.refuses("already", cave, "guild.create", guild=name.upper())
        cave.call("guild.relate", guild="wolves", other="ravens", relation="ally")
        cave.call("guild.relate", guild="wolves", other="bears", relation="enemy")
        cave.call("territory.claim", map="cave", guild="Bears", x=2, y=2, radius=1)
        flag = cave.call("entity.spawn", map="cave", kind="flag", x=2.5, y=2.5, guild="Bears")
        town.call("guild.disband", guild="Bears")
        self.assertEqual(cave.call("territory.list", map="cave"), [])
        town.call("guild.create", guild="Bears")
        self.assertNotIn("guild", cave.call("entity.get", map="cave", id=flag))
        town.call("ban.add", account="eve", reason="cheating")
        town.call("ban.add", address="192.0.2.0/24")
        cave.call("ban.remove", address="192.0.2.0/24")
        self.assertEqual(town.call("event.emit", type="paid", idempotency_key="k"), 0)

        def view(server):
            return ([guild["name"] for guild in server.call("guild.list")],
                    server.call("guild.get", guild="Wolves")["relations"], server.call("ban.list"),
                    server.call("event.emit", type="paid", idempotency_key="k"),
                    [(event["seq"], event["type"]) for event in server.call("event.list")
                     if event["type"] != "events.restored"])

        expected = view(town)
        self.assertEqual(expected[:3], (["Wolves", "Ravens", "Bears"], {"Ravens": "ally"},
                                        [{"account": "eve", "reason": "cheating"}]))
        self.assertEqual([kind for _, kind in expected[4]].count("guild.disbanded"), 1)
        self.assertEqual(view(cave), expected)
        self.assertEqual(view(self.nodes.start("c")), expected)
        tick = cave.call("status")["tick"]
        wait_for(lambda: cave.call("status")["tick"] > tick)
        cave.call("record.stop")
        replay = run("replay", tape)
        self.assertEqual(replay.returncode, 0, replay.stderr + replay.stdout)

        town.call("backup", to=str(self.folder / "backup"))
        lone = Server(self.folder, *self.maps, "--data", self.folder / "backup")
        self.addCleanup(lone.stop)
        self.assertEqual(view(lone), expected)
        lone.call("guild.create", guild="Foxes")
        self.assertEqual(lone.call("guild.list")[-1]["name"], "Foxes")

    def test_players_on_different_nodes_are_in_one_realm(self):
        town, cave = self.start()
        ada = follow(self, town, ticket=ticket("ada", name="Ada", map="town", guild="Wolves"))
        bob = follow(self, cave, ticket=ticket("bob", name="Bob", map="cave", guild="Wolves"))
        guest = follow(self, cave, map="cave")
        wait_for(lambda: town.call("guild.list")[0]["members"] == 2)
        wait_for(lambda: sum(e["type"] == "player.joined" for e in town.call("event.list")) == 3)
        town.call("guild.join", player=guest.player.id, guild="Wolves")
        ada.say("To arms", pb.SCOPE_GUILD)
        town.call("message.send", guild="Wolves", name="rally", data={"at": 3})
        town.call("broadcast", text="Soon")
        for client in (bob, guest):
            self.assertEqual(client.until(lambda message: message.notices).notices, ["Soon"])
            client.until(lambda _: client.chats and client.customs)
            self.assertEqual([(it.name, it.text) for it in client.chats], [("Ada", "To arms")])

        ids = ada.player.id, bob.player.id
        members = {each["id"]: each for each in town.call("guild.members", guild="Wolves")}
        self.assertEqual((members[ids[0]]["map"], members[ids[1]]["absent"]), ("town", True))
        self.assertEqual(town.call("player.find", account="bob")["map"], "cave")
        self.assertEqual(len(town.call("player.list", map="cave")), 2)
        self.refuses("no player", town, "player.get", id=999999)

        flag = cave.call("entity.spawn", map="cave", kind="flag", x=2.5, y=2.5, owner=ids[1])
        town.call("guild.leave", player=ids[1])
        self.assertNotIn("guild", cave.call("entity.get", map="cave", id=flag))
        town.call("chat.mute", player=ids[1], seconds=600)
        self.assertTrue(cave.call("player.get", id=ids[1])["muted"])
        town.call("ban.add", account="bob")
        self.assertEqual(bob.wait("goodbye").reason, pb.REASON_BANNED)
        town.call("player.kick", id=guest.player.id, reason="Bye")
        self.assertEqual(guest.wait("goodbye").text, "Bye")
        self.assertTrue(town.call("player.find", account="bob")["offline"])

        town.call("map.unload", map="cave")
        town.call("guild.join", player=ids[1], guild="Wolves")
        town.call("map.load", path=str(self.maps[1]))
        self.assertEqual(cave.call("entity.get", map="cave", id=flag)["guild"], "Wolves")

    def test_a_name_that_two_nodes_found_at_once_is_one_guild(self):
        town, cave = self.start()
        clients = [follow(self, town, map="town"), follow(self, cave, map="cave")]
        with town.connect_control() as first, cave.connect_control() as second:
            with postgres.transaction(self.nodes.url, "LOCK last_event"):
                for connection, name, client in zip((first, second), ("Wolves", "WOLVES"), clients):
                    send(connection, [request("guild.create", guild=name),
                                      request("guild.join", player=client.player.id, guild=name)])
                    client.until(lambda _: client.entities[client.me].look.guild_name == name)
            self.assertEqual([receive(each)[0]["result"] for each in (first, second)],
                             ["Wolves", "WOLVES"])
        (guild,), (same,) = town.call("guild.list"), cave.call("guild.list")
        self.assertEqual(guild, same)
        for client in clients:
            client.steer(1, 0)
            client.until(lambda _: client.entities[client.me].look.guild_name == guild["name"])
        clients[0].say("Hello", pb.SCOPE_GUILD)
        clients[1].until(lambda _: clients[1].chats)
        self.assertEqual([client.resets for client in clients], [1, 1])

    def test_every_node_shows_one_log_with_no_gaps(self):
        nodes = self.start("events.kept=150")
        with nodes[0].connect_control() as subscriber:
            send(subscriber, request("event.subscribe", after=0))
            receive(subscriber)

            def emit(node):
                for first in range(0, 60, 10):
                    batch(node, [request("event.emit", type=node.name, data=number)
                                 for number in range(first, first + 10)])
            at_once(*(lambda node=node: emit(node) for node in nodes))
            log = [receive(subscriber)["params"] for _ in range(120)]
        self.assertEqual([event["seq"] for event in log], list(range(1, 121)))
        for node in nodes:
            self.assertEqual([e["data"] for e in log if e["type"] == node.name], list(range(60)))
            self.assertEqual(node.call("event.list"), log)
        self.assertEqual(nodes[0].call("types", map="cave"), [event["type"] for event in log])

        batch(nodes[1], [request("event.emit", type="more")] * 100)
        self.assertEqual(nodes[1].call("event.list", limit=1)[0]["data"], {"count": 70})
        nodes[1].call("event.emit", type="last")
        self.assertEqual(self.number("SELECT min(seq) FROM events"), 71)

    def test_a_key_is_honoured_once_wherever_it_is_sent(self):
        town, cave = self.start("cluster.lease_ms=60000")  # No reservation runs out.
        calls = [request("guild.create", guild=f"G{n}", idempotency_key=f"g{n}") for n in range(30)]
        answers = at_once(lambda: batch(town, calls), lambda: batch(cave, calls))
        self.assertEqual(answers, [[f"G{n}" for n in range(30)]] * 2)
        self.assertEqual(len(town.call("event.list")), 30)
        self.refuses("other parameters", cave, "guild.create", guild="X", idempotency_key="g1")
        self.refuses("say which map", town, "pay")

        # The map changes nodes while the key is being reserved.
        with cave.connect_control() as connection:
            with postgres.transaction(self.nodes.url, "LOCK idempotency_keys"):
                send(connection, request("pay", map="cave", idempotency_key="first"))
                wait_for(lambda: self.number("SELECT count(*) FROM pg_locks WHERE NOT granted"))
                town.call("map.move", map="cave", node=town.name)
            self.assertEqual(receive(connection)["result"], 1)
        town.call("map.move", map="cave", node=cave.name)

        # The call is run on the other node, which is killed before it can save that.
        with town.connect_control() as connection:
            with postgres.transaction(self.nodes.url, "SELECT FROM records WHERE scope = 'cave' "
                                                      "AND kind = 'state' FOR UPDATE"):
                send(connection, request("pay", map="cave", idempotency_key="second"))
                wait_for(lambda: cave.call("rules.state", map="cave", path="gold") == 2)
                cave.kill()
            self.end_session(cave)
            self.assertEqual(receive(connection)["result"], 2)
        for key, gold in (("first", 1), ("second", 2), ("third", 3)):
            self.assertEqual(town.call("pay", map="cave", idempotency_key=key), gold)

    def test_what_is_old_is_dropped_and_a_node_that_missed_it_joins_again(self):
        town, cave = self.start()
        town.call("guild.create", guild="Wolves", idempotency_key="old")
        cave.call("guild.list")
        self.nodes.sql("UPDATE feed SET written = now() - interval '1 hour';"
                       "UPDATE idempotency_keys SET reserved = now() - interval '1 hour';"
                       "INSERT INTO idempotency_keys VALUES (1, 0, now(), 32 << 20);"
                       "INSERT INTO feed SELECT max(seq) + 2, 0, 0, '', '' FROM feed")
        for node in (town, cave):
            wait_for(lambda: node.log().count("joined the cluster") == 2)
            self.assertIn("too far behind", node.log())
        wait_for(lambda: self.number("SELECT count(*) FROM idempotency_keys") == 1)
        self.assertEqual(self.number("SELECT count(*) FROM feed"), 1)
        self.refuses("already", cave, "guild.create", guild="Wolves", idempotency_key="old")


if __name__ == "__main__":
    unittest.main()
