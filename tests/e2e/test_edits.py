"""Edits through restarts and reloads, while a designer changes the map's file."""
import json
import subprocess
import sys
import unittest
from pathlib import Path

from harness import Case, RpcError, Server


def write_town(path, layers, tilesets, size=8):
    """`layers` are pairs of id and name, all filled with gid 1. `tilesets` have four tiles each."""
    sets = "".join(f'<tileset firstgid="{1 + 4 * i}" name="{name}" tilecount="4">'
                   '<image source="t.png"/></tileset>' for i, name in enumerate(tilesets))
    body = "".join(f'<layer id="{number}" name="{name}"><data encoding="csv">'
                   f'{",".join("1" * size * size)}</data></layer>' for number, name in layers)
    path.write_text(f'<map orientation="orthogonal" width="{size}" height="{size}" '
                    f'tilewidth="16" tileheight="16">{sets}{body}</map>')
    return path


class Edits(Case):
    def setUp(self):
        super().setUp()
        self.server = None
        self.addCleanup(lambda: self.server and self.server.stop())

    def restart(self, path, *settings):
        if self.server:
            self.server.stop()
        sets = [word for setting in settings for word in ("--set", setting)]
        self.server = Server(self.folder, path, "--data", self.folder / "data", *sets)
        return self.server

    def gid(self, x, y, **where):
        return self.server.call("tile.get", x=x, y=y, **where)["gid"]

    def test_edits_outlast_the_designers_changes_and_what_has_no_place_comes_back(self):
        path = write_town(self.folder / "town.tmx", [(1, "ground"), (2, "roofs")], ["a", "b"])
        server = self.restart(path)
        server.call("tile.set", layer="ground", x=1, y=1, gid=0x80000002)
        server.call("tile.fill", layer="ground", x=2, y=2, width=2, height=1, gid=6)
        server.call("tile.set", layer="roofs", x=3, y=3, gid=0)
        server.call("layer.show", layer="roofs", visible=False)

        server = self.restart(write_town(path, [(3, "ground"), (1, "floor")], ["c", "a"], 12))
        self.assertEqual([self.gid(1, 1, layer=name) for name in ("ground", "floor")],
                         [1, 0x80000006])
        self.assertEqual(server.call("map.edits")["unplaced"], [
            {"layer": "floor", "reason": "no_tile", "tileset": "b", "cells": 2,
             "x": 2, "y": 2, "width": 2, "height": 1},
            {"layer": "roofs", "reason": "no_layer", "cells": 1,
             "x": 3, "y": 3, "width": 1, "height": 1}])
        self.assertIn('edits to layer "roofs" (1 cells) have no place', server.log())

        write_town(path, [(1, "floor"), (9, "roofs")], ["b", "a"])
        self.assertEqual(server.call("map.reload")["unplaced"], [])
        server.call("tile.revert", x=3, y=2, width=1, height=1)
        server.call("map.export", path=str(self.folder / "live.tmj"))
        layers = json.loads((self.folder / "live.tmj").read_text())["layers"]
        self.assertEqual([(layer["id"], layer["visible"]) for layer in layers],
                         [(1, True), (9, False)])
        self.restart(path)
        self.assertEqual([self.gid(2, 2, layer="floor"), self.gid(3, 2, layer="floor"),
                          self.gid(3, 3, layer="roofs")], [2, 1, 0])

    def test_a_solid_tile_is_a_wall_on_any_layer_until_it_is_painted_over(self):
        path = write_town(self.folder / "town.tmx", [(1, "ground")], ["grass"])
        path.write_text(path.read_text().replace("</tileset>", (
            '<tile id="2"><properties><property name="solid" value="true"/></properties></tile>'
            '</tileset>')))
        server = self.serve_files(path)
        rock = server.call("entity.spawn", kind="rock", x=1.5, y=1.5, **{"with": {"speed": 1}})
        server.call("tile.set", x=5, y=5, gid=3)
        with self.assertRaisesRegex(RpcError, "wall"):
            server.call("entity.teleport", id=rock, x=5.5, y=5.5)
        server.call("tile.set", x=5, y=5, gid=2)
        self.assertEqual(server.call("entity.teleport", id=rock, x=5.5, y=5.5)["x"], 5.5)

    def test_cold_pages_are_exported_and_a_new_seed_is_reported(self):
        server = self.restart("generated")
        area = {"x": 9000, "y": 9000, "width": 320, "height": 320}
        server.call("tile.fill", gid=5, **area)
        self.assertRaisesRegex(RpcError, "65536 on a side", server.call, "tile.fill",
                               x=0, y=0, width=65537, height=1, gid=1)
        server = self.restart("generated")
        self.assertLess(server.call("map.edits")["pages_in_memory"], 10)
        server.call("map.export", path=str(self.folder / "live.tmj"))
        server.call("map.load", path=str(self.folder / "live.tmj"))
        column = server.call("tile.query", map="live", x=9300, y=9000, width=1, height=320)
        self.assertEqual(column["gids"], [[5]] * 320)

        server = self.restart("generated", "seed=77")
        self.assertIn("its seed or generate settings", server.log())
        self.assertTrue(server.call("map.edits", map="generated")["generator_changed"])

    def test_a_roaming_editor_loses_nothing_and_start_up_reads_no_page(self):
        script = Path(__file__).resolve().parent.parent / "long" / "edits.py"
        output = subprocess.check_output([sys.executable, "-B", script, "--seconds=1", "--side=64"])
        roaming = json.loads(output)["roaming"]
        self.assertEqual([roaming[key] for key in ("plots", "lost", "pages_at_start")], [40, 0, 0])


if __name__ == "__main__":
    unittest.main()
