"""Tileward under a crowd of bots."""
import json
import subprocess
import sys
import time
from typing import NamedTuple

from common import (LOAD_CORE, TILEWARD, CpuMeter, call, interleaved, peak_memory_mb, pinned,
                    print_table, serving, write_map)

WARM_UP_S = 1


class Workload(NamedTuple):
    name: str
    players: int
    size: int
    turn_ms: int = 1000
    walls: float = 0.05
    diagonals: bool = False
    settings: tuple = ()
    websocket: bool = False

    @property
    def label(self):
        notes = [f"on {self.size}²"] if self.name == "field" and self.size != 1024 else []
        notes += [f"{self.walls:.0%} walls with diagonals"] if self.diagonals else []
        notes += ["WebSocket"] if self.websocket else []
        return ", ".join([self.name, f"{self.players:,}", *notes,
                          *(f"`{setting}`" for setting in self.settings)])


def field(players, size=1024, **more):
    return Workload("field", players, size, **more)


def siege(players, **more):
    return Workload("siege", players, 64, **more)


def twitch(players, **more):
    return Workload("twitch", players, 64, turn_ms=50, **more)


def joining(status, workload):
    return status["players"] + status["drops"].get("full", 0) < workload.players


def address(status, workload):
    return f"ws://{status['http']}" if workload.websocket else status["listen"]


def measure(folder, workload, seconds):
    path = write_map(folder / "bench.tmx", workload.size, workload.walls, workload.diagonals)
    settings = ("http=127.0.0.1:0", *workload.settings)
    with serving(folder, path, settings=settings) as (server, control), \
            pinned(LOAD_CORE, TILEWARD, "bots",
                   "--connect", address(call(control, "status"), workload),
                   "--count", workload.players, "--seconds", WARM_UP_S + seconds + 0.5,
                   "--turn-ms", workload.turn_ms, "--json", stdout=subprocess.PIPE,
                   stderr=subprocess.PIPE) as bots:
        while bots.poll() is None and joining(call(control, "status"), workload):
            time.sleep(0.1)
        time.sleep(WARM_UP_S)
        meter = CpuMeter(server.pid)
        time.sleep(seconds)
        cpu, status = meter.read(), call(control, "status")
        output, problem = bots.communicate()
        report = json.loads(output)
        if bots.returncode and status["load"] == "normal":
            sys.exit(f"{workload.label}: {problem}")
        return {**cpu, "joined": report["joined"], "degraded": int(status["load"] != "normal"),
                "mismatches": report["mismatches"] + report["in_walls"],
                "memory_mb": peak_memory_mb(server.pid),
                "tick_p50": status["tick_ms"]["p50"], "tick_p99": status["tick_ms"]["p99"],
                "ticks_per_s": report["ticks_per_s"], "bytes": report["bytes_per_client_s"],
                "latency_p99": report["input_latency_ms"]["p99"],
                "join_s": report["join_seconds"], "join_p99": report["join_latency_p99_ms"]}


def run(folder, options):
    workloads = [siege(2000)] if options.quick else [
        field(5000), field(10000, 2048),
        field(15000, 2048, settings=("lod.near_tiles=8", "lod.delay_ms=400")), field(15000, 2048),
        siege(2000), siege(5000), siege(7500)]
    results = interleaved({each: (measure, folder, each, options.seconds) for each in workloads},
                          options.rounds)
    print_table(
        ["Workload", "Ticks/s", "CPU, whole core", "Tick p50, p99 (ms)", "Input p99 (ms)",
         "Joined in (s), input p99 meanwhile", "Bytes/client/s", "Peak MB", "Mismatches"],
        [[each.label + (f" (degraded; {got['joined']:,.0f} joined)" if got["degraded"] else ""),
          f"{got['ticks_per_s']:.1f}", f"{got['cpu']:.2f}, {got['core']:.2f}",
          f"{got['tick_p50']:.1f}, {got['tick_p99']:.1f}", f"{got['latency_p99']:.0f}",
          f"{got['join_s']:.1f}, {got['join_p99']:.0f}", f"{got['bytes']:,.0f}",
          f"{got['memory_mb']:.0f}", f"{got['mismatches']:.0f}"] for each, got in results.items()])
