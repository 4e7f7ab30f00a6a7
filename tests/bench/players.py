"""Tileward under a crowd of bots."""
import json
import statistics
import subprocess
import sys
import time
from typing import NamedTuple

from common import (LOAD_CORE, TILEWARD, CpuMeter, call, peak_memory_mb, pinned, print_table,
                    serving, write_map)

WARM_UP_S = 1


class Workload(NamedTuple):
    name: str
    players: int
    size: int
    turn_ms: int = 1000
    walls: float = 0.05
    settings: tuple = ()


def field(players, size=1024, **more):
    return Workload("field", players, size, **more)


def siege(players, **more):
    return Workload("siege", players, 64, **more)


def measure(folder, workload, seconds):
    path = write_map(folder / "bench.tmx", workload.size, workload.walls)
    with serving(folder, path, settings=workload.settings) as (server, control), \
            pinned(LOAD_CORE, TILEWARD, "bots", "--connect", call(control, "status")["listen"],
                   "--count", workload.players, "--seconds", WARM_UP_S + seconds + 0.5,
                   "--turn-ms", workload.turn_ms, "--json", stdout=subprocess.PIPE,
                   stderr=subprocess.PIPE) as bots:
        while call(control, "status")["players"] < workload.players and bots.poll() is None:
            time.sleep(0.1)
        time.sleep(WARM_UP_S)
        meter = CpuMeter(server.pid)
        time.sleep(seconds)
        cpu, status = meter.read(), call(control, "status")
        output, problem = bots.communicate()
        if bots.returncode:
            sys.exit(f"{workload}: {problem}")
        report = json.loads(output)
        return {**cpu, "memory_mb": peak_memory_mb(server.pid),
                "tick_p50": status["tick_ms"]["p50"], "tick_p99": status["tick_ms"]["p99"],
                "ticks_per_s": report["ticks_per_s"], "bytes": report["bytes_per_client_s"],
                "latency_p99": report["input_latency_ms"]["p99"],
                "join_s": report["join_seconds"], "join_p99": report["join_latency_p99_ms"]}


def medians(runs):
    return {key: statistics.median(run[key] for run in runs) for key in runs[0]}


def run(folder, options):
    workloads = [field(5000), siege(2000)]
    rounds = [[measure(folder, workload, options.seconds) for workload in workloads]
              for _ in range(options.rounds)]
    print_table(
        ["Workload", "Players", "Ticks/s", "CPU", "Whole core", "Tick p50, p99 (ms)",
         "Input p99 (ms)", "Bytes/client/s", "Peak MB"],
        [[workload.name, f"{workload.players:,}", f"{got['ticks_per_s']:.1f}", f"{got['cpu']:.2f}",
          f"{got['core']:.2f}", f"{got['tick_p50']:.1f}, {got['tick_p99']:.1f}",
          f"{got['latency_p99']:.0f}", f"{got['bytes']:,.0f}", f"{got['memory_mb']:.0f}"]
         for workload, got in zip(workloads, map(medians, zip(*rounds)))])
