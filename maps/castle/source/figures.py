"""A picture for each kind of entity, centred on the entity's position."""
from PIL import Image

from paint import (BLUE, BONE, FIRE, GOLD, GREEN, ICE, INK, RED, ROCK, STONE, VIOLET, WOOD, Canvas,
                   Ramp, masonry, ramp)

FIGURE = 64
SKIN = ramp("b87858 e0a880 f8d0a8")
FEET = (25, 36, 39, 41)


def soldier(coat: Ramp, face: Ramp, helmet: Ramp | None, shield: Ramp | None) -> Canvas:
    art = Canvas(FIGURE, FIGURE).box(29, 35, 2, 4, WOOD[1]).box(33, 35, 2, 4, WOOD[1])
    art.ball(32, 32, 4.5, 5, coat, lift=0.1).box(28, 34, 8, 1, WOOD[0]).ball(32, 25, 4, 4, face)
    if helmet:
        art.ball(32, 22, 4.5, 2.6, helmet, lift=0.2).box(31, 18, 2, 2, coat[3])
    art.box(30, 25, 1, 2, INK).box(33, 25, 1, 2, INK)
    art.box(38, 23, 1, 9, STONE[5]).box(37, 31, 3, 1, GOLD[2]).box(37, 32, 2, 2, face[1])
    return art.ball(27, 32, 3, 4, shield, lift=0.1) if shield else art


def wolf() -> Image.Image:
    art = Canvas(FIGURE, FIGURE)
    for x in (26, 29, 34, 37):
        art.box(x, 34, 2, 5, STONE[1])
    art.ball(41, 29, 3.5, 2, STONE).ball(32, 32, 8, 4, STONE, 0.3).ball(25, 29, 4, 4, STONE)
    art.box(19, 29, 4, 3, STONE[4]).cone(24, 22, 4, 2, STONE[1:3]).cone(27, 22, 4, 2, STONE[1:3])
    return art.box(23, 28, 1, 1, FIRE[3]).finish((23, 36, 42, 41))


def dragon() -> Image.Image:
    art = Canvas(FIGURE, FIGURE)
    art.pen.line([(34, 48), (44, 56), (53, 55), (58, 48)], RED[1], 4, "curve")
    for side in (-1, 1):
        wing = [(32 + side * x, y) for x, y in
                ((5, 28), (17, 6), (30, 16), (29, 36), (23, 30), (19, 39), (14, 34), (7, 41))]
        art.pen.polygon(wing, VIOLET[2 if side < 0 else 1])
        for tip in (0, 2, 3, 5):
            art.pen.line([wing[1], wing[tip]], RED[2], 2 if tip < 3 else 1)
        art.ball(32 + side * 9, 48, 5, 7, RED).box(29 + side * 10, 54, 6, 2, BONE[3])
        art.pen.line([(32 + side * 4, 15), (32 + side * 8, 10), (32 + side * 7, 4)], BONE[3], 2)
    art.ball(32, 39, 11, 14, RED, 0.2).ball(32, 42, 6, 10, GOLD)
    for y in range(36, 51, 3):
        art.box(28, y, 8, 1, GOLD[1])
    art.ball(32, 20, 8, 7, RED, lift=0.1).ball(32, 26, 5, 4.5, RED, lift=0.15)
    for x in (27, 34):
        art.box(x, 19, 3, 2, FIRE[4]).box(x + 1, 19, 1, 2, INK)
    return art.box(29, 28, 6, 1, INK).finish((10, 46, 56, 62))


def crystal() -> Image.Image:
    art = Canvas(FIGURE, FIGURE)
    for x, top, half in ((21, 24, 4), (43, 22, 4), (32, 4, 9)):
        shoulder = top + half * 3 // 2
        for left, right, color in ((-half, -half // 3, 3), (-half // 3, half // 3, 2),
                                   (half // 3, half, 1)):
            art.pen.polygon([(x, top), (x + left, shoulder), (x + left, 34), (x, 43),
                             (x + right, 34), (x + right, shoulder)], ICE[color])
        art.pen.line([(x, top), (x - half // 3, shoulder), (x - half // 3, 32)], ICE[4])
    return art.finish((17, 37, 47, 47), ICE[0])


def gate() -> Image.Image:
    """It fills the picture, and is stretched to the entity's box."""
    art = Canvas(FIGURE, FIGURE).shade(lambda x, y: masonry(x, y, 0.55))
    art.shade(lambda x, y: WOOD[0 if x in (31, 32) else 1 if x % 6 == 1 else 2]
              if (x - 31.5) ** 2 + min(0, y - 34) ** 2 < 28 ** 2 else None)
    for y in (28, 50):
        art.box(5, y, 54, 4, STONE[0]).pen.point([(x, y + 1) for x in range(7, 58, 6)], STONE[4])
    return art.ball(27, 42, 2.5, 2.5, GOLD).ball(37, 42, 2.5, 2.5, GOLD).image


def figures() -> dict[str, Image.Image]:
    slime = Canvas(FIGURE, FIGURE).ball(32, 34, 7, 5.5, ramp("207870 30a088 58c8a0 a8f0c8"))
    return {
        "player": soldier(BLUE, SKIN, STONE, WOOD).finish(FEET),
        "guardian": soldier(RED, STONE[2:], GOLD, GOLD).finish(FEET),
        "goblin": soldier(WOOD, GREEN[2:], None, None).box(26, 23, 2, 2, GREEN[3])
        .box(36, 23, 2, 2, GREEN[3]).finish(FEET),
        "skeleton": soldier(BONE, BONE[2:], None, ROCK).box(30, 31, 5, 1, INK).finish(FEET),
        "slime": slime.box(29, 33, 1, 2, INK).box(34, 33, 1, 2, INK).finish(FEET),
        "wolf": wolf(), "dragon": dragon(), "crystal": crystal(), "gate": gate(),
    }
