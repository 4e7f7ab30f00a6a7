"""A running game with much of everything in it, and a way to time calls to it."""
import collections
import contextlib
import copy
import json
import math
import random
import secrets
import socket
import subprocess
import threading
import time
from pathlib import Path

from common import LOAD_CORE, TILEWARD, map_object, pinned, scatter, serving, write_cells

RULES = """
tw.ability.define("slash", {damage = 1, cooldown = 0})
tw.prefab.define("player", {health = 100, abilities = "slash", sight = 4})
tw.prefab.define("cart", {speed = 2, health = 1000, abilities = "slash", fields = {load = 3}})
tw.prefab.define("wolf", {speed = 1, health = 1000, wander = 0, aggro = 0})
tw.prefab.define("den", {spawns = "wolf"})
tw.prefab.define("tower", {footprint = 1})
tw.terrain.define("rock", {layer = "walls", health = 50})
function tw.on.timer() end
tw.method("grow", {params = {{name = "round", type = "integer"}}}, function(p)
  local side, ids = tw.map.info().width, {cart = {}, wolf = {}}
  local band = "band" .. p.round // 20
  tw.state[band] = tw.state[band] or {}
  for i = p.round * 100, p.round * 100 + 99 do
    for _, kind in ipairs{"cart", "cart", "cart", "cart", i % 5 == 0 and "cart" or "wolf"} do
      table.insert(ids[kind], (tw.entity.spawn(kind, math.random(side - 2), math.random(side - 2),
        {near = true, guild = "g" .. math.random(0, 99)})))
    end
    for j = 3 * i, 3 * i + 2 do
      tw.timer.after(math.random(600, 9999), "t", {id = "t" .. j})
      tw.event.emit("loot", {data = {gold = j}})
    end
    tw.state[band]["hero " .. i] = {gold = i, x = i / 2, guild = "g"}
  end
  return ids
end)
tw.method("lua", {params = {{name = "name", type = "text"}, {name = "args", type = "any"}}},
  function(p)
    local group, name = p.name:match("(.*)%.(.*)")
    local _, refusal = tw[group][name](table.unpack(p.args))
    return nil, refusal
  end)
tw.method("send", {params = {{name = "routes", type = "any"}}}, function(p)
  for _, route in ipairs(p.routes) do tw.entity.go(route.id, route.x, route.y) end
end)
tw.method("repeat", {params = {{name = "name", type = "text"}, {name = "cell", type = "object"},
                               {name = "count", type = "integer"}}}, function(p)
  local cell, options = p.cell, {layer = p.cell.layer}
  for _ = 1, p.count do
    if p.name == "tile.get" then tw.tile.get(cell.x, cell.y, options)
    else tw.tile.set(cell.x, cell.y, cell.gid, options) end
  end
end)
"""
OWN_METHODS = {"grow", "lua", "repeat", "send"}
BATCH = 500


def connect(control):
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(str(control))
        return connection.makefile("rwb")


class Game:
    """At scale 1 it has 500 players and 10,000 entities, on 512 x 512 cells."""

    def __init__(self, scale, folder, side, walls, objects, pid, control):
        self.scale, self.folder, self.side, self.walls = scale, folder, side, walls
        self.objects = objects
        self.thread = Path(f"/proc/{pid}/task/{pid}")
        self.control = control
        self.stream = connect(control)
        self.ids = {}
        self.saves = self.call("status")["saving"] == "on"

    def another_client(self):
        other = copy.copy(self)
        other.stream = connect(self.control)
        return other

    def exchange(self, calls):
        """Pipelines (method, params) pairs, and gives their responses."""
        self.stream.write("".join(
            json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}) + "\n"
            for method, params in calls).encode())
        self.stream.flush()
        return [json.loads(self.stream.readline()) for _ in calls]

    def many(self, method, all_params):
        """The results of those calls that were not refused."""
        calls = [(method, params) for params in all_params]
        responses = [response for at in range(0, len(calls), BATCH)
                     for response in self.exchange(calls[at:at + BATCH])]
        results = [response["result"] for response in responses if "result" in response]
        if not results:
            raise SystemExit(f"{method}: {responses[0]['error']['message']}")
        return results

    def call(self, method, /, **params):
        return self.many(method, [params])[0]

    def cpu_ms(self, exact=True):
        """Of the thread that ticks. The kernel's count is exact only while that sleeps."""
        while exact and (self.thread / "stat").read_text().rpartition(")")[2].split()[0] == "R":
            time.sleep(0.0001)
        return int((self.thread / "schedstat").read_text().split()[0]) / 1e6

    def await_tick(self):
        tick = self.call("time.now", map="bench")["tick"]
        while self.call("time.now", map="bench")["tick"] == tick:
            time.sleep(0.02)

    def place(self, near=None):
        """An open cell."""
        while True:
            x, y = ((near[axis] + random.randint(-20, 20) if near else random.randrange(self.side))
                    for axis in "xy")
            if 16 <= min(x, y) and max(x, y) < self.side - 16 and not self.walls[y * self.side + x]:
                return {"x": x, "y": y}

    def middle(self, near=None):
        return {axis: value + 0.5 for axis, value in self.place(near).items()}

    def guild(self):
        return f"g{random.randrange(100 * self.scale)}"

    def redraw(self):
        write_cells(self.folder / "bench.tmx", self.side, self.walls, self.objects)

    def draw_a_few_walls(self):
        for cell in (self.place() for _ in range(20)):
            self.walls[cell["y"] * self.side + cell["x"]] = 2
        self.objects.append(map_object(*self.place().values(), 1, 1, kind="tower"))
        self.redraw()

    def draw_other_walls(self):
        self.walls = scatter(self.side, 0.05)
        self.redraw()

    def rewrite(self, old, new):
        path = self.folder / "bench.tmx"
        path.write_text(path.read_text().replace(old, new))

    def fade_a_layer(self):
        self.rewrite('<layer name="ground"', '<layer opacity="0.5" name="ground"')

    def give_a_tile_a_class(self):
        self.rewrite("</tileset>", '<tile id="5" type="moss"/></tileset>')

    def draw_a_smaller_map(self):
        self.side -= 40
        self.draw_other_walls()

    def draw_a_larger_map(self):
        self.side += 41
        self.draw_other_walls()

    def populate(self):
        def times(count):
            return range(count * self.scale)

        self.many("guild.create", ({"guild": f"g{i}"} for i in times(100)))
        self.ids["player"] = [player["id"] for player in self.call("player.list")]
        self.many("guild.join", ({"player": player, "guild": random.choice(["g0", self.guild()])}
                                 for player in self.ids["player"]))
        for kind, count in {"tower": 300, "den": 100}.items():
            self.ids[kind] = self.many("entity.spawn", (
                {"kind": kind, "guild": self.guild(), **self.middle()} for _ in times(count)))
        self.ids["army"] = self.many("entity.spawn", (
            {"kind": "cart", **self.middle()} for _ in times(100)))
        self.many("march.start", (
            {"id": army["id"], "speed": 0.01, **self.place({a: int(army[a]) for a in "xy"})}
            for army in self.many("entity.get", ({"id": id} for id in self.ids["army"]))))
        self.ids["region"] = self.many("region.create", (
            {"name": f"r{i}", "radius": 6, **self.middle()} for i in times(200)))
        self.many("weather.set", ({"name": "fog", "region": id} for id in self.ids["region"][:200]))
        self.many("gate.create", ({"name": f"d{i}", **self.middle()} for i in times(100)))
        self.many("territory.claim", (
            {"guild": f"g{i}", "radius": 20, **self.place()} for i in times(100)))
        self.many("terrain.damage", (
            {"amount": 9, "width": 12, "height": 12, **self.place()} for _ in times(200)))
        self.many("ban.add", ({"account": secrets.token_hex(8)} for _ in times(1000)))
        grown = self.many("grow", ({"round": i} for i in times(20)))
        self.ids.update({kind: [id for ids in grown for id in ids[kind]] for kind in grown[0]})


@contextlib.contextmanager
def playing(folder, scale):
    side = round(512 * math.sqrt(scale))
    walls = scatter(side, 0.05)
    objects = [map_object(random.randrange(side), random.randrange(side * 2 // 3), 1, 1, f"o{i}",
                          "sign")
               for i in range(1000 * scale)] + [map_object(0, 0, side, side, name="spawn")]
    hexagons = write_cells(folder / "hexagons.tmx", side, walls, objects)
    hexagons.with_suffix(".lua").write_text('tw.prefab.define("sign", {})')
    hexagons.write_text(hexagons.read_text().replace(
        '"orthogonal"', '"hexagonal" hexsidelength="8" staggeraxis="y" staggerindex="odd"'))
    write_cells(folder / "foggy.tmx", side, walls, []).with_suffix(".lua").write_text(RULES)
    objects.append(map_object(0, 0, side, side, "realm", "region").replace(
        "/>", "><ellipse/></object>"))
    path = write_cells(folder / "bench.tmx", side, walls, objects)
    path.with_suffix(".lua").write_text(RULES)
    secret = folder / "secret"
    secret.write_text(secrets.token_hex(32))
    settings = ("tick.rate=5", "limits.joins_per_tick=2000", "limits.shed_load=false", "http=none",
                "metrics=none", "limits.handshake_ms=60000", f"auth.secret_file={secret}")
    with serving(folder, path, settings=settings) as (server, control):
        log = collections.deque(maxlen=10)
        threading.Thread(target=log.extend, args=[server.stderr], daemon=True).start()
        game = Game(scale, folder, side, walls, objects, server.pid, control)
        with pinned(LOAD_CORE, TILEWARD, "bots", "--connect", game.call("status")["listen"],
                    "--count", 500 * scale, "--seconds", 1200, "--turn-ms", 600_000,
                    "--secret-file", secret, stdout=subprocess.DEVNULL,
                    stderr=subprocess.PIPE) as bots:
            threading.Thread(target=log.extend, args=[bots.stderr], daemon=True).start()
            while game.call("status")["players"] < 500 * scale:
                if bots.poll() is not None:
                    raise SystemExit("the bots did not join")
                time.sleep(0.1)
            game.populate()
            try:
                yield game
            finally:
                if server.poll() is not None or bots.poll() is not None:
                    raise SystemExit(f"the game ended early: the server's code is {server.poll()} "
                                     f"and the bots' is {bots.poll()}\n{''.join(log)}")
