"""Every control method and Lua call, on a game of the usual size and on one ten times that.

A method is timed with its own example, unless it has a heavy case and no usual one. The run fails
if that example is always refused, or if Lua has a call that no method covers.
"""
import json
import re
import resource
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

from calls_cases import LAST, UNTIMED, heavy_calls, heavy_reads, long_routes, usual_params
from calls_game import OWN_METHODS, RULES, playing
from common import TILEWARD, print_table

SAMPLES, PIPELINED, SHOWN = 3, 10, 5
OTHER_WAYS = {"pipelined": "Pipelined", "lua": "From Lua", "ctl": "In `ctl`"}
HEAVY_ONLY = {"backup", "drain", "drain.cancel", "map.export", "map.load", "map.reload",
              "map.unload", "record.start", "record.stop", "rules.reload", "rules.state"}


def lua_calls():
    """Those that rules may make as they run. Definitions are timed as control methods."""
    reference = subprocess.check_output([TILEWARD, "help", "lua"], text=True)
    return {name for name in re.findall(r"^### tw\.(\w+\.\w+)\(", reference, re.MULTILINE)
            if not name.startswith("on.") and not name.endswith(".define")}


def in_lua(method, params):
    options = {name: value for name, value in params.items() if name != "map"}
    args = [options.pop(each["name"]) for each in method["params"] if each["required"]]
    return "lua", {"map": "bench", "name": method["name"], "args": [*args, options]}


def cost_ms(game, calls):
    """The server's processor time for each of these calls, and the errors that they met."""
    before = game.cpu_ms()
    responses = game.exchange(calls)
    return ((game.cpu_ms() - before) / len(calls),
            [each["error"]["message"] for each in responses if "error" in each])


def median_ms(game, name, make_call):
    """A random place or subject may be refused, which times nothing."""
    samples = []
    for _ in range(10 * SAMPLES):
        ms, errors = cost_ms(game, [make_call()])
        samples += [] if errors else [ms]
        if len(samples) == SAMPLES:
            return statistics.median(samples)
    raise SystemExit(f"{name} needs a case in calls_cases.py: {errors[0]}")


def run_ctl(game, name, params):
    words = [f"{key}={value if isinstance(value, str) else json.dumps(value)}"
             for key, value in params.items()]
    subprocess.run([TILEWARD, "ctl", "--control", game.control, name, *words], capture_output=True)


def ctl_ms(game, name, params):
    """The processor time of `ctl` itself."""
    def spent():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return (usage.ru_utime + usage.ru_stime) * 1000
    before = spent()
    run_ctl(game, name, params)
    return spent() - before


def time_method(game, method, has_lua):
    name = method["name"]

    def call():
        return name, usual_params(game, method)
    alone = median_ms(game, name, call)
    return {"alone": alone,
            "pipelined": cost_ms(game, [call() for _ in range(PIPELINED if alone < 1 else 2)])[0],
            "lua": has_lua and median_ms(game, f"tw.{name}", lambda: in_lua(method, call()[1])),
            "ctl": name != "event.subscribe" and ctl_ms(game, *call())}


def time_methods(game):
    methods = {each["name"]: each for each in game.call("help")}
    lua = lua_calls()
    heavy = {"backup", *(name for name, _, _ in heavy_reads(game) + heavy_calls(game))}
    if missing := (lua - methods.keys()) | (HEAVY_ONLY - heavy):
        raise SystemExit(f"{missing.pop()} needs a case in calls_cases.py")
    names = sorted(methods.keys() - UNTIMED - HEAVY_ONLY - OWN_METHODS,
                   key=lambda name: (name == "event.subscribe", name in LAST, name))
    return {name: time_method(game, methods[name], name in lua) for name in names}


def longest_hold_ms(game, other, name, params, ticks=1, refusal=None):
    """The longest that another client waits, from this call to the end of the next ticks."""
    def call_and_tick():
        if not refusal:
            game.call(name, **params)
        elif refusal not in str(game.exchange([(name, params)])[0].get("error")):
            raise SystemExit(f"{name} was not refused with: {refusal}")
        for _ in range(ticks):
            game.await_tick()
    longest = 0
    with ThreadPoolExecutor(1) as pool:
        before, started = game.cpu_ms(), time.monotonic()
        done = pool.submit(call_and_tick)
        while not done.done():
            other.call("config.get", key="seed")
            # Either clock may count too much: one when the machine is busy, and the other when
            # the server goes on to more work. Neither counts too little.
            after, ended = game.cpu_ms(exact=False), time.monotonic()
            longest = max(longest, min(after - before, (ended - started) * 1000))
            before, started = after, ended
            time.sleep(0.001)
        done.result()
    return longest


def time_heavy(game):
    other = game.another_client()
    game.await_tick()
    return {f"`{name}`" + (note and f", {note}"):
            min(longest_hold_ms(game, other, name, params) for _ in range(tries))
            for cases, tries in ((heavy_reads(game), 2), (heavy_calls(game), 1))
            for name, note, params in cases}


def time_reloads(game):
    """Clients take turns, over up to 64 ticks, to get a map that is wholly new."""
    other, holds = game.another_client(), {}
    for note, redraw, ticks in (("20 cells and an object", game.draw_a_few_walls, 1),
                                ("a layer's opacity", game.fade_a_layer, 65),
                                ("a tileset", game.give_a_tile_a_class, 17),
                                ("every wall elsewhere", game.draw_other_walls, 33),
                                ("a smaller size too", game.draw_a_smaller_map, 33),
                                ("a larger size too", game.draw_a_larger_map, 33)):
        redraw()
        holds[f"`map.reload`, {note}"] = longest_hold_ms(game, other, "map.reload", {}, ticks)
    return holds


def time_fields(game):
    """A field that is shown or narrowed reaches about 1,000 entities a tick, and one that is taken
    away 4,000. So many ticks have a slow one."""
    other, few, many = game.another_client(), 4 * game.scale + 16, 8 * game.scale

    def watch(name, params, ticks):
        return longest_hold_ms(game, other, name, params, ticks)

    def define(to, ticks):
        return watch("field.define", {"name": "load", "to": to}, ticks)

    holds = {"`field.define`, showing a field that most have": define("everyone", many),
             "As many ticks alone": watch("time.now", {}, many),
             "`field.define`, taking that field away": define("nobody", few)}
    define("everyone", many)
    holds["`rules.reload`, dropping that field"] = watch("rules.reload", {}, few)
    define("everyone", many)
    holds["`field.define`, narrowing it to guilds"] = define("guild", many + few)
    holds["`field.define`, taking it from those"] = define("nobody", 2)
    return holds


def time_routes(game):
    """The searches wait their turn, so the ticks that follow are watched."""
    routes = long_routes(game)
    hold = longest_hold_ms(game, game.another_client(), "send",
                           {"map": "bench", "routes": routes}, 20)
    game.many("entity.stop", ({"map": "bench", "id": route["id"]} for route in routes))
    return {"`entity.go`, 200 across the map in one tick": hold}


def time_sides(game):
    """Each guild has a budget of its own under fog, and a far route waits for its turn."""
    on_map = {"map": "foggy"}
    game.call("map.load", path=str(game.folder / "foggy.tmx"), set={"fog.enabled": True})
    ids = game.many("entity.spawn", ({"kind": "cart", "guild": f"g{i}", **game.middle(), **on_map}
                                     for i in range(100 * game.scale)))
    routes = [{"id": id, **game.middle()} for id in ids]
    hold = longest_hold_ms(game, game.another_client(), "send", {"routes": routes, **on_map}, 32)
    game.call("map.unload", forget=True, **on_map)
    return {"`entity.go`, one across the map for each guild under fog": hold}


def time_walls(game):
    """Bodies and marches go on meeting the change for some ticks."""
    other, side = game.another_client(), min(game.side, 1024)
    block = {"layer": "walls", "x": 0, "y": 0, "width": side, "height": side}
    return {f"`{name}`, up to 1024 × 1024 of walls": longest_hold_ms(game, other, name, params, 10)
            for name, params in (("tile.fill", {**block, "gid": 0}), ("tile.revert", block))}


def time_burial(game):
    """Most of the bodies are too deep to find room near them. This leaves the game in disorder."""
    side = min(game.side * 2 // 3, 1024)
    block = {"layer": "walls", "x": 0, "y": 0, "width": side, "height": side}
    return {f"`tile.fill`, burying two fifths of all bodies in {kind}":
            longest_hold_ms(game, game.another_client(), "tile.fill", {**block, "gid": gid}, 15)
            for kind, gid in (("tiles with shapes", 3), ("solid tiles", 2))}


def time_opening(game):
    """A second map like the first, with half of its entities, timers and state."""
    other, colony = game.another_client(), {"path": str(game.folder / "bench.tmx"), "name": "new"}
    game.call("map.load", **colony)
    game.many("grow", ({"map": "new", "round": i} for i in range(10 * game.scale)))
    game.call("map.unload", map="new")
    hold = longest_hold_ms(game, other, "map.load", colony, 5)
    game.call("map.unload", map="new", forget=True)
    return {"`map.load`, with 5,000 and 50,000 saved entities": hold}


def time_failed_reload(game):
    """The new rules change a little of the state before they fail."""
    rules = game.folder / "bench.lua"
    rules.write_text(RULES + """function tw.on.load()
      tw.state.version, tw.state.band0["hero 1"].gold = 2, 0
      error("too late")
    end""")
    hold = longest_hold_ms(game, game.another_client(), "rules.reload", {}, refusal="too late")
    rules.write_text(RULES)
    return {"`rules.reload`, where the load hook fails": hold}


def round_trips_us(game, name, params):
    """Wall time for each call, through each interface."""
    def each_us(count, job):
        times = []
        for _ in range(9):
            started = time.perf_counter()
            job()
            times.append((time.perf_counter() - started) / count * 1e6)
        return statistics.median(times)
    return [each_us(1, lambda: game.call(name, **params)),
            each_us(500, lambda: game.many(name, [params] * 500)),
            each_us(1, lambda: run_ctl(game, name, params)),
            each_us(2000, lambda: game.call("repeat", name=name, cell=params, count=2000))]


def time_round_trips(game):
    cell = {"layer": "ground", **game.place()}
    return [[f"`{name}`", *(f"{us:,.1f}" for us in round_trips_us(game, name, params))]
            for name, params in (("tile.get", cell), ("tile.set", {**cell, "gid": 1}))]


def measure(folder, scale):
    with playing(folder, scale) as game:
        trips = time_round_trips(game)
        holds = (time_heavy(game) | time_opening(game) | time_failed_reload(game)
                 | time_fields(game) | time_routes(game) | time_sides(game) | time_walls(game)
                 | time_reloads(game))
        methods = time_methods(game)  # Its last call has that connection sent events.
        return trips, holds | time_burial(game.another_client()), methods


def print_methods(games, runs):
    """The ways other than singly are shown for the last game."""
    last = runs[-1]
    worst = sorted(last, key=lambda name: -last[name]["alone"])
    columns = [*((run, "alone") for run in runs), *((last, way) for way in OTHER_WAYS)]
    print_table(
        ["Processor time, ms", *games, *OTHER_WAYS.values()],
        [[f"`{name}`", *(f"{run[name][way]:.2f}" if run[name][way] else "" for run, way in columns)]
         for name in worst[:SHOWN]]
        + [[f"Median of all {len(last)}",
            *(f"{statistics.median(each[way] for each in run.values() if each[way]):.2f}"
              for run, way in columns)]])


def run(folder, options):
    games = {"Usual game": 1} | ({} if options.quick else {"Large game": 10})
    trips, holds, methods = zip(*(measure(folder, scale) for scale in games.values()))
    print_table(["Round trip, µs", "Singly", "Pipelined", "Through `ctl`", "In Lua"], trips[0])
    print_methods(games, methods)
    print_table(["Longest hold, ms", *games],
                [[name, *(f"{each[name]:.0f}" for each in holds)]
                 for name in sorted(holds[-1], key=holds[-1].get, reverse=True)])
