"""Draws castle.tmx and its tilesets, in the folder above this one. Needs Pillow."""
import math
from collections.abc import Callable, Iterable
from pathlib import Path

from PIL import Image

import scenery
import terrain
from figures import FIGURE, figures
from paint import TILE, grain, noise
from terrain import EAST, NORTH, SOUTH, WEST, Ground
from tiled import Cell, Map, Tileset

SIZE = 256
SIDES = {NORTH: (0, -1), EAST: (1, 0), SOUTH: (0, 1), WEST: (-1, 0)}
LAYERS = ["grass", "turf", "undergrowth", "soil", "roads", "paving", "water", "cliffs", "heights",
          "litter", "shadows", "walls", "buildings", "props"]

GUILD_CAMPS = {"red": (84, 176), "blue": (172, 174), "green": (44, 112), "gold": (212, 110)}
MONSTER_CAMPS = [("wolf", 28, 168), ("wolf", 226, 62), ("goblin", 40, 222), ("goblin", 232, 152),
                 ("slime", 176, 222), ("slime", 88, 228), ("skeleton", 84, 48),
                 ("skeleton", 180, 44)]
VILLAGE, LAIR = (128, 204), (128, 30)
RIVERS = [[(50, -4), (40, 20), (62, 40), (46, 62), (62, 82), (70, 100), (67, 124), (72, 140),
           (52, 156), (54, 190), (74, 208), (54, 234), (66, 260)],
          [(260, 184), (236, 192), (214, 216), (206, 260)]]
ROADS = [[(128, 142), (128, 160), (125, 180), VILLAGE, (132, 230), (126, 258)],
         [(128, 160), (108, 164), (96, 174), (84, 176), (70, 176), (46, 176), (28, 168)],
         [(128, 160), (150, 162), (160, 172), (172, 174), (186, 174), (206, 166), (232, 152)],
         [(92, 116), (80, 116), (60, 116), (44, 112), (32, 136), (28, 168)],
         [(164, 116), (180, 116), (196, 114), (212, 110), (224, 88), (226, 62)],
         [(82, 116), (84, 94), (86, 72), (106, 62), (128, 56), (128, 44), (128, 36)],
         [(176, 116), (176, 92), (172, 72), (150, 62), (128, 56)],
         [(82, 116), (80, 138), (90, 154), (108, 164)],
         [(176, 116), (177, 138), (166, 154), (150, 162)],
         [VILLAGE, (150, 208), (176, 222)], [VILLAGE, (106, 210), (88, 228)],
         [(46, 176), (38, 198), (40, 222)], [(86, 72), (84, 48)], [(172, 72), (180, 44)]]
BRIDGES = [(126, 138, 5, 9), (86, 114, 9, 5), (162, 114, 9, 5), (62, 114, 13, 5), (48, 174, 13, 5)]


def block(x: int, y: int, width: int, height: int) -> set[Cell]:
    return {(x + i, y + j) for j in range(height) for i in range(width)}


def ring(x: int, y: int, width: int, height: int, thickness: int) -> set[Cell]:
    inner = 2 * thickness
    return block(x, y, width, height) - block(x + thickness, y + thickness, width - inner,
                                              height - inner)


def hills(x: float, y: float, scale: float, seed: int) -> float:
    return sum(noise(x / scale * 2 ** i, y / scale * 2 ** i, seed + i) * weight
               for i, weight in enumerate((0.57, 0.29, 0.14)))


def disc(cx: float, cy: float, radius: float, ragged: float = 0) -> set[Cell]:
    reach = int(radius * (1 + ragged)) + 2
    return {(x, y) for x, y in block(int(cx) - reach, int(cy) - reach, 2 * reach, 2 * reach)
            if math.hypot(x - cx, y - cy) < radius * (1 + ragged * (2 * hills(x, y, 9, 4) - 1)
                                                      if ragged else 1)}


def stroke(lines: list[list[Cell]], radius: float) -> set[Cell]:
    """The points near smooth curves that follow these lines."""
    covered = set()
    for line in lines:
        points = [complex(x + 0.5, y + 0.5) for x, y in line]
        for _ in range(5):
            cut = [a + (b - a) * t for a, b in zip(points, points[1:]) for t in (0.25, 0.75)]
            points = [points[0], *cut, points[-1]]
        for a, b in zip(points, points[1:]):
            for step in range(steps := int(abs(b - a)) + 1):
                point = a + (b - a) * step / steps
                covered |= disc(point.real, point.imag, radius)
    return covered


def where(test: Callable[[int, int], bool]) -> set[Cell]:
    return {cell for cell in block(0, 0, SIZE + 1, SIZE + 1) if test(*cell)}


def grown(cells: set[Cell], steps: int) -> set[Cell]:
    for _ in range(steps):
        cells = cells | {(x + i, y + j) for x, y in cells for i, j in SIDES.values()}
    return cells


def shrunk(cells: set[Cell], steps: int) -> set[Cell]:
    return cells - grown((grown(cells, 1) - cells) & block(0, 0, SIZE + 1, SIZE + 1), steps)


def open_sides(cell: Cell, cells: set[Cell]) -> int:
    return sum(side for side, (i, j) in SIDES.items() if (cell[0] + i, cell[1] + j) not in cells)


def around(centre: Cell, radius: float, count: int, turn: float = 0) -> list[Cell]:
    angles = [(i + turn) * math.tau / count for i in range(count)]
    return [(round(centre[0] + radius * math.cos(a)), round(centre[1] + radius * math.sin(a)))
            for a in angles]


class Land:
    def __init__(self) -> None:
        self.tiles = Tileset("terrain", 1, TILE, 32)
        self.props = Tileset("props", 2049, scenery.PROP, 8, -TILE)
        self.figures = Tileset("figures", 2305, FIGURE, 3)
        self.map = Map(SIZE, [self.tiles, self.props, self.figures], LAYERS)
        self.taken: set[Cell] = set()  # Where nothing may grow.
        for kind, image in figures().items():
            self.figures.add(image, kind)
        self.roads = stroke(ROADS, 1.7)
        self.grounds = block(84, 72, 89, 77)  # The castle, with its moat.
        self.clearings = disc(*VILLAGE, 21) | disc(*LAIR, 15)
        for x, y in GUILD_CAMPS.values():
            self.clearings |= disc(x, y, 13)
        for _, x, y in MONSTER_CAMPS:
            self.clearings |= disc(x, y, 9, 0.3)
        self.kept_open = grown(self.roads, 2) | self.clearings | self.grounds
        self.woods = where(lambda x, y: hills(x, y, 30, 11) + math.hypot(x - 128, y - 128) / 520
                           > 0.68) - self.kept_open
        self.waste = disc(*LAIR, 30, 0.35) | disc(92, 40, 18, 0.4) | disc(170, 38, 19, 0.4)
        moat = grown(block(93, 81, 72, 60), 5) & block(89, 77, 80, 68)
        self.moat = moat - grown(block(95, 83, 68, 56), 2)
        self.water = (stroke(RIVERS, 3.3) | disc(208, 218, 21, 0.5) | disc(22, 70, 11, 0.5)
                      | self.moat)

    def spread(self, layer: str, ground: Ground, points: set[Cell]) -> None:
        """Lays ground on these corners of cells."""
        for x, y in sorted(block(0, 0, SIZE, SIZE)):
            corners = sum(1 << bit for bit in range(4) if (x + bit % 2, y + bit // 2) in points)
            if not corners:
                continue
            solid = ground.solid and corners.bit_count() > 1
            variant = int(grain(x, y) * 5) if corners == 15 else 0
            self.map.layers[layer][x, y] = self.tiles.draw(
                terrain.ground_tile, ground, corners, variant, solid=solid,
                transparent=solid and ground is not terrain.CLIFF)
            if ground.solid:
                self.taken.add((x, y))

    def build(self, picture: Image.Image, x: int, y: int, layer: str = "buildings") -> None:
        """Cuts a picture into tiles. A building's are solid where it covers half of one."""
        for i, j in sorted(block(0, 0, picture.width // TILE, picture.height // TILE)):
            tile = picture.crop((i * TILE, j * TILE, (i + 1) * TILE, (j + 1) * TILE))
            if tile.getbbox():
                solid = layer == "buildings" and tile.getchannel("A").histogram()[255] >= 128
                self.map.layers[layer][x + i, y + j] = self.tiles.add(tile, solid=solid)
                self.taken.add((x + i, y + j))

    def stand(self, kind: str, cells: Iterable[Cell]) -> None:
        for x, y in sorted(cells):
            if (x, y) not in self.taken:
                self.map.layers["props"][x, y] = self.props.draw(
                    scenery.prop, kind, int(grain(x, y, 8) * 3), solid=True)
                self.taken.add((x, y))

    def lay_ground(self) -> None:
        self.spread("grass", terrain.GRASS, where(lambda x, y: True))
        moss = grown(self.woods, 2) | where(lambda x, y: hills(x, y, 12, 31) < 0.33)
        self.spread("turf", terrain.MOSS, moss)
        self.spread("turf", terrain.MEADOW,
                    where(lambda x, y: hills(x, y, 14, 21) > 0.54) - grown(moss, 2))
        heath = grown(self.waste, 3) | disc(*LAIR, 36, 0.4)
        self.spread("undergrowth", terrain.THICKET, shrunk(self.woods, 1) - grown(heath, 2))
        self.spread("undergrowth", terrain.HEATH, heath)
        self.spread("soil", terrain.ASH, self.waste)
        shore = self.water - self.moat
        self.spread("soil", terrain.SAND, grown(shore, 1) | {
            cell for cell in grown(shore, 3) if hills(*cell, 14, 41) > 0.5})
        fields = block(100, 186, 13, 8) | block(142, 184, 12, 9) | block(140, 218, 14, 8)
        self.spread("soil", terrain.FIELD, fields)
        self.taken |= grown(fields, 1)
        yards = [disc(x, y, 6.5, 0.3) for x, y in GUILD_CAMPS.values()]
        yards += [disc(x, y, 4, 0.5) for _, x, y in MONSTER_CAMPS]
        self.spread("roads", terrain.ROAD, self.roads.union(*yards) - shrunk(self.waste, 7))
        self.spread("paving", terrain.CINDER, disc(*LAIR, 9, 0.5) | {
            cell for cell in shrunk(self.waste, 2) - grown(self.roads.union(*yards), 2)
            if hills(*cell, 8, 45) > 0.54})
        self.spread("water", terrain.WATER, self.water)
        self.spread("litter", terrain.DEEP, shrunk(shore, 2))
        pools = [disc(x, y, 3.2, 0.7) for x, y in ((116, 23), (140, 22), (141, 38), (114, 38))]
        self.spread("water", terrain.LAVA, set().union(*pools))

    def raise_mountains(self) -> None:
        def height(x: int, y: int) -> float:
            return hills(x, y, 17, 51) + max(0.62 - y / 44, 0.42 - min(x, SIZE - x) / 26, -0.16)

        crater = disc(*LAIR, 25, 0.2) - disc(*LAIR, 19, 0.15)
        rock = (where(lambda x, y: height(x, y) > 0.68) | crater) - disc(*LAIR, 19, 0.15)
        rock = grown(shrunk(rock - self.kept_open - grown(self.water, 3), 1), 1)
        self.spread("cliffs", terrain.CLIFF, rock)
        upper = {cell for cell in shrunk(rock, 2) if height(*cell) > 0.8}
        self.spread("heights", terrain.PEAK, upper)
        self.spread("litter", terrain.SNOW, {c for c in shrunk(upper, 2) if height(*c) > 1})
        for x, y in sorted(shrunk(rock, 2)):
            if grain(x, y, 52) < (0.3 if y % 2 else 0) + 0.1 * ((x, y) not in upper):
                self.taken.discard((x, y))
                self.stand("summit" if height(x, y) > 0.92 else "crag", [(x, y)])

    def span_water(self) -> None:
        for x, y, width, height in BRIDGES:
            cells, runs_east = block(x, y, width, height), width > height
            for cell in sorted(cells):
                rails = open_sides(cell, cells) & (NORTH | SOUTH if runs_east else EAST | WEST)
                self.map.layers["water"][cell] = self.tiles.draw(terrain.deck, rails, runs_east)
                self.map.layers["litter"].pop(cell, None)
            self.taken |= cells

    def raise_walls(self, walls: set[Cell], weak: set[Cell]) -> None:
        """Seen from the south, the last two cells of a wall are its face."""
        tops = {(x, y) for x, y in walls if {(x, y + 1), (x, y + 2)} <= walls}
        for x, y in sorted(walls):
            cracked, upper = (x, y) in weak, (x, y + 1) in walls
            kind = "cracked" if cracked else ""
            if (x, y) in tops:
                gid = self.tiles.draw(terrain.rampart, open_sides((x, y), tops), cracked, kind=kind)
            else:
                ornament = {0: "banner", 3: "slit"}.get(abs(x - 128) % 6, "") if upper else ""
                gid = self.tiles.draw(terrain.wall_face, upper, kind or ornament, kind=kind)
            self.map.layers["walls"][x, y] = gid
        for cell in sorted(grown(walls, 1) - walls):
            if sides := ~open_sides(cell, walls - weak) & (NORTH | WEST):
                self.map.layers["shadows"][cell] = self.tiles.draw(terrain.shadow, sides)
        self.taken |= walls

    def build_castle(self) -> None:
        place = self.map.place
        gates = {"south gate": (127, 134, 3, 4), "west gate": (96, 115, 3, 3),
                 "east gate": (158, 115, 3, 3), "keep gate": (127, 108, 3, 4)}
        breaches = {"southwest wall": (110, 134, 4, 4), "southeast wall": (143, 134, 4, 4)}
        walls = (ring(96, 84, 65, 54, 3) | block(96, 84, 65, 4) | block(96, 134, 65, 4)
                 | ring(114, 84, 29, 28, 3) | block(114, 108, 29, 4))
        for name, box in gates.items():
            walls -= block(*box)
            place("gate", name, *box)
        for name, box in breaches.items():
            place("breach", name, *box)
        fronts = {"south gate": (128, 139), "west gate": (94, 116), "east gate": (162, 116),
                  "southwest wall": (112, 139), "southeast wall": (145, 139),
                  "keep gate": (128, 113), "crystal": (128, 100)}
        for name, (x, y) in fronts.items():
            place("front", name, x + 0.5, y + 0.5)  # Where its attackers stand.
        self.raise_walls(walls, set().union(*(block(*box) for box in breaches.values())))
        self.spread("paving", terrain.PAVING, block(116, 87, 26, 23) | block(126, 108, 6, 31)
                    | block(95, 114, 68, 6) | disc(128.5, 122, 9.5) | disc(*VILLAGE, 7.5))
        rug = block(127, 102, 3, 6)
        for cell in sorted(rug):
            self.map.layers["litter"][cell] = self.tiles.draw(terrain.carpet, open_sides(cell, rug))
        self.build(scenery.dais(), 125, 95, "litter")
        self.build(scenery.house("blue", 13, True), 122, 87)
        for x, y in ((95, 80), (157, 80), (95, 130), (157, 130)):
            self.build(scenery.tower("red", 5), x, y)
        for x, y in ((113, 79), (139, 79), (113, 104), (139, 104)):
            self.build(scenery.tower("blue", 5), x, y)
        for x, y in ((124, 131), (130, 131), (96, 108), (158, 108), (96, 118), (158, 118)):
            self.build(scenery.tower("red", 3), x, y)
        for x, y in ((102, 91), (147, 91), (102, 100), (147, 100)):
            self.build(scenery.house("red", 8, True), x, y)
        for x in (100, 112, 145, 156):
            self.stand("oak", [(x, 90), (x, 99)])
        for x in (106, 148):
            self.build(scenery.fountain(), x, 124)
            self.stand("cherry", [(x + i, y) for i in (-3, 5) for y in (124, 129)])
        self.stand("pillar", [(x, y) for x in (120, 136) for y in (95, 99, 103)])
        self.stand("brazier", [(x, y) for x in (125, 131) for y in (105, 113)])
        self.stand("bush", [(x, 120) for x in range(102, 155, 2) if abs(x - 128) > 9])
        self.stand("barrel", [(101, 97), (102, 97), (111, 106), (154, 97), (155, 106), (154, 107)])
        place("crystal", "crystal", 128.5, 98.5)
        for x, side, far_side in ((94, "outside", "inside"), (100, "inside", "outside")):
            self.build(scenery.rune(), x, 126, "litter")
            place("portal", f"postern {side}", x, 126, 1, 1, to=far_side)
            place("", side, x + 0.5, 124.5)
        place("region", "castle", 96, 84, 65, 54)
        place("", "barracks", 122, 118, 13, 9)
        for x, y in ((124, 127), (132, 127), (103, 116), (153, 116), (123, 116), (133, 116),
                     (123, 98), (133, 98), (124, 103), (132, 103)):
            place("post", "", x + 0.5, y + 0.5)

    def settle(self) -> None:
        place, (x, y) = self.map.place, VILLAGE
        place("", "spawn", x - 6, y - 6, 12, 12)
        place("region", "village", x - 18, y - 16, 36, 32)
        self.build(scenery.fountain(), x - 1, y - 2)
        for i, j, roof, cells in ((-12, -12, "red", 5), (4, -13, "gold", 4), (11, -7, "red", 5),
                                  (-17, -4, "gold", 5), (-9, 9, "blue", 4), (7, 8, "red", 4)):
            self.build(scenery.house(roof, cells), x + i, y + j)
        self.stand("cherry", set(around(VILLAGE, 10, 9)) - grown(self.roads, 1))
        for color, (x, y) in GUILD_CAMPS.items():
            place("camp", f"{color} camp", x - 4, y - 4, 9, 9)
            for i, j in around((x - 1, y - 1), 8.5, 9, 0.3):
                if not block(i, j, 3, 3) & self.roads:
                    self.build(scenery.tent(color), i, j)
            self.stand("fire", [(x, y - 5)])
            self.stand(color, [(x - 5, y - 4), (x + 5, y - 4)])
            self.stand("stake", set(around((x, y), 12.5, 90)) - grown(self.roads, 2))
        trappings = {"wolf": "boulder", "goblin": "stake", "slime": "bush", "skeleton": "pillar"}
        for kind, x, y in MONSTER_CAMPS:
            place("den", f"{kind} den", x - 4, y - 4, 9, 9, spawns=kind)
            if kind == "goblin":
                self.build(scenery.tent("hide"), x - 7, y - 6)
                self.build(scenery.tent("hide"), x + 4, y + 3)
            self.stand(trappings[kind], set(around((x, y), 7, 12)) - grown(self.roads, 1))
        place("lair", "lair", LAIR[0] + 0.5, LAIR[1] + 0.5)
        place("region", "wastes", LAIR[0] - 22, LAIR[1] - 20, 44, 42, weather="ashfall")
        self.stand("spire", set(around(LAIR, 16.5, 22)) - grown(self.roads, 2))

    def plant(self) -> None:
        shore, barren, wild = grown(self.water, 2), grown(self.waste, 2), grown(self.woods, 4)
        shallows = shrunk(self.water, 1) - shrunk(self.water, 3)
        bare = {cell for name in ("roads", "paving", "litter") for cell in self.map.layers[name]}
        for x, y in sorted(block(0, 0, SIZE, SIZE) - bare):
            cell, luck, small = (x, y), grain(x, y, 61), ""
            free = cell not in self.kept_open and cell not in shore
            if cell in self.taken:
                small = "lilies" if cell in shallows and luck < 0.04 else ""
            elif cell in barren:
                if free and luck < 0.035:
                    self.stand("snag" if luck < 0.022 else "boulder", [cell])
                small = "bones" if luck > 0.985 else "pebbles" if luck > 0.95 else ""
            elif free and (cell in self.woods and (x + y // 2) % 2 == y % 2 == 0 and luck < 0.8
                           or luck < (0.03 if cell in wild else 0.005)):
                self.stand(self.species(x, y), [cell])
            elif free and luck > (0.97 if cell in wild else 0.995):
                self.stand("bush" if grain(x, y, 62) < 0.75 else "boulder", [cell])
            elif cell in shore:
                small = "reeds" if luck < 0.2 and cell not in self.grounds else ""
            elif luck < (hills(x, y, 9, 63) - 0.6) * 3:
                small = "flowers"
            else:
                small = "tufts" if luck > 0.94 else "pebbles" if luck > 0.935 else ""
            if small:
                variant = int(noise(x / 12, y / 12, 64) * 3 + grain(x, y, 65) * 1.9)
                self.map.layers["litter"][cell] = self.tiles.draw(terrain.litter, small, variant)

    @staticmethod
    def species(x: int, y: int) -> str:
        mix = (grain(x, y, 71) - 0.5) * 0.22
        if hills(x, y, 40, 72) + mix > 0.22 + y / 330:
            return "pine"
        if hills(x, y, 26, 75) + mix > 0.68:
            return "maple"
        return "oak" if hills(x, y, 12, 78) + mix > 0.47 else "elm"


def main() -> None:
    land = Land()
    land.lay_ground()
    land.raise_mountains()
    land.span_water()
    land.build_castle()
    land.settle()
    land.plant()
    land.map.save(Path(__file__).resolve().parent.parent / "castle.tmx")


if __name__ == "__main__":
    main()
