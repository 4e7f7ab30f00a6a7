"""Draws conquest.tmx and its tilesets. Needs Pillow.

The world is a lattice of provinces. Each has a shrine in a ring of mountains, six passes through
the ring, and a road from each pass to a homeland.
"""
import argparse
import random
from pathlib import Path

from PIL import Image

import terrain
from figures import FIGURE, figures
from hexes import ROW_STEPS, WIDTH, HexMap, around, neighbours, point_of, toward
from terrain import PICTURE, PROPERTIES, VARIANTS, Ground
from tiled import Cell, Tileset

PROVINCE = 128  # The least side of one, in cells.
RING, HOMELAND = 17, 42  # How far each is from the shrine.
BEARINGS = ["East", "Southeast", "Southwest", "West", "Northwest", "Northeast"]
# For each homeland: how far round from its road, in turns, and how far from the shrine.
CAMPS = [(0.045, 45), (-0.045, 45), (0.035, 33), (-0.04, 27), (0.083, 46), (0.083, 10)]
FORT = (0.083, 35)
SOLID = {ground for ground, properties in PROPERTIES.items() if "solid" in properties}


def field(size: int, scale: int, rng: random.Random) -> bytes:
    """Smooth noise about 128, row by row, with features `scale` cells across."""
    def octave(cells: float) -> Image.Image:
        shape = int(size / cells) + 2, int(size * ROW_STEPS / cells) + 2
        lattice = Image.frombytes("L", shape, rng.randbytes(shape[0] * shape[1]))
        return lattice.resize((size, size), Image.Resampling.BICUBIC)
    return bytes(Image.blend(octave(scale), octave(scale / 3), 0.3).tobytes())


def wilderness(height: int, ridge: int, wet: int, cold: int) -> Ground:
    if height < 76:
        return Ground.SEA if height < 50 else Ground.WATER if height < 68 else Ground.SAND
    if height > 140 and (crest := abs(ridge - 128)) < 13:
        return Ground.PEAK if crest < 3 else Ground.MOUNTAIN if crest < 8 else Ground.HILLS
    if wet > 158:
        return Ground.PINES if cold > 128 else Ground.FOREST
    return Ground.STEPPE if wet < 92 else Ground.GRASS


class World:
    def __init__(self, size: int, seed: int) -> None:
        self.size, self.rng = size, random.Random(seed)
        self.tiles = Tileset("terrain", 1, PICTURE, 2 * VARIANTS, (WIDTH - PICTURE) // 2)
        self.figures = Tileset("figures", 101, FIGURE, 4)
        self.pictures = {kind: self.figures.add(image, kind) for kind, image in figures().items()}
        self.map = HexMap(size, [self.tiles, self.figures])
        height, ridge, wet, cold = (field(size, scale, self.rng) for scale in (18, 24, 9, 30))
        self.roughness = field(size, 5, self.rng)
        self.cells = [(x, y) for y in range(size) for x in range(size)]
        self.ground: dict[Cell, Ground] = {}
        for i, (x, y) in enumerate(self.cells):
            sunk = max(0, 9 - min(x, y, size - 1 - x, size - 1 - y)) ** 2 * 2  # Into the sea.
            self.ground[x, y] = wilderness(height[i] - sunk, ridge[i], wet[i], cold[i])
        self.homelands: list[Cell] = []
        self.links: list[tuple[Cell, Cell]] = []  # There must be a way from one to the other.

    def ragged(self, centre: Cell, radius: float, more: float) -> list[tuple[Cell, float]]:
        """The cells within the radius, and some up to `more` beyond it."""
        return [((x, y), distance) for (x, y), distance in around(centre, radius + more)
                if (x, y) in self.ground
                and distance <= radius + more * self.roughness[y * self.size + x] / 255]

    def clear(self, centre: Cell, radius: float, more: float) -> None:
        for cell, _ in self.ragged(centre, radius, more):
            if self.ground[cell] in PROPERTIES or self.ground[cell] == Ground.SAND:
                self.ground[cell] = Ground.GRASS

    def build(self, kind: str, name: str, cell: Cell, floor: Ground) -> None:
        self.ground.update(dict.fromkeys([cell, *neighbours(cell)], floor))
        self.map.place(kind, name, cell, self.pictures[kind], FIGURE)

    def lay_out_province(self, centre: Cell) -> None:
        self.clear(centre, 7, 10)
        for cell, distance in self.ragged(centre, RING + 1.5, 3):
            if distance >= RING - 1.5:
                self.ground[cell] = Ground.PEAK if abs(distance - RING) < 1 else Ground.MOUNTAIN
        for number, bearing in enumerate(BEARINGS):
            turns = number / len(BEARINGS)
            homeland = toward(centre, turns, HOMELAND)
            self.clear(homeland, 7, 10)
            self.map.place("homeland", f"{bearing} homeland", homeland)
            self.homelands.append(homeland)
            if bearing == "West":  # The roads join the rest of the province to it.
                self.links.insert(0, (homeland, self.homelands[0]))
            for kind, (aside, distance) in [("fort", FORT), *(("camp", at) for at in CAMPS)]:
                cell = toward(centre, turns + aside, distance + self.rng.uniform(-1, 1))
                self.clear(cell, 2, 2)
                self.build(kind, kind.title(), cell, Ground.ROAD)
                self.links.append((cell, homeland))
            for distance in range(HOMELAND - 4):
                self.ground[toward(centre, turns, distance)] = Ground.ROAD
            self.build("pass", f"{bearing} pass", toward(centre, turns, RING), Ground.PAVING)
        self.ground.update({cell: Ground.PAVING for cell, _ in around(centre, 3.1)})
        self.build("shrine", "Shrine", centre, Ground.PAVING)

    def spread(self, start: Cell, reached: set[Cell]) -> None:
        """Adds all that can be walked to from the start."""
        reached.add(start)
        frontier = [start]
        while frontier:
            for cell in neighbours(frontier.pop()):
                if cell not in reached and self.ground.get(cell, Ground.SEA) not in SOLID:
                    reached.add(cell)
                    frontier.append(cell)

    def join_up(self) -> None:
        """Cuts a way to each site that has none, and fills in pockets that would strand a city."""
        reached: set[Cell] = set()
        self.spread(self.homelands[0], reached)
        for site, goal in self.links:
            cell = site
            while cell not in reached:
                if self.ground[cell] in SOLID:
                    self.ground[cell] = Ground.ROAD
                cell = min(neighbours(cell), key=lambda each: abs(point_of(each) - point_of(goal)))
            self.spread(site, reached)
        for cell in self.cells:
            if cell not in reached and self.ground[cell] not in SOLID:
                shore = self.ground[cell] == Ground.SAND
                self.ground[cell] = Ground.WATER if shore else Ground.MOUNTAIN

    def save(self, path: Path) -> None:
        gids = {ground: [self.tiles.add(terrain.tile(ground, variant), ground.name.lower(),
                                        **PROPERTIES.get(ground, {}))
                         for variant in range(VARIANTS)] for ground in Ground}
        self.map.save(path, [self.rng.choice(gids[self.ground[cell]]) for cell in self.cells])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=PROVINCE, help="cells along each side")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("-o", "--output", type=Path, help="the map; its tilesets go beside it",
                        default=Path(__file__).resolve().parent.parent / "conquest.tmx")
    options = parser.parse_args()
    if options.size < PROVINCE:
        parser.error(f"--size must be at least {PROVINCE}")
    world, across = World(options.size, options.seed), options.size // PROVINCE
    middles = [(2 * i + 1) * options.size // (2 * across) for i in range(across)]
    for y in middles:
        for x in middles:
            world.lay_out_province((x, y))
    world.join_up()
    world.map.place("", "spawn", world.homelands[0])
    world.save(options.output)


if __name__ == "__main__":
    main()
