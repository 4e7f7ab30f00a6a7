"""What the viewer draws in the world, with Tiled's own renderer as the reference for maps."""
import itertools
import random
import tempfile
import unittest
from pathlib import Path

from PIL import Image

from harness import wait_for
from scene_rig import BACKGROUND, Rig, differing, rasterize

SIDE = 11
MAGENTA = (255, 0, 255)
GREEN = (0, 160, 0)
HERO = (250, 250, 0)
FLIPS = [bits << 29 for bits in range(8)]
MIRRORS = [bits << 30 for bits in range(4)]
TURNS = [bits << 28 for bits in range(16)]

HEXAGONAL = 'orientation="hexagonal" tilewidth="16" tileheight="16" hexsidelength="8"'
SQUARE = 'orientation="orthogonal" tilewidth="16" tileheight="16"'
GRIDS = {
    **{order: f'{SQUARE} renderorder="{order}"'
       for order in ("right-down", "left-up")},
    "isometric": 'orientation="isometric" tilewidth="24" tileheight="12"',
    **{f"{name}-{axis}": f'{grid} staggeraxis="{axis}" staggerindex="{index}"'
       for name, grid, indices in (
           ("staggered", 'orientation="staggered" tilewidth="24" tileheight="12"', "odd even"),
           ("hexagonal", HEXAGONAL, "even odd"))
       for axis, index in zip("xy", indices.split())},
}

TILESETS = """
<tileset firstgid="1" name="small" tilewidth="16" tileheight="16" margin="1" spacing="2"
  tilecount="4" columns="2"><image source="small.png" trans="ff00ff" width="36" height="36"/>
 <tile id="3"><animation><frame tileid="0" duration="100"/><frame tileid="2" duration="300"/>
 </animation></tile></tileset>
<tileset firstgid="5" name="large" tilewidth="22" tileheight="34" tilecount="2" columns="2">
 <tileoffset x="-3" y="5"/><image source="large.png" width="44" height="34"/></tileset>
<tileset firstgid="7" name="loose" tilewidth="26" tileheight="20" tilecount="2" columns="0">
 <tile id="0"><image source="wide.png" width="26" height="10"/></tile>
 <tile id="4"><image source="tall.png" width="8" height="20"/></tile></tileset>
<tileset firstgid="12" name="flat" tilewidth="16" tileheight="16" tilecount="2" columns="2">
 <image source="flat.png" width="32" height="16"/><tile id="1" type="Hero"/></tileset>
<tileset firstgid="14" name="lost" tilewidth="16" tileheight="16" tilecount="1" columns="1">
 <image source="lost.png" width="16" height="16"/></tileset>
"""


def write_images(folder, rng):
    """Noise shows any wrong flip or shift, and any bleeding from a neighbouring tile."""
    sizes = {"small": (36, 36), "large": (44, 34), "wide": (26, 10), "tall": (8, 20)}
    for name, size in sizes.items():
        image = Image.frombytes("RGB", size, rng.randbytes(3 * size[0] * size[1]))
        image.paste(MAGENTA, (2, 3, 7, 6))
        image.save(folder / f"{name}.png")
    flat = Image.new("RGBA", (32, 16))
    flat.paste(GREEN, (0, 0, 16, 16))
    flat.paste(HERO, (20, 2, 28, 14))
    flat.save(folder / "flat.png")


def layer(name, pick, attributes=""):
    gids = ",".join(str(pick(x, y)) for y in range(SIDE) for x in range(SIDE))
    return (f'<layer name="{name}" width="{SIDE}" height="{SIDE}" {attributes}>'
            f'<data encoding="csv">{gids}</data></layer>')


def write_map(folder, name, grid, body):
    path = folder / f"{name}.tmx"
    path.write_text(f'<map {grid} width="{SIDE}" height="{SIDE}">{TILESETS}{body}</map>')
    return path


def everything(rng, flips):
    def some(share, *gids):
        return lambda x, y: rng.choice(gids) | rng.choice(flips) if rng.random() < share else 0

    return f"""
        <imagelayer name="back" offsetx="9" offsety="4"><image source="large.png"/></imagelayer>
        {layer("floor", some(0.8, 1, 2, 3, 4))}{layer("tall", some(0.25, 1, 5, 6, 7, 11))}
        <group name="veil" offsetx="3" offsety="2" opacity="0.8" tintcolor="#ffc080">
         {layer("tinted", some(0.15, 2), 'offsetx="2" opacity="0.75" tintcolor="#80ffff"')}</group>
        <group name="off" visible="0">{layer("unseen", some(1, 12))}</group>
        <objectgroup name="things"><object gid="5" x="60" y="78" width="22" height="34"/>
         <object gid="{6 | MIRRORS[2]}" x="54" y="66" width="22" height="34"/>
         <object gid="7" x="96" y="48" width="52" height="20" rotation="90"/></objectgroup>"""


class Scene(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory(prefix="tileward-")
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)
        rng = random.Random(7)
        write_images(cls.folder, rng)
        grass = layer("floor", lambda x, y: 12)
        maps = {name: (grid, everything(rng, MIRRORS if "hexagonal" in name else FLIPS))
                for name, grid in GRIDS.items()}
        turns = itertools.cycle(TURNS)
        maps["turned"] = (f'{HEXAGONAL} staggeraxis="y" staggerindex="odd"',
                          layer("floor", lambda x, y: 5 | next(turns) if x % 2 and y % 2 else 0))
        maps["far"] = (SQUARE, layer("floor", lambda x, y: 12 * (x == y == 5), 'parallaxx="0.5"'))
        maps["bare"] = (SQUARE, layer("floor", lambda x, y: 14)
                        + layer("walls", lambda x, y: 14 * (x == 2)))
        maps["roofed"] = (SQUARE, grass + layer("roof", lambda x, y: 14))
        maps.update({name: (SQUARE, grass) for name in ("lawn", "edited", "arena", "duel", "sky")})
        # Small chunks put many borders under the large tiles.
        cls.rig = Rig(cls.folder, [write_map(cls.folder, name, *maps[name]) for name in maps],
                      ("chunk.size=4", "view.radius=7"))
        cls.addClassCleanup(cls.rig.close)

    def call(self, method, **params):
        return self.rig.server.call(method, map=self.map, **params)

    def watch(self, name):
        self.map = name
        self.rig.watch(name)
        if name not in GRIDS and name != "turned":
            # Chunks come over several ticks. These maps have nine.
            wait_for(lambda: self.rig.evaluate("[...rig.client.world.chunks()].length") >= 9)

    def shoot(self, **options):
        return self.rig.shoot((16 * SIDE, 16 * SIDE), **options)

    def wait_for_picture(self, holds, **options):
        return wait_for(lambda: holds(picture := self.shoot(**options)) and picture)

    def difference_from_tiled(self, path, now_ms=0):
        wanted = rasterize(path, self.folder / "wanted.png", f"--advance-animations={now_ms}")
        return differing(self.rig.shoot(wanted.size, now_ms=now_ms), wanted)

    def test_each_orientation_is_drawn_as_tiled_draws_it(self):
        for name in GRIDS:
            with self.subTest(name):
                self.watch(name)
                path = self.folder / f"{name}.tmx"
                wait_for(lambda: self.difference_from_tiled(path) == 0)
                self.assertEqual(self.difference_from_tiled(path, now_ms=250), 0)

    def test_hexagons_are_turned_as_tiled_turns_them(self):
        self.watch("turned")
        # At these angles, two renderers may round a sample to different pixels of the tile.
        wait_for(lambda: self.difference_from_tiled(self.folder / "turned.tmx") < 150)

    def test_no_zoom_shows_a_seam(self):
        self.watch("lawn")
        for zoom in 0.37, 0.75, 1.3, 2.5, 7.77:
            picture = self.rig.shoot((60, 60), corner=(5.3, 11.7), zoom=zoom)
            self.assertEqual(picture.getcolors(), [(60 * 60, GREEN)], zoom)

    def test_a_layer_with_parallax_lags_behind(self):
        self.watch("far")
        # The middle of the view is 88 pixels from the origin, and the tile is at 80.
        self.assertEqual(box_of(self.shoot(), GREEN), (124, 80, 140, 96))
        self.assertEqual(box_of(self.shoot(corner=(20, 20)), GREEN), (114, 60, 130, 76))

    def test_without_images_tiles_are_plain_and_walls_are_dark(self):
        self.watch("bare")
        picture = self.shoot()
        floor, rim, wall = (picture.getpixel((x, 8)) for x in (8, 32, 40))
        self.assertCountEqual(picture.getcolors(), [
            (2 * 16 * SIDE, rim), (14 * 16 * SIDE, wall), (256 * SIDE * (SIDE - 1), floor)])
        self.assertLess(2 * sum(wall), sum(floor))

    def test_a_roof_without_its_image_hides_nobody(self):
        self.watch("roofed")
        empty = self.shoot()
        hero = self.call("entity.spawn", kind="hero", x=5.5, y=5.5, **{"with": {"size": 1}})
        wait_for(lambda: self.rig.evaluate(f"rig.client.world.entities.has({hero})"))
        self.wait_for_picture(lambda picture: picture.getpixel((88, 90))[0] >
                              empty.getpixel((88, 90))[0] + 30)

    def test_edits_hidden_layers_and_reloads_are_drawn(self):
        self.watch("edited")
        self.shoot()
        self.call("tile.set", x=4, y=3, gid=13)
        self.wait_for_picture(lambda picture: box_of(picture, HERO) == (68, 50, 76, 62))
        self.call("layer.show", layer="floor", visible=False)
        self.wait_for_picture(lambda picture: picture.getcolors() == [(256 * SIDE**2, BACKGROUND)])
        path = write_map(self.folder, "edited", SQUARE, layer("new", lambda x, y: 1 + x % 3))
        self.call("map.reload", discard_edits=True)
        wait_for(lambda: self.difference_from_tiled(path) == 0)

    def test_an_entity_has_the_tile_of_its_class_and_can_be_picked(self):
        self.watch("arena")
        hero = self.call("entity.spawn", kind="hero", x=5.5, y=5.5,
                         **{"with": {"size": 1, "health": 40}})
        self.wait_for_picture(lambda picture: box_of(picture, HERO) == (84, 84, 92, 96))
        self.assertEqual(self.rig.evaluate("rig.scene.entityAt({x: 88, y: 90})"), hero)
        self.assertIsNone(self.rig.evaluate("rig.scene.entityAt({x: 120, y: 90})"))
        self.assertEqual(self.rig.evaluate("rig.scene.cellAt({x: 120, y: 90})"), {"x": 7, "y": 5})

        self.call("combat.damage", id=hero, amount=20)
        wait_for(lambda: self.rig.evaluate(f"rig.client.world.entities.get({hero}).health") == 20)
        number = self.shoot(now_ms=500).crop((60, 30, 116, 70))
        self.assertGreater(len(set(number.getdata())), 1)
        later = self.shoot(now_ms=2000)
        self.assertEqual(box_of(later, (0xf2, 0xc1, 0x4e)), (80, 78, 88, 81))  # Half of a bar.
        self.assertEqual(len(set(later.crop((60, 30, 116, 70)).getdata())), 1)

        self.call("entity.remove", id=hero)
        self.wait_for_picture(lambda picture: len(set(picture.getdata())) == 1, now_ms=2000)

    def test_each_kind_of_deed_shows_for_a_moment(self):
        self.watch("duel")
        kinds = {"melee": {}, "projectile": {"speed": 10}, "area": {"radius": 1}}
        for kind, options in kinds.items():
            self.call("ability.define", name=kind, kind=kind, range=3, damage=1, **options)
        hero = self.call("entity.spawn", kind="hero", x=3.5, y=5.5,
                         **{"with": {"health": 9, "abilities": list(kinds)}})
        self.wait_for_picture(lambda picture: box_of(picture, HERO))
        self.rig.evaluate("void rig.client.on('deed', (deed) => rig.deed = deed.ability)")
        names = self.rig.evaluate("rig.client.abilities.map(({name}) => name)")

        def colors_ahead(now_ms):
            return len(set(self.shoot(now_ms=now_ms).crop((64, 60, 130, 116)).getdata()))

        for second, kind in enumerate(("melee", "area", "projectile")):
            self.assertEqual(colors_ahead(1000 * second), 1)
            self.call("combat.use", id=hero, ability=kind, x=5.5, y=5.5)
            wait_for(lambda: self.rig.evaluate("rig.deed") == names.index(kind))
            self.assertGreater(colors_ahead(1000 * second + 110), 1, kind)

    def test_a_region_has_weather_of_its_own(self):
        self.watch("sky")
        self.call("region.create", name="yard", x=2.5, y=5.5, width=5, height=11)
        self.call("weather.set", name="fog")
        self.call("weather.set", name="clear", region="yard")
        picture = self.wait_for_picture(lambda picture: box_of(picture, GREEN) and
                                        box_of(picture, GREEN)[2] < 88)
        self.assertAlmostEqual(box_of(picture, GREEN)[2], 80, delta=4)
        self.assertGreater(picture.getpixel((140, 88))[0], 60)


def box_of(picture, color):
    """The left, top, right and bottom of the pixels of this colour; or None."""
    mask = Image.new("1", picture.size)
    mask.putdata([pixel == color for pixel in picture.getdata()])
    return mask.getbbox()


if __name__ == "__main__":
    unittest.main()
