#!/usr/bin/python3
"""Kills a loaded server with SIGKILL at random moments, and audits it after each restart.

The load is bots with tickets crossing portals between two maps, pipelined control writes, and rules
that move gold about. The audit replays the events into a ledger, which must be just what the
restored game holds. TILEWARD names the program.
"""
import argparse
import json
import random
import select
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from harness import PATIENCE_S, TILEWARD, Server, wait_for, write_map  # noqa: E402

MAPS = ("east", "west")
BANK = 1000000  # As in kills.lua.
SIDE = 8
WINDOW = 32  # Calls that may be awaiting their answers.


def require(holds, *why):
    if not holds:
        raise AssertionError(" ".join(map(str, why)))


def write_maps(folder):
    """Each has a portal in most directions from its spawn, and a region around that."""
    def thing(name, kind, x, y, size, properties=""):
        return (f'<object name="{name}" type="{kind}" x="{x * 16}" y="{y * 16}" '
                f'width="{size * 16}" height="{size * 16}">{properties}</object>')

    for name, other in zip(MAPS, reversed(MAPS)):
        link = f'<properties><property name="to_map" value="{other}"/></properties>'
        things = thing("square", "region", 3, 3, 2) + "".join(
            thing("", "portal", x, y, 1, link) for x in (2, 3.5, 5) for y in (2, 5))
        path = write_map(folder / f"{name}.tmx", SIDE, spawn=(4, 4))
        path.write_text(path.read_text().replace("</objectgroup>", things + "</objectgroup>"))
        yield path


class Ledger:
    """The game as its events tell it."""

    def __init__(self):
        self.seq, self.counts = 0, Counter()
        self.gold = Counter({f"bank@{name}": BANK for name in MAPS})
        self.paid, self.online, self.map_of, self.id_of = set(), set(), {}, {}

    def read(self, event):
        require(event["seq"] == self.seq + 1, "event", event, "follows number", self.seq)
        self.seq += 1
        kind, data = event["type"], event.get("data")
        self.counts[kind] += 1
        if kind == "gold":
            self.gold[data["from"]] -= data["amount"]
            self.gold[data["to"]] += data["amount"]
            if "write" in data:
                require(data["write"] not in self.paid, "a write was applied twice:", event)
                self.paid.add(data["write"])
        elif kind in ("player.joined", "player.moved", "player.left"):
            player, was_on = data["player"], data.get("from", event["map"])
            require(self.id_of.setdefault(data["name"], player) == player, "a new id:", event)
            require((player in self.online) == (kind != "player.joined"), "out of turn:", event)
            require(self.map_of.get(player, was_on) == was_on, "on the wrong map:", event)
            self.map_of[player] = event["map"]
            (self.online.discard if kind == "player.left" else self.online.add)(player)


class Trial:
    def __init__(self, folder, seed, bots):
        self.folder, self.rng, self.bots = folder, random.Random(seed), bots
        self.maps = list(write_maps(folder))
        self.secret = folder / "secret"
        self.secret.write_text(self.rng.randbytes(32).hex())
        self.secret.chmod(0o600)
        self.ledger = Ledger()
        self.writes = self.acknowledged = self.repeated = 0
        self.unanswered = {}  # Writes by number, in order.
        self.must_be_paid, self.tiles = set(), {}
        self.restart_ms = []

    def start(self):
        settings = (f"data={self.folder / 'data'}", f"auth.secret_file={self.secret}",
                    f"rules.file={Path(__file__).with_suffix('.lua')}", "tick.rate=60",
                    "io.threads=1", "limits.shed_load=false", "player.speed=12",
                    "events.kept=4000")
        began = time.monotonic()
        server = Server(self.folder, *self.maps, *(x for each in settings for x in ("--set", each)))
        self.restart_ms.append((time.monotonic() - began) * 1000)
        return server

    def next_write(self):
        self.writes += 1
        params = {"map": self.rng.choice(MAPS), "idempotency_key": f"write {self.writes}"}
        if self.rng.random() < 0.5:
            return "pay", {**params, "write": self.writes}
        return "tile.set", {**params, "layer": "ground", "x": self.rng.randrange(SIDE),
                            "y": self.rng.randrange(SIDE), "gid": self.rng.randrange(1, 5)}

    def note_answer(self, number):
        method, params = self.unanswered.pop(number)
        if method == "pay":
            self.must_be_paid.add(number)
        else:
            self.tiles[params["map"], params["x"], params["y"]] = params["gid"]

    def load(self, server, seconds, writing):
        """Kills the server after that long, and then takes the answers that it had sent."""
        with socket.socket(socket.AF_UNIX) as control:
            control.settimeout(PATIENCE_S)
            control.connect(str(server.control))
            deadline, received, polling = time.monotonic() + seconds, b"", False

            def send(number, method, params):
                request = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
                control.sendall(json.dumps(request).encode() + b"\n")

            while True:
                if server.process.returncode is None:
                    if time.monotonic() >= deadline:
                        require(server.process.poll() is None, "it died:", server.log())
                        server.process.kill()
                        server.process.wait()
                        continue
                    if not polling:
                        polling = True
                        send(0, "event.list", {"after": self.ledger.seq})
                    if writing and len(self.unanswered) < WINDOW:
                        write = self.next_write()
                        self.unanswered[self.writes] = write
                        send(self.writes, *write)
                    time.sleep(self.rng.uniform(0, 0.001))
                    if not select.select([control], [], [], 0)[0]:
                        continue
                try:
                    data = control.recv(1 << 20)
                except ConnectionResetError:
                    data = b""
                if not data:
                    require(server.process.returncode is not None, "it hung up:", server.log())
                    return
                *lines, received = (received + data).split(b"\n")
                for answer in map(json.loads, lines):
                    require("result" in answer, answer)
                    if answer["id"]:
                        self.acknowledged += 1
                        self.note_answer(answer["id"])
                    else:  # An event that has been read is acknowledged too.
                        polling = False
                        for event in answer["result"]:
                            self.ledger.read(event)

    def audit(self, server):
        ledger = self.ledger
        for number, (method, params) in list(self.unanswered.items()):
            server.call(method, **params)
            self.note_answer(number)
            self.repeated += 1
        wait_for(lambda: len(server.call("player.list")) >= self.bots)
        names = [player["name"] for player in server.call("player.list")]
        require(len(names) == len(set(names)) == self.bots, "a player is doubled:", names)

        held = Counter()
        for name in MAPS:
            books = server.call("audit", map=name)
            require(books["ghosts"] == 0, "the rules of", name, "still list bodies that are gone")
            held.update(books["gold"])
        # A write is answered only once all before it is on disk, and so may be read.
        for name in MAPS:
            server.call("tile.set", map=name, layer="walls", x=0, y=0, gid=0)
        while events := server.call("event.list", after=ledger.seq):
            for event in events:
                ledger.read(event)
        total = sum(held.values())
        require(total == BANK * len(MAPS), "the total is off by", total - BANK * len(MAPS))
        wrong = {name: (held[name], ledger.gold[name]) for name in {*held, *ledger.gold}
                 if held[name] != ledger.gold[name]}
        require(not wrong, "the state and the events disagree:", wrong)
        ledger.gold = +ledger.gold
        require(len(ledger.online) == self.bots, "the events have online:", ledger.online)
        require(self.must_be_paid <= ledger.paid, "lost writes:", self.must_be_paid - ledger.paid)
        self.must_be_paid.clear()

        gids = {name: server.call("tile.query", map=name, layer="ground", x=0, y=0, width=SIDE,
                                  height=SIDE)["gids"] for name in MAPS}
        for (name, x, y), gid in self.tiles.items():
            require(gids[name][y][x] == gid, "a lost edit at", name, x, y)

    def live(self, last):
        server = self.start()
        bots = subprocess.Popen(
            [TILEWARD, "bots", "--connect", server.address, "--count", str(self.bots), "--seconds",
             "600", "--turn-ms", "100", "--seed", str(self.rng.randrange(1, 1 << 30)),
             "--secret-file", self.secret], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            self.audit(server)
            if last:
                return server.stop()
            for name in MAPS:
                server.call("go", map=name)
            # Writes hurry commits along, so some lives have none, and last for several.
            writing = self.rng.random() < 0.95
            self.load(server, self.rng.uniform(0, 0.3 if writing else 1.2), writing)
        finally:
            server.rpc.close()
            for process in (bots, server.process):
                process.kill()
                process.wait()


def run(kills, seed, bots):
    began = time.monotonic()
    with tempfile.TemporaryDirectory(prefix="tileward-") as folder:
        trial = Trial(Path(folder), seed, bots)
        for life in range(kills + 1):
            try:
                trial.live(last=life == kills)
            except AssertionError as failure:
                raise AssertionError(f"seed {seed}, after kill {life}: {failure}") from None
    counts, starts = trial.ledger.counts, sorted(trial.restart_ms)
    return {"kills": kills, "seed": seed, "writes_acknowledged": trial.acknowledged,
            "writes_repeated": trial.repeated, "events": trial.ledger.seq,
            "gold_moves": counts["gold"], "logins": counts["player.joined"],
            "moves_between_maps": counts["player.moved"],
            "restart_ms_p50": round(starts[len(starts) // 2]),
            "seconds": round(time.monotonic() - began)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--bots", type=int, default=24)
    print(json.dumps(run(**vars(parser.parse_args()))))
