"""`map export`, and .world files as it shows them. Debian's Tiled is the judge where it can be."""
import base64
import json
import os
import random
import resource
import signal
import struct
import subprocess
import tempfile
import unittest
import zlib
from pathlib import Path

from PIL import Image

from harness import run

TILESET = '<tileset name="{}" tilewidth="16" tileheight="8" tilecount="4" columns="4">' \
          '<image source="t.png" width="64" height="8"/></tileset>'

RICH_BODY = """
<properties>
 <property name="note">two "lines"\né</property><property name="n" type="int" value="-3"/>
 <property name="c" type="class" propertytype="C"><properties>
  <property name="f" type="float" value="0.1"/></properties></property>
</properties>
<tileset firstgid="5" name="c" tilewidth="64" tileheight="8" tilecount="1" columns="0">
 <tileoffset x="1" y="2"/>
 <tile id="7" type="tree"><image source="t.png" width="64" height="8"/>
  <objectgroup><object id="1" width="3" height="4"><ellipse/></object></objectgroup>
  <animation><frame tileid="7" duration="50"/></animation></tile>
</tileset>
<group name="g" offsetx="0.1" opacity="0.5">
 <layer name="a" width="2" height="2" offsetx="0.2" tintcolor="#ff0000">
  <data encoding="csv">1,0,2147483650,12</data></layer>
 <imagelayer name="sky" repeatx="1" visible="0"><image source="t.png"/></imagelayer>
</group>
<objectgroup name="o" draworder="index">
 <object id="1" x="1.25" rotation="30"><polyline points="0,0 1.5,2"/></object>
 <object id="2" width="9" height="9"><text wrap="1" pixelsize="9">hi</text></object>
 <object id="3" gid="12" width="64" height="8"/><object id="4"><point/></object>
</objectgroup>"""


def layer(name, cells="1,2,3,4", inside=""):
    return (f'<layer name="{name}" width="2" height="2">{inside}'
            f'<data encoding="csv">{cells}</data></layer>')


def cells_of(exported):
    """The gid of each cell that has one."""
    cells = {}
    for block in exported.get("chunks", [exported]):
        raw = zlib.decompress(base64.b64decode(block["data"], validate=True))
        gids = struct.unpack(f'<{block["width"] * block["height"]}I', raw)
        for index, gid in enumerate(gids):
            if gid:
                cells[block["x"] + index % block["width"],
                      block["y"] + index // block["width"]] = gid
    return cells


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        image = Image.new("RGB", (64, 8))
        for index, colour in enumerate(("red", "green", "blue", "yellow")):
            image.paste(colour, (16 * index + 6, 2, 16 * index + 10, 6))
        image.putalpha(image.convert("L").point(lambda value: 255 * bool(value)))
        image.save(self.folder / "t.png")
        for name in "tu":
            self.write(f"{name}.tsx", TILESET.format(name))

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return self.folder / name

    def write_map(self, name, body, grid='orientation="orthogonal"', size=2, tileset="t"):
        return self.write(name, f'<map {grid} width="{size}" height="{size}" tilewidth="16" '
                          f'tileheight="8"><tileset firstgid="1" source="{tileset}.tsx"/>'
                          f'{body}</map>')

    def export(self, source, name="out.json"):
        result = run("map", "export", source, "-o", self.folder / name)
        self.assertEqual(result.returncode, 0, result.stderr)
        return json.loads((self.folder / name).read_text())

    def tiled(self, *command):
        home = str(self.folder)
        subprocess.run(command, check=True, capture_output=True, timeout=120, env={
            "PATH": os.environ["PATH"], "QT_QPA_PLATFORM": "offscreen", "HOME": home,
            "XDG_RUNTIME_DIR": home, "LC_ALL": "C.UTF-8"})


class Export(Case):
    def test_nothing_is_lost_by_loading_an_export_or_by_tiled_saving_it(self):
        first = self.export(self.write_map("m.tmx", RICH_BODY))
        self.assertEqual(cells_of(first["layers"][0]["layers"][0]),
                         {(0, 0): 1, (0, 1): 0x80000002, (1, 1): 12})
        self.assertEqual([p["value"] for p in first["properties"]],
                         ['two "lines"\né', -3, {"f": 0.1}])
        self.assertEqual(self.export(self.folder / "out.json", "again.json"), first)

        self.tiled("tiled", "--export-map", "tmx", self.folder / "out.json", self.folder / "t.tmx")
        saved = self.export(self.folder / "t.tmx", "saved.json")
        self.assertEqual(saved["layers"][1], first["layers"][1])
        self.assertEqual(saved["layers"][0]["layers"][0], first["layers"][0]["layers"][0])
        self.assertEqual(saved["tilesets"][1]["tiles"], first["tilesets"][1]["tiles"])

    def test_cells_that_do_not_compress_come_back_the_same(self):
        rng = random.Random(1)
        for size in (1, 2, 3, 33, 300):
            gids = [rng.randrange(1, 5) | rng.randrange(16) << 28 for _ in range(size * size)]
            body = f'<layer><data encoding="csv">{",".join(map(str, gids))}</data></layer>'
            exported = self.export(self.write_map("m.tmx", body, size=size))
            self.assertEqual(list(cells_of(exported["layers"][0]).values()), gids)

    def test_chunks_far_apart_stay_small(self):
        chunks = "".join(f'<chunk x="{at}" y="{at}" width="1" height="1">3</chunk>'
                         for at in (-1000001, 1000000))
        source = self.write_map("m.tmx", f'<layer><data encoding="csv">{chunks}</data></layer>',
                                'orientation="orthogonal" infinite="1"')
        self.assertEqual(cells_of(self.export(source)["layers"][0]),
                         {(-1000001, -1000001): 3, (1000000, 1000000): 3})
        self.assertLess((self.folder / "out.json").stat().st_size, 2000)

    def test_a_tileset_with_no_image_survives_tiled(self):
        first = self.export(self.write("grid.csv", "0,1,2\n3,0,1\n"))
        self.tiled("tiled", "--export-map", "tmx", self.folder / "out.json", self.folder / "t.tmx")
        saved = self.export(self.folder / "t.tmx", "saved.json")
        self.assertEqual(cells_of(saved["layers"][0]), cells_of(first["layers"][0]))

    def test_images_are_named_from_the_destination(self):
        (self.folder / "a/b").mkdir(parents=True)
        exported = self.export(self.write_map("m.tmx", ""), "a/./b/../b/out.json")
        self.assertEqual(exported["tilesets"][0]["image"], "../../t.png")

    def test_a_failed_write_keeps_the_old_file(self):
        def fill_the_disk():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

        source, old = self.write_map("m.tmx", layer("a")), self.write("out.json", "old")
        before = set(self.folder.iterdir())
        result = run("map", "export", source, "-o", old, preexec_fn=fill_the_disk)
        self.assertEqual(result.returncode, 1)
        self.assertIn("out.json: cannot be written", result.stderr)
        self.assertEqual((old.read_text(), set(self.folder.iterdir())), ("old", before))


class World(Case):
    def write_world(self, *members, **more):
        maps = [{"fileName": name, "x": x, "y": y} for name, x, y in members]
        return self.write("w.world", json.dumps({"maps": maps, **more}))

    def assert_refused(self, world, part):
        result = run("map", "export", world)
        self.assertEqual(result.returncode, 1)
        self.assertIn(part, result.stderr)

    def picture(self, source):
        self.tiled("tmxrasterizer", source, self.folder / "picture.png")
        with Image.open(self.folder / "picture.png") as image:
            drawn = image.crop(image.getbbox())
        return drawn.size, drawn.tobytes()

    def test_each_orientation_looks_as_tiled_draws_the_world(self):
        hexes = 'orientation="hexagonal" hexsidelength="4" staggeraxis="x" staggerindex='
        rows = 'orientation="staggered" staggeraxis="y" staggerindex='
        for first, second, at in (
                ('orientation="orthogonal"',) * 2 + ((-48, 16),),
                ('orientation="isometric"',) * 2 + ((-48, 4),),
                (rows + '"odd"', rows + '"odd"', (32, -8)),
                (rows + '"odd"', rows + '"even"', (32, 12)),
                (hexes + '"even"', hexes + '"odd"', (-30, 8))):
            with self.subTest(second):
                self.write_map("a.tmx", layer("ground"), first)
                self.write_map("b.tmx", '<layer name="ground" width="3" height="3"><data '
                               'encoding="csv">4,3,2,1,1,2,0,4,3</data></layer><objectgroup>'
                               '<object gid="2" x="19" y="15" width="16" height="8"/>'
                               '</objectgroup>', second, size=3, tileset="u")
                world = self.write_world(("a.tmx", 21, 13), ("b.tmx", 21 + at[0], 13 + at[1]))
                self.export(world)
                self.assertEqual(self.picture(self.folder / "out.json"), self.picture(world))

    def test_layers_join_only_if_they_mean_the_same(self):
        solid = '<properties><property name="solid" type="bool" value="true"/></properties>'
        self.write_map("a.tmx", f'<group name="g">{layer("floor")}</group>' + layer("top"))
        self.write_map("b.tmx", f'<group name="g">{layer("floor")}{layer("rug")}</group>'
                       + layer("rocks") + layer("top") + layer("top", inside=solid))
        exported = self.export(self.write_world(("a.tmx", -32, 0), ("b.tmx", 0, 0)))
        group, *rest = exported["layers"]
        self.assertEqual([(part["name"], len(cells_of(part))) for part in group["layers"] + rest],
                         [("floor", 8), ("rug", 4), ("rocks", 4), ("top", 8), ("top", 4)])
        self.assertEqual(len(exported["tilesets"]), 1)

    def test_references_follow_their_objects(self):
        self.write_map("a.tmx", '<objectgroup><object id="1"/><object id="2"><properties><property '
                       'name="to" type="object" value="1"/></properties></object></objectgroup>')
        exported = self.export(self.write_world(("a.tmx", 0, 0), ("a.tmx", 32, 0)))
        objects = exported["layers"][0]["objects"]
        self.assertEqual([(o["id"], o["x"]) for o in objects], [(1, 0), (2, 0), (3, 32), (4, 32)])
        self.assertEqual([o["properties"][0]["value"] for o in objects[1::2]], [1, 3])

    def test_patterns_place_maps_by_their_names(self):
        for name in ("m_-1_0.tmx", "m_0_2.tmx", "m_5_5.tmx.bak"):
            self.write_map(name, layer("a", "1,0,0,0"))
        world = self.write_world(patterns=[{"regexp": r"m_(-?\d+)_(\d+)\.tmx", "offsetY": 8,
                                            "multiplierX": 32, "multiplierY": 16}])
        self.assertEqual(cells_of(self.export(world)["layers"][0]), {(-2, 1): 1, (0, 5): 1})

    def test_what_cannot_be_joined_is_named(self):
        self.write_map("a.tmx", "")
        self.write_map("iso.tmx", "", 'orientation="isometric"')
        self.write_map("rows.tmx", "", 'orientation="staggered"')
        for members, part in (
                ([("a.tmx", 0, 0), ("a.tmx", 35, 0)], "a.tmx is 3,0 pixels off the grid"),
                ([("a.tmx", 0, 0), ("iso.tmx", 32, 0)], "iso.tmx is isometric with 16x8 tiles"),
                ([("rows.tmx", 0, 0), ("rows.tmx", 32, 4)], "out of step"),
                ([("a.tmx", 1 << 29, 0)], "beyond the limit"),
                ([("a.tmx", "left", 0)], "maps[0]"),
                ([("gone.tmx", 0, 0)], "gone.tmx: No such file"),
                ([("w.world", 0, 0)], "w.world: map"),
                ([], "lists no map")):
            self.assert_refused(self.write_world(*members), part)
        self.assert_refused(self.write_world(patterns=[{"regexp": "("}]), 'pattern "("')
        self.assert_refused(self.write_world(patterns=[{"regexp": "a.tmx"}]), "two numbers")


if __name__ == "__main__":
    unittest.main()
