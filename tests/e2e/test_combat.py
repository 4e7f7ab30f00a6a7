"""Fights between stock clients, on the real server."""
import unittest

import tileward_pb2 as pb
from harness import Case
from stock_client import join

TILE = 256


class CombatTest(Case):
    def setUp(self):
        super().setUp()
        self.server = self.serve(size=16)
        call = self.server.call
        call("tile.set", layer="walls", x=6, y=5, gid=2)
        call("ability.define", name="slash", damage=60, range=2, cooldown=600)
        call("ability.define", name="arrow", kind="projectile", damage=60, knockback=1, stun=0.2)
        call("prefab.define", name="player", health=100, abilities=["slash", "arrow"], corpse=0.1)
        for name in ("Red", "Blue"):
            call("guild.create", guild=name)
        call("guild.relate", guild="Red", other="Blue", relation="enemy")

    def player(self, guild, x, y):
        client = join(self, self.server)
        epoch = client.ack.epoch
        self.server.call("guild.join", player=client.player.id, guild=guild)
        self.server.call("entity.teleport", id=client.me, x=x + 0.5, y=y + 0.5)
        client.until(lambda _: client.ack.epoch != epoch)
        return client

    def health(self, client):
        return self.server.call("combat.get", id=client.me)["health"]

    def test_a_hit_through_a_wall_out_of_range_on_an_ally_or_on_cooldown_does_nothing(self):
        red, near = self.player("Red", 5, 5), self.player("Blue", 5, 4)
        for other, outcome in [(self.player("Blue", 7, 5), pb.OUTCOME_OUT_OF_SIGHT),
                               (self.player("Blue", 5, 8), pb.OUTCOME_OUT_OF_RANGE),
                               (self.player("Red", 4, 5), pb.OUTCOME_WRONG_RELATION)]:
            for seen_tick in (0, 1):
                result = red.act(name="slash", target=other.me, seen_tick=seen_tick)
                self.assertEqual((result.outcome, self.health(other)), (outcome, 100))
        result = red.act(name="slash", target=near.me)
        self.assertEqual((result.outcome, result.hits, result.damage), (pb.OUTCOME_DONE, 1, 60))
        again = red.act(name="slash", target=near.me)
        self.assertEqual((again.outcome, again.ready_tick),
                         (pb.OUTCOME_COOLING_DOWN, result.ready_tick))
        self.assertEqual(self.health(near), 40)
        self.assertEqual(*red.check())
        self.assertEqual(red.entities[near.me].look.health, 40)

    def test_aimed_blows_knock_back_and_kill_and_the_dead_respawn(self):
        red, blue = self.player("Red", 2, 10), self.player("Blue", 3, 10)
        self.server.call("combat.set_respawn", id=blue.me, x=12.5, y=2.5)
        aim = pb.Point(x=9 * TILE, y=10 * TILE + TILE // 2)
        self.assertEqual(red.act(name="arrow", aim=aim).outcome, pb.OUTCOME_DONE)
        red.until(lambda _: red.position(red.entities[blue.me]) == [4.5 * TILE, 10.5 * TILE])
        self.assertEqual([deed.impact for deed in red.deeds], [False, True])
        self.assertEqual(self.server.call("combat.credit", id=blue.me)["guilds"],
                         [{"guild": "Red", "damage": 60}])
        self.assertEqual(red.act(name="slash", aim=aim).damage, 40)
        blue.until(lambda _: blue.position(blue.entities[blue.me]) == [12.5 * TILE, 2.5 * TILE])
        self.assertEqual(self.health(blue), 100)
        self.assertEqual(*blue.check())


if __name__ == "__main__":
    unittest.main()
