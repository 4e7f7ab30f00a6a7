"""The server's own work: crowds of entities, generated worlds, more threads, and doing nothing."""
import json
import subprocess
import time

from common import (CORES, ROOT, SERVER_CORE, CpuMeter, interleaved, print_table, serving,
                    write_map)


def in_process(cores, *args):
    command = ["taskset", "-c", ",".join(map(str, cores)), ROOT / "build/in_process", *args]
    return json.loads(subprocess.check_output(list(map(str, command))))


def idle(folder, seconds):
    with serving(folder, write_map(folder / "idle.tmx", 4096, 0.05)) as (server, _):
        meter = CpuMeter(server.pid)
        time.sleep(seconds)
        return meter.read()


def run(folder, options):
    if options.quick and not options.suites:
        return
    path = write_map(folder / "big.tmx", 2048, 0.05)
    ticks, one = options.seconds * 20, [SERVER_CORE]
    got = interleaved({
        "entities": (in_process, one, path, 3000, 197000, ticks, 1),
        "roaming": (in_process, one, "generated", 5000, 0, ticks, 1),
        "one thread": (in_process, CORES, path, 50000, 0, ticks, 1),
        "all threads": (in_process, CORES, path, 50000, 0, ticks, len(CORES)),
        "idle": (idle, folder, options.seconds)}, options.rounds)
    entities, roaming = got["entities"], got["roaming"]
    print_table(["Case", "Result"], [
        ["200,000 moving entities, 3,000 of them players, on 2048 × 2048",
         f"tick and encoding {entities['tick_p50']:.1f} ms, at worst {entities['tick_max']:.1f}"],
        ["5,000 players far apart on a generated world a million tiles across",
         f"tick {roaming['tick_p50']:.1f} ms, at worst "
         f"{max(roaming['tick_max'], roaming['joining_max']):.1f} with joining; "
         f"{roaming['chunks']:,.0f} chunks in {roaming['memory_mb']:.0f} MB"],
        ["Splicing frames for 50,000 players, with no sockets",
         f"{got['one thread']['splice_p50']:.1f} ms on 1 thread, "
         f"{got['all threads']['splice_p50']:.1f} ms on {len(CORES)}"],
        ["Idle, with a 4096 × 4096 map", f"{got['idle']['cpu']:.2%} of a core"]])
