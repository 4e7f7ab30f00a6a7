#!/usr/bin/python3
"""Honest bots play on a server of this script's own, on loopback, in rounds with and without
clients that flood, send garbage, stall the handshake or never read. Prints the figures as JSON, and
exits 1 if the bots saw anything wrong."""
import argparse
import contextlib
import json
import multiprocessing
import multiprocessing.synchronize
import random
import socket
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from harness import Server, bots, wait_for, write_map  # noqa: E402

# ClientMessages, each after its length.
HELLO = bytes.fromhex("04 0a02 0801")
PING = bytes.fromhex("04 1a02 0801")
STEER = bytes.fromhex("07 1205 0801 20fe01")
RESYNC = bytes.fromhex("02 2002")
KINDS = ("flood", "garbage", "stall", "deaf")
TURN_S = 0.05
RETURN_S = 0.5  # How long one that was dropped stays away.


class Pest:
    """One hostile client, which comes back whenever it is dropped."""

    def __init__(self, kind: str, port: int, rng: random.Random) -> None:
        self.kind, self.port, self.rng = kind, port, rng
        self.socket: socket.socket | None = None
        self.turns = 0
        self.return_at = time.monotonic() + rng.uniform(0, RETURN_S)

    def words(self) -> bytes:
        opening = HELLO if self.turns == 0 else b""
        if self.kind == "flood":  # It waits to be let in, so that its inputs reach the game.
            return opening if self.turns < 3 else self.rng.choice((PING, STEER)) * 4000
        if self.kind == "garbage":
            return opening * self.rng.randrange(2) + self.rng.randbytes(self.rng.randrange(1, 4000))
        if self.kind == "stall":  # A long Hello, a byte at a time.
            return b"\xff\x07" if self.turns == 0 else b"\x0a" * (self.turns % 10 == 0)
        return opening + PING + RESYNC * (self.turns % 25 == 24)

    def take_turn(self) -> None:
        if not self.socket and time.monotonic() < self.return_at:
            return
        try:
            if not self.socket:
                self.socket, self.turns = socket.socket(), 0
                self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2048)
                self.socket.connect(("127.0.0.1", self.port))
                self.socket.setblocking(False)
            with contextlib.suppress(BlockingIOError):
                self.socket.send(self.words())
            self.turns += 1
        except OSError:
            self.close()

    def close(self) -> None:
        if self.socket:
            self.socket.close()
        self.socket, self.return_at = None, time.monotonic() + RETURN_S


def pester(port: int, count: int, seed: int, stop: multiprocessing.synchronize.Event) -> None:
    rng = random.Random(seed)
    pests = [Pest(KINDS[i % len(KINDS)], port, rng) for i in range(count)]
    parent = multiprocessing.parent_process()
    while parent and parent.is_alive() and not stop.wait(TURN_S):
        for pest in pests:
            pest.take_turn()
    for pest in pests:
        pest.close()


def count_drops(server: Server, reason: str) -> int:
    return server.call("status")["drops"].get(reason, 0)


def play_round(server: Server, options: argparse.Namespace, hostile: int,
               seed: int) -> dict[str, Any]:
    stop = multiprocessing.Event()
    pests = multiprocessing.Process(target=pester, args=(server.port, hostile, seed, stop))
    before = {why: count_drops(server, why) for why in ("too_fast", "protocol", "timeout")}
    pests.start()
    try:
        result, report = bots(server.address, options.bots, options.seconds, "--seed", seed)
        if hostile:  # However slow the machine, each kind that can be dropped soon has been.
            wait_for(lambda: all(count_drops(server, why) > was for why, was in before.items()))
        memory_mb = server.call("status")["memory_mb"]
    finally:
        stop.set()
        pests.join()
    wait_for(lambda: not any(map(server.call("status").get, ("connections", "players"))))
    return {"hostile": hostile, "problem": result.stderr.strip() if result.returncode else None,
            "p99_ms": report["input_latency_ms"]["p99"], "memory_mb": memory_mb,
            **{key: report[key] for key in ("joined", "dropped", "checks", "mismatches")}}


def measure(options: argparse.Namespace) -> dict[str, Any]:
    with tempfile.TemporaryDirectory(prefix="tileward-") as folder:
        # A short grace period, so that one round's bodies are gone before the next.
        settings = ["auth.grace_ms=500", *options.set]
        field = write_map(Path(folder, "field.tmx"), options.size, walls=0.05)
        server = Server(Path(folder), field, "--data", Path(folder, "data"),
                        *(word for setting in settings for word in ("--set", setting)))
        try:
            rounds = [play_round(server, options, hostile, options.seed + number)
                      for number in range(options.rounds)
                      for hostile in (0, options.hostile)[::-1 if number % 2 else 1]]
            drops = server.call("status")["drops"]
        finally:
            server.stop()
    calm, beset = ([each for each in rounds if bool(each["hostile"]) == wanted]
                   for wanted in (False, True))
    p99_ms = {"without": statistics.median(each["p99_ms"] for each in calm),
              "with": statistics.median(each["p99_ms"] for each in beset)}
    return {"mismatches": sum(each["mismatches"] for each in rounds),
            "problems": [each["problem"] for each in rounds if each["problem"]],
            "p99_ms": p99_ms,
            "p99_percent_more": round(100 * (p99_ms["with"] / (p99_ms["without"] or 1) - 1), 1),
            "memory_mb": {"without": [each["memory_mb"] for each in calm],
                          "with": [each["memory_mb"] for each in beset]},
            "drops": drops, "rounds": rounds}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bots", type=int, default=1000)
    parser.add_argument("--hostile", type=int, default=100, help="at least one of each kind")
    parser.add_argument("--rounds", type=int, default=4, help="pairs of them")
    parser.add_argument("--seconds", type=float, default=20, help="of each round")
    parser.add_argument("--size", type=int, default=256, help="the map's side, in tiles")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    options = parser.parse_args()
    if options.hostile < len(KINDS) or options.rounds < 1:
        parser.error(f"it takes a round, and {len(KINDS)} hostile clients")
    figures = measure(options)
    print(json.dumps(figures, indent=2))
    return 1 if figures["problems"] else 0


if __name__ == "__main__":
    sys.exit(main())
