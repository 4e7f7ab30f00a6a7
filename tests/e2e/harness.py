"""Runs the real program for end-to-end tests. Every wait is for a condition, with a deadline."""
import json
import os
import random
import signal
import socket
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

TILEWARD = os.path.abspath(os.environ.get("TILEWARD", "build/tileward"))
PATIENCE_S = 60
os.environ.pop("TILEWARD_SECRET", None)

# Whatever else runs here may have the default ports, and a server warns of that.
SIDE_PORTS = ("--http", "127.0.0.1:0", "--metrics", "127.0.0.1:0")


def run(*args, **options):
    if args[:1] == ("serve",):
        args = ("serve", *SIDE_PORTS, *args[1:])
    return subprocess.run([TILEWARD, *map(str, args)], capture_output=True, text=True,
                          timeout=4 * PATIENCE_S, **options)


def bots(address, count, seconds, *options):
    result = run("bots", "--connect", address, "--count", count, "--seconds", seconds, "--json",
                 *options)
    return result, json.loads(result.stdout)


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise AssertionError("gave up waiting")
        time.sleep(0.02)
    return result


def write_map(path, size, walls=0.0, seed=1, spawn=None):
    """A square TMX map with layers `ground` and `walls`. `spawn` is a position in tiles."""
    rng = random.Random(seed)
    layers = {"ground": (rng.randrange(1, 5) for _ in range(size * size)),
              "walls": (2 * (rng.random() < walls) for _ in range(size * size))}
    body = "".join(f'<layer name="{name}"><data encoding="csv">{",".join(map(str, cells))}'
                   '</data></layer>' for name, cells in layers.items())
    if spawn:
        body += (f'<objectgroup><object name="spawn" x="{spawn[0] * 16}" y="{spawn[1] * 16}"/>'
                 '</objectgroup>')
    path.write_text(f'<map width="{size}" height="{size}" tilewidth="16" tileheight="16">'
                    '<tileset firstgid="1" name="t" tilecount="4"><image source="t.png"/></tileset>'
                    f'{body}</map>')
    return path


class RpcError(Exception):
    pass


class Server:
    def __init__(self, folder, *args):
        self.control = folder / "control.sock"
        self.log_path = folder / "server.log"
        with open(self.log_path, "w") as log:
            self.process = subprocess.Popen(
                [TILEWARD, "serve", "--listen", "127.0.0.1:0", "--control", self.control,
                 *SIDE_PORTS, *map(str, args)], stderr=log)
        wait_for(lambda: "listening on" in self.log() or self.process.poll() is not None)
        if self.process.poll() is not None:
            raise AssertionError(self.log())
        self.rpc = self.connect_control()
        self.address = self.call("status")["listen"]
        self.port = int(self.address.rpartition(":")[2])

    def log(self):
        return self.log_path.read_text()

    def connect_control(self):
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(PATIENCE_S)
            connection.connect(str(self.control))
            return connection.makefile("rwb")

    def exchange(self, line):
        self.rpc.write(line + b"\n")
        self.rpc.flush()
        return json.loads(self.rpc.readline())

    def call(self, method, /, **params):
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        response = self.exchange(json.dumps(request).encode())
        if "error" in response:
            raise RpcError(response["error"]["message"])
        return response["result"]

    def paint_stripes(self, shift):
        """Changes 64 x 64 cells of ground in a way that takes many bytes to tell."""
        fills = [{"jsonrpc": "2.0", "method": "tile.fill", "params": {
            "layer": "ground", "x": x, "y": 0, "width": 1, "height": 64,
            "gid": 0x80000001 + (x + shift) % 3}} for x in range(64)]
        self.exchange(json.dumps([*fills[:-1], {**fills[-1], "id": 1}]).encode())

    def ctl(self, *args):
        return run("ctl", "--control", self.control, *args, cwd=self.control.parent)

    def stop(self):
        """Fails unless the server exits cleanly, which it does not after a sanitizer's report."""
        self.rpc.close()
        self.process.send_signal(signal.SIGTERM)
        try:
            if self.process.wait(PATIENCE_S) != 0:
                raise AssertionError(self.log())
        finally:
            self.process.kill()


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="tileward-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def serve_files(self, *args, settings=()):
        # A test machine may be slow, which is no reason to refuse the test's clients.
        settings = ("io.threads=2", "limits.shed_load=false", *settings)
        sets = [word for setting in settings for word in ("--set", setting)]
        server = Server(self.folder, *args, *sets)
        self.addCleanup(server.stop)
        return server

    def serve(self, *settings, size=64, **map_options):
        return self.serve_files(write_map(self.folder / "test.tmx", size, **map_options),
                                settings=settings)

    def assert_one_line(self, result, status, part):
        self.assertEqual(result.returncode, status, result.stderr)
        self.assertEqual(result.stderr.count("\n"), 1, result.stderr)
        self.assertIn(part, result.stderr)
