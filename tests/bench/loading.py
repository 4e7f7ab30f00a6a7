"""How long large maps take to load, and in how much memory, beside the Tiled editor.

Tileward runs `map check`, which loads a map and describes it. Tiled's reader runs in tmxrasterizer
with every tile layer hidden and a tiny picture, which leaves little but loading. libtmx is not
measured: Debian does not package it.
"""
import base64
import itertools
import json
import os
import random
import resource
import shutil
import statistics
import subprocess
import zlib
from array import array

from common import SERVER_CORE, TILEWARD, print_table

TILES = 512
LAYERS = ("ground", "detail", "walls")
PATCH = 16
LARGEST_FOR_TILED = 2048  # Twice this takes it over twenty seconds.


def noise(size, chance, _):
    """Every cell is any of the tiles, which is the worst case for time and for memory."""
    cells = bytearray(4 * size * size)
    cells[0::4] = chance.randbytes(size * size).replace(b"\0", b"\1")
    cells[1::4] = chance.randbytes(size * size).translate(bytes(i & 1 for i in range(256)))
    return array("I", cells)


def terrain(size, chance, layer):
    """Patches of ground with some variants, scattered detail, and runs of wall."""
    def strip():
        base = chance.randrange(1, TILES - 8, 8) % 96
        if layer == "ground":
            return [base + (chance.randrange(4) if chance.random() < 0.1 else 0)
                    for _ in range(PATCH)]
        if layer == "detail":
            return [chance.randrange(100, 300) if chance.random() < 0.05 else 0
                    for _ in range(PATCH)]
        return [300 + base % 7 if chance.random() < 0.1 else 0] * PATCH

    strips = [array("I", strip()).tobytes() for _ in range(4096)]
    return array("I", b"".join(chance.choices(strips, k=size * size // PATCH)))


def encode(cells, size, encoding):
    if encoding == "zlib":
        return base64.b64encode(zlib.compress(cells.tobytes(), 4)).decode()
    words = [str(gid) for gid in range(TILES)]
    return ",\n".join(",".join(map(words.__getitem__, cells[at:at + size]))
                      for at in range(0, len(cells), size))


def write_maps(folder, draw, size, encoding):
    """The same map as TMX and as JSON."""
    chance = random.Random(size)
    texts = {name: encode(draw(size, chance, name), size, encoding) for name in LAYERS}
    form = {"encoding": "base64", "compression": "zlib"} if encoding == "zlib" else {
        "encoding": "csv"}
    area = {"width": size, "height": size}
    grid = {"tilewidth": 16, "tileheight": 16}
    head = {"orientation": "orthogonal", **area, **grid}
    tileset = {"firstgid": 1, "name": "tiles", "tilecount": TILES, "columns": 32, **grid}
    spawn = {"name": "spawn", "x": 0, "y": 0, "width": 1024, "height": 1024}

    def attributes(values):
        return " ".join(f'{key}="{value}"' for key, value in values.items())

    def json_layer(name, text):
        data = '"' + text.replace("/", "\\/") + '"' if encoding == "zlib" else (
            "[" + text.replace(",", ", ") + "]")
        return f'{{"data":{data},' + json.dumps(
            {"name": name, "type": "tilelayer", **area, **form})[1:]

    tmx, tmj = folder / "loading.tmx", folder / "loading.tmj"
    tmx.write_text(
        f'<map {attributes(head)}><tileset {attributes(tileset)}>'
        '<image source="tiles.png" width="512" height="256"/></tileset>'
        + "".join(f'<layer name="{name}" {attributes(area)}><data {attributes(form)}>\n{text}\n'
                  '</data></layer>' for name, text in texts.items())
        + f'<objectgroup><object {attributes(spawn)}/></objectgroup></map>')
    layers = [*(json_layer(*each) for each in texts.items()),
              json.dumps({"type": "objectgroup", "objects": [spawn]})]
    tileset.update(image="tiles.png", imagewidth=512, imageheight=256)
    tmj.write_text('{"layers":[' + ",".join(layers) + "],"
                   + json.dumps({"type": "map", **head, "tilesets": [tileset]})[1:])
    return tmx, tmj


def measure(folder, *command):
    """CPU seconds and peak MB. A child of this process would inherit its peak, so `time` asks."""
    report = folder / "time.txt"
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(["taskset", "-c", str(SERVER_CORE), "time", "-f", "%M", "-o", report, *command],
                   env={**os.environ, "QT_QPA_PLATFORM": "offscreen"}, check=True,
                   capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime,
            int(report.read_text()) * 1024 / 1e6)


def tiled_command(folder, path):
    hidden = [word for name in LAYERS for word in ("--hide-layer", name)]
    return "tmxrasterizer", "--scale", "0.001", *hidden, path, folder / "loading.png"


def run(folder, options):
    sizes = (1024, 2048) if options.quick else (1024, 2048, 4096)
    rows = []
    for draw, encoding, size in itertools.product((terrain, noise), ("csv", "zlib"), sizes):
        tmx, tmj = write_maps(folder, draw, size, encoding)
        commands = [(TILEWARD, "map", "check", path, "--json") for path in (tmx, tmj)]
        if size <= LARGEST_FOR_TILED and shutil.which("tmxrasterizer"):
            commands.append(tiled_command(folder, tmx))
        rounds = [[measure(folder, *command) for command in commands]
                  for _ in range(options.rounds)]
        figures = ["{:.3f} s, {:.0f} MB".format(*map(statistics.median, zip(*runs)))
                   for runs in zip(*rounds)]
        rows.append([draw.__name__, encoding, f"{size}²", f"{tmx.stat().st_size / 1e6:.1f}",
                     *(figures + ["not run"])[:3]])
    print_table(["Cells", "Encoding", "Size", "TMX MB", "Tileward, TMX", "Tileward, JSON",
                 "Tiled, TMX"], rows)
    print("libtmx is not measured.\n")
