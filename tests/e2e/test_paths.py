"""Paths through the command line and the control socket."""
import random
import unittest

from harness import Case, RpcError, run, wait_for, write_map

ROWS = ["..#...#.",
        "..#...##",
        "..#.~...",
        "....~..."]


def write_rows(path, attributes="", mud="5"):
    def layer(name, gid_of):
        cells = ",".join(str(gid_of.get(cell, 0)) for row in ROWS for cell in row)
        return f'<layer name="{name}"><data encoding="csv">{cells}</data></layer>'

    path.write_text(
        f'<map width="8" height="4" tilewidth="16" tileheight="16" {attributes}>'
        '<tileset firstgid="1" name="t" tilecount="4"><image source="t.png"/><tile id="2">'
        f'<properties><property name="cost" value="{mud}"/></properties></tile></tileset>'
        + layer("ground", {"~": 3}) + layer("walls", {"#": 2}) +
        '<objectgroup><object name="spawn" x="8" y="8"/></objectgroup></map>')
    return path


class MapPath(Case):
    def ask(self, text, *options, **map_options):
        queries = self.folder / "queries.txt"
        queries.write_text(text)
        return run("map", "path", write_rows(self.folder / "m.tmx", **map_options), "--queries",
                   queries, *options)

    def test_it_prints_a_length_or_a_dash_for_each_line(self):
        result = self.ask("\ufeff0 0 0 0\n0 0 1 1\r\n\n 1 2  3 2 \n0 0 7 0\n0 0 2 0\n"
                          "0 0 99999999999 -5\n3 1 3 3\n3 3 4 3")
        self.assertEqual(result.stdout.split(), ["0.000000", "1.414214", "4.000000", "-", "-", "-",
                                                 "2.000000", "3.000000"])

    def test_it_follows_the_grid_the_gait_and_the_body(self):
        cells = ["--set", "movement.mode=cells", "--set", "movement.diagonals=false"]
        self.assertEqual(self.ask("0 0 1 1", *cells).stdout, "2.000000\n")
        self.assertEqual(self.ask("0 0 3 0", "--set", "player.size=1.5").stdout, "-\n")
        hexagons = 'orientation="hexagonal" hexsidelength="8" staggeraxis="y" staggerindex="odd"'
        self.assertEqual(self.ask("0 1 1 2", attributes=hexagons).stdout, "1.000000\n")

    def test_a_bad_cost_is_ignored_with_a_warning(self):
        result = self.ask("3 3 4 3", mud="dear")
        self.assertEqual(result.stdout, "1.000000\n")
        self.assertIn('the cost "dear" of tile 2 in tileset "t"', result.stderr)

    def test_bad_input_is_refused_by_line(self):
        for line in ["1 2 3", "1 2 3\n4", "1 2 3 4 5", "1 2 3 4.5", "1 2 3 x"]:
            result = self.ask(f"0 0 1 1\n{line}\n")
            self.assertEqual((result.returncode, result.stdout), (1, ""), line)
            self.assertIn("queries.txt:2: expected four whole numbers", result.stderr)
        self.assertIn("side view", self.ask("0 0 1 1", "--set", "movement.mode=side").stderr)


class Methods(Case):
    def test_paths_follow_edits_and_entities_follow_paths(self):
        server = self.serve_files(write_rows(self.folder / "m.tmx", mud="1"))
        ends = {"x": 1.5, "y": 2.5, "to_x": 3.5, "to_y": 2.5}
        path = server.call("path.find", **ends)
        self.assertEqual((path["length"], path["complete"]), (4, True))
        self.assertEqual([(point["x"], point["y"]) for point in path["points"]],
                         [(1.5, 2.5), (1.5, 3.5), (3.5, 3.5), (3.5, 2.5)])
        self.assertIsNone(server.call("path.find", size=1.25, **ends))
        server.call("tile.set", layer="walls", x=2, y=3, gid=2)
        self.assertIsNone(server.call("path.find", **ends))
        self.assertEqual(server.call("path.find", within=2, **ends)["length"], 0)
        server.call("tile.set", layer="walls", x=2, y=2, gid=0)
        self.assertEqual(server.call("path.find", **ends)["length"], 2)

        post = server.call("entity.spawn", kind="post", x=0.5, y=3.5)
        with self.assertRaisesRegex(RpcError, "fixed"):
            server.call("entity.go", id=post, x=0.5, y=0.5)
        cart = server.call("entity.spawn", kind="cart", x=0.5, y=0.5, **{"with": {"speed": 20}})
        server.call("entity.go", id=cart, x=5.25, y=0.5)
        wait_for(lambda: [server.call("entity.get", id=cart)[key] for key in "xy"] == [5.25, 0.5])

    def test_a_search_of_many_rounds_is_the_shortest_and_replays(self):
        side, rng = 1000, random.Random(1)
        cells = ",".join("2" if side < i < side * (side - 1) and rng.random() < 0.05 else "0"
                         for i in range(side * side))
        path, recording = self.folder / "m.tmx", self.folder / "m.rec"
        path.write_text(
            f'<map width="{side}" height="{side}" tilewidth="16" tileheight="16">'
            '<tileset firstgid="1" name="t" tilecount="4"><image source="t.png"/></tileset>'
            f'<layer name="walls"><data encoding="csv">{cells}</data></layer></map>')
        server = self.serve_files(path)
        server.call("record.start", path=str(recording))
        found = server.call("path.find", x=0.5, y=0.5, to_x=side - 0.5, to_y=side - 0.5)
        self.assertTrue(found["complete"])
        server.call("record.stop")
        queries = self.folder / "queries.txt"
        queries.write_text(f"0 0 {side - 1} {side - 1}")
        self.assertEqual(run("map", "path", path, "--queries", queries).stdout,
                         f"{found['length']:.6f}\n")
        self.assertEqual(run("replay", recording).returncode, 0)

    def test_a_map_that_is_read_ahead_as_it_loads_has_its_saved_walls_and_gates(self):
        server = self.serve(f"data={self.folder / 'data'}")
        path = str(write_map(self.folder / "wide.tmx", 300))
        ends = {"map": "wide", "x": 100.5, "y": 200.5, "to_x": 200.5, "to_y": 200.5}
        for build in (lambda: server.call("gate.create", map="wide", name="g", x=150.5, y=200.5),
                      lambda: server.call("tile.fill", map="wide", layer="walls", x=170, y=150,
                                          width=1, height=100, gid=2)):
            server.call("map.load", path=path)
            before = [server.call(name, **ends) for name in ("path.find", "march.plan")]
            build()
            after = [server.call(name, **ends) for name in ("path.find", "march.plan")]
            self.assertNotIn(after[0], before)
            self.assertNotIn(after[1], before)
            server.call("map.unload", map="wide")
            server.call("map.load", path=path)
            self.assertEqual([server.call(name, **ends) for name in ("path.find", "march.plan")],
                             after)
            server.call("map.unload", map="wide", forget=True)

    def test_side_view_refuses_with_a_reason(self):
        server = self.serve_files(write_rows(self.folder / "m.tmx"), "--set", "movement.mode=side")
        with self.assertRaisesRegex(RpcError, "no paths in side view"):
            server.call("path.find", x=0.5, y=0.5, to_x=1.5, to_y=0.5)


if __name__ == "__main__":
    unittest.main()
