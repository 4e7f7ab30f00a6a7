"""What the benchmarks share: pinned processes, CPU accounting, maps and tables."""
import base64
import contextlib
import json
import os
import random
import socket
import statistics
import subprocess
import tempfile
import time
import zlib
from array import array
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TILEWARD = ROOT / "build/tileward"
CORES = sorted(os.sched_getaffinity(0))
SERVER_CORE, LOAD_CORE = CORES[0], CORES[-1]


@contextlib.contextmanager
def pinned(core, *command, **options):
    """Runs a command on one core, and ends it on the way out."""
    with subprocess.Popen(["taskset", "-c", str(core), *map(str, command)], text=True,
                          **options) as process:
        try:
            yield process
        finally:
            process.kill()


def figures_of(*command):
    """Runs a program that prints JSON."""
    return json.loads(subprocess.check_output(list(map(str, command))))


class CpuMeter:
    """The share of a core that a process uses, and that all work on the server's core does."""

    def __init__(self, pid):
        self.pid = pid
        self.start = self.sample()

    def sample(self):
        threads = Path(f"/proc/{self.pid}/task").glob("*/schedstat")
        used = sum(int(path.read_text().split()[0]) for path in threads) / 1e9
        core = next(line for line in Path("/proc/stat").read_text().splitlines()
                    if line.startswith(f"cpu{SERVER_CORE} "))
        return time.monotonic(), used, int(core.split()[4]) / os.sysconf("SC_CLK_TCK")

    def read(self):
        wall, used, idle = (now - then for now, then in zip(self.sample(), self.start))
        return {"cpu": used / wall, "core": max(1 - idle / wall, used / wall)}


def thread_cpu_ms(pid):
    """Of a process's first thread, which in a server is the one that ticks."""
    return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e6


def peak_memory_mb(pid):
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def call(control, method, **params):
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(str(control))
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        connection.sendall(json.dumps(request).encode() + b"\n")
        with connection.makefile() as answers:
            answer = json.loads(answers.readline())
    if "error" in answer:
        raise SystemExit(f"{method}: {answer['error']['message']}")
    return answer["result"]


@contextlib.contextmanager
def serving(folder, *args, settings=(), data=None, env=()):
    """Yields a Tileward server on its core, and its control socket.

    If there is a secret for tickets, it saves too, starting from `data` or from nothing.
    """
    control = folder / "control.sock"
    sets = [word for setting in settings for word in ("--set", setting)]
    with tempfile.TemporaryDirectory(dir=folder) as empty, \
            pinned(SERVER_CORE, TILEWARD, "serve", *args, *sets, "--listen", "127.0.0.1:0",
                   "--data", (data or empty) if "TILEWARD_SECRET" in os.environ else "none",
                   "--control", control, stderr=subprocess.PIPE,
                   env={**os.environ, **dict(env)}) as server:
        if not any("listening on" in line for line in server.stderr):
            raise SystemExit("the server did not start")
        yield server, control


def scatter(size, walls, diagonals=False):
    cells = array("I", [0]) * (size * size)
    for cell in random.sample(range(size * size), round(size * size * walls)):
        cells[cell] = 3 | random.randrange(4) << 30 if diagonals and random.randrange(2) else 2
    return cells


def map_object(x, y, width, height, name="", kind=""):
    """A rectangle, in tiles."""
    return (f'<object name="{name}" type="{kind}" x="{x * 16}" y="{y * 16}" '
            f'width="{width * 16}" height="{height * 16}"/>')


def write_cells(path, size, cells, objects):
    """A square map with these cells as its walls."""
    def layer(name, gids):
        data = base64.b64encode(zlib.compress(gids.tobytes(), 1)).decode()
        return (f'<layer name="{name}" width="{size}" height="{size}">'
                f'<data encoding="base64" compression="zlib">{data}</data></layer>')

    numbered = "".join(each.replace("<object", f'<object id="{number}"')
                       for number, each in enumerate(objects, 1))
    path.write_text(
        f'<map orientation="orthogonal" width="{size}" height="{size}" tilewidth="16" '
        'tileheight="16"><tileset firstgid="1" name="tiles" tilewidth="16" tileheight="16" '
        'tilecount="8"><image source="tiles.png"/><tile id="2" type="slope_r"/></tileset>'
        + layer("ground", array("I", [1]) * (size * size)) + layer("walls", cells)
        + f"<objectgroup>{numbered}</objectgroup></map>")
    return path


def write_map(path, size, walls, diagonals=False):
    """A square map that is all spawn, with a fresh scatter of walls on that share of its cells.

    With `diagonals`, half of the walls are triangles, turned every way.
    """
    cells = scatter(size, walls, diagonals)
    return write_cells(path, size, cells, [map_object(0, 0, size, size, name="spawn")])


def interleaved(jobs, rounds):
    """Runs each (function, *arguments) once a round, and gives the median of each figure."""
    runs = [{name: job(*args) for name, (job, *args) in jobs.items()} for _ in range(rounds)]
    return {name: {key: statistics.median(run[name][key] for run in runs) for key in runs[0][name]}
            for name in jobs}


def print_table(header, rows):
    """Prints Markdown."""
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)
