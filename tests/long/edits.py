#!/usr/bin/python3
"""Measures what edits cost a server that saves: a fill of a million cells, a reload that carries
them, and memory while an editor roams a generated world."""
import argparse
import json
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "e2e"))

from harness import Server, write_map  # noqa: E402


def timed(server, method, **params):
    """The CPU time of the thread that ticks, in milliseconds, from a call until its answer."""
    def cpu_ns():
        return int(Path(f"/proc/{server.process.pid}/schedstat").read_text().split()[0])
    before = cpu_ns()
    server.call(method, **params)
    return round((cpu_ns() - before) / 1e6, 1)


def fill_and_reload(folder, path, layer, side):
    server = Server(folder, path, "--data", folder / layer)
    try:
        return {"fill_and_save_cpu_ms": timed(server, "tile.fill", layer=layer, x=0, y=0,
                                              width=side, height=side, gid=2),
                "reload_cpu_ms": timed(server, "map.reload"),
                "ticks_missed": server.call("status")["ticks_missed"]}
    finally:
        server.stop()


def plot(number):
    return {"x": 5000 + number % 64 * 256, "y": 5000 + number // 64 * 256,
            "width": 250, "height": 250}


def roam(folder, seconds):
    """Fills 40 new plots a second, restarts, and looks at a row of each."""
    args, samples, plots = ("generated", "--data", folder / "roam"), [], 0
    server = Server(folder, *args)
    try:
        for _ in range(seconds):
            until = time.monotonic() + 1
            for _ in range(40):
                server.call("tile.fill", gid=1 + plots % 5, **plot(plots))
                plots += 1
            time.sleep(max(0, until - time.monotonic()))
            samples.append((server.call("status")["memory_mb"],
                            server.call("map.edits")["pages_in_memory"]))
    finally:
        server.stop()
    server = Server(folder, *args)
    try:
        at_start = server.call("map.edits")["pages_in_memory"]
        lost = sum(server.call("tile.query", **plot(i) | {"height": 1})["gids"] !=
                   [[1 + i % 5] * 250] for i in range(plots))
    finally:
        server.stop()
    thirds = [samples[max(0, seconds * i // 3 - 1)] for i in (1, 2, 3)]
    return {"plots": plots, "lost": lost, "pages_at_start": at_start,
            "memory_mb": [each[0] for each in thirds],
            "pages_in_memory": [each[1] for each in thirds]}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=54, help="how long the editor roams")
    parser.add_argument("--side", type=int, default=1024, help="of the large fill, in cells")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="tileward-") as name:
        folder = Path(name)
        path = write_map(folder / "big.tmx", options.side)
        report = {"file": fill_and_reload(folder, path, "ground", options.side),
                  "generated": fill_and_reload(folder, "generated", "terrain", options.side),
                  "roaming": roam(folder, options.seconds)}
    print(json.dumps(report))
    return report["roaming"]["lost"] != 0


if __name__ == "__main__":
    sys.exit(main())
