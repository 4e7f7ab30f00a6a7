"""The example in maps/castle: its map, its rules, and bots that play it."""
import json
import subprocess
import time
import unittest
from pathlib import Path

import tileward_pb2 as pb
from harness import PATIENCE_S, TILEWARD, Case, wait_for
from stock_client import join

CONFIG = Path(__file__).parents[2] / "maps/castle/tileward.json"
LONGEST_WAR_TICKS = 3000


class Castle(Case):
    def start(self, *settings):
        self.server = self.serve_files("--config", CONFIG, settings=settings)
        self.call, self.seen = self.server.call, []
        self.addCleanup(lambda: self.assertEqual(self.call("status")["script_errors"], 0,
                                                 self.server.log()))

    def events(self, kind):
        while more := self.call("event.list", after=self.seen[-1]["seq"] if self.seen else 0):
            self.seen += more
        return [event["data"] for event in self.seen if event["type"] == kind]

    def find(self, **query):
        return wait_for(lambda: self.call("entity.list", **query))[0]

    def send_bots(self, count, *options):
        bots = self.enterContext(subprocess.Popen(
            [TILEWARD, "bots", "--connect", self.server.address, "--count", str(count), "--seconds",
             str(4 * PATIENCE_S), "--json", *options], stdout=subprocess.PIPE,
            stderr=subprocess.PIPE))
        self.addCleanup(bots.kill)
        return bots

    def recruit(self, guild):
        client = join(self, self.server)
        client.tell("enlist", {"guild": guild})
        client.until(lambda _: client.customs and client.ack.epoch)
        return client

    @staticmethod
    def objectives(client):
        return [each["name"] for each in dict(client.customs)["objectives"]]

    def put(self, client, x, y):
        self.call("player.teleport", id=client.player.id, x=x, y=y)
        client.until(lambda _: (client.ack.x, client.ack.y) == (x * 256, y * 256))

    def inside(self):
        return self.call("region.occupants", region="castle", players=True)

    def can_reach(self, place):
        return bool(self.call("path.find", x=128.5, y=170.5, to_x=place["x"], to_y=place["y"]))

    def test_bots_take_the_castle_and_kill_the_boss(self):
        # A sixth of the shipped army, on quicker feet, against defences weakened to match.
        self.start("player.speed=20")
        self.find(kind="dragon")
        for kind in ("gate", "crystal", "dragon"):
            for each in self.call("entity.list", kind=kind):
                health = each["health"] // 25
                self.call("combat.set_health", id=each["id"], health=health, max=health)
        bots = self.send_bots(48, "--play", "siege", "--verify")
        while not (self.events("castle.captured") and self.events("boss.killed")):
            self.assertIsNone(bots.poll())
            self.assertLess(self.call("status")["tick"], LONGEST_WAR_TICKS,
                            self.call("castle.status"))
            time.sleep(0.1)
        bots.terminate()
        output, errors = bots.communicate(timeout=PATIENCE_S)
        self.assertEqual(bots.returncode, 0, errors)
        report = json.loads(output)
        self.assertEqual([report[key] for key in ("joined", "dropped", "mismatches", "in_walls")],
                         [48, 0, 0, 0])
        self.assertGreaterEqual(report["checks"], 48)
        self.assertGreater(report["hits"], 100)
        self.assertIn(self.events("castle.captured")[0]["guild"], ("Ember", "Tide", "Thorn", "Sun"))
        self.assertGreater(len(self.events("boss.killed")[0]["rewards"]), 1)

    def test_only_a_gate_or_a_breach_lets_attackers_in(self):
        self.start()
        for kind in ("camp", "den", "lair", "front"):
            for place in self.call("object.find", **{"class": kind}):
                self.assertEqual(self.can_reach(place),
                                 place["name"] not in ("keep gate", "crystal"), place)
        client = self.recruit("Wolves")
        self.assertEqual(self.objectives(client)[:2], ["south gate", "southwest wall"])
        self.call("terrain.damage", x=111, y=134, height=4, amount=500)
        client.until(lambda _: self.objectives(client)[0] == "keep gate")
        self.call("combat.kill", id=self.find(name="keep gate")["id"])
        client.until(lambda _: self.objectives(client)[0] == "crystal")

    def test_the_last_hit_takes_the_castle_and_its_holder_keeps_it(self):
        self.start()
        winner, loser = self.recruit("Wolves"), self.recruit("Bears")
        whole, crystal = self.call("castle.status")["health"], self.find(kind="crystal")
        for client in (winner, loser):
            self.put(client, 104.5, 131.5)
        self.call("combat.kill", id=self.find(name="west gate")["id"])
        self.call("terrain.damage", x=111, y=134, height=4, amount=500)
        self.call("combat.damage", id=crystal["id"], amount=crystal["health"] - 1,
                  attacker=loser.me)
        self.call("combat.damage", id=crystal["id"], amount=1, attacker=winner.me)

        self.assertEqual(wait_for(lambda: self.events("castle.captured")),
                         [{"guild": "Wolves", "player": winner.player.id}])
        wait_for(lambda: loser.me not in self.inside())
        self.assertIn(winner.me, self.inside())
        self.assertLessEqual(whole.items(), self.call("castle.status")["health"].items())
        self.assertEqual(self.call("terrain.list"), [])
        self.find(kind="guardian", guild="Wolves")

        for client in (loser, winner):  # Up to the postern, from outside.
            self.put(client, 94.5, 128.5)
            client.steer(0, -127)
        wait_for(lambda: winner.me in self.inside())
        wait_for(lambda: self.call("entity.get", id=loser.me)["y"] < 125)
        self.assertNotIn(loser.me, self.inside())

        self.call("rules.reload")
        self.call("castle.war", seconds=0.1)
        self.assertEqual(wait_for(lambda: self.events("war.ended")), [{"holder": "Wolves"}])
        self.assertTrue(self.can_reach(self.call("object.get", name="barracks")))
        self.assertEqual(self.call("combat.damage", id=crystal["id"], amount=1), 0)

    def test_more_are_put_out_than_one_hook_has_instructions_for(self):
        self.start("rules.instructions=300000", "player.speed=0")
        winner = self.recruit("Wolves")
        self.send_bots(300)
        wait_for(lambda: self.call("status")["players"] == 301)
        for player in self.call("player.list"):
            self.call("player.teleport", id=player["id"], x=104.5, y=131.5)
        wait_for(lambda: len(self.inside()) == 301)
        crystal = self.find(kind="crystal")["id"]
        self.call("combat.kill", id=crystal, attacker=winner.me)
        wait_for(lambda: self.inside() == [winner.me])
        wait_for(lambda: self.call("combat.damage", id=crystal, amount=1))

    def test_the_hoard_is_shared_by_damage(self):
        self.start()
        hunters, dragon = [self.recruit("Wolves"), self.recruit("Bears")], self.find(kind="dragon")
        for hunter, quarters in zip(hunters, (3, 1)):
            self.call("combat.damage", id=dragon["id"], amount=dragon["health"] * quarters // 4,
                      attacker=hunter.me)
        rewards = wait_for(lambda: self.events("boss.killed"))[0]["rewards"]
        self.assertEqual([(each["player"], each["gold"]) for each in rewards],
                         [(hunters[0].player.id, 750), (hunters[1].player.id, 250)])
        hunters[1].until(lambda _: hunters[1].fields(hunters[1].me) == {"gold": 250})

    def test_rivals_fight_but_not_in_the_village(self):
        self.start()
        one, other = self.recruit("Wolves"), self.recruit("Bears")
        for y, outcome in ((198.5, pb.OUTCOME_VETOED), (170.5, pb.OUTCOME_DONE)):
            self.put(one, 127.5, y)
            self.put(other, 128.5, y)
            other.check()  # A tick later, the rules have heard where they are.
            self.assertEqual(one.act(name="slash", target=other.me).outcome, outcome)

    def test_a_viewer_is_put_in_the_smallest_guild_before_its_gate(self):
        self.start()

        def newcomer():
            client = join(self, self.server)
            client.tell("ready", None)
            client.until(lambda _: "briefing" in dict(client.customs) and client.ack.epoch)
            return client

        self.assertEqual(newcomer().player.guild_name, "Ember")
        for guild in ("Ember", "Wolves", "Wolves", "Bears"):
            self.recruit(guild)
        client = newcomer()
        self.assertEqual(client.player.guild_name, "Bears")
        self.assertIn("Bears", dict(client.customs)["briefing"])
        first = dict(client.customs)["objectives"][0]
        self.assertEqual(first["text"], "Break the west gate")
        x, y = client.ack.x / 256, client.ack.y / 256
        self.assertLess(abs(x - first["x"]) + abs(y - first["y"]), 12)
        self.assertTrue(self.can_reach({"x": x, "y": y}))

        rival = self.recruit("Wolves")
        self.put(rival, int(x) + 0.5, int(y) + 0.5)
        self.assertIn("just arrived", rival.act(name="slash", target=client.me).reason)
        self.call("timer.after", seconds=0, name="expose", data=client.me)
        wait_for(lambda: rival.act(name="slash", target=client.me).outcome == pb.OUTCOME_DONE)

    def test_a_bad_request_to_enlist_is_refused(self):
        self.start()
        client = join(self, self.server)
        requests = [None, 7, [], {"guild": 7}, {"guild": ""}, {"guild": "x" * 25}, {"guild": "a\n"}]
        for data in requests:
            client.tell("enlist", data)
        client.until(lambda _: len(client.chats) == len(requests))
        self.assertEqual(self.call("guild.list"), [])

    def test_the_last_guild_that_may_be_founded_gets_its_objectives(self):
        self.start()
        for number in range(31):
            self.call("guild.create", guild=f"Guild {number}")
        self.assertIn("dragon", self.objectives(self.recruit("Wolves")))
        client = join(self, self.server)
        client.tell("enlist", {"guild": "Bears"})
        client.until(lambda _: client.chats)
        self.assertEqual(client.chats[0].text, "No more guilds can be founded.")


if __name__ == "__main__":
    unittest.main()
