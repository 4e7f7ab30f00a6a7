"""What a game is like after its server has been killed and started again."""
import sqlite3
import time
import unittest
from contextlib import closing
from pathlib import Path

import postgres
from harness import RpcError, run, wait_for
from saved_game import SavedGame, thing
from stock_client import join

CASTLE = Path(__file__).parents[2] / "maps/castle/tileward.json"

RULES = """
local state = tw.state
tw.prefab.define("player", {health = 100, fields = {gold = 0}})
tw.prefab.define("chest", {health = 50})
tw.prefab.define("spark", {lasting = false})

local function note(text) table.insert(state.log, text) end

function tw.on.load(e)
    if e.first then state.log = {} end
    state.data = e.data
    note(e.first and "first" or "again")
    tw.timer.every(1.2, "beat", {id = "beat"})
end

function tw.timers.beat() state.beats = (state.beats or 0) + 1 end
function tw.timers.ring(e) note(e.data) end
function tw.on.enter(e) state.entered = e.entity end
function tw.on.exit(e) note(("exit %s %d"):format(e.name, e.entity)) end
function tw.on.leave(e) note(("leave %s %d %d"):format(e.name, e.entity, e.fields.gold)) end
"""


class Saving(SavedGame):
    RULES = RULES
    UNTOUCHED = "%"  # The scopes that a start which fails on the crypt leaves as they were.
    TAKEN = "taken by an instance that is saved"

    def log_in(self, account, *options):
        ticket = run("token", "--secret-file", self.secret, "--name", account, *options, account)
        client = join(self, self.server, ticket=ticket.stdout.strip())
        return client, next(each for each in self.call("player.list") if each["name"] == account)

    def state(self, name, path):
        return self.call("rules.state", map=name, path=path)

    def records(self, scope="%"):
        self.kill()
        with closing(sqlite3.connect(next(self.data.glob("*.db")))) as database:
            return database.execute("SELECT * FROM records WHERE scope LIKE ?", [scope]).fetchall()

    def assert_left_out(self, what):
        self.assertIn(f"{what} is not in play", self.server.log())

    def test_a_player_comes_back_as_it_was_whether_it_left_or_the_server_died(self):
        self.start()
        _, ada = self.log_in("ada", "--guild", "Wolves")
        self.call("player.move", id=ada["id"], to="crypt", x=9.5, y=7.5)
        body = self.call("player.get", id=ada["id"])["entity"]
        self.call("field.set", map="crypt", id=body, name="gold", value=42)
        self.call("combat.damage", map="crypt", id=body, amount=30)
        for leave in (self.start, lambda: self.call("player.kick", id=ada["id"]), self.start):
            leave()
            _, back = self.log_in("ada")
            self.assertEqual([back[key] for key in ("id", "map", "x", "y", "guild")],
                             [ada["id"], "crypt", 9.5, 7.5, "Wolves"])
            body = self.call("entity.get", map="crypt", id=back["entity"])
            self.assertEqual((body["health"], body["fields"]), (70, {"gold": 42}))

        self.start(self.town)
        _, back = self.log_in("ada")
        self.assertEqual(self.call("field.get", id=back["entity"], name="gold"), 42)

    def cut_off_a_guest(self):
        """The server that follows lacks the guest's map."""
        self.start()
        guest = join(self, self.server)
        wait_for(lambda: self.state("town", "").get("entered"))
        self.call("field.set", map="town", id=guest.me, name="gold", value=3)
        self.start(self.crypt)
        self.commit()
        return guest

    def player_events(self):
        return [event["type"] for event in self.call("event.list", after=0)
                if event["type"].startswith("player.")]

    def test_the_rules_hear_once_of_those_who_were_cut_off_even_if_their_map_comes_later(self):
        guest = self.cut_off_a_guest()
        for _ in range(2):
            self.start()
            wait_for(lambda: len(self.state("town", "log")) >= 4)
            self.commit()
        self.assertEqual(self.state("town", "log"), [
            "first", "again", f"leave guest-1 {guest.me} 3", f"exit yard {guest.me}", "again"])
        self.assertEqual(self.player_events(), ["player.joined", "player.left"])
        join(self, self.server)
        self.assertEqual(self.call("player.list")[0]["id"], 2)

    def test_entities_keep_their_ids_and_objects_follow_the_designer(self):
        kept, removed, changed, deleted = (
            thing(i, name, "chest", i + 4.5, 9.5)
            for i, name in enumerate(("kept", "removed", "changed", "deleted"), 1))
        spark = thing(9, "spark", "spark", 3.5, 3.5)
        self.write("town", kept, removed, changed, deleted, spark)
        self.start(self.town)
        self.call("prefab.define", name="cart", health=7)
        self.call("entity.spawn", kind="cart", x=5.5, y=5.5, name="cart")
        self.call("entity.spawn", kind="spark", x=5.5, y=5.5, name="stray")
        before = {each["name"]: each["id"] for each in self.call("entity.list")}
        self.call("combat.damage", id=before["kept"], amount=20)
        self.call("entity.remove", id=before["removed"])

        self.write("town", kept, removed, thing(3, "changed", "chest", 1.5, 14.5), spark,
                   thing(5, "added", "chest", 2.5, 14.5))
        for _ in range(2):
            self.start(self.town)
            after = {each["name"]: each for each in self.call("entity.list")}
            self.assertEqual(sorted(each["name"] for each in self.call("entity.list")),
                             ["added", "cart", "changed", "kept", "spark"])
            self.assertEqual((after["kept"]["id"], after["kept"]["health"]), (before["kept"], 30))
            self.assertEqual(after["cart"]["id"], before["cart"])
            self.assertGreater(after["changed"]["id"], max(before.values()))
            self.assertIn("cart", [each["name"] for each in self.call("catalog.list")["prefabs"]])
            self.commit()

    def test_timers_that_fell_due_fire_once_and_in_order(self):
        self.start(self.town)
        for seconds, text in ((1.5, "second"), (1, "sooner"), (3600, "never")):
            self.call("timer.after", seconds=seconds, name="ring", data=text)
        self.kill()
        time.sleep(1.6)
        for _ in range(2):
            self.start(self.town)
            wait_for(lambda: "second" in self.state("town", "log"))
            self.assertGreaterEqual(self.state("town", "beats"), 1)
            self.commit()
        self.assertEqual([text for text in self.state("town", "log") if text != "again"],
                         ["first", "sooner", "second"])

    def test_guilds_and_bans_last_and_so_do_their_ends(self):
        def lists():
            return (self.call("guild.list"), self.call("guild.get", guild="Wolves"),
                    self.call("ban.list"))

        self.start()
        for guild in ("Wolves", "Bears", "Gone"):
            self.call("guild.create", guild=guild)
            self.call("guild.relate", guild="Wolves", other=guild, relation="strangers")
            self.call("ban.add", account=guild)
        self.call("guild.relate", guild="Wolves", other="Bears", relation="enemy")
        self.call("guild.relate", guild="Wolves", other="Gone", relation="ally")
        self.start()
        self.call("guild.disband", guild="Gone")
        self.call("ban.remove", account="Gone")
        before = lists()
        self.start()
        self.assertEqual(lists(), before)

    def test_an_instance_lasts_until_it_ends_and_then_its_players_come_home(self):
        self.start()
        self.call("instance.create", of="crypt", name="trial", data=3, home="town",
                  home_object="well")
        _, ada = self.log_in("ada")
        wait_for(lambda: self.state("trial", "").get("log"))
        self.call("player.move", id=ada["id"], to="trial", x=5.5, y=6.5)
        self.call("tile.set", map="trial", layer="walls", x=9, y=9, gid=2)

        self.start(self.town)
        self.assert_left_out("instance trial")
        with self.assertRaisesRegex(RpcError, self.TAKEN):
            self.call("instance.create", of="town", name="trial")
        self.commit()

        self.start()
        self.assertEqual(self.state("trial", "log")[:2], ["first", "again"])
        self.assertEqual(self.state("trial", "data"), 3)
        self.assertTrue(self.call("tile.get", map="trial", layer="walls", x=9, y=9)["solid"])
        self.assertEqual(self.log_in("ada")[1]["map"], "trial")
        self.call("player.kick", id=ada["id"])
        self.call("instance.destroy", name="trial")
        wait_for(lambda: not self.call("instance.list"))
        self.commit()
        self.assertEqual(self.records("trial"), [])
        self.start()
        _, back = self.log_in("ada")
        self.assertEqual((back["map"], back["x"], back["y"]), ("town", 12.5, 3.5))

    def test_a_loaded_map_comes_back_and_an_unloaded_one_is_kept_unless_forgotten(self):
        def load():
            self.call("map.load", path=str(self.crypt), name="arena",
                      set={"movement.mode": "cells"})

        def is_edited():
            return self.call("tile.get", map="arena", layer="walls", x=9, y=9)["solid"]

        self.start(self.town)
        load()
        self.call("tile.set", map="arena", layer="walls", x=9, y=9, gid=2)
        self.start(self.town)
        self.assertEqual(self.call("map.list")[1]["movement"], "cells")
        self.call("map.unload", map="arena")
        saved = self.records("arena")
        self.start(self.town)
        self.assert_left_out("map arena")
        self.commit()
        self.assertEqual(self.records("arena"), saved)
        self.start(self.town)
        load()
        self.assertTrue(is_edited())
        self.call("map.unload", map="arena", forget=True)
        load()
        self.assertFalse(is_edited())
        self.assertEqual(self.state("arena", "log"), ["first"])

    def test_a_start_that_fails_changes_nothing_and_nor_do_missing_rules(self):
        self.write("crypt", thing(1, "loot", "chest", 9.5, 9.5))
        self.start()
        self.log_in("ada")
        chest = self.call("entity.list", map="crypt")[0]["id"]
        self.call("combat.damage", map="crypt", id=chest, amount=20)
        saved, rules = self.records(self.UNTOUCHED), self.crypt.with_suffix(".lua")
        for broken in ("this is no Lua", "function tw.on.load() tw.state.log = 1 error('no') end"):
            rules.write_text(broken)
            with self.assertRaisesRegex(AssertionError, "crypt.lua:1"):
                self.start()
            self.assertEqual(self.records(self.UNTOUCHED), saved)

        rules.unlink()
        self.start()
        self.assertIn("map crypt has no rules now", self.server.log())
        self.commit()
        rules.write_text(RULES)
        self.call("rules.reload", map="crypt")
        self.assertEqual(self.state("crypt", "log"), ["first", "again"])
        self.assertEqual(self.call("entity.get", map="crypt", id=chest)["health"], 30)

    def test_the_castles_war_goes_on(self):
        def census():
            return sorted((each["kind"], each["name"], each.get("status"))
                          for each in self.call("entity.list", limit=1000)
                          if each["kind"] in ("gate", "crystal", "guardian", "dragon", "den"))

        self.start("--config", CASTLE)
        self.log_in("ada", "--guild", "Wolves")
        wait_for(lambda: self.state("castle", "truce") and self.call("entity.find", kind="dragon"))
        self.call("combat.damage", id=self.call("entity.find", kind="gate")[0], amount=1234)
        self.call("castle.war", seconds=900)
        before, standing = self.call("castle.status"), census()

        self.start("--config", CASTLE)
        wait_for(lambda: census() == standing and not self.state("castle", "truce"))
        after = self.call("castle.status")
        self.assertEqual(after["health"], before["health"])
        self.assertLess(after["war_seconds_left"], before["war_seconds_left"])
        self.call("castle.war", seconds=0.1)
        wait_for(lambda: not self.state("castle", "")["war"])
        self.commit()
        self.assertEqual([event["type"] for event in self.call("event.list", after=0)
                          if event["type"].startswith("war.")], ["war.started", "war.ended"])
        self.assertEqual(self.call("status")["script_errors"], 0, self.server.log())


class SavingOnPostgres(Saving):
    """The same of a cluster of one node, which opens its maps one at a time."""
    UNTOUCHED = "crypt"
    TAKEN = "the name trial is taken"

    def assert_left_out(self, what):
        self.assertNotIn(what.split()[1], self.call("status")["maps"])

    def place(self):
        return postgres.shared().database()

    def records(self, scope="%"):
        self.kill()
        return postgres.query(self.data,
                              f"SELECT * FROM records WHERE scope LIKE '{scope}' ORDER BY 1, 2, 3")

    def test_the_rules_hear_once_of_those_who_were_cut_off_even_if_their_map_comes_later(self):
        """Here the guest is then put back, in a new body, since its client may yet resume."""
        guest = self.cut_off_a_guest()
        self.start()
        back, = wait_for(lambda: self.call("player.list"))
        self.call("player.kick", id=guest.player.id)
        self.commit()
        self.start()
        wait_for(lambda: sum(line.startswith("leave") for line in self.state("town", "log")) >= 2)
        self.assertEqual([line for line in self.state("town", "log") if line.startswith("leave")],
                         [f"leave {back['name']} {body} 3" for body in (guest.me, back["entity"])])
        self.assertEqual(self.player_events(), ["player.joined", "player.away", "player.left"])


if __name__ == "__main__":
    unittest.main()
