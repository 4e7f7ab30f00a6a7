"""Bots that fight: one another at a gate, and monsters in the wilds."""
import json
import subprocess
import sys
import time
from array import array
from pathlib import Path
from typing import NamedTuple

from common import (LOAD_CORE, TILEWARD, CpuMeter, call, interleaved, map_object, peak_memory_mb,
                    pinned, print_table, scatter, serving, write_cells)

RULES = Path(__file__).with_suffix(".lua")
BOTS = 2000
WARM_UP_S = 10  # To march, and for the joining to leave the server's figures for its ticks.
WILDS_SIDE, DEN_SIDE, MONSTERS = 1000, 40, 50000  # The rules have 80 to a den.


def write_gate(path):
    """A wall across the map with one gate, and everyone in front of it."""
    size, row = 96, 40
    cells = scatter(size, 0.02)
    cells[(row - 2) * size:(row + 3) * size] = array("I", [0]) * (5 * size)
    for x in (*range(46), *range(50, size)):
        cells[row * size + x] = 2
    return write_cells(path, size, cells, [map_object(24, row + 12, 48, 16, name="spawn"),
                                           map_object(46, row, 4, 1, name="gate", kind="gate")])


def write_wilds(path):
    """Dens all over the map, and the bots in the middle fifth of it."""
    settled = 440
    corners, margin = range(0, WILDS_SIDE, DEN_SIDE), (WILDS_SIDE - settled) // 2
    dens = [map_object(x, y, DEN_SIDE, DEN_SIDE, kind="den") for y in corners for x in corners]
    return write_cells(path, WILDS_SIDE, scatter(WILDS_SIDE, 0.05),
                       [map_object(margin, margin, settled, settled, name="spawn"), *dens])


class Workload(NamedTuple):
    label: str
    write: object
    least: dict  # Below any of these figures, it was not the fight that the label says.
    monsters: int = 0


GATE = Workload("gate", write_gate,
                {"at_gate": BOTS / 4, "blows": BOTS, "gate_blows": BOTS / 50, "deaths": BOTS / 100})
WILDS = Workload("wilds", write_wilds,
                 {"awake": 10000, "fighting": BOTS / 2, "bites": BOTS / 4, "kills": BOTS / 100},
                 MONSTERS)


def sample(control):
    """Levels, and counters that only grow."""
    monsters, tally = call(control, "monster.count"), call(control, "tally")
    return ({"awake": monsters["awake"], "fighting": monsters["fighting"],
             "at_gate": tally.pop("at_gate")}, {**tally, "bites": monsters["attacks"]})


def observe(server, control, seconds):
    levels_before, before = sample(control)
    meter = CpuMeter(server.pid)
    time.sleep(seconds)
    cpu, status = meter.read(), call(control, "status")
    levels, after = sample(control)
    return {**cpu, **{key: min(levels[key], levels_before[key]) for key in levels},
            **{key: (after[key] - before[key]) / seconds for key in after},
            **{f"tick_{key}": value for key, value in status["tick_ms"].items()},
            "ticks_per_s": status["ticks_per_s"], "players": status["players"],
            "degraded": int(status["load"] != "normal"), "memory_mb": peak_memory_mb(server.pid)}


def measure(folder, workload, seconds):
    path = workload.write(folder / "battle.tmx")
    with serving(folder, path, settings=[f"rules.file={RULES}"]) as (server, control):
        while call(control, "monster.count")["vacancies"]:
            time.sleep(0.2)
        monsters = call(control, "monster.count")["monsters"]
        with pinned(LOAD_CORE, TILEWARD, "bots", "--connect", call(control, "status")["listen"],
                    "--count", BOTS, "--seconds", WARM_UP_S + seconds + 1, "--play", "siege",
                    "--json", stdout=subprocess.PIPE, stderr=subprocess.PIPE) as bots:
            while bots.poll() is None and call(control, "status")["players"] < BOTS:
                time.sleep(0.1)
            time.sleep(WARM_UP_S)
            got = {**observe(server, control, seconds), "monsters": monsters}
            output, problem = bots.communicate()
    if bots.returncode:
        sys.exit(f"{workload.label}: {problem}")
    for key, least in {**workload.least, "players": BOTS, "monsters": workload.monsters}.items():
        if got[key] < least:
            sys.exit(f"{workload.label}: {key} was {got[key]:.0f}, and must be {least:.0f}")
    report = json.loads(output)
    return {**got, "bytes": report["bytes_per_client_s"], "mismatches": report["mismatches"],
            "latency_p99": report["input_latency_ms"]["p99"]}


def run(folder, options):
    workloads = [GATE] if options.quick else [GATE, WILDS]
    results = interleaved({each.label: (measure, folder, each, options.seconds)
                           for each in workloads}, options.rounds)
    print_table(
        [f"{BOTS:,} bots", "Ticks/s", "CPU, whole core", "Tick p50, p99, max (ms)",
         "Input p99 (ms)", "Bytes/client/s", "Peak MB", "Mismatches"],
        [[label + (" (degraded)" if got["degraded"] else ""), f"{got['ticks_per_s']:.1f}",
          f"{got['cpu']:.2f}, {got['core']:.2f}",
          f"{got['tick_p50']:.1f}, {got['tick_p99']:.1f}, {got['tick_max']:.1f}",
          f"{got['latency_p99']:.0f}", f"{got['bytes']:,.0f}", f"{got['memory_mb']:.0f}",
          f"{got['mismatches']:.0f}"] for label, got in results.items()])
    columns = {"at_gate": "Bots within 12 tiles of the gate", "monsters": "Monsters",
               "awake": "Awake", "fighting": "Fighting", "blows": "Blows/s",
               "gate_blows": "On the gate", "bites": "By monsters", "deaths": "Bots' deaths/s",
               "kills": "Monsters' deaths/s"}
    print_table(["The fight", *columns.values()],
                [[label, *(f"{got[key]:,.0f}" for key in columns)]
                 for label, got in results.items()])
