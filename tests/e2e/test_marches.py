"""Marches through the real program: its methods and hook, a stock client, and a restart."""
import unittest

from harness import RpcError, wait_for
from saved_game import SavedGame
from stock_client import join

RULES = """
tw.prefab.define("army", {speed = 2})
function tw.on.load() tw.state.ends = tw.state.ends or {} end
function tw.on.march_end(e)
  table.insert(tw.state.ends, {e.entity, e.outcome, e.purpose, e.x, e.y})
  if e.purpose == "raid" then tw.march.start(e.entity, {x = 1, y = 1, speed = 99}) end
end
tw.method("test.ends", {summary = "How marches ended."}, function() return tw.state.ends end)
"""
SLOW = 0.001


class Marches(SavedGame):
    RULES, SIZE = RULES, 24

    def setUp(self):
        super().setUp()
        self.start(self.town)

    def army(self, x, y, **march):
        army = self.call("entity.spawn", kind="army", x=x + 0.5, y=y + 0.5)
        if march:
            self.call("march.start", id=army, **march.pop("to"), **march)
        return army

    def ends(self, count):
        wait_for(lambda: len(self.call("test.ends")) == count)
        return self.call("test.ends")

    def test_a_slow_army_marches_at_just_the_speed_that_it_was_given(self):
        slow = self.call("entity.spawn", kind="army", x=4.5, y=6.5, **{"with": {"speed": 0.02}})
        slowed = self.army(4, 7)
        for speed in (0.09, 0.1):  # A body walks alike at both.
            self.call("entity.set", id=slowed, speed=speed)
        self.start(self.town)
        self.assertEqual([self.call("march.start", id=army, x=14, y=y)["seconds"]
                          for army, y in ((slow, 6), (slowed, 7))], [500, 100])

    def test_a_march_is_described_found_and_mirrored(self):
        client = join(self, self.server)
        army, idle = self.army(4, 6), self.army(4, 7)
        self.assertIsNone(self.call("march.get", id=army))
        march = self.call("march.start", id=army, x=14, y=6, speed=SLOW, purpose="gather")
        self.assertEqual(march, {
            "id": army, "x": 4.5, "y": 6.5, "to": {"x": 14.5, "y": 6.5},
            "home": {"x": 4.5, "y": 6.5}, "purpose": "gather", "speed": SLOW, "steps": 10,
            "seconds": 10 / SLOW, "complete": True, "outcome": "arrived"})
        self.assertEqual(self.call("march.plan", x=4, y=6, to_x=14, to_y=6, speed=4),
                         {"steps": 10, "seconds": 2.5, "complete": True})
        self.assertIsNone(self.call("march.plan", x=4, y=6, to_x=-1, to_y=6))
        self.assertEqual([each["id"] for each in self.call("march.list", purpose="gather")], [army])
        self.assertEqual(self.call("march.list", purpose="other"), [])
        self.assertTrue(self.call("entity.get", id=army)["marching"])

        circle = {"x": 4.5, "y": 6.5, "radius": 2, "kind": "army"}
        self.assertEqual(self.call("entity.find", kind="army"), [army, idle])
        self.assertEqual(self.call("entity.find", kind="army", marching=False), [idle])
        self.assertEqual(self.call("entity.find", **circle), [idle])
        self.assertEqual(self.call("entity.find", **circle, marching=True), [army])
        self.assertEqual(self.call("entity.nearest", **circle, marching=True), army)
        self.assertEqual(self.call("entity.find", x=9, y=6.5, radius=2, marching=True), [])

        client.until(lambda _: army in client.marches())
        self.assertEqual([step[2:4] for step in client.marches()[army].steps],
                         [(x, 6) for x in range(5, 15)])
        client.check()

    def test_bad_calls_say_why(self):
        army, marcher = self.army(4, 6), self.army(4, 7, to={"x": 9, "y": 9}, speed=SLOW)
        self.call("tile.set", layer="walls", x=9, y=2, gid=2)
        for method, params, reason in (
                ("march.start", {"id": army}, "either x and y, or a target"),
                ("march.start", {"id": army, "x": 1, "y": 1, "target": marcher}, "either x and y"),
                ("march.start", {"id": army, "x": 24, "y": 1}, "off map town"),
                ("march.start", {"id": army, "x": 9, "y": 2}, "no way to cell 9,2"),
                ("march.start", {"id": join(self, self.server).me, "x": 1, "y": 1}, "a player"),
                ("march.recall", {"id": army}, "not on the march"),
                ("entity.steer", {"id": marcher, "dx": 1, "dy": 0}, "is on the march")):
            with self.subTest(reason), self.assertRaisesRegex(RpcError, reason):
                self.call(method, **params)

    def test_rules_hear_of_an_end_and_may_send_the_army_on(self):
        army = self.army(4, 6, to={"target": self.army(20, 20)}, speed=99, purpose="raid")
        self.assertEqual(self.ends(2), [[army, "arrived", "raid", 20, 20],
                                        [army, "arrived", "", 1, 1]])

    def test_costs_slow_a_march_and_a_gate_stops_it(self):
        self.town.write_text(self.town.read_text().replace(
            "</tileset>", '<tile id="3"><properties><property name="cost" type="float" value="3"/>'
                          "</properties></tile></tileset>"))
        self.start(self.town)
        self.call("tile.fill", layer="ground", x=0, y=0, width=24, height=24, gid=1)
        self.call("tile.fill", layer="ground", x=10, y=0, width=2, height=24, gid=4)
        self.assertEqual(self.call("march.plan", x=8, y=6, to_x=13, to_y=6)["seconds"],
                         1 + 2 + 3 + 2 + 1)
        self.call("tile.fill", layer="walls", x=15, y=1, width=1, height=23, gid=2)
        self.call("gate.create", name="door", x=15.5, y=0.5, open=True)
        army = self.army(13, 0, to={"x": 20, "y": 0}, speed=SLOW)
        self.call("gate.close", gate="door")
        wait_for(lambda: self.call("march.get", id=army)["outcome"] == "blocked")
        self.assertEqual(self.call("march.get", id=army)["to"], {"x": 14.5, "y": 0.5})

    def test_every_answered_change_outlasts_a_kill_and_a_reload(self):
        changes = [("march.start", {"x": 2, "y": 20}), ("march.recall", {}), ("march.halt", {}),
                   ("march.set_speed", {"speed": 2 * SLOW})]
        armies = [self.army(4, 6, to={"x": 20, "y": 6}, speed=SLOW) for _ in changes]
        wait_for(lambda: self.call("march.get", id=armies[-1])["seconds"] < 16 / SLOW)
        before = [self.call(method, id=army, **params)
                  for army, (method, params) in zip(armies, changes)]
        quick = self.army(1, 1, to={"x": 21, "y": 1}, speed=40)
        self.start(self.town)
        self.assertEqual(self.ends(1), [[quick, "arrived", "", 21, 1]])
        self.call("map.reload")
        for was, now in zip(before, self.call("march.list"), strict=True):
            self.assertLessEqual(now.pop("seconds"), was.pop("seconds"))
            self.assertAlmostEqual(now.pop("x"), was.pop("x"), delta=0.3)
            self.assertEqual(now, was)


if __name__ == "__main__":
    unittest.main()
