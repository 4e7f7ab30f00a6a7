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
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from harness import PATIENCE_S, TILEWARD, Server, wait_for  # noqa: E402
from ledger import RULES, Ledger, any_write, require, write_maps, write_secret  # noqa: E402

MAPS = ("east", "west")
WINDOW = 32  # Calls that may be awaiting their answers.


class Trial:
    def __init__(self, folder, seed, bots):
        self.folder, self.rng, self.bots = folder, random.Random(seed), bots
        self.maps = list(write_maps(folder, MAPS))
        self.secret = write_secret(folder)
        self.ledger = Ledger(MAPS)
        self.writes = self.acknowledged = self.repeated = 0
        self.unanswered = {}  # Writes by number, in order.
        self.restart_ms = []

    def start(self):
        settings = (f"data={self.folder / 'data'}", f"auth.secret_file={self.secret}",
                    f"rules.file={RULES}", "tick.rate=60",
                    "io.threads=1", "limits.shed_load=false", "player.speed=12",
                    "events.kept=4000")
        began = time.monotonic()
        server = Server(self.folder, *self.maps, *(x for each in settings for x in ("--set", each)))
        self.restart_ms.append((time.monotonic() - began) * 1000)
        return server

    def next_write(self):
        self.writes += 1
        return any_write(self.rng, self.rng.choice(MAPS), self.writes)

    def note_answer(self, number):
        self.ledger.acknowledge(*self.unanswered.pop(number))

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
        for number, (method, params) in list(self.unanswered.items()):
            server.call(method, **params)
            self.note_answer(number)
            self.repeated += 1
        wait_for(lambda: len(server.call("player.list")) >= self.bots)
        names = [player["name"] for player in server.call("player.list")]
        require(len(names) == len(set(names)) == self.bots, "a player is doubled:", names)
        self.ledger.audit(server.call, self.bots)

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
