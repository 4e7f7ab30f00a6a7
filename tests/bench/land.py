"""What territory and buildings cost the rules of a real server, on 1200 x 1200 hexagons."""
import base64
import random
import struct
import zlib

from common import print_table
from rules import ruling

SIDE = 1200
# Each is run so many times, with `i` counting from 1, `g` a guild, and `x` and `y` its middle.
BODIES = {
    "`territory.get`": (10_000, "tw.territory.get(x, y)"),
    "`territory.claim` of 61 cells, and their release": (
        2000, "tw.territory.claim(g, {x = x, y = y, radius = 4})"
              "tw.territory.release{x = x, y = y, radius = 4}"),
    "`territory.touches`": (5000, "tw.territory.touches(g, {x = x + 60, y = y, radius = 1})"),
    "`territory.cut_off`": (500, "tw.territory.cut_off(g, x + 9, y)"),
    "`territory.border`": (100, "tw.territory.border(g)"),
    "`building.find_site`": (
        2000, "tw.building.find_site(x + i % 19, y, {kind = 'city', spacing = 2})"),
    "The same, finding none within 64": (
        20, "tw.building.find_site(x, y, {kind = 'city', spacing = 16, within = 64})"),
    "`territory.cut_off`, by a guild that owns the whole map": (
        1, "tw.territory.cut_off('g0', 5, 5)"),
}
RULES = """
tw.prefab.define("city", {footprint = 1})
local function home(i) return "g" .. i %% 100, 60 + i %% 10 * 120, 60 + i // 10 %% 10 * 120 end
tw.method("settle", {}, function()
  for i = 0, 99 do
    local g, x, y = home(i)
    tw.guild.create(g)
    tw.territory.claim(g, {x = x, y = y, radius = 60})
  end
  for i = 0, 9999 do
    local site = tw.building.find_site(i %% 100 * 12, i // 100 * 12, {kind = "city"})
    tw.entity.spawn("city", site.x + 0.5, site.y + 0.5)
  end
end)
tw.method("conquer", {}, function()
  for i = 0, 99 do
    local _, x, y = home(i)
    tw.territory.claim("g0", {x = x, y = y, radius = 128, force = true})
  end
end)
tw.method("run", {}, function() for i = 1, %d do local g, x, y = home(i) %s end end)
"""


def write_map(path):
    rng = random.Random(1)
    gids = struct.pack(f"<{SIDE * SIDE}I", *(rng.random() < 0.02 for _ in range(SIDE * SIDE)))
    path.write_text(
        f'<map orientation="hexagonal" width="{SIDE}" height="{SIDE}" tilewidth="56" '
        'tileheight="64" hexsidelength="32" staggeraxis="y" staggerindex="odd">'
        '<tileset firstgid="1" name="t" tilecount="1"><image source="t.png"/></tileset>'
        '<layer name="walls"><data encoding="base64" compression="zlib">'
        f'{base64.b64encode(zlib.compress(gids)).decode()}</data></layer></map>')
    return path


def run(folder, options):
    rows = []
    with ruling(folder, write_map(folder / "land.tmx")) as game:
        game.load(RULES % (0, ""))
        game.call("settle")
        for title, (calls, body) in BODIES.items():
            game.load(RULES % (calls, body))
            if "whole map" in title:
                game.call("conquer")
            rows.append([title, f"{game.run_ns() / calls / 1000:,.1f}"])
    print_table(["Call", "µs"], rows)
