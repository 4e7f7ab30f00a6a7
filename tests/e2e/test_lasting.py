"""Whatever a call has changed reads the same after a kill -9, unless docs/saving.md says not.

Each change has a subject of its own, which is on disk beforehand. So one that forgets to ask for
saving is not rescued by another.
"""
import json
import time
import unittest

import postgres
from harness import RpcError, wait_for
from saved_game import SavedGame
from stock_client import join
from test_tickets import ticket

RULES = """
tw.ability.define("slam", {kind = "area", radius = 0.1, damage = 1, cooldown = 3600})
tw.ability.define("jab", {damage = 1})
tw.prefab.define("player", {health = 100, abilities = {"slam"}, death = "stay"})
tw.prefab.define("cart", {speed = 2, health = 100, abilities = {"slam"}, death = "stay"})
tw.prefab.define("wolf", {speed = 0.01, health = 9, leash = 60, abilities = {"jab"}})
tw.prefab.define("moth", {})
tw.prefab.define("den", {spawns = "moth"})
tw.terrain.define("rampart", {layer = "walls", health = 50})
function tw.timers.ring() end
function tw.on.load() tw.state.runs = tw.state.runs or {} end
tw.method("test.note", {summary = "Changes the state."}, function() tw.state.runs[1] = 7 end)
"""

# Each is tried on an entity and on a player: what comes first, if anything, and then the change.
OF_BODIES = [
    [("field.set", {"name": "gold", "value": 7})],
    [("field.set", {"name": "gold", "value": 7}), ("field.remove", {"name": "gold"})],
    [("entity.set", {"speed": 3.5})],
    [("entity.set", {"hidden": True})],
    [("entity.set", {"fields": {"gold": 1}})],
    [("entity.teleport", {"x": 30.5, "y": 30.5})],
    [("combat.set_health", {"health": 80, "max": 250})],
    [("combat.set_abilities", {"abilities": ["jab", "slam"]})],
    [("combat.set_abilities", {"abilities": []})],
    [("combat.use", {"ability": "slam"})],
    [("combat.set_cooldown", {"ability": "slam", "seconds": 3600})],
    [("combat.damage", {"amount": 25})],
    [("combat.damage", {"amount": 25}), ("combat.heal", {"amount": 10})],
    [("combat.hinder", {"slow": 0.5, "slow_seconds": 60})],
    [("combat.hinder", {"stun": 60}), ("combat.cleanse", {})],
    [("combat.set_invulnerable", {"on": True})],
    [("combat.set_invulnerable", {"on": True, "seconds": 3600})],
    [("combat.kill", {})],
    [("combat.kill", {}), ("combat.revive", {})],
]

# What the first row does is not saved. Other tests follow the rest.
ELSEWHERE = {"chat.announce", "chat.say", "message.send", "monster.provoke", "monster.calm",
             "combat.set_respawn", "entity.steer", "entity.go", "entity.stop", "spawner.fill",
             "march.start", "march.recall", "march.halt", "march.set_speed",
             "camera.grant", "camera.move", "watcher.kick",
             "map.load", "map.unload", "map.reload", "rules.reload", "player.kick"}

COUNTDOWNS = {"cooldown", "stun", "slow_seconds", "seconds", "time"}


class Lasting(SavedGame):
    RULES, SIZE = RULES, 48

    def town_call(self, method, /, **params):
        self.used.add(method)
        return self.call(method, **params, **({"map": "town"} if method in self.mapped else {}))

    def begin(self):
        self.start()
        self.methods, self.used = self.call("help"), set()
        self.mapped = {method["name"] for method in self.methods
                       if any(param["name"] == "map" for param in method["params"])}
        return self.town_call

    def enter(self, account):
        return join(self, self.server, ticket=ticket(account, self.secret.read_text()))

    def changers(self):
        """Only a method that changes the game minds that its key has been used."""
        self.call("event.emit", type="probe", idempotency_key="probe")
        for method in self.methods:
            with self.assertRaises(RpcError) as refusal:
                self.call(method["name"], idempotency_key="probe", no_such_parameter=1)
            if "was used with another" in str(refusal.exception):
                yield method["name"]

    def assert_alike(self, before, after, slack_s, path=""):
        if isinstance(before, list) and isinstance(after, list):
            before, after = dict(enumerate(before)), dict(enumerate(after))
        if isinstance(before, dict) and isinstance(after, dict) and before.keys() == after.keys():
            for key in before:
                self.assert_alike(before[key], after[key], slack_s, f"{path}/{key}")
        elif path.rpartition("/")[2] in COUNTDOWNS and before:
            self.assertAlmostEqual(before, after, delta=slack_s, msg=path)
        else:
            with self.subTest(path):
                self.assertEqual(before, after)

    def change_the_rest(self, call):
        """Returns the readings that show what it has done."""
        def spawn(kind, x):
            return call("entity.spawn", kind=kind, x=x, y=40.5)

        call("field.define", name="gold", to="everyone")
        call("prefab.define", name="barrow", speed=1)
        call("ability.define", name="poke", damage=2)
        call("terrain.define", name="turf", gids=[99])
        call("test.note")
        call("entity.remove", id=spawn("cart", 1.5))
        wolf, den = spawn("wolf", 3.5), spawn("den", 20.5)
        call("monster.send", id=wolf, x=3.5, y=30.5)
        call("spawner.set", id=den, count=0, delay=77)
        call("tile.fill", layer="walls", x=40, y=0, width=1, height=40, gid=2)
        call("tile.revert", layer="walls", x=40, y=0, width=1, height=1)
        call("tile.set", layer="walls", x=1, y=45, gid=3)
        call("terrain.damage", x=40, y=3, height=2, amount=20)
        call("terrain.repair", x=40, y=3)
        call("layer.show", layer="ground", visible=False)
        for number, name in enumerate(("wet", "dry")):
            call("region.create", name=name, x=10 + 4 * number, y=45, width=2, height=2)
            call("weather.set", name="rain", intensity=0.5, region=name)
        call("weather.clear", region="dry")
        call("portal.create", name="well", x=30.5, y=45.5, to_x=6, to_y=6)
        call("gate.create", name="opened", x=34.5, y=45.5)
        call("gate.create", name="closed", x=36.5, y=45.5, open=True)
        call("gate.open", gate="opened")
        call("gate.close", gate="closed")
        call("timer.after", seconds=3600, name="ring", data=[1], id="after")
        call("timer.every", seconds=7200, name="ring", id="every")
        call("timer.at", time=4102444800, name="ring", id="at")
        call("timer.schedule", name="ring", cron="0 0 29 2 *", id="schedule")
        call("timer.cancel", id=call("timer.after", seconds=600, name="ring"))
        for guild in ("Wolves", "Bears", "Crows", "Gone"):
            call("guild.create", guild=guild)
        call("guild.relate", guild="Wolves", other="Bears", relation="ally")
        call("guild.set_strangers", relation="enemy")
        for number, guild in enumerate(("Wolves", "Bears", "Gone")):
            call("territory.claim", guild=guild, x=10 + 10 * number, y=32, radius=2)
        call("territory.release", x=10, y=32, radius=1)
        call("territory.cut_off", guild="Bears", x=0, y=0, release=True)
        call("guild.disband", guild="Gone")
        call("entity.set", id=spawn("cart", 5.5), guild="Crows")
        players = [self.enter(f"other-{number}").player.id for number in range(5)]
        for player in players[:2]:
            call("guild.join", player=player, guild="Wolves")
        call("guild.leave", player=players[1])
        call("chat.mute", player=players[2])
        call("player.teleport", id=players[3], x=20.5, y=20.5)
        call("player.move", id=players[4], to="crypt", x=7.5, y=7.5)
        for account in ("eve", "mal"):
            call("ban.add", account=account, reason="cheating")
        call("ban.remove", account="mal")
        for name in ("kept", "ended"):
            call("instance.create", of="crypt", name=name, linger=3600)
        call("instance.destroy", name="ended")
        wait_for(lambda: len(call("instance.list")) == 1 and "kept" in call("status")["maps"])
        call("event.emit", type="last")
        return [("catalog.list", {}), ("rules.state", {}), ("layer.list", {}), ("weather.list", {}),
                ("terrain.list", {}), ("guild.list", {}), ("territory.list", {}),
                ("ban.list", {}), ("instance.list", {}), ("guild.get", {"guild": "Wolves"}),
                ("guild.relation", {"guild": "Wolves", "other": "Crows"}),
                ("monster.get", {"id": wolf}), ("spawner.get", {"id": den}),
                ("tile.query", {"layer": "walls", "x": 0, "y": 0, "width": 48, "height": 48}),
                ("region.at", {"x": 10, "y": 45}), ("timer.list", {}),
                ("timer.get", {"id": "after"}),
                *(("map.raycast", {"x": x, "y": 43.5, "to_x": x, "to_y": 47.5})
                  for x in (34.5, 36.5))]

    def test_every_change_reads_the_same_after_a_kill(self):
        call = self.begin()
        accounts = [f"body-{number}" for number in range(len(OF_BODIES))]
        carts = [call("entity.spawn", kind="cart", x=number + 5.5, y=9.5)
                 for number in range(len(OF_BODIES))]
        readings = self.change_the_rest(call)
        bodies = [self.enter(account).me for account in accounts]
        self.commit()
        began = time.monotonic()
        for steps, *subjects in zip(OF_BODIES, carts, bodies):
            for method, params in steps:
                for subject in subjects:
                    call(method, id=subject, **params)

        def read():
            seen = {f"{method} {json.dumps(params)}": call(method, **params)
                    for method, params in readings}
            for player in call("player.list"):
                body = {"map": player["map"], "id": player["entity"]}
                seen[player["account"]] = [{**player, "entity": 0},
                                           {**self.call("entity.get", **body), "id": 0},
                                           self.call("combat.get", **body)]
            seen["things"] = [(each, call("combat.get", id=each["id"]))
                              for each in call("entity.list")
                              if each["kind"] not in ("player", "moth", "wolf")]
            return json.loads(json.dumps(seen))

        before, events = read(), call("event.list", after=0)
        self.start()
        for account in (*accounts, *(f"other-{number}" for number in range(5))):
            self.enter(account)
        self.assert_alike(before, read(), time.monotonic() - began + 5)
        self.assertEqual(call("event.list", after=0)[:len(events)], events)
        self.assertEqual(set(self.changers()) - self.used, ELSEWHERE)

    def test_what_was_set_follows_a_player_and_the_rest_follows_the_prefab(self):
        def traits(account):
            player, = (each for each in self.call("player.list") if each["account"] == account)
            where = {"map": player["map"], "id": player["entity"]}
            body, fighter = self.call("entity.get", **where), self.call("combat.get", **where)
            return (round(body["speed"]), body["hidden"], body["health"], body["max_health"],
                    fighter["invulnerable"], [each["name"] for each in fighter["abilities"]])

        call = self.begin()
        ada, bob = self.enter("ada"), self.enter("bob")
        usual = call("entity.get", id=bob.me)["speed"]
        for client in (ada, bob):
            call("entity.set", id=client.me, speed=9, hidden=True)
            call("combat.set_health", id=client.me, health=30, max=300)
            call("combat.set_abilities", id=client.me, abilities="jab")
            call("combat.set_invulnerable", id=client.me, on=True)
        call("entity.set", id=bob.me, speed=usual, hidden=False)
        call("combat.set_health", id=bob.me, health=50, max=100)
        call("combat.set_abilities", id=bob.me, abilities="slam")
        call("combat.set_invulnerable", id=bob.me, on=False)

        own = (9, True, 30, 300, True, ["jab"])
        call("player.move", id=ada.player.id, to="crypt")
        self.assertEqual(traits("ada"), own)
        call("player.kick", id=ada.player.id)
        self.enter("ada")
        self.assertEqual(traits("ada"), own)

        for path in (self.town, self.crypt):
            path.with_suffix(".lua").write_text(RULES.replace(
                '"player", {health = 100, abilities = {"slam"}',
                '"player", {speed = 2, health = 40, abilities = {"slam", "jab"}'))
        self.start(self.town, self.crypt, "--set", "tick.rate=30")
        for account in ("ada", "bob"):
            self.enter(account)
        self.assertEqual(traits("ada"), own)
        self.assertEqual(traits("bob"), (2, False, 20, 40, False, ["slam", "jab"]))

    def test_respawn_points_and_routes_last(self):
        call = self.begin()
        call("combat.set_respawn", id=self.enter("ada").me, x=20.5, y=21.5)
        steered, sent, stopped = (call("entity.spawn", kind="cart", x=5.5, y=y, **{
            "with": {"speed": 0.1}}) for y in (5.5, 7.5, 9.5))
        call("entity.go", id=stopped, x=40.5, y=9.5)
        call("entity.stop", id=stopped)
        call("entity.go", id=sent, x=40.5, y=7.5)
        call("entity.steer", id=steered, dx=1, dy=0)
        self.town.with_suffix(".lua").write_text(RULES.replace('death = "stay"', "corpse = 0"))
        self.start()

        def x_of(entity):
            return call("entity.get", id=entity)["x"]

        started = {entity: x_of(entity) for entity in (steered, sent, stopped)}
        wait_for(lambda: x_of(steered) > started[steered] and x_of(sent) > started[sent])
        self.assertEqual(x_of(stopped), started[stopped])
        body = self.enter("ada").me
        call("combat.kill", id=body)
        wait_for(lambda: not call("entity.get", id=body)["dead"])
        self.assertEqual(x_of(body), 20.5)

    def test_places_keep_their_cells_when_the_grid_changes_between_starts(self):
        call = self.begin()
        ada = self.enter("ada").me
        call("entity.teleport", id=ada, x=30.5, y=11.5)
        call("combat.set_respawn", id=ada, x=20.5, y=21.5)
        wolf = call("entity.spawn", kind="wolf", x=40.5, y=45.5)
        cart = call("entity.spawn", kind="cart", x=15.5, y=27.5, **{"with": {"speed": 0.01}})
        call("entity.go", id=cart, x=18.5, y=29.5)
        self.town.with_suffix(".lua").write_text(
            RULES.replace('death = "stay"', "corpse = 0")
            + "function tw.on.leave(e) tw.state.left = {x = e.x, y = e.y} end")
        self.town.write_text(self.town.read_text().replace(
            'tilewidth="16"', 'tilewidth="32" orientation="hexagonal" hexsidelength="8" '
                              'staggeraxis="y" staggerindex="odd"'))
        self.start()

        def cell(place):
            return int(place["x"]), int(place["y"])

        ada = self.enter("ada").me
        self.assertEqual([cell(call("entity.get", id=each)) for each in (ada, wolf, cart)],
                         [(30, 11), (40, 45), (15, 27)])
        self.assertEqual(cell(call("monster.get", id=wolf)["home"]), (40, 45))
        self.assertEqual(cell(call("rules.state", path="left")), (30, 11))
        call("entity.set", id=cart, speed=20)
        wait_for(lambda: cell(call("entity.get", id=cart)) == (18, 29))
        call("combat.kill", id=ada)
        wait_for(lambda: not call("entity.get", id=ada)["dead"])
        self.assertEqual(cell(call("entity.get", id=ada)), (20, 21))

    def test_an_operators_definition_lasts_until_the_rules_are_reloaded(self):
        def names(shelf):
            return [each["name"] for each in call("catalog.list")[shelf]]

        call = self.begin()
        call("terrain.define", name="turf", layer="ground")
        whole, rules = self.town.read_text(), self.town.with_suffix(".lua")
        self.town.write_text(whole.replace('"ground"', '"floor"'))
        self.start()
        self.assertIn("the definition of turf", self.server.log())
        call("prefab.define", name="barrow", health=1)
        rules.write_text(RULES + "function tw.on.load() error('no') end")
        with self.assertRaisesRegex(RpcError, "the old rules go on"):
            call("rules.reload")
        self.assertEqual((names("prefabs")[-1], names("terrains")), ("barrow", ["rampart"]))

        self.town.write_text(whole)
        rules.write_text(RULES)
        self.start()
        self.assertEqual(names("terrains"), ["rampart", "turf"])

        # Once the rules have taken the same ones over, their later changes must count.
        rules.write_text(RULES + 'tw.prefab.define("barrow", {health = 1})\n'
                         'tw.terrain.define("turf", {layer = "ground"})')
        self.start(self.town)
        self.call("prefab.define", name="barrow", health=1)
        self.call("rules.reload")
        rules.write_text(RULES)
        self.start()
        self.assertNotIn("barrow", names("prefabs"))


class LastingOnPostgres(Lasting):
    def place(self):
        return postgres.shared().database()


if __name__ == "__main__":
    unittest.main()
