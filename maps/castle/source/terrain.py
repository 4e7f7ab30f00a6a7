"""The 16-pixel tiles: ground that blends by its corners, masonry, bridges and small things."""
from dataclasses import dataclass

from PIL import Image

from paint import (BONE, FIRE, GOLD, RED, ROCK, SHADOW, STONE, TILE, WOOD, Canvas, Color, Ramp,
                   blend, grain, masonry, noise, ramp, tone)

NORTH, EAST, SOUTH, WEST = 1, 2, 4, 8


@dataclass
class Ground:
    name: str
    colors: Ramp  # A dark fleck, the body and a light fleck.
    rim: str = ""  # The colours of its edge, from the outside in.
    fray: float = 0.25  # How much that edge is dithered.
    texture: str = "specks"
    solid: bool = False


GRASS = Ground("grass", ramp("5c9846 68a44c 7cb456"), texture="blades")
MEADOW = Ground("meadow", ramp("6aa54b 78b052 90c260"), fray=0.7, texture="blades")
MOSS = Ground("moss", ramp("4a833f 579244 66a04b"), fray=0.7, texture="blades")
THICKET = Ground("thicket", ramp("386c3a 447a3e 528844"), fray=0.7, texture="blades")
SAND = Ground("sand", ramp("c8b47c dac890 e8daa8"), "9cb060 bcbc78")
HEATH = Ground("heath", ramp("6c7048 7c8050 90905c"), fray=0.8, texture="blades")
ASH = Ground("ash", ramp("443c48 544a52 685c60"), "6c6850 605854", fray=0.5)
CINDER = Ground("cinder", ramp("382e3c 443a46 58444c"), fray=0.7, texture="embers")
ROAD = Ground("road", ramp("a08054 b49464 c8ac7c"), "5c8440 94784c a88858", fray=0.2)
FIELD = Ground("field", ramp("a88434 d0ac48 e8cc68"), "6c5434 8c6c3c", 0.1, "rows")
PAVING = Ground("paving", ramp("968e80 b4ac98 c0b8a4"), "5c6858 c8c4b4", 0, "flags")
WATER = Ground("water", ramp("4490bc 4898c4 7cc0dc"), "8c7c58 d8f0ec 88d0d8 64b4d0", 0.05,
               "waves", True)
DEEP = Ground("deep", ramp("3878b0 3a7eb4 5498c8"), "428cbe", 0.5, "waves")
LAVA = Ground("lava", ramp("c83c18 e8641c f8a030"), "2c2430 5c2428 a02c1c d04418", 0.1,
              "cells", True)
CLIFF = Ground("cliff", ramp("807870 948c80 aaa292"), solid=True)
PEAK = Ground("peak", ramp("9c968c b0aa9c c6c0b0"))
SNOW = Ground("snow", ramp("ccd6e4 e6ecf2 ffffff"))


def fleck(ground: Ground, x: int, y: int, variant: int) -> Color:
    dark, body, light = ground.colors
    chance = grain(x, y, variant)
    match ground.texture:
        case "blades":
            if grain(x, y // 2, variant) < 0.035:
                return body if y % 2 and chance < 0.3 else light
            return dark if grain(x, (y - 1) // 2, variant) < 0.07 else body
        case "waves":
            crest = grain((x + y * 3) // 4, y, variant)
            return light if crest < 0.018 else dark if crest > 0.88 else body
        case "rows":
            return dark if y % 4 == 3 and chance < 0.8 else light if chance < 0.3 else body
        case "flags":
            along = x + y // 8 * 4
            if y % 8 == 7 or along % 8 == 0:
                return dark if chance < 0.92 else MOSS.colors[1]
            return light if grain(along // 8 % 2, y // 8, variant) < 0.4 else body
        case "embers" if variant == 0 and abs(noise(x / 5, y / 5, 3) - 0.5) < 0.03:
            return FIRE[chance < 0.4]
        case "cells":
            return tone(ground.colors, noise(x / 4, y / 4, 9, 4) * 0.8 + chance * 0.2)
    return dark if chance < 0.07 else light if grain(x, y + 1, variant) < 0.05 else body


def cover(corners: int, x: float, y: float) -> float:
    """Over 0.5 where the ground lies. The ripple repeats with the tile, so edges always meet."""
    u, v = (x + 0.5) / TILE, min(1, max(0, (y + 0.5) / TILE))
    inside = blend([corners >> bit & 1 for bit in range(4)], u, v)
    return inside + (noise(x / 4, y / 4, 2, 4) - 0.5) * 0.16


def ground_tile(ground: Ground, corners: int, variant: int) -> Image.Image:
    """`corners` has a bit for each of the top left, top right, bottom left and bottom right."""
    rim = ramp(ground.rim)

    def flat(x: int, y: int) -> Color | None:
        depth = cover(corners, x, y) - 0.42 + (grain(x, y, 7) - 0.5) * ground.fray
        if corners != 15 and depth < len(rim) * 0.085:
            return rim[int(depth / 0.085)] if depth >= 0 else None
        return fleck(ground, x, y, variant)

    def raised(x: int, y: int) -> Color | None:
        if cover(corners, x, y + 2) > 0.55 or corners == 15:
            edge = corners != 15 and cover(corners, x, y + 2) < 0.64
            return ground.colors[2] if edge else fleck(ground, x, y, variant)
        for drop in range(-1, 7):
            if cover(corners, x, y - drop) > 0.55:
                return tone(ROCK, 0.42 - drop * 0.045 + (grain(x // 2, y // 5) - 0.5) * 0.3)
        if cover(corners, x, y + 2) > 0.47:
            return ROCK[1]
        return SHADOW if cover(corners, x, y - 6) > 0.3 else None

    return Canvas().shade(raised if ground in (CLIFF, PEAK, SNOW) else flat).image


def rampart(open_sides: int, cracked: bool) -> Image.Image:
    """The top of a wall, with battlements on the sides that have no more wall."""
    tile = Canvas().shade(lambda x, y: STONE[2] if x % 8 == 0 or y % 8 == 0
                          else STONE[3] if grain(x, y) > 0.06 else STONE[4])
    for side, x, y in ((NORTH, 0, 0), (WEST, 0, 0), (EAST, 11, 0), (SOUTH, 0, 11)):
        if not open_sides & side:
            continue
        level = side in (NORTH, SOUTH)
        tile.box(x, y, *((16, 5) if level else (5, 16)), STONE[1])
        for step in (1, 9):
            left, top = (step, y) if level else (x, step)
            tile.box(left, top, 5, 6, STONE[2]).box(left, top, 5, 4, STONE[4])
            tile.box(left, top, 5, 1, STONE[5])
    return crack(tile, open_sides) if cracked else tile.image


def wall_face(upper: bool, ornament: str) -> Image.Image:
    tile = Canvas().shade(lambda x, y: masonry(x, y, 0.44 if upper else 0.42 - y * 0.008))
    if upper:
        tile.box(0, 0, 16, 1, STONE[0])
    if ornament == "slit":
        tile.box(6, 4, 4, 10, STONE[3]).box(7, 5, 2, 8, ROCK[0])
    if ornament == "banner":
        tile.pen.polygon([(3, 1), (12, 1), (12, 15), (8, 12), (7, 12), (3, 15)], RED[2], RED[1])
        tile.box(2, 1, 12, 1, GOLD[2]).ball(8, 7, 2.5, 3, GOLD, lift=0.2)
    return crack(tile, upper) if ornament == "cracked" else tile.image


def crack(tile: Canvas, seed: int) -> Image.Image:
    tile.shade(lambda x, y: ramp("6c8458")[0] if noise(x / 3, y / 3, seed) > 0.78 else None)
    tile.pen.line([(3 + int(grain(y, seed) * 10), y) for y in range(0, 17, 4)], STONE[0])
    return tile.image


def deck(rails: int, runs_east: bool) -> Image.Image:
    """Part of a bridge."""
    def shader(x: int, y: int) -> Color:
        along, across = (x, y) if runs_east else (y, x)
        from_rail = min(across if rails & (NORTH | WEST) else TILE,
                        15 - across if rails & (SOUTH | EAST) else TILE)
        if from_rail < 5:
            return WOOD[(0, 4, 3, 0, 1)[from_rail]] if along % 16 > 2 else WOOD[from_rail % 2]
        return WOOD[1] if along % 4 == 3 else WOOD[2 + (grain(along // 4, across // 16) > 0.3)]
    return Canvas().shade(shader).image


def shadow(sides: int) -> Image.Image:
    """What walls to the north and west throw on a cell."""
    return Canvas().shade(lambda x, y: SHADOW if sides & NORTH and y < 7 or sides & WEST and x < 10
                          else None).image


def carpet(edges: int) -> Image.Image:
    tile = Canvas().shade(lambda x, y: RED[1] if abs(x - 8) + abs(y - 8) == 5 else RED[2])
    for side, x in ((WEST, 1), (EAST, 13)):
        if edges & side:
            tile.box(x, 0, 2, 16, GOLD[2])
    return tile.image


def litter(kind: str, variant: int) -> Image.Image:
    """Small things that lie on the ground and stop nobody."""
    tile = Canvas()
    for i in range(3 if kind in ("flowers", "reeds", "tufts") else 1):
        x, y = 2 + int(grain(i, variant, 1) * 11), 5 + int(grain(i, variant, 2) * 9)
        if kind == "flowers":
            petal = ramp("f8f4e0 f8d850 e87890 a8b8f8")[variant % 4]
            tile.box(x, y, 1, 3, MOSS.colors[0]).box(x - 1, y - 1, 3, 1, petal)
            tile.box(x, y - 2, 1, 3, petal).box(x, y - 1, 1, 1, GOLD[2])
        elif kind == "tufts":
            tile.pen.line([(x - 2, y - 2), (x, y + 1), (x, y - 3)], THICKET.colors[1])
            tile.pen.line([(x + 1, y), (x + 2, y - 2)], MEADOW.colors[2])
        elif kind == "reeds":
            tile.box(x, y - 3, 1, 6, THICKET.colors[0]).box(x, y - 5, 1, 3, WOOD[1])
        elif kind == "pebbles":
            tile.ball(x + 1, y + 1, 3, 2, [SHADOW]).ball(x, y, 2.5, 2, ROCK, lift=0.15)
        elif kind == "lilies":
            tile.ball(8, y - 1, 4, 2.5, MEADOW.colors).box(7, y - 3, 2, 2, BONE[4])
        elif kind == "bones":
            tile.pen.line([(3, y), (10, 17 - y)], BONE[2])
            tile.ball(11, 11, 3, 2.5, BONE, lift=0.2).pen.point([(10, 11), (12, 11)], ROCK[0])
    return tile.image
