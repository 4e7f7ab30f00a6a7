"""A hexagon of each kind of ground. What stands on one may rise over the row behind."""
from enum import IntEnum

from PIL import Image

from hexes import HEIGHT, SIDE, WIDTH
from paint import BONE, GOLD, GREEN, RED, ROCK, STONE, WOOD, Canvas, Color, Ramp, grain, masonry
from paint import noise, ramp, tone
from tiled import Value

PICTURE = 48
MIDDLE_X, MIDDLE_Y = PICTURE // 2, PICTURE - HEIGHT // 2
VARIANTS = 4

GRASS = ramp("5a8c44 64984a 6ea350 7aae58 8abb64")
STEPPE = ramp("8c9c4c 98a652 a4b05a b0ba64 bec472")
MOSS = ramp("3c6c3c 447640 4c8044 568a4a")
SAND = ramp("b8a470 c4b07a d0bc86 dcc894")
DIRT = ramp("98784c a48454 b0905e bc9c6a")
SHALLOWS = ramp("3470a4 3878ac 3c80b4 4488ba 88c0dc")
DEEPS = ramp("204a7c 245084 28568a 2c5e92 5088b4")
PINE = ramp("14382c 1c4c38 286444 3c7c50 58985c")


class Ground(IntEnum):
    GRASS, STEPPE, SAND, ROAD, PAVING, HILLS, FOREST, PINES, MOUNTAIN, PEAK, WATER, SEA = range(12)


# The map has no collision layer: the server reads these from each tile.
PROPERTIES: dict[Ground, dict[str, Value]] = {
    Ground.HILLS: {"cost": 2}, Ground.FOREST: {"cost": 2}, Ground.PINES: {"cost": 2},
    Ground.MOUNTAIN: {"solid": True}, Ground.PEAK: {"solid": True},
    Ground.WATER: {"solid": True, "transparent": True},
    Ground.SEA: {"solid": True, "transparent": True},
}
SOILS = {Ground.STEPPE: STEPPE, Ground.SAND: SAND, Ground.ROAD: DIRT, Ground.PAVING: STONE[2:],
         Ground.FOREST: MOSS, Ground.PINES: MOSS, Ground.MOUNTAIN: ROCK[1:4],
         Ground.PEAK: ROCK[1:4], Ground.WATER: SHALLOWS[:4], Ground.SEA: DEEPS[:4]}


def depth_in_hexagon(x: int, y: int) -> float:
    """About how many pixels it is inside the outline."""
    u, v = abs(x + 0.5 - MIDDLE_X), abs(y + 0.5 - MIDDLE_Y)
    return min(WIDTH / 2 - u, HEIGHT / 2 - v - u * (HEIGHT - SIDE) / WIDTH)


def hexagon(ground: Ground, seed: int) -> Image.Image:
    colors = SOILS.get(ground, GRASS)

    def shader(x: int, y: int) -> Color | None:
        if (depth := depth_in_hexagon(x, y)) < 0:
            return None
        if ground == Ground.PAVING:
            return masonry(x, y, 0.6, colors)
        light = 0.25 + 0.4 * noise(x / 6, y / 4, seed) + 0.2 * grain(x, y, seed)
        return tone(colors, light - (0.22 if depth < 0.9 else 0))
    return Canvas(PICTURE, PICTURE).shade(shader).image


def mountain(x: int, foot: int, height: int, half: int, snow: int, seed: int) -> Image.Image:
    """A lit face and a shaded one, either side of a crooked ridge."""
    def shader(px: int, py: int) -> Color | None:
        down = py - (foot - height)
        reach = half * down / height + noise(py / 2.5, px > x, seed) * 2 - 0.5
        if down < 0 or py > foot + 3 - abs(px - x) / 3 or abs(px - x) > reach:
            return None
        lit = px < x + (noise(py / 3, 5, seed) - 0.4) * down * 0.4
        if down < snow * (0.6 + 0.7 * noise(px / 1.5, 9, seed)):
            return BONE[4] if lit else STONE[3]
        return tone(ROCK, (0.62 if lit else 0.2) + 0.3 * noise(px / 1.5, py / 4, seed))
    return Canvas(PICTURE, PICTURE).shade(shader).finish(ink=ROCK[0])


def tree(x: int, foot: int, leaves: Ramp) -> Image.Image:
    art = Canvas(PICTURE, PICTURE).box(x - 1, foot - 3, 2, 3, WOOD[1])
    if leaves is PINE:
        art.cone(x, foot - 16, 14, 5, leaves, 4, 0.2)
    else:
        art.ball(x, foot - 8, 5.5, 5.5, leaves, 0.4, 0.1)
    return art.finish((x - 4, foot - 2, x + 6, foot + 1), leaves[0])


def litter(ground: Ground, seed: int) -> Image.Image:
    """Ripples, flowers or pebbles."""
    art = Canvas(PICTURE, PICTURE)
    for i in range(seed % VARIANTS):
        x, y = 14 + int(grain(i, 1, seed) * 17), 24 + int(grain(i, 2, seed) * 15)
        if ground in (Ground.WATER, Ground.SEA):
            color = (SHALLOWS if ground == Ground.WATER else DEEPS)[4]
            art.box(x, y, 3, 1, color).box(x + 3, y + 1, 2, 1, color)
        elif ground in (Ground.GRASS, Ground.STEPPE):
            art.box(x, y, 1, 2, MOSS[2]).box(x + 2, y - 1, 1, 3, MOSS[2])
            art.box(x + 2, y - 2, 1, 1, (MOSS[3], GOLD[4], RED[4])[i])
        elif ground != Ground.PAVING:
            art.box(x, y, 2, 1, ROCK[5]).box(x, y + 1, 2, 1, ROCK[3])
    return art.image


def relief(ground: Ground, seed: int) -> list[Image.Image]:
    """What stands on the hexagon, from the back to the front."""
    def jitter(i: int, most: int = 2) -> int:
        return int(grain(i, 0, seed) * (2 * most + 1)) - most

    if ground in (Ground.FOREST, Ground.PINES):
        return [tree(x + jitter(x), y + jitter(y, 1), PINE if ground == Ground.PINES else GREEN)
                for x, y in ((23, 27), (16, 34), (31, 35), (24, 43))]
    if ground == Ground.HILLS:
        return [Canvas(PICTURE, PICTURE).ball(x + jitter(x), y, 9, 8, STEPPE + SAND[2:], 0.1, -0.2)
                .box(0, y + 1, PICTURE, 9, (0, 0, 0, 0)).finish(ink=MOSS[2])
                for x, y in ((21, 31), (27, 39))]
    if ground == Ground.MOUNTAIN:
        return [mountain(27 + jitter(1), 35, 21 + jitter(2), 11, 0, seed),
                mountain(19 + jitter(3, 1), 41, 17 + jitter(4), 10, 0, seed + 1)]
    if ground == Ground.PEAK:
        return [mountain(24 + jitter(1, 1), 41, 32 + jitter(2, 4), 15, 12, seed)]
    return [litter(ground, seed)]


def tile(ground: Ground, variant: int) -> Image.Image:
    seed = ground * VARIANTS + variant
    picture = hexagon(ground, seed)
    for part in relief(ground, seed):
        picture.alpha_composite(part)
    return picture
