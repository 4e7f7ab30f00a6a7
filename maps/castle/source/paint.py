"""Pixel-art brushes. The light comes from the upper left."""
import math
from collections.abc import Callable

from PIL import Image, ImageDraw

Color = tuple[int, int, int, int]
Ramp = list[Color]  # From dark to light.
Shader = Callable[[int, int], Color | None]

TILE = 16
SHADOW: Color = (16, 24, 44, 84)
INK: Color = (30, 26, 40, 255)


def ramp(codes: str) -> Ramp:
    return [(r, g, b, 255) for r, g, b in map(bytes.fromhex, codes.split())]


STONE = ramp("3f4254 5c6075 7d8296 9da2b0 bcc0c6 dcdcd6")
ROCK = ramp("3a3440 554d56 71686a 8d847e a8a094 c4bdac")
WOOD = ramp("3e2a24 5e3f2c 805835 a27545 c2965c")
RED = ramp("54202e 822c34 b04238 d4623f ec9058")
BLUE = ramp("232c58 2d4480 3a64a8 548cc8 84b8e0")
GREEN = ramp("1c4434 286240 3c8448 62a852 9ccc68")
GOLD = ramp("6c4424 a06c28 d09c30 ecc850 fcec98")
VIOLET = ramp("2c1c48 4c2c74 7444a4 a070cc d4b0f0")
BONE = ramp("6c6058 9c9080 c8bca4 e8e0c8 fcf8e8")
FIRE = ramp("8c2020 d04418 f08420 fcc040 fff0a0")
ICE = ramp("28509c 3488d0 58c4ec a4ecf8 f0fcff")


def grain(x: int, y: int, seed: int = 0) -> float:
    """White noise in [0, 1), the same with every Python."""
    n = (x * 374761393 + y * 668265263 + seed * 1442695041 + 12345) & 0xFFFFFFFF
    n = (n ^ n >> 13) * 1274126177 & 0xFFFFFFFF
    return (n ^ n >> 16) % 65536 / 65536


def blend(corners: list[float], u: float, v: float) -> float:
    """Between the top left, top right, bottom left and bottom right."""
    a, b, c, d = corners
    return (a + (b - a) * u) * (1 - v) + (c + (d - c) * u) * v


def noise(x: float, y: float, seed: int, period: int = 1 << 20) -> float:
    """Smooth noise in [0, 1), with features one unit across."""
    i, j = math.floor(x), math.floor(y)
    corners = [grain((i + a) % period, (j + b) % period, seed) for b in (0, 1) for a in (0, 1)]
    u, v = x - i, y - j
    return blend(corners, u * u * (3 - 2 * u), v * v * (3 - 2 * v))


def tone(colors: Ramp, light: float) -> Color:
    return colors[max(0, min(len(colors) - 1, int(light * len(colors))))]


def masonry(x: int, y: int, light: float, colors: Ramp = STONE, width: int = 8) -> Color:
    """Courses of bricks, four pixels high."""
    along = x + y // 4 % 2 * width // 2
    if y % 4 == 3 or along % width == 0:
        return tone(colors, light - 0.17)
    return tone(colors, light + (grain(along // width, y // 4, 3) - 0.5) * 0.2)


class Canvas:
    def __init__(self, width: int = TILE, height: int = TILE) -> None:
        self.image = Image.new("RGBA", (width, height))
        self.pen = ImageDraw.Draw(self.image)

    def shade(self, shader: Shader) -> "Canvas":
        """Paints each pixel for which the shader gives a colour."""
        for y in range(self.image.height):
            for x in range(self.image.width):
                if color := shader(x, y):
                    self.pen.point((x, y), color)
        return self

    def box(self, x: int, y: int, width: int, height: int, color: Color) -> "Canvas":
        self.pen.rectangle((x, y, x + width - 1, y + height - 1), color)
        return self

    def ball(self, cx: float, cy: float, rx: float, ry: float, colors: Ramp,
             rough: float = 0, lift: float = 0) -> "Canvas":
        """A lit ellipsoid. `rough` breaks up its edge and its light."""
        def shader(x: int, y: int) -> Color | None:
            u, v = (x + 0.5 - cx) / rx, (y + 0.5 - cy) / ry
            bump = (noise(x / 2, y / 1.6, 5) - 0.5) * rough
            if u * u + v * v > 1 + bump:
                return None
            return tone(colors, 0.6 + lift - 0.2 * u - 0.3 * v - 0.2 * (u * u + v * v) + bump / 2)
        return self.shade(shader)

    def cone(self, cx: float, top: int, height: int, radius: float, colors: Ramp,
             courses: int = 0, rough: float = 0) -> "Canvas":
        """A lit cone, with a line of shade every `courses` pixels."""
        def shader(x: int, y: int) -> Color | None:
            u = (x + 0.5 - cx) / max(0.6, radius * min(1, (y - top + 1) / height))
            if y < top or abs(u) > 1:
                return None
            down = (y - top) / (1 + 0.35 * radius / height * math.sqrt(1 - u * u))
            if down > height - rough * 4 * grain(x, top):
                return None
            line = 0.18 if courses and int(down) % courses == courses - 1 else 0
            return tone(colors, 0.55 - 0.36 * u - line + (grain(x, y // 2) - 0.5) * rough / 2)
        return self.shade(shader)

    def finish(self, shadow: tuple[int, int, int, int] | None = None,
               ink: Color = INK) -> Image.Image:
        """Outlines the drawing, and sets it on an oval shadow with these bounds."""
        result = Canvas(*self.image.size)
        if shadow:
            result.pen.ellipse(shadow, SHADOW)
        for offset in ((1, 0), (-1, 0), (0, 1), (0, -1)):
            result.pen.bitmap(offset, self.image.getchannel("A"), ink)
        result.image.alpha_composite(self.image)
        return result.image
