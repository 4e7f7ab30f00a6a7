"""A game in which gold is counted, and the audit of it that follows each failure.

Its events are replayed into a ledger, which must be just what the game holds.
"""
import secrets
from collections import Counter
from pathlib import Path

from harness import wait_for, write_map

RULES = Path(__file__).with_suffix(".lua")
BANK = 1000000  # As in ledger.lua.
SIDE = 8
PORTALS = [(x, y) for x in (2.5, 4, 5.5) for y in (2.5, 5.5)]  # Their middles, in tiles.


def require(holds, *why):
    if not holds:
        raise AssertionError(" ".join(map(str, why)))


def write_secret(folder):
    path = folder / "secret"
    path.write_text(secrets.token_hex(32))
    path.chmod(0o600)
    return path


def write_maps(folder, names):
    """Each has a portal to some other in most directions from its spawn, and a region around it."""
    def thing(name, kind, x, y, size, properties=""):
        return (f'<object name="{name}" type="{kind}" x="{x * 16}" y="{y * 16}" '
                f'width="{size * 16}" height="{size * 16}">{properties}</object>')

    for name in names:
        others = [other for other in names if other != name] * len(PORTALS)
        things = thing("square", "region", 3, 3, 2) + "".join(
            thing("", "portal", x - 0.5, y - 0.5, 1,
                  f'<properties><property name="to_map" value="{other}"/></properties>')
            for (x, y), other in zip(PORTALS, others))
        path = write_map(folder / f"{name}.tmx", SIDE, spawn=(4, 4))
        path.write_text(path.read_text().replace("</objectgroup>", things + "</objectgroup>"))
        yield path


def any_write(rng, name, number):
    """A method that changes that map, and its parameters."""
    params = {"map": name, "idempotency_key": f"write {number}"}
    if rng.random() < 0.5:
        return "pay", {**params, "write": number}
    return "tile.set", {**params, "layer": "ground", "x": rng.randrange(SIDE),
                        "y": rng.randrange(SIDE), "gid": rng.randrange(1, 5)}


class Ledger:
    """The game as its events and its answers tell it."""

    def __init__(self, maps):
        self.maps, self.seq, self.counts, self.moves = maps, 0, Counter(), Counter()
        self.gold = Counter({f"bank@{name}": BANK for name in maps})
        self.paid, self.online, self.map_of, self.id_of = set(), set(), {}, {}
        self.must_be_paid, self.tiles, self.audits = set(), {}, 0

    def acknowledge(self, method, params):
        if method == "pay":
            self.must_be_paid.add(params["write"])
        else:
            self.tiles[params["map"], params["x"], params["y"]] = params["gid"]

    def read(self, event):
        last = event["data"]["last"] if event["type"] == "events.restored" else event["seq"] - 1
        require(last == self.seq, "event", event, "follows number", self.seq)
        self.seq = event["seq"]
        self.counts[event["type"]] += 1
        if event["type"] == "gold":
            self.read_gold(event, event["data"])
        elif event["type"] in ("player.joined", "player.moved", "player.left"):
            self.read_player(event, event["data"])

    def read_gold(self, event, data):
        self.moves[event["map"]] += 1
        require(data["number"] == self.moves[event["map"]], "a map's history has forked:", event)
        for holder in (data["from"], data["to"]):
            if holder.startswith("player "):
                player = int(holder.split()[1])
                require(player in self.online and self.map_of[player] == event["map"],
                        "a player has traded where it is not:", event)
        self.gold[data["from"]] -= data["amount"]
        require(self.gold[data["from"]] >= 0, "gold has been spent twice:", event)
        self.gold[data["to"]] += data["amount"]
        if "write" in data:
            require(data["write"] not in self.paid, "a write was applied twice:", event)
            self.paid.add(data["write"])

    def read_player(self, event, data):
        kind, player, was_on = event["type"], data["player"], data.get("from", event["map"])
        require(self.id_of.setdefault(data["name"], player) == player, "a new id:", event)
        require((player in self.online) == (kind != "player.joined"), "out of turn:", event)
        require(self.map_of.get(player, was_on) == was_on, "on the wrong map:", event)
        self.map_of[player] = event["map"]
        (self.online.discard if kind == "player.left" else self.online.add)(player)

    def catch_up(self, call):
        while events := call("event.list", after=self.seq):
            for event in events:
                self.read(event)

    def audit(self, call, players):
        """Trade has stopped, and all of that many players are in play."""
        held = Counter()
        for name in self.maps:
            books = call("audit", map=name)
            require(books["ghosts"] == 0, "the rules of", name, "still list bodies that are gone")
            require(not held.keys() & books["gold"], "on two maps:", held.keys() & books["gold"])
            held.update(books["gold"])
        # Each map's audit ends with an event, so all that came before it has been read by then.
        self.audits += len(self.maps)
        wait_for(lambda: self.catch_up(call) or self.counts["audited"] >= self.audits)
        excess = sum(held.values()) - BANK * len(self.maps)
        require(excess == 0, "the total is off by", excess)
        wrong = {name: (held[name], self.gold[name]) for name in {*held, *self.gold}
                 if held[name] != self.gold[name]}
        require(not wrong, "the state and the events disagree:", wrong)
        self.gold = +self.gold
        require(len(self.online) == players, "the events have online:", self.online)
        require(self.must_be_paid <= self.paid, "lost writes:", self.must_be_paid - self.paid)
        self.must_be_paid.clear()

        gids = {name: call("tile.query", map=name, layer="ground", x=0, y=0, width=SIDE,
                           height=SIDE)["gids"] for name in self.maps}
        for (name, x, y), gid in self.tiles.items():
            require(gids[name][y][x] == gid, "a lost edit at", name, x, y)
