"""The viewer's scene in Chromium, and Tiled's picture of the same map."""
import base64
import io
import json
import os
import subprocess
from pathlib import Path

from PIL import Image, ImageChops

from harness import PATIENCE_S, Server, run

BROWSER = Path(__file__).parents[2] / "clients/viewer/test/scene/browser.js"
BACKGROUND = (0x11, 0x13, 0x1a)


class Rig:
    """A server of these maps, and a page that can join any of them."""

    def __init__(self, folder, maps, settings=()):
        self.secret = folder / "secret"
        self.secret.touch(0o600)
        self.secret.write_text(os.urandom(32).hex())
        page = folder / "page"
        page.mkdir()
        (page / "index.html").touch()
        # A browser that draws in software, on a busy machine, can be silent for seconds.
        settings = (f"http.viewer={page}", f"auth.secret_file={self.secret}", "auth.guests=true",
                    "limits.shed_load=false", "limits.handshake_ms=60000", "limits.idle_ms=120000",
                    *settings)
        self.server = Server(folder, *maps, "--data", "none",
                             *(word for setting in settings for word in ("--set", setting)))
        self.browser = subprocess.Popen(
            ["node", BROWSER, page, f"http://{self.server.call('status')['http']}/"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def close(self):
        try:
            self.browser.communicate(timeout=PATIENCE_S)
        finally:
            self.server.stop()

    def evaluate(self, expression):
        print(json.dumps(expression), file=self.browser.stdin, flush=True)
        answer = json.loads(self.browser.stdout.readline())
        if answer["errors"]:
            raise AssertionError("\n".join(answer["errors"]))
        return answer["value"]

    def watch(self, name):
        """Joins a map with no body, which would be in the picture."""
        made = run("token", f"{name}-eye", "--role", "watcher", "--map", name,
                   "--secret-file", self.secret)
        self.evaluate(f"join({json.dumps({'ticket': made.stdout.strip()})})")

    def shoot(self, size, corner=(0, 0), zoom=1, now_ms=0):
        points = (json.dumps(dict(zip("xy", point))) for point in (size, corner))
        png = self.evaluate(f"rig.shoot({', '.join(points)}, {zoom}, {now_ms})")
        return Image.open(io.BytesIO(base64.b64decode(png))).convert("RGB")


def rasterize(path, out, *options):
    subprocess.run(["tmxrasterizer", "--no-smoothing", *options, path, out], check=True,
                   capture_output=True, env={**os.environ, "QT_QPA_PLATFORM": "offscreen"})
    with Image.open(out) as picture:
        ground = Image.new("RGBA", picture.size, BACKGROUND)
        return Image.alpha_composite(ground, picture.convert("RGBA")).convert("RGB")


def differing(first, second):
    """How many pixels differ by more than blending can round."""
    return sum(max(pixel) > 4 for pixel in ImageChops.difference(first, second).getdata())
