"""Pointed hexagons in rows, of which the odd ones are shifted right, and a Tiled map of them."""
import base64
import math
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path

from tiled import Cell, Tileset, element, write

WIDTH, HEIGHT, SIDE = 32, 32, 16
ROW = (HEIGHT + SIDE) // 2
ROW_STEPS = math.sqrt(3) / 2  # How far apart rows would be if the hexagons were regular.


def neighbours(cell: Cell) -> list[Cell]:
    x, y = cell
    left = x - 1 + y % 2
    return [(x + 1, y), (left + 1, y + 1), (left, y + 1), (x - 1, y), (left, y - 1),
            (left + 1, y - 1)]


def point_of(cell: Cell) -> complex:
    """Its centre, on a plane where neighbours are 1 apart."""
    return complex(cell[0] + cell[1] % 2 / 2, cell[1] * ROW_STEPS)


def toward(cell: Cell, turns: float, distance: float) -> Cell:
    """The cell at this bearing, in whole turns clockwise from the east."""
    angle = turns * math.tau
    point = point_of(cell) + distance * complex(math.cos(angle), math.sin(angle))
    y = round(point.imag / ROW_STEPS)
    return round(point.real - y % 2 / 2), y


def around(centre: Cell, radius: float) -> Iterator[tuple[Cell, float]]:
    """Each cell within the radius, and how far it is."""
    reach, origin = int(radius / ROW_STEPS) + 1, point_of(centre)
    for y in range(centre[1] - reach, centre[1] + reach + 1):
        for x in range(centre[0] - reach, centre[0] + reach + 1):
            if (distance := abs(point_of((x, y)) - origin)) <= radius:
                yield (x, y), distance


class HexMap:
    def __init__(self, size: int, tilesets: list[Tileset]) -> None:
        self.size, self.tilesets = size, tilesets
        self.objects: list[dict[str, object]] = []

    def place(self, kind: str, name: str, cell: Cell, gid: int = 0, side: int = 0) -> None:
        """Centres a tile object on the cell; or a point, if it has no tile."""
        x, y = (2 * cell[0] + 1 + cell[1] % 2) * WIDTH // 2, cell[1] * ROW + HEIGHT // 2
        self.objects.append({"name": name, "type": kind, "x": x - side // 2, "y": y + side // 2,
                             **({"gid": gid, "width": side, "height": side} if gid else {})})

    def save(self, path: Path, gids: list[int]) -> None:
        root = element(None, "map", version="1.8", orientation="hexagonal",
                       renderorder="right-down", width=self.size, height=self.size,
                       tilewidth=WIDTH, tileheight=HEIGHT, infinite=0, hexsidelength=SIDE,
                       staggeraxis="y", staggerindex="odd", backgroundcolor="#1f4470",
                       nextlayerid=3, nextobjectid=len(self.objects) + 1)
        for tileset in self.tilesets:
            tileset.save(path.parent)
            element(root, "tileset", firstgid=tileset.first_gid, source=f"{tileset.name}.tsx")
        layer = element(root, "layer", id=1, name="terrain", width=self.size, height=self.size)
        packed = zlib.compress(struct.pack(f"<{len(gids)}I", *gids))
        data = element(layer, "data", encoding="base64", compression="zlib")
        data.text = base64.b64encode(packed).decode()
        group = element(root, "objectgroup", id=2, name="places")
        for number, attributes in enumerate(self.objects, 1):
            node = element(group, "object", id=number, **attributes)
            if "gid" not in attributes:
                element(node, "point")
        write(root, path)
