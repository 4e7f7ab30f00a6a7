"""What to ask of each method, so as to time it."""
import json
import random
import secrets
import shlex

UNTIMED = {"shutdown", "cluster.status", "map.move"}  # They end the game, or need a cluster.
SUBJECTS = {"monster": "wolf", "spawner": "den", "march": "army", "player": "player",
            "building": "tower"}
# These take away what others need, or add maps.
LAST = ("entity.remove", "player.kick", "guild.disband", "instance.create", "instance.destroy")


def example_of(method):
    def parse(text):
        try:
            return json.loads(text)
        except ValueError:
            return text
    words = (word.partition("=") for word in shlex.split(method["example"])[1:])
    return {name: parse(text) for name, _, text in words}


def usual_params(game, method):
    """The method's example, about other things and in another place."""
    name, params, here = method["name"], example_of(method), game.place()
    group, _, verb = name.partition(".")
    whole = any(each["name"] == "x" and each["type"] == "integer" for each in method["params"])
    there, fresh = game.place(here), secrets.token_hex(6)
    subject = random.choice(game.ids[SUBJECTS.get(group, "cart")])
    choices = {**{axis: here[axis] + (0 if whole else 0.5) for axis in "xy"},
               **{f"to_{axis}": there[axis] + 0.5 for axis in "xy"},
               "id": f"t{random.randrange(5000)}" if group == "timer" else subject,
               "target": random.choice(game.ids["cart"]), "of": "bench",
               "player": random.choice(game.ids["player"]),
               "guild": fresh if verb == "create" else game.guild(), "other": game.guild(),
               "region": f"r{random.randrange(200)}", "gate": f"d{random.randrange(100)}",
               "address": f"192.0.2.{random.randrange(256)}"}
    if group == "instance":
        choices["name"] = fresh
    params.update({key: choices[key] for key in params.keys() & choices.keys()})
    if name == "instance.destroy":
        game.call("instance.create", of="bench", name=fresh)
    elif name == "player.list":
        params["limit"] = 1000
    elif name == "ban.remove":
        game.call("ban.add", **params)
    if any(each["name"] == "map" for each in method["params"]):
        params["map"] = "bench"
    return params


def heavy_reads(game):
    """The most that one call may ask for."""
    return [
        ("time.now", "and so a tick alone", {}), ("player.list", "all", {}),
        ("timer.list", "1,000", {}), ("event.list", "1,000", {"after": 5000 * game.scale}),
        ("ban.list", "1,000", {}), ("rules.state", "2,000 records", {"path": "band0"}),
        ("entity.find", "all", {}), ("entity.list", "2,000", {"limit": 2000}),
        ("entity.find", "by name", {"name": "nobody"}),
        ("region.occupants", "an ellipse as wide as the map", {"region": "realm"}),
        ("guild.members", "half of the players", {"guild": "g0"}),
        ("object.find", "2,000", {}), ("terrain.list", "4,096", {}), ("march.list", "1,000", {}),
        ("tile.query", "65,536 cells",
         {"layer": "ground", "x": 0, "y": 0, "width": 256, "height": 256}),
    ]


def long_routes(game):
    """200 bodies, each sent to a random place."""
    return [{"id": id, **game.middle()} for id in game.ids["cart"][:200]]


def heavy_calls(game):
    """Large jobs that cost what they do only once, in order."""
    side, folder = game.side, game.folder
    block = {"layer": "ground", "x": 0, "y": 0, "width": min(side, 1024), "height": min(side, 1024)}
    across = {**game.middle({"x": 30, "y": 30}),
              **{f"to_{axis}": value for axis, value
                 in game.middle({"x": side - 30, "y": side - 30}).items()}}
    return [
        ("path.find", "the first across the map", across), ("path.find", "the second", across),
        ("lua", "the first `path.find` along the other diagonal",
         {"map": "bench", "name": "path.find",
          "args": [*game.middle({"x": 30, "y": side - 30}).values(),
                   *game.middle({"x": side - 30, "y": 30}).values()]}),
        ("march.plan", "the first across the map", across),
        ("territory.claim", "radius 128", {"guild": "g0", "radius": 128, **game.place()}),
        ("rules.reload", "", {}), ("map.reload", "unchanged", {}),
        ("record.start", "", {"path": str(folder / "bench.rec")}),
        ("time.now", "a tick while recording", {}), ("rules.reload", "while recording", {}),
        ("record.stop", "", {}),
        ("terrain.repair", "all", {}),
        ("tile.fill", "128 × 128", {**block, "width": 128, "height": 128, "gid": 5}),
        ("tile.fill", "up to 1024 × 1024", {**block, "gid": 4}),
        ("map.export", "", {"path": str(folder / "bench.tmj"), "overwrite": True}),
        ("tile.revert", "up to 1024 × 1024", block),
        ("guild.disband", "half of the players", {"guild": "g0"}),
        ("guild.create", "", {"guild": "g0"}),
        ("drain", "", {"seconds": 600}), ("drain.cancel", "", {}),
        *([("backup", "", {"to": str(folder / f"backup{game.scale}")})] if game.saves else []),
        ("map.load", "with its objects as entities", {"path": str(folder / "hexagons.tmx")}),
        ("path.find", "the first across hexagons", {**across, "map": "hexagons", "within": 4}),
        ("march.plan", "the first across hexagons", {**across, "map": "hexagons"}),
        ("map.unload", "saving those", {"map": "hexagons"}),
        ("map.load", "with those as they were saved", {"path": str(folder / "hexagons.tmx")}),
        ("map.unload", "forgetting them", {"map": "hexagons", "forget": True}),
    ]
