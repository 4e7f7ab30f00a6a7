"""Props, which stand on one cell and overhang others, and buildings, which are cut into tiles."""
import math

from PIL import Image

from paint import (BLUE, BONE, FIRE, GOLD, GREEN, ICE, INK, RED, ROCK, SHADOW, STONE, VIOLET, WOOD,
                   Canvas, Color, grain, masonry, noise, ramp, tone)

PROP = 48  # A prop's cell is the middle of its bottom row.
LEAVES = {"oak": ramp("1e4838 2a6038 3c7c3c 58983f 80b84c a8d060"),
          "elm": ramp("1a4038 225640 2e7044 448c48 64a854 8cc468"),
          "maple": ramp("5c2c2c 8c4028 b86028 dc8830 f0b444 f8d868"),
          "cherry": ramp("6c3c5c a05478 cc7898 e8a0b4 f8c8d0 fce8e8")}
NEEDLES = ramp("14343a 1c4a42 286248 3a7c50 5c9c5c")
FROST = ramp("8898b8 a8b8d4 d0dcec f0f4f8 ffffff")
COLORS = {"red": RED, "blue": BLUE, "green": GREEN, "gold": GOLD, "violet": VIOLET, "hide": WOOD}


def tree(kind: str, variant: int) -> Image.Image:
    art, leaves = Canvas(PROP, PROP), LEAVES[kind]
    art.box(22, 30, 5, 14, WOOD[1]).box(22, 30, 2, 14, WOOD[2]).box(20, 43, 9, 1, WOOD[1])
    art.ball(24, 22, 15, 14, leaves, 0.4, -0.3)
    for i, (x, y) in enumerate(((32, 27), (16, 28), (24, 29), (33, 18), (14, 20), (27, 12),
                                (19, 13), (23, 20))):
        size = 6 + grain(i, variant) * 2.5
        art.ball(x + grain(i, variant, 1) * 3 - 1.5, y + grain(i, variant, 2) * 3 - 1.5, size,
                 size * 0.9, leaves, 0.5, 0.2 - (x + y * 2 - 40) * 0.007)
    return art.finish((12, 35, 44, 47), leaves[0])


def pine(variant: int) -> Image.Image:
    art = Canvas(PROP, PROP).box(22, 36, 4, 8, WOOD[1])
    for top, height, radius in ((19, 17, 13), (11, 16, 11), (2 + variant * 2, 15, 8)):
        art.cone(24, top + 2, height, radius - variant / 2, NEEDLES[:2], rough=0.6)
        art.cone(24, top, height, radius - variant / 2, NEEDLES, rough=0.6)
    return art.finish((15, 37, 41, 47), NEEDLES[0])


def crag(variant: int, snowy: bool) -> Image.Image:
    """A peak, with a lit and a shaded side that meet at a crooked ridge."""
    summit, top = 20 + variant * 4, 3 + variant * 6

    def shader(x: int, y: int) -> Color | None:
        across = x - summit + (noise(x / 9, y / 4, variant) - 0.5) * 6
        if abs(across) > min((y - top) * 0.62, 23 - abs(24 - summit)) or y > 46 - abs(across) / 3:
            return None
        light = (0.72 if across < 0 else 0.36) + (noise(x / 2, y / 6, variant) - 0.5) * 0.35
        capped = snowy and y < top + 12 + noise(x / 2, 0, variant) * 14
        return tone(FROST if capped else ROCK, light)
    return Canvas(PROP, PROP).shade(shader).image


def prop(kind: str, variant: int) -> Image.Image:
    if kind in LEAVES:
        return tree(kind, variant)
    if kind in ("crag", "summit"):
        return crag(variant, kind == "summit")
    if kind == "pine":
        return pine(variant)
    art = Canvas(PROP, PROP)
    if kind == "bush":
        art.ball(24, 39, 8, 6.5, LEAVES["oak"], 0.6, 0.08)
        return art.finish((18, 40, 35, 47), LEAVES["oak"][0])
    if kind == "boulder":
        art.ball(23, 38, 8 + variant, 6 + variant, ROCK, 0.3).ball(30, 43, 4, 3, ROCK, 0.3)
    elif kind == "snag":
        art.pen.line([(24, 44), (23, 30), (26, 18)], ROCK[3], 3)
        art.pen.line([(23, 33), (16, 26), (15, 19)], ROCK[3], 2)
        art.pen.line([(24, 29), (32, 24), (33 + variant, 16)], ROCK[2])
    elif kind == "spire":
        art.cone(23, 12 + variant * 4, 30 - variant * 4, 7, VIOLET[:4], rough=0.3)
        art.cone(29, 31, 13, 4, VIOLET[1:])
    elif kind == "pillar":
        top = 20 + variant * 5
        art.shade(lambda x, y: tone(STONE, 0.9 - (x - 20) * 0.08) if 20 <= x < 28 and top < y < 43
                  else None)
        art.box(18, 42, 12, 4, STONE[2]).box(18, 42, 12, 1, STONE[4])
        art.box(19, top - 1, 10, 3, STONE[5])
    elif kind == "barrel":
        art.ball(24, 39, 6, 7, WOOD).box(18, 40, 12, 1, STONE[1]).ball(24, 34, 4.5, 2, WOOD[2:])
    elif kind == "stake":
        for x in (19, 24, 29):
            art.box(x - 2, 33, 4, 12, WOOD[2]).box(x + 1, 33, 1, 12, WOOD[1])
            art.cone(x, 28, 5, 2, WOOD[2:])
    elif kind in ("fire", "brazier"):
        base = 41 if kind == "fire" else 34
        art.box(23, base, 2, 45 - base, STONE[1]).ball(24, base + 1, 6, 3, ROCK, 0.5)
        art.cone(24, base - 11, 11, 4.5, FIRE[1:4]).cone(24, base - 5, 5, 2, FIRE[3:])
    else:  # A flag, named by its colour.
        art.box(23, 12, 2, 33, WOOD[2]).ball(24, 11, 2, 2, GOLD, lift=0.2)
        art.shade(lambda x, y: tone(COLORS[kind], 0.6 + math.cos(x / 2) * 0.2)
                  if 25 <= x < 40 and 0 <= y - 14 - math.sin(x / 2) * 1.3 < 10 else None)
    return art.finish((17, 41, 35, 47))


def tower(roof: str, cells: int) -> Image.Image:
    """A round tower that is `cells` wide, with a column to its right for the shadow."""
    width, height = cells * 16, cells * 16 + 64
    art, radius = Canvas(width + 16, height), width / 2 - 3
    eaves, foot = width * 0.62 + 14, height - 2 - radius * 0.4

    def wall(x: int, y: int) -> Color | None:
        u = (x + 0.5 - width / 2) / radius
        if abs(u) > 1:
            return None
        level = y - math.sqrt(1 - u * u) * radius * 0.4
        if not eaves - 4 <= level <= foot:
            return None
        around, middle = int(math.asin(u) * radius + 65), (eaves + foot) / 2
        if around % 20 in (4, 5, 6) and abs(level - middle) < 5:
            return GOLD[3] if level > middle else INK
        return masonry(around, int(level), 0.56 - 0.3 * u - 0.25 * (level < eaves + 4))

    art.shade(wall).cone(width / 2, 14, int(eaves) - 14, radius + 2, COLORS[roof], 5, 0.12)
    art.box(width // 2, 2, 1, 14, WOOD[1]).box(width // 2 + 1, 2, 10, 5, GOLD[3])
    return art.finish((10, height - width * 2 // 3, width + 13, height - 1))


def house(roof: str, cells: int, stone: bool = False) -> Image.Image:
    width, height = cells * 16, 80 if stone else 64
    art, eaves = Canvas(width + 16, height), height - 26

    def shader(x: int, y: int) -> Color | None:
        hip = max(0, 14 - (y - 4) * 14 // (eaves - 4))
        if 4 <= y < eaves and 1 <= x < width - 1:
            light = 0.85 if x < hip else 0.2 if x >= width - hip else 0.72 - y / eaves * 0.25
            return masonry(x, y, light, COLORS[roof], 6)
        if not (eaves <= y < height - 2 and 3 <= x < width - 3):
            return None
        if stone or y > height - 7:
            return masonry(x, y, 0.3 if y < eaves + 3 else 0.55)
        return WOOD[1] if (x - 3) % 14 < 2 or y < eaves + 2 else BONE[2 + (y > eaves + 4)]

    art.shade(shader).box(width - 24, 1, 6, 12, STONE[2]).box(width - 25, 1, 8, 2, STONE[4])
    for x in range(8, width - 10, 14):
        art.box(x, eaves + 7, 7, 8, WOOD[0]).box(x + 1, eaves + 8, 5, 6, GOLD[3])
        art.box(x + 3, eaves + 8, 1, 6, WOOD[1])
    door = 7 + (width - 16) // 28 * 14
    art.box(door, eaves + 7, 10, 17, WOOD[0]).box(door + 1, eaves + 8, 8, 16, WOOD[2])
    result = Canvas(width + 16, height).box(10, 18, width - 1, height - 18, SHADOW).image
    result.alpha_composite(art.finish())
    return result


def tent(color: str) -> Image.Image:
    art, cloth = Canvas(64, 48), COLORS[color]
    art.shade(lambda x, y: tone(cloth if x // 5 % 2 else BONE, 0.85 - x / 60)
              if abs(x - 23.5) < 19 and 24 < y < 46 - (x - 23.5) ** 2 / 80 else None)
    art.cone(24, 5, 21, 22, cloth[1:], 7).box(23, 1, 2, 5, GOLD[3]).cone(24, 33, 11, 6, [INK])
    return art.finish((10, 30, 56, 47))


def fountain() -> Image.Image:
    art = Canvas(48, 48).ball(24, 29, 22, 16, STONE, lift=-0.1).ball(24, 25, 22, 15, STONE[3:])
    art.ball(24, 25, 18, 11, ICE[1:4], 0.3, -0.1).box(22, 12, 4, 15, STONE[3])
    return art.ball(24, 13, 8, 4, STONE[2:]).ball(24, 8, 3, 6, ICE[2:], 0.5).finish()


def rune() -> Image.Image:
    """The mark of a portal."""
    art = Canvas().ball(8, 8, 7, 7, STONE[3:]).ball(8, 8, 5, 5, [BLUE[1]])
    return art.ball(8, 8, 3, 3, ICE[2:]).finish()


def dais() -> Image.Image:
    """The floor under the crystal."""
    art = Canvas(112, 112)
    for radius, color in ((55, STONE[1]), (53, STONE[4]), (45, STONE[2]), (43, BLUE[1]),
                          (38, GOLD[2]), (37, BLUE[1])):
        art.ball(56, 56, radius, radius, [color])
    art.pen.line([(56 + 37 * math.cos(angle), 56 + 37 * math.sin(angle))
                  for angle in (i * 0.75 * math.pi for i in range(9))], ICE[2])
    return art.ball(56, 56, 16, 16, [STONE[2]]).ball(56, 55, 15, 15, STONE[3:]).image
