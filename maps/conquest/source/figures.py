"""A picture for each kind of entity. As a tile object, one covers a cell and its six neighbours."""
from PIL import Image

from paint import (BLUE, BONE, FIRE, GOLD, ICE, INK, RED, ROCK, STONE, VIOLET, WOOD, Canvas, Ramp,
                   masonry, ramp)

FIGURE = 80
SKIN = ramp("b87858 e0a880 f8d0a8")


class Sketch(Canvas):
    """Each part is given by its middle and its foot, and covers those drawn before it."""

    def __init__(self) -> None:
        super().__init__(FIGURE, FIGURE)

    def wall(self, x: int, foot: int, half: int, height: int, light: float = 0.6,
             colors: Ramp = STONE) -> "Sketch":
        top = foot - height
        self.shade(lambda px, py: masonry(px, py, light - 0.2 * (px - x) / half, colors, 6)
                   if -half <= px - x < half and top + (px - x + half) // 2 % 2 * 2 <= py < foot
                   else None)
        return self

    def tower(self, x: int, foot: int, half: int, height: int, roof: Ramp | None) -> "Sketch":
        self.box(x - half - 1, foot - height + 2, 2 * half + 2, height - 2, STONE[0])
        self.wall(x, foot, half, height, 0.68).box(x - 1, foot - height + 6, 2, 4, INK)
        if roof:
            self.cone(x, foot - height - 2 * half, 2 * half + 4, half + 2, roof, 3)
        return self

    def door(self, x: int, foot: int, half: int, height: int) -> "Sketch":
        self.pen.rounded_rectangle((x - half, foot - height, x + half - 1, foot - 1), half - 1,
                                   WOOD[1], INK)
        self.box(x - half, foot - 3, 2 * half, 3, WOOD[1]).box(x, foot - height, 1, height, INK)
        return self

    def house(self, x: int, foot: int, roof: Ramp) -> "Sketch":
        self.box(x - 6, foot - 7, 12, 7, BONE[3]).box(x + 2, foot - 7, 4, 7, BONE[2])
        self.box(x - 3, foot - 4, 2, 4, WOOD[0]).box(x + 2, foot - 5, 2, 2, BLUE[1])
        self.pen.polygon([(x - 8, foot - 7), (x - 4, foot - 13), (x + 3, foot - 13),
                          (x + 7, foot - 7)], roof[3], roof[1])
        return self

    def banner(self, x: int, foot: int, height: int, size: int, cloth: Ramp) -> "Sketch":
        top = foot - height
        for i in range(size * 3 // 2):
            wave = (i + 1) // 3 % 2
            self.box(x + 1 + i, top + 1 + wave, 1, size - i // 4, cloth[3 - wave])
        self.box(x, top, 1, height, WOOD[3]).box(x, top - 1, 1, 1, GOLD[4])
        return self

    def spearman(self, x: int, foot: int) -> "Sketch":
        self.box(x - 2, foot - 3, 1, 3, WOOD[0]).box(x + 1, foot - 3, 1, 3, WOOD[0])
        self.ball(x, foot - 5, 3, 3.5, STONE, lift=0.1).ball(x, foot - 10, 2.4, 2.4, SKIN)
        self.ball(x, foot - 12, 2.8, 1.6, STONE, lift=0.3).ball(x - 2, foot - 5, 2, 2.6, RED)
        self.box(x + 4, foot - 15, 1, 14, WOOD[3]).box(x + 4, foot - 17, 1, 2, STONE[5])
        return self


def army() -> Image.Image:
    art = Sketch().banner(38, 42, 22, 5, BONE).spearman(33, 44).spearman(46, 44)
    return art.spearman(39, 49).finish((28, 41, 52, 51))


def flag() -> Image.Image:
    return Sketch().banner(39, 44, 26, 9, BONE).wall(40, 50, 5, 9).finish((32, 46, 49, 52))


def city() -> Image.Image:
    art = Sketch().tower(41, 42, 4, 17, BLUE).house(31, 46, RED).house(50, 47, GOLD)
    return art.wall(40, 54, 19, 8).door(40, 54, 3, 6).finish((18, 47, 63, 57))


def fortress() -> Image.Image:
    art = Sketch().wall(40, 48, 22, 14, 0.4).tower(20, 48, 4, 22, RED).tower(60, 48, 4, 22, RED)
    art.banner(40, 16, 13, 5, BONE).tower(40, 54, 9, 26, RED).wall(40, 68, 26, 16)
    art.door(40, 68, 5, 12).tower(13, 70, 6, 23, RED).tower(67, 70, 6, 23, RED)
    return art.finish((2, 60, 79, 76))


def camp() -> Image.Image:
    art = Sketch()
    art.ball(50, 38, 16, 12, ROCK, 0.3).ball(60, 44, 8, 6, ROCK, 0.3)
    art.box(44, 37, 12, 13, WOOD[3]).box(46, 39, 8, 11, INK)
    art.cone(25, 28, 20, 13, BONE).cone(25, 39, 10, 4, WOOD[:1])
    for x, y in ((50, 57), (56, 56), (53, 53)):
        art.ball(x, y, 3.5, 2.8, GOLD, 0.3, 0.25)
    art.box(31, 58, 9, 2, WOOD[1]).cone(35, 51, 7, 3, FIRE[1:], rough=0.3)
    return art.finish((9, 40, 72, 62))


def fort() -> Image.Image:
    art = Sketch().wall(40, 48, 20, 10, 0.35, WOOD).banner(40, 18, 11, 5, VIOLET)
    art.tower(40, 52, 8, 35, None).wall(40, 64, 24, 13, 0.7, WOOD).door(40, 64, 4, 9)
    return art.wall(17, 65, 4, 19, 0.6, WOOD).wall(63, 65, 4, 19, 0.6, WOOD).finish((9, 56, 73, 69))


def mountain_gate() -> Image.Image:
    art = Sketch().wall(40, 58, 38, 18, 0.45).wall(40, 60, 16, 28).door(40, 60, 8, 19)
    return art.tower(20, 62, 7, 34, BLUE).tower(60, 62, 7, 34, BLUE).finish((1, 52, 79, 67))


def shrine() -> Image.Image:
    art = Sketch()
    art.cone(40, 2, 12, 2, GOLD[2:]).ball(40, 30, 20, 18, GOLD, lift=0.15)
    art.box(20, 34, 40, 26, VIOLET[0]).ball(40, 47, 9, 11, VIOLET[1:3]).ball(40, 47, 5, 7, ICE[1:])
    for x in (18, 27, 49, 58):
        art.box(x, 34, 4, 26, BONE[4]).box(x + 3, 34, 1, 26, BONE[1])
    for x, y in ((15, 30), (16, 60), (11, 64), (6, 68)):
        art.box(x, y, FIGURE - 2 * x, 4, BONE[1]).box(x, y, FIGURE - 2 * x, 3, BONE[4])
    return art.finish((1, 64, 79, 77))


def figures() -> dict[str, Image.Image]:
    return {"army": army(), "flag": flag(), "city": city(), "fortress": fortress(),
            "camp": camp(), "fort": fort(), "pass": mountain_gate(), "shrine": shrine()}
