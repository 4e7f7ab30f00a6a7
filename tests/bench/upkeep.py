"""Looking after the games of the `calls` suite: starts, reloads, backups and replays, in wall time.

That suite says how long each call holds a tick.
"""
import time

from calls_game import playing
from common import TILEWARD, figures_of, peak_memory_mb, print_table, serving

RECORDED_S = 2


def time_calls(game):
    def timed(method, **params):
        game.await_tick()
        began = time.monotonic()
        game.call(method, **params)
        return f"{1000 * (time.monotonic() - began):,.0f} ms"

    folder, side = game.folder, min(game.side, 1024)
    times = {"`backup`": timed("backup", to=str(folder / "backup")),
             "`rules.reload`": timed("rules.reload"), "`map.reload`": timed("map.reload")}
    game.call("record.start", path=str(folder / "game.rec"))
    time.sleep(RECORDED_S)
    game.call("record.stop")
    game.call("tile.fill", layer="ground", x=0, y=0, width=side, height=side, gid=4)
    return times | {"`map.reload`, after a fill of up to 1024²": timed("map.reload")}


def time_start(folder, data):
    began = time.monotonic()
    with serving(folder, folder / "bench.tmx", settings=("http=none", "metrics=none"),
                 data=data) as (server, _):
        return f"{1000 * (time.monotonic() - began):,.0f} ms, {peak_memory_mb(server.pid):.0f} MB"


def time_replay(folder):
    replay = TILEWARD, "replay", folder / "game.rec", "--json"
    whole = figures_of(*replay)
    opening_s = figures_of(*replay, "--until", whole["first_tick"])["seconds"]
    tick_s = (whole["seconds"] - opening_s) / (whole["last_tick"] - whole["first_tick"])
    return f"{1000 * opening_s:,.0f} ms, then {1000 * tick_s:.1f} a tick"


def measure(folder, scale):
    folder.mkdir()
    with playing(folder, scale) as game:
        times = time_calls(game)
    return times | {
        "The backup's size": f"{(folder / 'backup/tileward.db').stat().st_size / 1e6:.0f} MB",
        "`serve`, with nothing saved": time_start(folder, None),
        "`serve`, from the backup": time_start(folder, folder / "backup"),
        "`replay`": time_replay(folder)}


def run(folder, options):
    if options.unsaved or options.quick and not options.suites:
        return
    scales = {"Usual game": 1} if options.quick else {"Usual game": 1, "Large game": 10}
    runs = [measure(folder / f"upkeep{scale}", scale) for scale in scales.values()]
    print_table(["Job", *scales], [[job, *(each[job] for each in runs)] for job in runs[0]])
