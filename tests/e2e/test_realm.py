"""Chat, travel between maps, instances and events, as clients and rules meet them."""
import json
import unittest

import tileward_pb2 as pb
from harness import Case, RpcError, wait_for, write_map
from stock_client import join

PLAYER = """
tw.ability.define("slam", {kind = "area", radius = 1, damage = 5, cooldown = 3600})
tw.prefab.define("player", {health = 100, abilities = {"slam"}})
tw.field.define("gold", "owner")
"""

TOWN = PLAYER + """
function tw.on.leave(e)
    tw.event.emit("town.left", {data = {to = e.to, gold = e.fields.gold}})
end

function tw.on.can_chat(e)
    if e.text == "rude" then return false, "mind your tongue" end
end

function tw.on.chat(e)
    if e.text == "ping" then tw.chat.announce("pong " .. e.scope, {player = e.player}) end
end

function tw.messages.delve(e)
    local name = tw.instance.create("crypt", {data = e.data, linger = 0, home_object = "well"})
    tw.player.move(e.player, {to = name})
end

function tw.messages.cheat(e)
    tw.chat.announce("caught", {player = e.player})
    tw.player.kick(e.player, {reason = "cheating"})
end
"""

CRYPT = PLAYER + """
tw.prefab.define("chest", {fixed = true})

function tw.on.load(e)
    tw.state.name, tw.state.level, tw.state.visits = e.map, e.data and e.data.level or 0, 0
end

function tw.on.join(e)
    tw.state.visits = tw.state.visits + 1
    tw.chat.announce(("level %d, visit %d, from %s"):format(tw.state.level, tw.state.visits,
                                                             e.from or "outside"))
end

function tw.on.leave(e)
    tw.event.emit("crypt.left", {data = e.to})
end

function tw.messages.finish()
    tw.instance.destroy(tw.state.name)
end
"""


def thing(number, name, kind, x, y, size=0, **properties):
    listed = "".join(f'<property name="{key}" value="{value}"/>'
                     for key, value in properties.items())
    return (f'<object id="{number}" name="{name}" type="{kind}" x="{x * 16}" y="{y * 16}" '
            f'width="{size * 16}" height="{size * 16}"><properties>{listed}</properties></object>')


def heard(client, last):
    """The lines that the client has been sent, up to one that is sure to come."""
    if last not in (chat.text for chat in client.chats):
        client.until(lambda _: last in (chat.text for chat in client.chats))
    lines, client.chats = [chat.text for chat in client.chats], []
    return lines


class Realm(Case):
    def write(self, name, size, rules, *objects):
        path = write_map(self.folder / f"{name}.tmx", size, spawn=(2.5, 2.5))
        path.write_text(path.read_text().replace("</objectgroup>",
                                                 "".join(objects) + "</objectgroup>"))
        path.with_suffix(".lua").write_text(rules)
        return path

    def setUp(self):
        super().setUp()
        self.town = self.write("town", 128, TOWN, thing(1, "well", "", 9.5, 9.5),
                               thing(2, "down", "portal", 5, 2, 1, to_map="crypt", to="up"))
        self.crypt = self.write("crypt", 16, CRYPT, thing(1, "loot", "chest", 9.5, 9.5),
                                thing(2, "up", "portal", 7, 7, 1, to_map="town", to="well"))

    def start(self, *settings):
        self.server = self.serve_files(self.town, self.crypt, settings=settings)
        self.call = self.server.call

    def events(self, kind):
        return [event for event in self.call("event.list", after=0) if event["type"] == kind]

    def arrive(self, client, name):
        client.until(lambda message: message.HasField("reset"))
        self.assertEqual(client.map.name, name)
        self.assertEqual(*client.check())

    def test_chat_reaches_its_scope_and_no_further(self):
        self.start("chat.burst=100")
        clients = {name: join(self, self.server, name=name, map="crypt" if name == "away" else "")
                   for name in ("me", "mate", "away", "near", "far")}
        self.call("guild.create", guild="Wolves")
        for player in (1, 2, 3):
            self.call("guild.join", player=player, guild="Wolves")
        self.call("player.teleport", id=5, x=120, y=120)
        for client in clients.values():
            self.assertEqual(*client.check())
        clients["away"].chats.clear()

        me = clients["me"]
        for text, scope in (("local", pb.SCOPE_LOCAL), ("guild", pb.SCOPE_GUILD),
                            ("map", pb.SCOPE_MAP)):
            self.assertEqual(me.say(text, scope).outcome, pb.OUTCOME_DONE)
        self.call("entity.set", map="town", id=me.me, hidden=True)
        me.say("whisper")
        me.say("shout", pb.SCOPE_MAP)
        for name in ("town", "crypt"):
            self.call("chat.announce", map=name, text="end")

        expected = {"me": "local guild map whisper shout", "mate": "local guild map whisper shout",
                    "away": "guild", "near": "local map shout", "far": "map shout"}
        for name, client in clients.items():
            client.until(lambda _, client=client: "end" in (chat.text for chat in client.chats))
            said = [chat for chat in client.chats if chat.text != "end"]
            self.assertEqual(" ".join(chat.text for chat in said), expected[name], name)
            for chat in said:
                unknown = name == "away" or chat.text == "shout"
                self.assertEqual((chat.name, chat.speaker), ("me", 0 if unknown else me.me))

    def test_what_waits_for_a_player_follows_it_to_another_map(self):
        self.start()
        me = join(self, self.server)
        self.call("guild.create", guild="Wolves")
        self.call("guild.join", player=1, guild="Wolves")
        for route in (["crypt"], ["town", "crypt", "town"]):
            here = self.call("player.get", id=1)["map"]
            calls = [(method, {**params, **to})
                     for to in ({"player": 1}, {"guild": "Wolves"}, {"map": here})
                     for method, params in (("chat.announce", {"text": next(iter(to))}),
                                            ("message.send", {"name": next(iter(to))}))]
            calls += [("player.move", {"id": 1, "to": name}) for name in route]
            self.server.exchange(json.dumps([
                {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
                for method, params in calls]).encode())
            self.assertEqual(*me.check())
            self.call("chat.announce", player=1, text="end")
            lines = [line for line in heard(me, "end") if not line.startswith("level")]
            self.assertCountEqual(lines, ["player", "guild", "map", "end"])
            self.assertCountEqual([name for name, _ in me.customs], ["player", "guild", "map"])
            me.customs.clear()

    def test_a_speaker_is_told_why_it_was_not_heard(self):
        self.start("chat.burst=3", "chat.interval_ms=600000")
        me, other = join(self, self.server), join(self, self.server)

        def outcome(*line):
            result = me.say(*line)
            return result.outcome, result.reason

        self.assertEqual(outcome("alone", pb.SCOPE_GUILD), (pb.OUTCOME_NO_GUILD, ""))
        self.assertEqual(outcome("rude"), (pb.OUTCOME_VETOED, "mind your tongue"))
        self.call("chat.mute", player=1)
        self.assertEqual(outcome("gagged"), (pb.OUTCOME_VETOED, "muted"))
        self.call("chat.mute", player=1, seconds=0)
        self.assertEqual(outcome("ping", pb.SCOPE_MAP), (pb.OUTCOME_DONE, ""))
        self.assertCountEqual(heard(me, "pong map"), ["ping", "pong map"])
        self.assertEqual(outcome("again"), (pb.OUTCOME_DONE, ""))
        self.assertEqual(outcome("too much"), (pb.OUTCOME_TOO_FAST, ""))
        self.call("chat.say", map="town", id=other.me, text="end")
        self.assertEqual(heard(other, "end"), ["ping", "again", "end"])

    def test_a_portal_leads_to_another_map_and_back_on_one_connection(self):
        self.start()
        me, watcher = join(self, self.server, name="me"), join(self, self.server)
        self.call("guild.create", guild="Wolves")
        self.call("guild.join", player=1, guild="Wolves")
        self.call("entity.set", map="town", id=me.me, fields={"gold": 7})
        self.call("combat.damage", map="town", id=me.me, amount=30)
        ready_tick = me.act(name="slam").ready_tick
        me.steer(127, 0)
        self.arrive(me, "crypt")
        look = me.entities[me.me].look
        self.assertEqual((look.name, look.guild_name, look.health, me.fields(me.me)),
                         ("me", "Wolves", 70, {"gold": 7}))
        self.assertEqual(heard(me, "level 0, visit 1, from town"), ["level 0, visit 1, from town"])
        again = me.act(name="slam")
        self.assertEqual((again.outcome, again.ready_tick), (pb.OUTCOME_COOLING_DOWN, ready_tick))
        self.assertEqual(*watcher.check())
        self.assertEqual([each.look.name for each in watcher.entities.values()], ["guest-2"])
        self.assertEqual(self.events("town.left")[0]["data"], {"to": "crypt", "gold": 7})

        # It has arrived in the portal that leads back, which it must leave and enter again.
        self.assertEqual(me.go(4 * 256, 7 * 256 + 128).outcome, pb.OUTCOME_DONE)
        me.steer(127, 0)
        self.arrive(me, "town")
        player = self.call("player.get", id=1)
        self.assertEqual((player["x"], player["y"]), (9.5, 9.5))
        self.assertEqual(self.call("status")["connections"], 2)

    def test_rules_make_instances_that_end_when_empty_or_done(self):
        self.start()
        first, second = join(self, self.server), join(self, self.server)
        self.call("tile.set", map="crypt", layer="walls", x=4, y=4, gid=2)
        for path in (self.crypt, self.crypt.with_suffix(".lua")):
            path.unlink()
        for level, client in enumerate((first, second), 1):
            client.tell("delve", {"level": level})
            self.arrive(client, f"crypt#{level}")
            heard(client, f"level {level}, visit 1, from town")
            self.assertCountEqual([each.look.kind for each in client.entities.values()],
                                  ["", "chest"])
        self.assertFalse(self.call("tile.get", map="crypt#1", layer="walls", x=4, y=4)["solid"])
        with self.assertRaisesRegex(RpcError, "instance.destroy"):
            self.call("map.unload", map="crypt#1")

        first.tell("finish", None)
        self.arrive(first, "town")
        self.assertEqual(self.call("player.get", id=1)["x"], 9.5)
        second.close()
        wait_for(lambda: not self.call("instance.list"))
        self.assertEqual([(event["map"], event.get("data")) for event in self.events("crypt.left")],
                         [("crypt#1", "town"), ("crypt#2", None)])
        self.assertEqual(self.call("status")["maps"], ["town", "crypt"])

    def test_deaths_and_kicks_are_events(self):
        self.start()
        me, killer = join(self, self.server, name="me"), join(self, self.server)
        self.call("combat.damage", map="town", id=me.me, amount=100, attacker=killer.me)
        self.assertEqual(wait_for(lambda: self.events("player.died"))[0]["data"],
                         {"player": 1, "name": "me", "killer": 2, "attacker": killer.me})
        me.tell("cheat", None)
        self.assertEqual(me.wait("goodbye").text, "cheating")
        self.assertEqual([chat.text for chat in me.chats], ["caught"])
        self.assertEqual([event["data"]["player"] for event in self.events("player.left")], [1])
        with self.assertRaisesRegex(RpcError, "no event 999"):
            self.call("event.list", after=999)

    def test_a_reload_keeps_rules_state_and_entities(self):
        self.start()
        client = join(self, self.server, map="crypt")
        self.crypt.with_suffix(".lua").write_text("not Lua")
        self.call("map.reload", map="crypt", discard_edits=True)
        self.arrive(client, "crypt")
        self.assertEqual(sum(each.look.kind == "chest" for each in client.entities.values()), 1)
        join(self, self.server, map="crypt")
        heard(client, "level 0, visit 2, from outside")

    def test_broken_rules_fail_a_start_or_a_load_by_file_and_line(self):
        broken = self.write("broken", 8, "local a = 1\nlocal b = a .. nil\n")
        with self.assertRaisesRegex(AssertionError, "broken.lua:2: "):
            self.serve_files(broken)
        self.start()
        with self.assertRaisesRegex(RpcError, "broken.lua:2: "):
            self.call("map.load", path=str(broken))
        self.assertEqual(self.call("status")["maps"], ["town", "crypt"])


if __name__ == "__main__":
    unittest.main()
