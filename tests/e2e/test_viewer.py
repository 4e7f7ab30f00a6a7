"""The viewer in Chromium. This serves the maps, and clients/viewer/test/play plays them."""
import os
import subprocess
import unittest
from pathlib import Path

from PIL import Image

from cluster import ClusterCase
from harness import PATIENCE_S, TILEWARD, wait_for

ROOT = Path(__file__).parents[2]
TESTS = ROOT / "clients/viewer/test/play"
# A browser that draws in software, on a busy machine, can be silent for seconds.
PATIENT = ("limits.silence_ms=60000", "limits.handshake_ms=60000", "limits.idle_ms=120000")
SIDE = 40
TILES = [(40, 120, 40), (90, 90, 90), (250, 0, 250)]  # Grass, wall and paint.

RULES = """
tw.ability.define("poke", {damage = 5, range = 3, cooldown = 600})
tw.prefab.define("player", {health = 100, corpse = 3600, abilities = {"poke"}})
tw.prefab.define("dummy", {health = 50})
function tw.messages.ready(e)
  tw.message.send("briefing", {player = e.player, data = "<u>Brief</u>"})
  tw.message.send("objectives", {player = e.player, data = {
    7, {x = "bad"}, {text = "<u>Stand</u> there", x = 12.5, y = 14.5},
  }})
end
"""


def write_map(path, orientation="orthogonal", tile_width=16, movement="free"):
    """Grass, with a wall down column 20 and another along row 30. Players start at 10, 10."""
    cells = [(x, y) for y in range(SIDE) for x in range(SIDE)]
    layers = {"ground": ["1" for _ in cells],
              "walls": ["2" if x == 20 or y == 30 else "0" for x, y in cells]}
    body = "".join(f'<layer name="{name}"><data encoding="csv">{",".join(gids)}</data></layer>'
                   for name, gids in layers.items())
    path.write_text(
        f'<map orientation="{orientation}" width="{SIDE}" height="{SIDE}" tilewidth="{tile_width}"'
        f' tileheight="16"><properties><property name="movement" value="{movement}"/></properties>'
        '<tileset firstgid="1" name="t" tilewidth="16" tileheight="16" tilecount="3" columns="3">'
        f'<image source="t.png" width="48" height="16"/></tileset>{body}'
        '<objectgroup><object name="spawn" x="168" y="168"/></objectgroup></map>')
    return path


def write_sheet(path):
    sheet = Image.new("RGB", (len(TILES), 1))
    sheet.putdata(TILES)
    sheet.resize((16 * len(TILES), 16), Image.Resampling.NEAREST).save(path)


class Viewer(ClusterCase):
    def test_strokes_are_joined_without_loss(self):
        subprocess.run(["node", TESTS / "strokes.test.js"], check=True, timeout=PATIENCE_S)

    def test_it_is_played_in_a_browser(self):
        write_sheet(self.folder / "t.png")
        (self.folder / "field.lua").write_text(RULES)
        secret = self.folder / "secret"
        secret.touch(0o600)
        secret.write_text(os.urandom(32).hex())
        server = self.serve_files(
            write_map(self.folder / "field.tmx"),
            write_map(self.folder / "diamond.tmx", "isometric", 32),
            write_map(self.folder / "cliff.tmx", movement="side"), "--data", "none",
            settings=(f"auth.secret_file={secret}", "auth.guests=true", *PATIENT))
        self.play("play.test.js", server, TILEWARD_SECRET=secret.read_text())

    def test_conquest_is_played_in_a_browser(self):
        server = self.serve_files("--config", ROOT / "maps/conquest/tileward.json",
                                  "--data", "none", settings=PATIENT)
        self.play("conquest.test.js", server)

    def test_it_waits_its_turn_after_a_reload(self):
        write_sheet(self.folder / "t.png")
        server = self.serve_files(write_map(self.folder / "field.tmx"), "--data", "none",
                                  settings=("tick.rate=4", "player.speed=8", *PATIENT))
        crowd = self.enterContext(subprocess.Popen(
            [TILEWARD, "bots", "--connect", server.address, "--count", "300", "--seconds", "600"],
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))
        self.addCleanup(crowd.kill)
        wait_for(lambda: server.call("status")["players"] == 300)
        self.play("reload.test.js", server)

    def test_it_follows_a_cluster(self):
        write_sheet(self.folder / "t.png")
        cluster = self.cluster(write_map(self.folder / "east.tmx"),
                               write_map(self.folder / "west.tmx"), settings=PATIENT)
        holders = cluster.settle(2)
        near, far = holders["east"], holders["west"]
        self.run_script("cluster.test.js", near, NEAR_MAP="east", FAR_MAP="west",
                        FAR_CONTROL=far.control, FAR_HTTP=far.call("status")["http"])
        near.wait()

    def play(self, script, server, **environment):
        self.run_script(script, server, **environment)
        self.assertEqual(server.call("status")["script_errors"], 0, server.log())

    def run_script(self, script, server, **environment):
        played = subprocess.run(
            ["node", "--test-reporter=spec", TESTS / script], timeout=4 * PATIENCE_S,
            env={**os.environ, "TILEWARD": TILEWARD, **environment,
                 "VIEWER_CONTROL": server.control, "VIEWER_HTTP": server.call("status")["http"]})
        self.assertEqual(played.returncode, 0, server.log())


if __name__ == "__main__":
    unittest.main()
