"""A strategy map under fog: cities, land, marches, and bots that pan cameras and give orders.

One server builds the world and saves it. The one that is measured starts from that save.
"""
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import (LOAD_CORE, ROOT, TILEWARD, CpuMeter, call, interleaved, peak_memory_mb, pinned,
                    print_table, serving)

SETTINGS = [f"rules.file={Path(__file__).with_suffix('.lua')}", "player.body=false",
            "fog.enabled=true", "chunk.size=16", "view.margin_tiles=7", "lod.near_tiles=0",
            "lod.delay_ms=1000", "limits.joins_per_tick=20"]
BUILDING = ["rules.instructions=1000000000", "limits.joins_per_tick=1000", "limits.shed_load=false",
            "view.radius=0"]
HUGE_PAGES = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}
SIDE, QUICK_SIDE = 1200, 480
# What the map of that side must carry. A smaller one has its share, by area.
TARGET = {"cities": 10_000, "guilds": 100, "marches": 50_000, "orders": 500, "arrivals": 500,
          "cameras": 5000}
SURPLUS = 1.15  # Of marches and orders, so that a run is not under the target by chance.
WARM_UP_S = 6  # Bots give their first orders 3 seconds after they join.
METER_S = 11  # The server's figures for its ticks go back up to this far.
JOINING_S = 30
CAMERAS_A_CALL = 500


def target_of(side):
    return {key: round(value * (side / SIDE) ** 2) for key, value in TARGET.items()}


def draw(folder, side):
    path = folder / "conquest.tmx"
    subprocess.run([sys.executable, "-B", ROOT / "maps/conquest/source/draw.py",
                    "--size", str(side), "-o", path], check=True)
    return path


def bots_for(control, target, seconds):
    turn_ms = 1000 * target["cameras"] / (SURPLUS * target["orders"])
    return pinned(LOAD_CORE, TILEWARD, "bots", "--connect", call(control, "status")["listen"],
                  "--count", target["cameras"], "--seconds", seconds, "--play", "conquest",
                  "--turn-ms", round(turn_ms), "--json", stdout=subprocess.PIPE,
                  stderr=subprocess.PIPE)


def report_of(bots, overloaded=False):
    """An overloaded server turns bots away, which the figures then show."""
    output, problem = bots.communicate()
    if bots.returncode and not overloaded:
        sys.exit(f"conquest: {problem}")
    return json.loads(output)


def build(folder, path, side, data):
    """Only a player who is there can be given things, so each bot calls in once."""
    target = target_of(side)
    with serving(folder, path, settings=SETTINGS + BUILDING, data=data) as (server, control):
        call(control, "found", side=side, cities=target["cities"] - target["cameras"])
        with bots_for(control, target, 0.1) as bots:
            report_of(bots)
        call(control, "muster", marches=round(SURPLUS * target["marches"]))
        server.terminate()
        server.wait()


def look(control, count):
    """Levels, which take too long to count to be read while the server is timed."""
    cameras = {camera.pop("player"): camera for first in range(1, count + 1, CAMERAS_A_CALL)
               for camera in call(control, "cameras", first=first)}
    return len(call(control, "entity.find", marching=True)), cameras


def observe(server, control, count, seconds):
    marches_before, cameras_before = look(control, count)
    time.sleep(max(WARM_UP_S, METER_S - seconds))
    before, first, start = call(control, "tally"), call(control, "status"), time.monotonic()
    meter = CpuMeter(server.pid)
    time.sleep(seconds)
    cpu, after, status = meter.read(), call(control, "tally"), call(control, "status")
    seconds, memory_mb = time.monotonic() - start, peak_memory_mb(server.pid)
    marches, cameras = look(control, count)
    if status["script_errors"]:
        sys.exit(f"conquest: {call(control, 'rules.status')}")
    return {**cpu, **{key: (after[key] - before[key]) / seconds for key in after},
            **{f"tick_{key}": value for key, value in status["tick_ms"].items()},
            "ticks_per_s": status["ticks_per_s"],
            "degraded": int(status["load"] != "normal" or "full" in status["drops"]),
            "bytes": (status["bytes_sent"] - first["bytes_sent"]) / seconds / count,
            "memory_mb": memory_mb, "marches": min(marches, marches_before),
            "cameras": sum(cameras.get(who, was) != was for who, was in cameras_before.items()),
            "zoomed_out": sum(camera["zoomed_out"] for camera in cameras.values()),
            "cities": len(call(control, "entity.find", kind="city")),
            "guilds": len(call(control, "territory.list"))}


def wait_for(bots, control, count):
    deadline = time.monotonic() + JOINING_S
    while bots.poll() is None and time.monotonic() < deadline:
        status = call(control, "status")
        if status["players"] + status["drops"].get("full", 0) >= count:
            return
        time.sleep(0.1)


def measure(folder, path, side, seconds):
    target, ample_s = target_of(side), JOINING_S + METER_S + 2 * seconds
    with tempfile.TemporaryDirectory(dir=folder) as data:
        build(folder, path, side, data)
        with serving(folder, path, settings=SETTINGS, data=data, env=HUGE_PAGES) as \
                (server, control), bots_for(control, target, ample_s) as bots:
            wait_for(bots, control, target["cameras"])
            got = observe(server, control, target["cameras"], seconds)
            bots.terminate()  # They end with their last checksums and their report.
            report = report_of(bots, got["degraded"])
            confirmed = report["orders_confirmed"] / max(call(control, "tally")["orders"], 1)
    return {**got, "orders": got["orders"] * confirmed, "join_s": report["join_seconds"],
            "checks": report["checks"], "mismatches": report["mismatches"],
            **{f"order_{key}": value for key, value in report["order_latency_ms"].items()}}


def run(folder, options):
    if "TILEWARD_SECRET" not in os.environ:
        return print("conquest is left out, since it needs saving and tickets\n")
    side = QUICK_SIDE if options.quick else SIDE
    label, job = f"{side} × {side}", (measure, folder, draw(folder, side), side, options.seconds)
    got = interleaved({label: job}, options.rounds)[label]
    print_table(
        ["Hexagons", "Ticks/s", "CPU, whole core", "Tick p50, p99, max (ms)", "Order p50, p99 (ms)",
         "Joined in (s)", "Bytes/client/s", "Peak MB",
         "Mismatches in checks"],
        [[label + (" (degraded)" if got["degraded"] else ""), f"{got['ticks_per_s']:.1f}",
          f"{got['cpu']:.2f}, {got['core']:.2f}",
          f"{got['tick_p50']:.1f}, {got['tick_p99']:.1f}, {got['tick_max']:.1f}",
          f"{got['order_p50']:.0f}, {got['order_p99']:.0f}",
          f"{got['join_s']:.1f}", f"{got['bytes']:,.0f}",
          f"{got['memory_mb']:.0f}", f"{got['mismatches']:.0f} in {got['checks']:,.0f}"]])
    columns = {"cities": "Cities", "guilds": "Guilds with land", "marches": "Marches under way",
               "orders": "Orders confirmed/s", "arrivals": "Arrivals/s",
               "cameras": "Cameras that moved"}
    target = target_of(side)
    print_table(["The load", *columns.values(), "Zoomed out"],
                [["Target", *(f"{target[key]:,}" for key in columns), ""],
                 ["Measured", *(f"{got[key]:,.0f}" + (" (short)" if got[key] < target[key] else "")
                                for key in columns), f"{got['zoomed_out']:.0f}"]])
