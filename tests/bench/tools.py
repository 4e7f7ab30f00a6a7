"""Each `map` command, and the server's start, on each kind of map, at three sizes.

Every map has the same walls, and no spawn, so the largest open area must be searched for.
"""
import json
import random
import time
from array import array

from common import TILEWARD, print_table, serving, thread_cpu_ms
from loading import encode, measure

SIDES = {"small": 60, "usual": 600, "large": 1920}
ROOM = 30  # The side of a chunk, a level, or a map of a world.
OBJECTS_A_ROOM, QUERIES, QUERY_REACH = 8, 200, 100
TILESET = ('<tileset firstgid="1" name="t" tilewidth="16" tileheight="16" tilecount="16">'
           '<image source="t.png"/></tileset>')


class Ground:
    """Stretches of wall on a tenth of the cells."""

    def __init__(self, side):
        self.side = side
        self.walls = array("I", [0]) * (side * side)
        for _ in range(side * side // 50):
            start, step = random.randrange(side * side), random.choice((1, side))
            for cell in range(start, min(start + 5 * step, side * side), step):
                self.walls[cell] = 1

    def rooms(self):
        for y in range(0, self.side, ROOM):
            for x in range(0, self.side, ROOM):
                starts = range(y * self.side + x, (y + ROOM) * self.side, self.side)
                yield x, y, sum((self.walls[at:at + ROOM] for at in starts), array("I"))

    def queries(self):
        def near(value):
            return min(max(value + random.randint(-QUERY_REACH, QUERY_REACH), 0), self.side - 1)
        starts = ((random.randrange(self.side), random.randrange(self.side))
                  for _ in range(QUERIES))
        return "".join(f"{x} {y} {near(x)} {near(y)}\n" for x, y in starts)

    def rows(self, separator):
        return "".join(separator.join(map(str, self.walls[at:at + self.side])) + "\n"
                       for at in range(0, len(self.walls), self.side))


def places(side):
    """Where a square of this many cells has its objects, in pixels."""
    return [(random.randrange(16 * side), random.randrange(16 * side))
            for _ in range(OBJECTS_A_ROOM * (side // ROOM) ** 2)]


def grass(count):
    return array("I", random.choices(range(2, 9), k=count))


def tmx(side, layers, head='orientation="orthogonal" tilewidth="16"'):
    """A quarter of its objects are round walls."""
    objects = "".join(
        f'<object id="{i}" x="{x}" y="{y}" width="20" height="12" '
        + ('type="sign"/>' if i % 4 else 'type="collision"><ellipse/></object>')
        for i, (x, y) in enumerate(places(side), 1))
    return (f'<map {head} tileheight="16" width="{side}" height="{side}">{TILESET}'
            + "".join(f'<layer name="{name}"><data encoding="base64" compression="zlib">{data}'
                      '</data></layer>' for name, data in layers.items())
            + f"<objectgroup>{objects}</objectgroup></map>")


def layers_of(walls, side):
    return {"ground": encode(grass(len(walls)), side, "zlib"), "walls": encode(walls, side, "zlib")}


def infinite(ground):
    chunks = {"ground": [], "walls": []}
    for x, y, walls in ground.rooms():
        for name, data in layers_of(walls, ROOM).items():
            chunks[name].append(
                f'<chunk x="{x}" y="{y}" width="{ROOM}" height="{ROOM}">{data}</chunk>')
    return tmx(ground.side, {name: "".join(each) for name, each in chunks.items()},
               'orientation="orthogonal" tilewidth="16" infinite="1"')


def tiled_json(ground, layers):
    area = {"width": ground.side, "height": ground.side}
    objects = [{"id": i, "x": x, "y": y, "width": 20, "height": 12, "ellipse": i % 4 == 0,
                "type": "sign" if i % 4 else "collision"}
               for i, (x, y) in enumerate(places(ground.side), 1)]
    return json.dumps({
        "type": "map", "orientation": "orthogonal", "tilewidth": 16, "tileheight": 16, **area,
        "tilesets": [{"firstgid": 1, "name": "t", "tilecount": 16, "image": "t.png"}],
        "layers": [*({"type": "tilelayer", "name": name, "encoding": "base64",
                      "compression": "zlib", "data": data, **area}
                     for name, data in layers.items()),
                   {"type": "objectgroup", "objects": objects}]})


def world(ground, folder):
    maps = []
    for x, y, walls in ground.rooms():
        (folder / f"{x}_{y}.tmx").write_text(tmx(ROOM, layers_of(walls, ROOM)))
        maps.append({"fileName": f"{x}_{y}.tmx", "x": 16 * x, "y": 16 * y})
    return json.dumps({"type": "world", "maps": maps})


def ldtk(ground):
    def level(x, y, walls):
        area = {"__cWid": ROOM, "__cHei": ROOM}
        entities = [{"__identifier": "Sign", "px": at, "width": 20, "height": 12}
                    for at in places(ROOM)]
        tiles = [{"px": [16 * (i % ROOM), 16 * (i // ROOM)], "src": [16 * (i % 4), 0], "f": 0}
                 for i, wall in enumerate(walls) if wall]
        return {"identifier": f"L{x}_{y}", "worldX": 16 * x, "worldY": 16 * y, "pxWid": 16 * ROOM,
                "pxHei": 16 * ROOM, "layerInstances": [
                    {"layerDefUid": 1, **area, "entityInstances": entities},
                    {"layerDefUid": 2, **area, "intGridCsv": list(walls), "autoLayerTiles": tiles}]}
    return json.dumps({"jsonVersion": "1.5.3", "worldLayout": "Free", "defs": {
        "layers": [{"__type": "Entities", "identifier": "Things", "uid": 1, "gridSize": 16},
                   {"__type": "IntGrid", "identifier": "Ground", "uid": 2, "gridSize": 16,
                    "tilesetDefUid": 3, "intGridValues": [{"value": 1, "identifier": "wall"}]}],
        "entities": [], "tilesets": [{"identifier": "T", "uid": 3, "relPath": "t.png", "pxWid": 64,
                                      "pxHei": 16, "tileGridSize": 16}]},
        "levels": [level(*room) for room in ground.rooms()]})


def write_maps(folder, ground):
    """The words that name each map to a command."""
    side = ground.side
    layers = layers_of(ground.walls, side)
    stagger = 'staggeraxis="y" staggerindex="odd"'
    texts = {
        ("TMX", "square.tmx"): tmx(side, layers),
        ("TMX, isometric", "iso.tmx"): tmx(side, layers, 'orientation="isometric" tilewidth="32"'),
        ("TMX, staggered", "staggered.tmx"):
            tmx(side, layers, f'orientation="staggered" tilewidth="32" {stagger}'),
        ("TMX, hexagonal", "hex.tmx"): tmx(
            side, layers, f'orientation="hexagonal" tilewidth="14" hexsidelength="8" {stagger}'),
        ("TMX, infinite", "infinite.tmx"): infinite(ground),
        ("Tiled JSON", "square.tmj"): tiled_json(ground, layers),
        ("Tiled world", "rooms.world"): world(ground, folder),
        ("LDtk", "levels.ldtk"): ldtk(ground),
        ("CSV", "numbers.csv"): ground.rows(","),
        ("Text", "characters.txt"): ground.rows("").replace("1", "#")}
    for (_, name), text in texts.items():
        (folder / name).write_text(text)
    return {**{kind: [folder / name] for kind, name in texts},
            "Generated": ["generated", "--set", f"generate.size={side}"]}


def start_ms(folder, words):
    with serving(folder, *words, settings=("http=none", "metrics=none")) as (server, _):
        time.sleep(0.06)  # For the first tick.
        return thread_cpu_ms(server.pid)


def time_commands(folder, words):
    commands = {"check": ["--json"], "export": ["-o", folder / "out.tmj"],
                "render": ["-o", folder / "out.png"], "path": ["--queries", folder / "queries"]}
    runs = {name: measure(folder, TILEWARD, "map", name, *words, *more)
            for name, more in commands.items()}
    return {**{name: 1000 * seconds for name, (seconds, _) in runs.items()},
            "serve": start_ms(folder, words), "mb": max(mb for _, mb in runs.values())}


def time_size(folder, side):
    folder.mkdir()
    ground = Ground(side)
    (folder / "queries").write_text(ground.queries())
    maps = write_maps(folder, ground)
    got = {kind: time_commands(folder, words) for kind, words in maps.items()}
    seconds, _ = measure(folder, TILEWARD, "map", "generate", "--seed", str(random.randrange(999)),
                         "--size", f"{side}x{side}", "-o", folder / "out.tmx")
    return got, 1000 * seconds


def run(folder, options):
    if options.quick and not options.suites:
        return
    sizes = list(SIDES)[:2 if options.quick else 3]
    runs, generating = zip(*(time_size(folder / size, SIDES[size]) for size in sizes))
    columns = ("check", "export", "render", "path", "serve")
    print(f"Milliseconds at {', '.join(f'{SIDES[size]}²' for size in sizes)} cells:\n")
    print_table(["Map", *(f"`{name}`" for name in columns), "Most MB"],
                [[kind, *(", ".join(f"{each[kind][name]:.0f}" for each in runs)
                          for name in columns), f"{runs[-1][kind]['mb']:.0f}"]
                 for kind in runs[0]])
    print(f"`map generate` takes {', '.join(f'{ms:.0f}' for ms in generating)}.\n")
