"""The example in maps/conquest: its map, its rules, and bots that play it."""
import json
import subprocess
import time
import unittest
from pathlib import Path

import tileward_pb2 as pb
from harness import PATIENCE_S, TILEWARD, run, wait_for
from saved_game import SavedGame
from stock_client import connect, join
from test_tickets import ticket

FOLDER = Path(__file__).parents[2] / "maps/conquest"
QUICK = 100  # Cells a second.
LONGEST_WAR_TICKS = 4000
ROAD = 64  # The row that runs from the shrine through the east pass to the first homeland.
SHRINE, PASS = (64, ROAD), (81, ROAD)


def disc(steps):
    return 3 * steps * (steps + 1) + 1


def cell_of(entity):
    return int(entity["x"]), int(entity["y"])


def owned(client, kind):
    return sorted(number for number, each in client.holdings.items() if each.look.kind == kind)


class Conquest(SavedGame):
    def begin(self, *args):
        self.start("--config", FOLDER / "tileward.json", *args)
        self.seen = []

    def tearDown(self):
        self.assertEqual(self.call("status")["script_errors"], 0, self.server.log())

    def events(self, kind):
        while more := self.call("event.list", after=self.seen[-1]["seq"] if self.seen else 0):
            self.seen += more
        return [event["data"] for event in self.seen if event["type"] == kind]

    def standing(self, guild):
        return self.call("conquest.status")["guilds"][guild]

    def await_standing(self, guild, **wanted):
        wait_for(lambda: wanted.items() <= self.standing(guild).items())

    def building(self, cell):
        return self.call("entity.get", id=self.call("building.at", x=cell[0], y=cell[1]))

    def recruit(self, guild, speed=QUICK, **hello):
        client = join(self, self.server, **hello)
        client.tell("enlist", {"guild": guild})
        client.until(lambda _: len(client.holdings) == 4 and "council" in dict(client.customs))
        [client.city], client.armies = owned(client, "city"), owned(client, "army")
        for army in client.armies:
            self.call("entity.set", id=army, speed=speed)
        return client

    def send(self, client, army=0, **order):
        result = client.order(client.armies[army], **order)
        self.assertEqual(result.outcome, pb.OUTCOME_DONE, result.reason)

    def refused(self, client, part, army=0, **order):
        result = client.order(client.armies[army], **order)
        self.assertEqual(result.outcome, pb.OUTCOME_VETOED, result.reason)
        self.assertIn(part, result.reason)

    def rest(self, client):
        def resting():
            armies = self.call("entity.list", owner=client.player.id, kind="army")
            return all(each["fields"]["task"] == "idle" and not each.get("marching")
                       for each in armies)
        wait_for(resting)

    def errand(self, client, purpose, **order):
        self.send(client, purpose=purpose, **order)
        self.rest(client)

    def scout(self, client, cell):
        """The third army goes to look at a building, which is returned."""
        building = self.building(cell)
        self.call("march.start", id=client.armies[2], target=building["id"])
        self.rest(client)
        return building["id"]

    def take(self, client, cell):
        """Weakens a building to where one strike fells it, and has that struck."""
        target = self.scout(client, cell)
        self.call("combat.set_health", id=target, health=1, max=1)
        self.errand(client, "attack", target=target)

    def test_only_a_held_pass_leads_to_the_shrine_and_all_else_can_be_reached(self):
        self.begin()
        self.call("guild.create", guild="Wolves")
        passes = self.call("entity.list", kind="pass")
        places = self.call("object.find")

        def within_reach():
            return [place["name"] for place in places if place["class"] != "pass"
                    and (self.call("march.plan", x=106, y=ROAD, to_x=place["x"], to_y=place["y"],
                                   guild="Wolves") or {}).get("complete")]
        self.assertEqual([len(self.call("building.cells", id=each["id"])) for each in passes],
                         [disc(1)] * 6)
        self.assertNotIn("Shrine", within_reach())
        for each in passes:
            self.call("entity.set", id=each["id"], guild="Wolves")
            self.assertEqual(len(within_reach()), len(places) - len(passes), each["name"])
            self.call("entity.set", id=each["id"], guild="")

    def test_a_newcomer_gets_one_city_and_hears_what_it_can_do(self):
        self.begin()
        viewer = join(self, self.server)
        for bad in ("", "a" * 25, 7, "two\nlines"):
            viewer.tell("enlist", {"guild": bad})
        viewer.tell("ready", None)
        viewer.tell("ready", None)
        viewer.tell("enlist", {"guild": "Wolves"})
        viewer.until(lambda _: [name for name, _ in viewer.customs].count("actions") >= 3)
        self.assertEqual(len(viewer.chats), 4)
        self.assertEqual(self.call("guild.list"), [{"name": "Ember", "members": 1}])
        self.assertEqual([len(owned(viewer, kind)) for kind in ("city", "army")], [1, 3])
        city = self.call("entity.list", kind="city")[0]
        self.assertEqual(cell_of(self.call("camera.get", player=viewer.player.id)), cell_of(city))
        self.assertEqual([each["purpose"] for each in dict(viewer.customs)["actions"]],
                         ["found", "gather", "attack", "rally", "hasten"])

    def test_a_crowded_homeland_has_room_for_the_fortress_and_flags_keep_apart(self):
        self.begin("--set", "view.radius=0")
        wolf = self.recruit("Wolves")
        for client in [connect(self, self.server) for _ in range(200)]:
            client.wait("reset")
            client.tell("enlist", {"guild": "Wolves"})
        wait_for(lambda: len(self.call("entity.find", kind="city")) == 201)
        self.errand(wolf, "found", cell=(106, ROAD))
        self.assertEqual(self.standing("Wolves")["land"], disc(6))
        for _ in range(6):
            self.errand(wolf, "flag", cell=(100, ROAD))
        flags = self.call("entity.list", kind="flag")
        self.assertIn(len(flags), range(1, 6))
        for flag in flags:
            self.assertEqual(self.call("entity.find", kind="flag", x=flag["x"], y=flag["y"],
                                       radius=2), [flag["id"]])

    def test_flags_extend_land_and_what_is_cut_off_is_lost(self):
        self.begin()
        wolf, bear = self.recruit("Wolves"), self.recruit("Bears")
        self.refused(wolf, "fortress first", purpose="flag", cell=(106, ROAD))
        self.errand(wolf, "found", cell=(112, ROAD))
        self.assertEqual(self.standing("Wolves")["land"], disc(6))
        self.refused(wolf, "already", purpose="found", cell=(90, ROAD))
        self.refused(wolf, "your guild's land", purpose="flag", cell=(102, ROAD))
        for x in (106, 102, 98):
            self.errand(wolf, "flag", cell=(x, ROAD))
        self.assertEqual(self.standing("Wolves")["flags"], 3)
        self.assertEqual(self.call("territory.get", x=94, y=ROAD), "Wolves")

        flag = self.scout(bear, (106, ROAD))
        self.refused(bear, "must touch", purpose="attack", target=flag)
        self.refused(wolf, "your side", purpose="attack", target=flag)
        self.errand(bear, "found", cell=(106, ROAD - 11))
        self.call("combat.set_health", id=flag, health=150, max=150)
        for army in (0, 1):
            self.send(bear, army, purpose="attack", target=flag)
        self.assertEqual(wait_for(lambda: self.events("flag.razed")),
                         [{"guild": "Bears", "from": "Wolves", "x": 106, "y": ROAD}])
        self.assertEqual(self.call("entity.find", kind="flag"), [])
        self.await_standing("Wolves", land=disc(6), flags=0)

        self.rest(bear)
        self.errand(bear, "flag", cell=(108, ROAD - 7))
        self.take(bear, (112, ROAD))
        wait_for(lambda: self.events("fortress.razed"))
        self.await_standing("Wolves", land=0, income=0)
        self.errand(wolf, "found", cell=(95, ROAD + 4))
        self.assertGreater(self.standing("Wolves")["land"], 0)
        for client in (wolf, bear):
            self.assertEqual(*client.check())

    def test_armies_gather_hasten_and_rally(self):
        self.begin()
        wolf, cub = self.recruit("Wolves"), self.recruit("Wolves")
        camp, fort = (self.call("entity.get", id=self.call("entity.nearest", x=106, y=ROAD,
                                                           radius=40, kind=kind))
                      for kind in ("camp", "fort"))
        self.scout(wolf, cell_of(camp))
        self.errand(wolf, "gather", target=camp["id"])
        self.errand(cub, "gather", target=camp["id"])
        self.assertEqual(self.building(cell_of(camp))["guild"], "Wolves")
        self.assertEqual(self.standing("Wolves")["supplies"], 220)

        self.call("entity.set", id=cub.armies[2], speed=0.25)
        self.refused(cub, "not on the march", 2, command=pb.COMMAND_RULES, purpose="hasten")
        self.send(cub, 2, purpose="found", cell=(30, 30))
        self.send(cub, 2, command=pb.COMMAND_RULES, purpose="hasten")
        self.refused(cub, "no faster", 2, command=pb.COMMAND_RULES, purpose="hasten")
        self.assertAlmostEqual(self.call("march.get", id=cub.armies[2])["speed"], 0.5, delta=0.05)
        self.assertEqual(self.standing("Wolves")["supplies"], 215)

        # Four who struck in turn would do 160. Together they do 340.
        self.scout(wolf, cell_of(fort))
        self.refused(wolf, "at a camp", purpose="gather", target=fort["id"])
        self.call("combat.set_health", id=fort["id"], health=340, max=340)
        for client in (wolf, cub):
            for army in (0, 1):
                self.send(client, army, purpose="rally", target=fort["id"])
        cub.until(lambda _: "rallies" in dict(cub.customs)["council"])
        self.assertEqual(dict(cub.customs)["council"]["rallies"][0]["target"], fort["id"])
        self.assertEqual(wait_for(lambda: self.events("fort.taken"))[0]["guild"], "Wolves")
        self.await_standing("Wolves", income=1)
        self.rest(wolf)
        self.assertEqual(cell_of(self.call("entity.get", id=wolf.armies[0])),
                         cell_of(self.call("entity.get", id=wolf.city)))

    def test_holding_the_shrine_wins_the_round_and_another_begins(self):
        self.begin()
        wolf = self.recruit("Wolves")
        self.assertEqual(wolf.order(wolf.armies[0], cell=(74, ROAD)).outcome, pb.OUTCOME_NO_WAY)
        self.take(wolf, PASS)
        shrine = self.scout(wolf, SHRINE)
        self.refused(wolf, "must touch", purpose="attack", target=shrine)
        self.errand(wolf, "found", cell=(72, ROAD))
        self.take(wolf, SHRINE)
        self.assertEqual(self.call("conquest.status")["shrines"][0]["guild"], "Wolves")
        self.assertEqual(self.events("round.won"), [])
        self.call("rules.reload")

        self.call("conquest.hold", shrine=shrine, seconds=0.1)
        self.assertEqual(wait_for(lambda: self.events("round.won")),
                         [{"round": 1, "guild": "Wolves"}])
        wait_for(lambda: self.standing("Wolves")["land"] == 0)
        self.assertEqual({each["kind"] for each in self.call("entity.list", guild="Wolves")}
                         - {"player"}, {"city", "army"})
        self.assertEqual(self.call("conquest.status")["shrines"], [{"id": shrine}])
        # The scout is shut in now, and gets home all the same.
        self.errand(wolf, "found", army=2, cell=(72, ROAD))
        self.assertEqual(cell_of(self.call("entity.get", id=wolf.armies[2])),
                         cell_of(self.call("entity.get", id=wolf.city)))

    def test_a_disbanded_guild_leaves_nothing_standing(self):
        self.begin()
        wolf = self.recruit("Wolves")
        self.errand(wolf, "found", cell=(112, ROAD))
        self.errand(wolf, "flag", cell=(106, ROAD))
        self.call("guild.disband", guild="Wolves")
        wait_for(lambda: not self.call("conquest.status")["guilds"])
        for kind in ("flag", "fortress"):
            self.assertEqual(self.call("entity.find", kind=kind), [])
        self.refused(wolf, "no guild", cell=(106, ROAD))

    def test_the_rules_follow_what_an_operator_does(self):
        self.begin()
        wolf = self.recruit("Wolves")
        self.errand(wolf, "found", cell=(112, ROAD))
        for x in (106, 102):
            self.errand(wolf, "flag", cell=(x, ROAD))
        self.call("entity.remove", id=self.building((102, ROAD))["id"])
        self.call("entity.set", id=self.call("entity.find", kind="fort")[0], guild="Wolves")
        self.await_standing("Wolves", flags=1, income=6)
        self.call("entity.remove", id=self.building((112, ROAD))["id"])
        self.await_standing("Wolves", flags=0, income=1, land=0)

        army = wolf.armies[0]
        self.call("entity.set", id=army, speed=0.1, fields={"task": "returning"})
        for order in ({"cell": (95, ROAD)}, {"command": pb.COMMAND_RECALL}):
            self.send(wolf, **order)
            self.assertEqual(self.call("entity.get", id=army)["fields"]["task"], "marching")

    def test_only_a_guests_city_is_cleared_away(self):
        self.begin()
        guest = self.recruit("Wolves")
        member = self.recruit("Wolves", ticket=ticket("ada", self.secret.read_text()))
        for client in (guest, member):
            client.close()
        wait_for(lambda: len(self.events("player.left")) == 2)
        [timer] = wait_for(lambda: self.call("timer.list", name="abandon"))
        data = self.call("timer.get", id=timer["id"])["data"]
        self.call("timer.after", seconds=0, name="abandon", id=timer["id"], data=data)
        wait_for(lambda: self.call("entity.find", kind="city") == [member.city])
        self.assertEqual(self.call("entity.find", kind="army"), member.armies)

    def test_every_confirmed_march_arrives_across_a_kill(self):
        self.begin()
        secret, goals = self.secret.read_text(), {}
        players = [self.recruit("Wolves", 4, ticket=ticket(name, secret)) for name in "ab"]
        players.append(self.recruit("Wolves", 4))
        founder = self.recruit("Wolves", 4)
        for round_number in range(3):
            if round_number:
                players = [join(self, self.server, ticket=ticket(name, secret)) for name in "ab"]
            else:
                self.send(founder, purpose="found", cell=(112, ROAD))
            for number, client in enumerate(players):
                army = owned(client, "army")[round_number]
                goals[army] = (88 + 3 * round_number + number, ROAD)
                self.assertEqual(client.order(army, cell=goals[army]).outcome, pb.OUTCOME_DONE)
            self.begin()  # With SIGKILL, as soon as the last is confirmed.
        wait_for(lambda: not self.call("march.list"))
        self.assertEqual({army: cell_of(self.call("entity.get", id=army)) for army in goals}, goals)
        self.assertEqual(wait_for(lambda: self.events("fortress.founded")),
                         [{"guild": "Wolves", "x": 112, "y": ROAD}])

    def test_bots_expand_fight_and_take_land_and_it_replays(self):
        tape = self.folder / "game.rec"
        self.begin("--record", tape)
        bots = self.enterContext(subprocess.Popen(
            [TILEWARD, "bots", "--connect", self.server.address, "--count", "32", "--seconds",
             str(4 * PATIENCE_S), "--play", "conquest", "--turn-ms", "200", "--verify", "--json"],
            stdout=subprocess.PIPE, stderr=subprocess.PIPE))
        self.addCleanup(bots.kill)
        wait_for(lambda: len(self.call("entity.find", kind="army")) == 3 * 32)
        for army in self.call("entity.find", kind="army"):
            self.call("entity.set", id=army, speed=30)

        def land_was_taken():
            return any("guild" in each and "from" in each
                       for each in self.events("territory.changed"))
        while not (self.events("flag.razed") and land_was_taken()):
            self.assertIsNone(bots.poll())
            self.assertLess(self.call("status")["tick"], LONGEST_WAR_TICKS,
                            self.call("conquest.status"))
            time.sleep(0.2)
        bots.terminate()
        output, errors = bots.communicate(timeout=PATIENCE_S)
        self.assertEqual(bots.returncode, 0, errors)
        report = json.loads(output)
        self.assertEqual([report[key] for key in ("joined", "dropped", "mismatches")], [32, 0, 0])
        self.assertGreaterEqual(report["checks"], 32)
        self.assertGreaterEqual(len(self.events("fortress.founded")), 4)
        self.assertTrue(self.events("camp.taken"))

        last_tick = self.call("record.stop")["last_tick"]
        for guild, standing in self.call("conquest.status")["guilds"].items():
            if fortress := standing.get("fortress"):
                self.assertEqual(self.call("territory.cut_off", guild=guild, x=fortress["x"],
                                           y=fortress["y"])["count"], 0)
        result = run("replay", tape, "--json")
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual(json.loads(result.stdout)["last_tick"], last_tick)


if __name__ == "__main__":
    unittest.main()
