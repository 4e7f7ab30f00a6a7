"""Timers, terrain and monsters, as rules and operators use them."""
import re
import unittest
from pathlib import Path

from harness import Case, RpcError, wait_for, write_map

SATURDAY = 1704499200  # The start of 6 January 2024.
TILESET = ('<tile id="1" class="Tree"><properties><property name="breakable" value="true"/>'
           '</properties></tile><tile id="2" class="stump"/></tileset>')
DEN = ('<objectgroup><object name="den" class="wolf_den" x="64" y="64" width="64" height="32">'
       '<properties><property name="spawn_count" type="int" value="7"/></properties></object>'
       '</objectgroup></map>')


class Monsters(Case):
    def play(self, rules, objects="</map>"):
        path = write_map(self.folder / "test.tmx", 16, spawn=(1.5, 1.5))
        path.write_text(path.read_text().replace("</tileset>", TILESET).replace("</map>", objects))
        path.with_suffix(".lua").write_text(
            rules + '\ntw.method("state", {summary = "Its state."}, '
            'function() return tw.state end)')
        return self.serve_files(path)

    def play_docs(self, page, **options):
        return self.play(re.search(r"```lua\n(.*?)```", Path(f"docs/{page}.md").read_text(),
                                   re.DOTALL)[1], **options)

    def assert_refuses(self, server, method, *cases):
        for params, part in cases:
            with self.subTest(params), self.assertRaisesRegex(RpcError, part):
                server.call(method, **params)

    def test_timers_as_documented(self):
        server = self.play_docs("timers")
        wait_for(lambda: server.call("timer.list"))
        war = server.call("timer.get", id="war")
        self.assertIn((war["time"] - SATURDAY) / 3600 % (7 * 24), (11, 4 * 24 + 11))
        self.assertEqual(server.call("timer.get", id="pay")["data"], {"gold": 5})
        self.assertTrue(server.call("timer.cancel", id="pay"))
        server.call("timer.after", seconds=0, name="pay", data={"gold": 7})
        server.call("timer.at", time=server.call("time.now")["time"] + 0.1, name="start_war")
        wait_for(lambda: server.call("timer.list", name="end_war"))
        self.assertEqual(server.call("state"), {"treasury": 7, "war": True})
        self.assertEqual(
            server.call("time.due", days="fri,sun", at="23:00", utc_offset=-3.5, time=SATURDAY),
            {"next": SATURDAY + 9000, "last": SATURDAY + 9000 - 5 * 86400})
        self.assert_refuses(server, "time.due", ({}, "either"),
                            ({"cron": "* * * * *", "days": "sat"}, "either"),
                            ({"at": "8:00", "days": []}, "1 to 16"),
                            ({"at": "8:00", "days": ["caturday"]}, "no day of the week"))

    def test_terrain_as_documented(self):
        server = self.play_docs("terrain")
        server.call("tile.fill", layer="ground", x=0, y=0, width=16, height=16, gid=1)
        server.call("tile.fill", layer="walls", x=8, y=8, width=3, height=1, gid=2)
        self.assertEqual(server.call("terrain.damage", x=0, y=0, width=10, height=16, amount=20), 2)
        server.call("terrain.damage", x=8, y=8, amount=10)
        self.assertEqual(server.call("tile.get", layer="walls", x=8, y=8)["gid"], 3)
        server.call("map.reload")
        cells = server.call("terrain.list", terrain="tree")
        self.assertEqual([(cell["x"], cell["health"], cell["broken"]) for cell in cells],
                         [(8, 0, True), (9, 10, False)])
        self.assertTrue(0 < cells[0]["regrows_in"] <= 120)
        self.assertEqual(server.call("terrain.repair", x=8, y=8), 1)
        self.assertEqual(server.call("terrain.get", x=8, y=8)["health"], 30)
        self.assertIsNone(server.call("terrain.get", x=8, y=8, layer="ground"))
        server.call("terrain.define", name="tree", gids=[4])
        self.assertEqual(server.call("terrain.get", x=8, y=8)["terrain"], "rampart")
        server.call("map.reload", discard_edits=True)
        self.assertEqual(server.call("terrain.list"), [])
        self.assert_refuses(server, "terrain.define", ({"name": "a", "becomes": 99}, "no tileset"),
                            ({"name": "a", "becomes": "ash"}, "no tile of class"),
                            ({"name": "a", "gids": [1.5]}, "list of"),
                            ({"name": "a", "layer": "wals"}, "no tile layer"))
        self.assert_refuses(server, "terrain.repair", ({"x": 1}, "both"),
                            ({"terrain": "tre"}, "tree"))

    def test_monsters_as_documented(self):
        server = self.play_docs("monsters", objects=DEN)
        wait_for(lambda: server.call("monster.count")["monsters"] == 7)
        den = server.call("monster.get", id=server.call("entity.list", kind="wolf")[0]["id"])
        self.assertTrue(4 <= den["home"]["x"] <= 8 and 4 <= den["home"]["y"] <= 6, den)
        wolves = server.call("spawner.get", id=den["spawner"])["alive"]
        self.assertEqual(len(wolves), 7)

        server.call("guild.create", guild="Crown")
        server.call("prefab.define", name="guard", speed=4, health=9999, abilities="bite", aggro=8)
        guard = server.call("entity.spawn", kind="guard", x=14.5, y=14.5, guild="Crown")
        server.call("monster.send", id=guard, x=6, y=5)
        wait_for(lambda: server.call("monster.get", id=guard).get("target") in wolves)
        wait_for(lambda: server.call("monster.count")["fighting"] > 1)

        self.assert_refuses(server, "monster.get", ({"id": den["spawner"]}, "no monster"))
        self.assert_refuses(server, "spawner.fill", ({"id": guard}, "no spawner"))
        self.assert_refuses(server, "prefab.define", ({"name": "a", "wander": 3}, "speed"),
                            ({"name": "a", "speed": 1, "wander": 3, "leash": 2}, "leash"),
                            ({"name": "player", "aggro": 3}, "players"))
        server.call("prefab.define", name="lair", spawns="wolv")
        self.assert_refuses(server, "entity.spawn", ({"kind": "lair", "x": 1, "y": 1}, "wolf"))

    def test_a_guardian_goes_by_relation_and_takes_orders(self):
        server = self.play("""
            tw.ability.define("jab", {damage = 1, cooldown = 0.2, hits = {"enemy", "neutral"}})
            tw.prefab.define("guard", {speed = 9, health = 9, abilities = {"jab"}, aggro = 12})
            tw.prefab.define("cart", {speed = 1, health = 9999})""")
        server.call("guild.create", guild="Crown")
        carts = {}
        for x, relation in enumerate(("ally", "neutral", "enemy"), 3):
            server.call("guild.create", guild=relation)
            server.call("guild.relate", guild="Crown", other=relation, relation=relation)
            carts[relation] = server.call("entity.spawn", kind="cart", x=x, y=3, guild=relation)
        guard = server.call("entity.spawn", kind="guard", x=1, y=3, guild="Crown")

        def hurt():
            return {relation for relation, cart in carts.items()
                    if server.call("entity.get", id=cart)["health"] < 9999}

        server.call("monster.send", id=guard, x=1, y=12)
        self.assertEqual(wait_for(hurt), {"enemy"})
        server.call("monster.provoke", id=guard, target=carts["ally"], threat=99)
        server.call("monster.provoke", id=guard, target=carts["neutral"])
        wait_for(lambda: hurt() == {"enemy", "neutral"})
        server.call("guild.relate", guild="Crown", other="enemy", relation="neutral")
        server.call("monster.calm", id=guard)
        wait_for(lambda: server.call("monster.get", id=guard)["state"] == "asleep")
        self.assertAlmostEqual(server.call("entity.get", id=guard)["y"], 12, delta=0.5)


if __name__ == "__main__":
    unittest.main()
