"""Fog of war, through sockets, the rules, a reload and a restart."""
import unittest

from harness import RpcError, Server, run
from saved_game import SavedGame
from stock_client import join

RULES = """
tw.prefab.define("player", {sight = 1})
tw.prefab.define("tower", {fixed = true, sight = 3})
tw.prefab.define("scout", {speed = 1, sight = 1})
tw.prefab.define("shrine", {fixed = true, public = true})
"""


def square(x, y, steps):
    return {(x + dx, y + dy) for dx in range(-steps, steps + 1) for dy in range(-steps, steps + 1)}


class Fog(SavedGame):
    RULES, SIZE = RULES, 32

    def start(self):
        super().start(self.town, "--set", "fog.enabled=true", "--set", "fog.land_tiles=1")

    def log_in(self, account, *options):
        ticket = run("token", "--secret-file", self.secret, "--name", account, *options, account)
        return join(self, self.server, ticket=ticket.stdout.strip())

    def spawn(self, kind, x, y, **more):
        return self.call("entity.spawn", kind=kind, x=x + 0.5, y=y + 0.5, **more)

    def assert_knows(self, client, cells, entities):
        theirs, ours = client.check()
        self.assertEqual(theirs, ours)
        self.assertEqual(client.seen(), cells)
        self.assertEqual(set(client.entities) - {client.me}, entities)

    def test_a_guild_sees_the_same_after_a_reload_and_a_restart(self):
        self.start()
        ada = self.log_in("ada", "--guild", "Wolves")
        self.call("guild.create", guild="Ravens")
        tower = self.spawn("tower", 20, 20, guild="Wolves")
        near, far = (self.spawn("scout", x, 20, guild="Ravens") for x in (23, 24))
        shrine = self.spawn("shrine", 30, 2)
        self.call("territory.claim", guild="Wolves", x=10, y=28)
        scout = self.spawn("scout", 10, 10, guild="Wolves")
        self.call("march.start", id=scout, x=20, y=10, speed=0.001)
        cells = square(2, 2, 1) | square(20, 20, 3) | square(10, 28, 1) | square(10, 10, 1)

        def check(client):
            self.assert_knows(client, cells, {tower, near, shrine})
            self.assertEqual(set(client.marches()), {scout})
            self.assertEqual([self.call("fog.sees", guild="Wolves", id=each)
                              for each in (near, far, shrine, scout)], [True, False, True, True])

        check(ada)
        self.call("map.reload")
        check(ada)
        self.call("map.reload", discard_edits=True)
        ada.wait("reset")
        check(ada)
        self.start()
        check(self.log_in("ada"))

    def test_ids_cannot_be_worked_out_without_the_key(self):
        self.town.with_suffix(".lua").write_text(
            RULES + 'function tw.on.load() tw.entity.spawn("tower", 5.5, 5.5) end')

        def first_id(*settings):
            server = Server(self.folder, self.town, "--set", "fog.enabled=true", *settings)
            try:
                [tower] = server.call("entity.find", kind="tower")
            finally:
                server.stop()
            return tower
        self.assertNotEqual(first_id(), first_id())
        self.assertEqual(first_id("--set", "id_key=known"), first_id("--set", "id_key=known"))

    def test_watchers_see_what_is_public_and_loners_and_admins_what_their_bodies_do(self):
        self.start()
        shrine, near = self.spawn("shrine", 30, 2), self.spawn("scout", 3, 3)
        self.spawn("scout", 4, 3)
        admin = self.log_in("root", "--role", "admin")
        self.assert_knows(admin, square(2, 2, 1), {shrine, near})
        self.assert_knows(self.log_in("eve", "--role", "watcher"), set(), {shrine})
        player = self.call("player.list")[0]["id"]
        self.assertEqual([self.call("fog.sees", player=player, x=x, y=2) for x in (3, 4, -1)],
                         [True, False, False])
        for params, cause in (({"x": 1, "y": 1}, "either guild or player"),
                              ({"player": player, "x": 1}, "either x and y, or id")):
            with self.assertRaisesRegex(RpcError, cause):
                self.call("fog.sees", **params)


if __name__ == "__main__":
    unittest.main()
