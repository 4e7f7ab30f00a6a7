"""Walls are where Tiled draws them, on every orientation.

Each tile's image is a picture of its collision shape, so tmxrasterizer's picture of a map shows its
walls. Shapes are several cells large, so the solid cells trace them.
"""
import os
import subprocess
import unittest

from PIL import Image, ImageDraw

from harness import PATIENCE_S, Case

WIDTH, HEIGHT, SIDE = 40, 24, 12
MARGIN_PX = 4  # A wall bit, and the pen that Tiled outlines objects with.
IMAGE = (150, 110)
WEDGE = [(6, 4), (144, 30), (60, 50), (30, 106)]
DIAMOND_GRID = (150, 74)
GRIDS = [("orthogonal", "y", "odd"), ("isometric", "y", "odd")] + [
    (orientation, axis, index) for orientation in ("staggered", "hexagonal")
    for axis in "xy" for index in ("odd", "even")]


def points(corners):
    return " ".join(f"{x},{y}" for x, y in corners)


class Grid:
    """Cells on screen, by the formulas of Tiled's renderers."""

    def __init__(self, orientation, axis, index):
        self.orientation, self.axis, self.index = orientation, axis, index
        self.side = SIDE if orientation == "hexagonal" else 0
        self.columns = self.rows = 48
        if orientation in ("staggered", "hexagonal"):
            self.columns, self.rows = (48, 96) if axis == "y" else (96, 48)

    def centre(self, x, y):
        if self.orientation == "orthogonal":
            return (x + .5) * WIDTH, (y + .5) * HEIGHT
        if self.orientation == "isometric":
            return (x - y + self.rows) * WIDTH / 2, (x + y + 1) * HEIGHT / 2
        shift = ((y if self.axis == "y" else x) + (self.index == "even")) % 2 / 2
        if self.axis == "y":
            return (x + shift + .5) * WIDTH, y * (HEIGHT + self.side) / 2 + HEIGHT / 2
        return x * (WIDTH + self.side) / 2 + WIDTH / 2, (y + shift + .5) * HEIGHT

    def mask(self, margin):
        """A cell grown by about `margin` pixels, in the middle of a picture twice its size."""
        scale = 1 + margin / (HEIGHT / 2.6)
        w, h, s = WIDTH / 2, HEIGHT / 2, self.side / 2
        if self.orientation == "orthogonal":
            half = [(w, -h), (w, h)]
        else:
            half = [(0, -h), (w, -s), (w, s)] if self.axis == "y" else [(-w, 0), (-s, h), (s, h)]
        mask = Image.new("L", (2 * WIDTH, 2 * HEIGHT))
        ImageDraw.Draw(mask).polygon([(WIDTH + x * scale * sign, HEIGHT + y * scale * sign)
                                      for sign in (1, -1) for x, y in half], 255)
        return mask

    def spot(self, number):
        """One of 36 cells that are well apart, and clear of the map's edge."""
        return ((2 + number % 6 * 2) * self.columns // 15 + number % 2,
                (2 + number // 6 * 2) * self.rows // 15 + number // 2 % 2)

    def place(self, number):
        x, y = self.spot(number)
        x, y = (x * HEIGHT, y * HEIGHT) if self.orientation == "isometric" else self.centre(x, y)
        return f'x="{x}" y="{y}"'


def tileset(folder, gid, drawn, shape, attributes="", body=""):
    image = Image.new("RGBA", IMAGE)
    ImageDraw.Draw(image).polygon(drawn, "black")
    image.save(folder / f"{gid}.png")
    return (f'<tileset firstgid="{gid}" name="t{gid}" tilewidth="{IMAGE[0]}" '
            f'tileheight="{IMAGE[1]}" tilecount="1" columns="1" {attributes}>{body}'
            f'<image source="{gid}.png" width="{IMAGE[0]}" height="{IMAGE[1]}"/><tile id="0">'
            f'<objectgroup><object x="0" y="0"><polygon points="{points(shape)}"/></object>'
            '</objectgroup></tile></tileset>')


def write_shapes(folder, grid):
    w, h = DIAMOND_GRID
    flat = [(0, 0), (h, 0), (h, h / 2)]
    projected = [((x - y) * w / h / 2 + w / 2, (x + y) / 2 + IMAGE[1] - h) for x, y in flat]
    tilesets = (
        tileset(folder, 1, WEDGE, WEDGE, body='<tileoffset x="-30" y="22"/>')
        + tileset(folder, 2, WEDGE, WEDGE, 'objectalignment="center"')
        + tileset(folder, 3, projected, flat,
                  body=f'<grid orientation="isometric" width="{w}" height="{h}"/>'))
    gids = [1 | flips << 28 for flips in range(16)] + [3, 3 | 1 << 31]
    cells = {grid.spot(number): gid for number, gid in enumerate(gids)}
    data = ",".join(str(cells.get((x, y), 0))
                    for y in range(grid.rows) for x in range(grid.columns))
    size = 'width="130" height="70"'
    kinds = [f"{size}>", f"{size}><ellipse/>", f'><polygon points="{points(WEDGE)}"/>',
             f'><polyline points="{points(WEDGE)}"/>', f'gid="1" {size}>',
             f'gid="{2 | 1 << 31}" {size}>', f'gid="{1 | 1 << 30}" {size}>', f'gid="3" {size}>']
    if grid.orientation == "isometric":
        del kinds[1]  # tmxrasterizer 1.8 draws such an ellipse outside its own frame.
    objects = "".join(
        f'<object {grid.place(len(gids) + number)} rotation="{number // len(kinds) * 130}" '
        f'{kind}</object>' for number, kind in enumerate(2 * kinds))
    path = folder / f"{grid.orientation}-{grid.axis}-{grid.index}.tmx"
    extent = f'width="{grid.columns}" height="{grid.rows}"'
    path.write_text(
        f'<map version="1.8" orientation="{grid.orientation}" staggeraxis="{grid.axis}" '
        f'staggerindex="{grid.index}" hexsidelength="{grid.side}" {extent} tilewidth="{WIDTH}" '
        f'tileheight="{HEIGHT}">{tilesets}<layer name="shapes" {extent} offsetx="27" offsety="9">'
        f'<data encoding="csv">{data}</data></layer>'
        f'<objectgroup name="walls" offsetx="5" offsety="21">{objects}</objectgroup></map>')
    return path


def draw_with_tiled(path):
    picture = path.with_suffix(".png")
    subprocess.run(["tmxrasterizer", "--no-smoothing", path, picture], check=True,
                   capture_output=True, timeout=PATIENCE_S,
                   env={**os.environ, "QT_QPA_PLATFORM": "offscreen"})
    with Image.open(picture) as image:
        return image.getchannel("A")


class Walls(Case):
    def compare(self, grid, solid, picture):
        inner, outer = grid.mask(-MARGIN_PX), grid.mask(MARGIN_PX)
        blank = Image.new("L", inner.size)
        missing, extra, drawn = [], [], 0
        for y in range(grid.rows):
            for x in range(grid.columns):
                left, top = map(round, grid.centre(x, y))
                near = picture.crop((left - WIDTH, top - HEIGHT, left + WIDTH, top + HEIGHT))
                if Image.composite(near, blank, inner).getbbox():
                    drawn += 1
                    missing += [] if solid[y][x] else [(x, y)]
                elif solid[y][x] and not Image.composite(near, blank, outer).getbbox():
                    extra.append((x, y))
        self.assertGreater(drawn, 200)
        self.assertEqual((missing, extra), ([], []))

    def test_solid_cells_are_those_that_tiled_draws_shapes_on(self):
        grids = [Grid(*kind) for kind in GRIDS]
        paths = [write_shapes(self.folder, grid) for grid in grids]
        server = self.serve_files(*paths)
        for grid, path in zip(grids, paths):
            with self.subTest(path.stem):
                solid = server.call("tile.query", map=path.stem, x=0, y=0, width=grid.columns,
                                    height=grid.rows)["solid"]
                self.compare(grid, solid, draw_with_tiled(path))


if __name__ == "__main__":
    unittest.main()
