"""Tileward beside Colyseus, beside a program that only writes to sockets, and over WebSocket."""
import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import chart
import players
from common import (LOAD_CORE, ROOT, SERVER_CORE, CpuMeter, interleaved, pinned, print_table)
from players import field, siege, twitch

ROOM = Path(__file__).parent / "colyseus"
BASELINE = ROOT / "build/baseline"
NODE = os.environ.get("NODE")
MODES = {"every tick": "0", "course changes": "1"}


def measure_colyseus(workload, mode, seconds):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = {"cwd": ROOM, "stdout": subprocess.PIPE,
               "env": {**os.environ, "NODE_ENV": "production", "RECKON": MODES[mode]}}
    with pinned(SERVER_CORE, NODE, "server.mjs", workload.name, port, **options) as server:
        if server.stdout.readline() != "ready\n":
            sys.exit("Colyseus did not start")
        with pinned(LOAD_CORE, NODE, "load.mjs", workload.name, workload.players, seconds, port,
                    server.pid, **options) as load:
            report = json.loads(load.stdout.readline())
    if "error" in report:
        sys.exit(f"Colyseus, {workload}: {report['error']}")
    cpu = report["cpu_user"] + report["cpu_sys"]
    return {"cpu": cpu, "core": cpu + max(report["others_on_core"], 0),
            "bytes": report["bytes_per_client_s"], "ticks_per_s": report["tick_hz"]}


def measure_baseline(count, seconds):
    with pinned(SERVER_CORE, BASELINE, "serve", count, stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL) as server, \
            pinned(LOAD_CORE, BASELINE, "sink", count, server.stdout.readline().strip()):
        server.stdout.readline()
        time.sleep(players.WARM_UP_S)
        meter = CpuMeter(server.pid)
        time.sleep(seconds)
        return meter.read()


def best_of(results, workload):
    """Colyseus at its best: the better mode for each figure on its own."""
    modes = [results[mode, workload.name, workload.players] for mode in MODES]
    return {key: min(mode[key] for mode in modes) for key in ("cpu", "core", "bytes")}


def row(workload, ours, peer_name, theirs):
    def compared(key, form):
        if key not in theirs:
            return f"{ours[key]:{form}}"
        return f"{ours[key]:{form}} / {theirs[key]:{form}} = **{ours[key] / theirs[key]:.2f}**"
    return [workload.label, peer_name, compared("cpu", ".3f"), compared("core", ".3f"),
            compared("bytes", ",.0f")]


def run(folder, options):
    compared = [field(1000), siege(1000)] if options.quick else [
        field(1000), field(1000, settings=("lod.delay_ms=0",)), siege(1000), twitch(1000),
        field(1000, walls=0.15, diagonals=True)]
    framed = [field(1000, websocket=True), siege(1000, websocket=True)]
    framed += [] if options.quick else [twitch(1000, websocket=True)]
    compared += framed
    framed.append(field(5000, websocket=True))
    plain = {each: each._replace(websocket=False) for each in framed}
    charted = [field(count) for count in (250, 500, 1000, 1500)] if options.chart else []
    if not NODE:
        print("Colyseus is left out, as it needs Node.js 22 or later.\n")
        compared = charted = []
    crowd, seconds, jobs = field(5000), options.seconds, {}
    for each in (*compared, *charted):
        jobs[each] = (players.measure, folder, each, seconds)
        for mode in MODES:
            jobs[mode, each.name, each.players] = (measure_colyseus, each, mode, seconds)
    for each in (crowd, *plain, *plain.values()):
        jobs[each] = (players.measure, folder, each, seconds)
    jobs["baseline"] = (measure_baseline, crowd.players, seconds)
    results = interleaved(jobs, options.rounds)

    print_table(["Workload", "Against", "CPU of the process", "Whole core", "Bytes/client/s"],
                [*(row(each, results[each], "Colyseus", best_of(results, each))
                   for each in compared),
                 *(row(each, results[each], "TCP", results[plain[each]]) for each in plain),
                 row(crowd, results[crowd], "Plain sockets", results["baseline"])])
    if charted:
        lines = {"Tileward": [(each.players, results[each]) for each in (*charted, crowd)]}
        lines.update((f"Colyseus, {mode}", [(each.players, results[mode, each.name, each.players])
                                            for each in charted]) for mode in MODES)
        options.chart.write_text(chart.draw(lines))
