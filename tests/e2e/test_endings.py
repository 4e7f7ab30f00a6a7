"""Whoever is owed word of how something ended gets it, once and in full."""
import unittest

import tileward_pb2 as pb
from harness import Case, wait_for, write_map
from stock_client import join

RULES = """
tw.ability.define("smite", {damage = 9, range = 20})
tw.prefab.define("player", {health = 5, abilities = "smite", speed = 0.1, size = 1.5,
                            death = "stay"})
tw.prefab.define("orc", {health = 5, speed = 1})
tw.prefab.define("den", {spawns = "orc", spawn_delay = 0})
local function note(e) table.insert(tw.state.heard, e) end
function tw.on.load() tw.state.heard = {} end
function tw.on.death(e) note({kind = e.kind, there = tw.entity.get(e.target) ~= nil}) end
tw.on.arrive = note
"""
FAR = pb.Point(x=20 * 256, y=20 * 256)


class Endings(Case):
    def setUp(self):
        super().setUp()
        (self.folder / "a.lua").write_text(RULES)
        maps = [write_map(self.folder / f"{name}.tmx", 24, spawn=(4, 4)) for name in "ab"]
        self.server = self.serve_files(*maps)
        self.client = join(self, self.server)

    def call(self, method, **params):
        return self.server.call(method, map="a", **params)

    def heard(self, count):
        wait_for(lambda: len(self.call("rules.state", path="heard")) >= count)
        return self.call("rules.state", path="heard")

    def click(self, **more):
        order = pb.Input(**{"epoch": self.client.ack.epoch, "destination": FAR, **more})
        return self.client.post("input", order)

    def set_out(self):
        sequence = self.click()
        self.client.until(lambda message: message.ack.sequence == sequence)
        return sequence

    def test_a_click_that_is_cut_short_has_a_result(self):
        client, me = self.client, self.client.me
        for name, interrupt in {
                "heading": lambda: client.steer(1, 0),
                "click": self.set_out,
                "stop": lambda: self.call("entity.stop", id=me),
                "go": lambda: self.call("entity.go", id=me, x=9, y=9),
                "teleport": lambda: self.call("entity.teleport", id=me, x=5, y=5),
                "move": lambda: self.server.call("player.move", id=1, to="b")}.items():
            sequence = self.set_out()
            interrupt()
            self.assertEqual(client.result(sequence).outcome, pb.OUTCOME_CANCELLED, name)

    def test_a_click_that_is_never_followed_has_a_result(self):
        self.assertEqual(self.client.result(self.click(epoch=9)).outcome, pb.OUTCOME_STALE)
        first = self.click(tick=2 ** 40)
        self.click()
        self.assertEqual(self.client.result(first).outcome, pb.OUTCOME_CANCELLED)

    def test_death_ends_a_click(self):
        sequence = self.set_out()
        self.call("combat.kill", id=self.client.me)
        self.assertEqual(self.client.result(sequence).outcome, pb.OUTCOME_DEAD)

    def test_the_rules_hear_that_a_player_died_on_its_way(self):
        me = self.client.me
        self.call("entity.go", id=me, x=20, y=20)
        self.call("combat.kill", id=me)
        self.assertEqual(self.heard(2), [{"entity": me, "player": 1, "outcome": "dead"},
                                         {"kind": "player", "there": True}])

    def test_a_spawner_leaves_a_corpse_for_the_death_hook(self):
        self.call("entity.spawn", kind="den", x=8, y=8)
        [orc] = wait_for(lambda: self.call("entity.find", kind="orc"))
        self.assertEqual(self.client.act(name="smite", target=orc).damage, 5)
        self.assertEqual(self.heard(1), [{"kind": "orc", "there": True}])
        wait_for(lambda: self.call("entity.find", kind="orc", living=True))

    def test_a_path_is_for_the_size_that_the_rules_give_players(self):
        self.call("tile.fill", layer="walls", x=10, y=1, width=1, height=23, gid=2)
        ends = {"x": 4, "y": 4, "to_x": 15, "to_y": 4}
        self.assertIsNotNone(self.call("path.find", size=0.75, **ends))
        self.assertIsNone(self.call("path.find", **ends))

    def test_an_entity_outlasts_a_reload_onto_another_grid(self):
        self.call("entity.spawn", kind="post", x=23.5, y=23.5)
        path = self.folder / "a.tmx"
        path.write_text(path.read_text().replace(
            "<map", '<map orientation="hexagonal" hexsidelength="8"'))
        self.call("map.reload")
        self.client.until(lambda _: self.client.resets == 2)
        self.assertEqual(*self.client.check())


if __name__ == "__main__":
    unittest.main()
