"""Gathers pictures into tilesets and cells into layers, and saves them as Tiled does."""
import base64
import struct
import xml.etree.ElementTree as xml
import zlib
from collections.abc import Callable
from pathlib import Path

from PIL import Image

from paint import TILE

Cell = tuple[int, int]
Value = bool | int | str


def element(parent: xml.Element | None, tag: str, **attributes: object) -> xml.Element:
    node = xml.Element(tag, {key: str(value) for key, value in attributes.items()})
    if parent is not None:
        parent.append(node)
    return node


def add_properties(owner: xml.Element, properties: dict[str, Value]) -> None:
    if not properties:
        return
    group = element(owner, "properties")
    for name, value in properties.items():
        kind = {bool: "bool", int: "int", str: "string"}[type(value)]
        element(group, "property", name=name, type=kind,
                value=str(value).lower() if kind == "bool" else value)


def write(root: xml.Element, path: Path) -> None:
    xml.indent(root, " ")
    path.write_bytes(xml.tostring(root, "UTF-8", xml_declaration=True) + b"\n")


class Tileset:
    """Holds only the tiles that were asked for, each once."""

    def __init__(self, name: str, first_gid: int, size: int, columns: int, shift: int = 0) -> None:
        self.name, self.first_gid, self.size, self.columns = name, first_gid, size, columns
        self.shift = shift
        self.tiles: list[tuple[Image.Image, str, dict[str, Value]]] = []
        self.by_recipe: dict[str, int] = {}
        self.by_content: dict[tuple[bytes, str], int] = {}

    def add(self, image: Image.Image, kind: str = "", **properties: Value) -> int:
        """Gives the picture's gid. `kind` becomes the tile's class."""
        properties = {name: value for name, value in properties.items() if value}
        key = image.tobytes(), repr((kind, properties))
        if key not in self.by_content:
            self.by_content[key] = self.first_gid + len(self.tiles)
            self.tiles.append((image, kind, properties))
        return self.by_content[key]

    def draw(self, painter: Callable[..., Image.Image], *arguments: object, kind: str = "",
             **properties: Value) -> int:
        """As `add`, but paints each picture only once."""
        recipe = repr((painter.__name__, arguments, kind, properties))
        if recipe not in self.by_recipe:
            self.by_recipe[recipe] = self.add(painter(*arguments), kind, **properties)
        return self.by_recipe[recipe]

    def save(self, folder: Path) -> None:
        size, columns = self.size, self.columns
        rows = -(-len(self.tiles) // columns)
        sheet = Image.new("RGBA", (columns * size, rows * size))
        root = element(None, "tileset", version="1.8", name=self.name, tilewidth=size,
                       tileheight=size, tilecount=rows * columns, columns=columns)
        if self.shift:
            element(root, "tileoffset", x=self.shift, y=0)
        element(root, "image", source=f"{self.name}.png", width=sheet.width, height=sheet.height)
        for number, (image, kind, properties) in enumerate(self.tiles):
            sheet.paste(image, (number % columns * size, number // columns * size))
            if kind or properties:
                tile = element(root, "tile", id=number, **({"type": kind} if kind else {}))
                add_properties(tile, properties)
        sheet.save(folder / f"{self.name}.png", optimize=True)
        write(root, folder / f"{self.name}.tsx")


class Map:
    def __init__(self, size: int, tilesets: list[Tileset], layers: list[str]) -> None:
        self.size, self.tilesets = size, tilesets
        self.layers: dict[str, dict[Cell, int]] = {name: {} for name in layers}
        self.objects: list[xml.Element] = []

    def place(self, kind: str, name: str, x: float, y: float, width: int = 0, height: int = 0,
              **properties: Value) -> None:
        """Adds an object, in cells: a rectangle, or a point if it has no size."""
        node = element(None, "object", id=len(self.objects) + 1, name=name, type=kind,
                       x=int(x * TILE), y=int(y * TILE))
        add_properties(node, properties)
        if width:
            node.attrib.update(width=str(width * TILE), height=str(height * TILE))
        else:
            element(node, "point")
        self.objects.append(node)

    def save(self, path: Path) -> None:
        size, last_layer = self.size, len(self.layers) + 1
        root = element(None, "map", version="1.8", orientation="orthogonal",
                       renderorder="right-down", width=size, height=size, tilewidth=TILE,
                       tileheight=TILE, infinite=0, nextlayerid=last_layer + 1,
                       nextobjectid=len(self.objects) + 1)
        for tileset in self.tilesets:
            tileset.save(path.parent)
            element(root, "tileset", firstgid=tileset.first_gid, source=f"{tileset.name}.tsx")
        for number, (name, cells) in enumerate(self.layers.items(), 1):
            layer = element(root, "layer", id=number, name=name, width=size, height=size)
            gids = [cells.get((x, y), 0) for y in range(size) for x in range(size)]
            packed = zlib.compress(struct.pack(f"<{len(gids)}I", *gids), 9)
            data = element(layer, "data", encoding="base64", compression="zlib")
            data.text = base64.b64encode(packed).decode()
        element(root, "objectgroup", id=last_layer, name="places").extend(self.objects)
        write(root, path)
