"""`map generate`, `map check` and `map render`. Debian's Tiled is the judge where it can be."""
import json
import os
import subprocess
import unittest

from PIL import Image

from harness import Case, run, write_map

ORIENTATIONS = ('orientation="orthogonal"', 'orientation="isometric"',
                'orientation="staggered" staggeraxis="y" staggerindex="odd"',
                'orientation="hexagonal" staggeraxis="x" staggerindex="even" hexsidelength="16"')
COLORS = ((200, 30, 30), (30, 200, 30), (30, 30, 200))


def layer(name, cells):
    return (f'<layer name="{name}" width="4" height="3"><data encoding="csv">'
            f'{",".join(cells)}</data></layer>')


def spawn(x, y):
    return f'<objectgroup><object name="spawn" x="{x}" y="{y}"/></objectgroup>'


class ToolCase(Case):
    def succeed(self, *args):
        result = run("map", *args)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def check(self, *args):
        return json.loads(self.succeed("check", "--json", *args))

    def render(self, *args):
        self.succeed("render", "-o", self.folder / "ours.png", *args)
        return Image.open(self.folder / "ours.png").convert("RGBA")

    def tiled_picture(self, path):
        subprocess.run(["tmxrasterizer", "--no-smoothing", path, self.folder / "tiled.png"],
                       env={**os.environ, "QT_QPA_PLATFORM": "offscreen"}, check=True,
                       capture_output=True)
        return Image.open(self.folder / "tiled.png").convert("RGBA")

    def small_map(self, body, attributes=""):
        path = self.folder / "small.tmx"
        path.write_text(f'<map {attributes} width="4" height="3" tilewidth="32" tileheight="16">'
                        '<tileset firstgid="1" name="t" tilewidth="32" tileheight="16" '
                        'tilecount="3" columns="3"><image source="t.png" width="96" height="16"/>'
                        f'</tileset>{body}</map>')
        return path


class Generate(ToolCase):
    def test_a_region_has_the_worlds_tiles_and_walls(self):
        path = self.folder / "region.tmx"
        self.succeed("generate", "--seed", 7, "--area", "-70,-40,150x90", "-o", path)
        world = self.render("generated", "--seed", 7, "--area", "-70,-40,150x90", "--scale", 0.9,
                            "--set", "chunk.size=8")
        region = self.render(path, "--scale", 0.9, "--set", "chunk.size=8")
        self.assertGreater(len(set(world.getdata())), 3)
        for ours, theirs in zip(world.getdata(), region.getdata(), strict=True):
            self.assertLess(max(abs(a - b) for a, b in zip(ours, theirs)), 6)

        self.succeed("generate", "--seed", 7, "--size", "150x90", "-o", path)
        solid = self.check("generated", "--seed", 7, "--set", "generate.size=[150,90]")
        self.assertGreater(solid["solid_cells"], 0)
        self.assertEqual(self.check(path)["solid_cells"], solid["solid_cells"])

    def test_tiled_shows_it_whatever_the_biomes_are_called(self):
        path = self.folder / "region.tmx"
        biomes = json.dumps([{"name": '<"é" & co>', "color": "#c81e1e"}])
        self.succeed("generate", "--size", "5x4", "--set", f"generate.biomes={biomes}", "-o", path)
        picture = self.tiled_picture(path)
        self.assertEqual(picture.size, (80, 64))
        self.assertEqual(max(picture.getcolors())[1], (200, 30, 30, 255))

    def test_another_file_is_never_replaced_by_the_tileset(self):
        args = ("generate", "--size", "4x4", "-o", self.folder / "a.tmx")
        self.succeed(*args)
        self.succeed(*args)
        [image] = self.folder.glob("*.png")
        image.write_text("mine")
        self.assert_one_line(run("map", *args), 1, image.name)
        self.assertEqual(image.read_text(), "mine")

    def test_wrong_regions_are_refused_and_leave_nothing(self):
        for args, status, part in (((), 2, "--size"), (("--size", "60000x60000"), 1, "too large"),
                                   (("--size", "16384x8193"), 1, "too large"),
                                   (("--area", "4194300,0,9x9"), 2, "not all in the world")):
            result = run("map", "generate", *args, "-o", self.folder / "a.tmx")
            self.assert_one_line(result, status, part)
        self.assertEqual(list(self.folder.iterdir()), [])


class Check(ToolCase):
    def test_it_counts_walls_and_names_their_rule_on_every_orientation(self):
        for orientation in ORIENTATIONS:
            report = self.check(self.small_map(layer("Walls", "100000000011"), orientation))
            self.assertEqual(report["solid_cells"], 3)
            self.assertIn(report["orientation"], orientation)
            self.assertIn("Walls", report["solid_rules"][0]["what"])

    def test_it_warns_of_what_looks_wrong(self):
        walls = layer("walls", "100000000000")
        for body, part in ((layer("ground", "1" * 12), "nothing is solid"),
                           (walls + spawn(16, 8), "0.5,0.5 is in a wall"),
                           (walls + spawn(-1e11, 8), "off the map"),
                           (layer("walls", "1" * 12), "no cell has room"),
                           (layer("walls", "010110100101"), "cannot be walked to")):
            path = self.small_map(body)
            [warning] = self.check(path)["warnings"]
            self.assertIn(part, warning)
            self.assertIn(warning, self.succeed("check", path))
        self.assertEqual(self.check(self.small_map(walls + spawn(80, 24)))["warnings"], [])
        oblique = self.check(self.small_map(walls, 'orientation="oblique"'))
        self.assertIn("not served", oblique["warnings"][0])

    def test_names_cannot_drive_the_terminal(self):
        text = self.succeed("check", self.small_map(layer("walls&#10;&#x9b;2J", "1" * 12)))
        self.assertNotIn("\x9b", text)
        self.assertNotIn("walls\n", text)

    def test_a_large_map_is_counted_exactly(self):
        path = write_map(self.folder / "large.tmx", 1030, walls=0.1)
        walls = path.read_text().split('<data encoding="csv">')[2].partition("<")[0]
        self.assertEqual(self.check(path)["solid_cells"], walls.count("2"))

    def test_a_sparse_map_is_counted_whole(self):
        chunks = "".join(f'<chunk x="{at}" y="{at}" width="2" height="1">1,1</chunk>'
                         for at in (-1000000, 1000000))
        path = self.small_map(f'<layer name="walls"><data encoding="csv">{chunks}</data></layer>'
                              '<objectgroup name="walls"><object width="96" height="16"/>'
                              '</objectgroup><objectgroup><object width="1e7" height="1e7"/>'
                              '</objectgroup>', 'infinite="1"')
        report = self.check(path)
        self.assertEqual(report["solid_cells"], 7)
        self.assertNotIn("surveyed", report)
        self.assertEqual(self.check(path, "--set", "collision.empty_is_solid=true")["solid_cells"],
                         report["cells"]["width"] * report["cells"]["height"])
        self.assertEqual(self.render(path).size, (64, 16))

    def test_an_endless_world_is_counted_in_a_stated_window(self):
        self.assertEqual(self.check("generated")["surveyed"],
                         {"x": -512, "y": -512, "width": 1024, "height": 1024})


class Render(ToolCase):
    def test_cells_are_where_tiled_draws_them(self):
        tileset = Image.new("RGBA", (96, 16))
        for i, color in enumerate(COLORS):
            tileset.paste(color, (32 * i + 14, 6, 32 * i + 18, 10))
        for orientation in ORIENTATIONS:
            path = self.small_map(layer("ground", "123231312132"), orientation)
            tileset.save(self.folder / "t.png")
            theirs = self.tiled_picture(path)
            filled = Image.new("RGBA", tileset.size)
            for i, color in enumerate(COLORS):
                filled.paste(color, (32 * i, 0, 32 * i + 32, 16))
            filled.save(self.folder / "t.png")
            ours = self.render(path, "--scale", 32)
            self.assertEqual(ours.size, theirs.size, orientation)
            pairs = [pair for pair in zip(ours.getdata(), theirs.getdata()) if pair[1][3]]
            self.assertEqual(len(pairs), 12 * 16)
            self.assertEqual([a for a, _ in pairs], [b for _, b in pairs], orientation)

    def test_walls_are_darker_and_spawns_are_marked(self):
        path = self.small_map(layer("ground", "1" * 12) + spawn(80, 24) +
                              '<objectgroup name="walls"><object width="16" height="48"/>'
                              '</objectgroup>')
        picture = self.render(path, "--scale", 32)
        self.assertLess(sum(picture.getpixel((8, 24))), sum(picture.getpixel((24, 24))) - 100)
        self.assertEqual(picture.getpixel((80, 24)), (255, 45, 122, 255))

    def test_pictures_are_bounded(self):
        output = ("-o", self.folder / "a.png")
        self.assert_one_line(run("map", "render", "generated", "--scale", 200, "--area",
                                 "0,0,999x999", *output), 1, "smaller scale")
        self.assert_one_line(run("map", "render", self.small_map(""), "--area", "9,9,2x2",
                                 *output), 1, "nothing to draw")
        self.assertEqual(self.render("generated", "--area", "0,0,4000000x2000000", "--scale",
                                     0.001, "--set", "generate.size=16000").size, (16, 16))


if __name__ == "__main__":
    unittest.main()
