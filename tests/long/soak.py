#!/usr/bin/python3
"""Churns a sanitized server that saves and takes tickets, and reports whether its memory is flat.

It fails on any sanitizer report, leaks at exit included. TILEWARD names the program, which
`./dev test` builds as build-asan/tileward, with the heap probe and the protocol beside it.
"""
import argparse
import base64
import hmac
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter, deque
from pathlib import Path
from unittest import mock

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.setdefault("TILEWARD", str(ROOT / "build-asan/tileward"))).resolve().parent
sys.path[:0] = [str(ROOT / "tests/e2e"), str(BUILD / "generated")]
from harness import PATIENCE_S, TILEWARD, Server, wait_for, write_map  # noqa: E402
from stock_client import Client  # noqa: E402

# Whatever is kept for good comes from a fixed stock, so that any growth is a fault.
ACCOUNTS, PLACES, KEYS, SIDE = 24, 60, 16, 48
ROUND_S = 0.5
ALLOWED_GROWTH_BYTES = 256 * 1024


def growth(samples):
    """From the middle third of a run to its last. The first is for caches and stocks to fill."""
    third = max(len(samples) // 3, 1)
    return statistics.median(samples[-third:]) - statistics.median(samples[-2 * third:][:third])


def cpu_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


class Churn:
    def __init__(self, folder, seed, bots):
        self.folder, self.rng, self.bots = folder, random.Random(seed), bots
        self.done = Counter()
        self.secret = folder / "secret"
        self.secret.write_text(self.rng.randbytes(32).hex())
        self.secret.chmod(0o600)
        self.places = [(self.rng.randrange(-9000, 9000), self.rng.randrange(-9000, 9000))
                       for _ in range(PLACES)]
        self.swarm, self.subscribers, self.instances, self.carts = None, deque(), deque(), deque()
        self.server = self.start()
        self.call = self.server.call
        self.host = None
        frontier = write_map(folder / "frontier.tmx", SIDE, walls=0.05)
        frontier.with_suffix(".lua").write_text(
            'tw.prefab.define("army", {speed = 6, sight = 3})\n')
        self.call("map.load", path=str(frontier), set={"fog.enabled": True, "player.body": False})

    def start(self):
        annex = write_map(self.folder / "annex.tmx", SIDE, walls=0.05)
        annex.with_suffix(".lua").write_text(
            'tw.prefab.define("cart", {speed = 2, health = 10})\n'
            'function tw.timers.tick() tw.state.ticked = true end\n'
            'function tw.on.message(e) tw.state.last = e.data end\n')
        settings = (f"data={self.folder / 'data'}", f"auth.secret_file={self.secret}",
                    "auth.guests=true", "auth.grace_ms=3000", "events.kept=200", "io.threads=2",
                    "limits.shed_load=false")
        probe = {"LD_PRELOAD": str(BUILD / "libheap_probe.so"),
                 "TILEWARD_HEAP_FILE": str(self.folder / "heap"),
                 "ASAN_OPTIONS": "verify_asan_link_order=0"}
        with mock.patch.dict(os.environ, probe):
            return Server(self.folder, ROOT / "maps/castle/castle.tmx", annex, "generated",
                          *(word for each in settings for word in ("--set", each)))

    def heap_bytes(self):
        return int.from_bytes(wait_for((self.folder / "heap").read_bytes), sys.byteorder)

    def ticket(self):
        def encode(data):
            return base64.urlsafe_b64encode(data).rstrip(b"=").decode()

        number = self.rng.randrange(ACCOUNTS)
        claims = {"sub": f"visitor {number}", "aud": "tileward", "exp": int(time.time()) + 60,
                  "jti": self.rng.randbytes(8).hex(), "map": ("annex", "generated")[number % 2]}
        text = encode(b'{"alg":"HS256"}') + "." + encode(json.dumps(claims).encode())
        return text + "." + encode(hmac.digest(self.secret.read_bytes(), text.encode(), "sha256"))

    def join(self, **hello):
        client = Client(self.server.port, **hello)
        client.wait("ack")
        return client

    def keep_bots_coming(self):
        if self.swarm and self.swarm.poll() is None:
            return
        self.end_swarm()
        self.swarm = subprocess.Popen(
            [TILEWARD, "bots", "--connect", self.server.address, "--count", str(self.bots),
             "--seconds", str(self.rng.randrange(5, 30)), "--secret-file", self.secret,
             "--play", "siege", "--verify", "--json"],
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        self.done["swarms"] += 1

    def end_swarm(self):
        if self.swarm:
            said = self.swarm.communicate(timeout=PATIENCE_S)[0]
            assert self.swarm.returncode in (0, -9), said
            self.swarm = None

    def drop_bots(self):
        self.swarm.kill()
        self.end_swarm()

    def visit(self):
        """Joins with a ticket, plays, drops, resumes, and then leaves or drops for good."""
        client = self.join(ticket=self.ticket())
        client.tell("hello", {"n": self.rng.random()})
        client.say("hello")
        client.unplug()
        again = Client(self.server.port, resume_key=client.welcome.resume_key)
        # On a slow machine, the grace may have run out.
        if not again.until(lambda it: it.HasField("ack") or it.HasField("goodbye")).goodbye.reason:
            self.done["resumes"] += 1
        self.rng.choice((again.close, again.unplug))()

    def play_instance(self):
        name = f"trial{self.done['play_instance']}"
        self.call("instance.create", of="annex", name=name, linger=3600)
        wait_for(lambda: any(each["name"] == name for each in self.call("map.list")))
        guest = self.join(map="annex")
        self.call("player.move", id=guest.player.id, to=name)
        guest.wait("reset")
        self.call("tile.set", map=name, layer="ground", x=1, y=1, gid=2)
        self.instances.append((name, guest))
        if len(self.instances) > 1:
            name, guest = self.instances.popleft()
            self.call("instance.destroy", name=name)
            guest.unplug()

    def edit(self):
        x, y = self.rng.choice(self.places)
        self.call("tile.set", map="generated", x=x, y=y, gid=self.rng.randrange(1, 4))
        self.call("tile.fill", map="annex", layer="ground", x=x % 40, y=y % 40, width=8, height=8,
                  gid=self.rng.randrange(1, 5))
        key = self.rng.randrange(KEYS)
        self.call("event.emit", map="annex", type="keyed", data=key, idempotency_key=str(key))

    def spawn(self):
        self.carts.append(self.call("entity.spawn", map="annex", kind="cart", x=SIDE / 2,
                                    y=SIDE / 2, dx=1, near=True))
        self.call("timer.after", map="annex", seconds=1, name="tick")
        if len(self.carts) > 8:
            self.call("entity.remove", map="annex", id=self.carts.popleft())

    def campaign(self):
        """A guild comes to a map under fog, marches and takes land, and goes in mid-march."""
        guild, here = f"Host{self.done['campaign'] % 2}", {"map": "frontier"}
        if self.host:
            self.call("guild.disband", guild=self.host[0])
            self.call("entity.remove", id=self.host[1], **here)
            self.host[2].close()
        client = Client(self.server.port, **here)
        client.wait("player")
        self.call("guild.create", guild=guild)
        self.call("guild.join", player=client.player.id, guild=guild)
        army = self.call("entity.spawn", kind="army", x=SIDE / 2, y=SIDE / 2, near=True,
                         owner=client.player.id, **here)
        x, y = self.rng.randrange(SIDE), self.rng.randrange(SIDE)
        self.call("territory.claim", guild=guild, x=x, y=y, radius=9, **here)
        client.order(army, cell=(x, y))
        client.look(x * 256, y * 256, zoomed_out=x % 2)
        theirs, ours = client.check()
        assert theirs == ours
        self.host = guild, army, client

    def subscribe(self):
        """None reads past its first answer."""
        subscriber = self.server.connect_control()
        subscriber.write(b'{"jsonrpc": "2.0", "id": 1, "method": "event.subscribe"}\n')
        subscriber.flush()
        assert "result" in json.loads(subscriber.readline())
        self.subscribers.append(subscriber)
        if len(self.subscribers) > 3:
            self.subscribers.popleft().close()

    def hang_up(self):
        with self.server.connect_control() as hasty:
            hasty.write(b'{"jsonrpc": "2.0", "id": 1, "method": "castle.war", '
                        b'"params": {"seconds": 20}}\n{"jsonrpc": "2.')

    def reload_rules(self):
        for name in "castle", "annex":
            self.call("rules.reload", map=name)

    def reload_maps(self):
        for name in "castle", "annex", "frontier":
            self.call("map.reload", map=name)
        self.call("map.load", path=str(ROOT / "maps/meadow/meadow.tmx"))
        self.call("map.unload", map="meadow")

    def round(self, number):
        """Each step has a period in rounds, and every one is in the first."""
        self.keep_bots_coming()
        for step, period in ((self.edit, 1), (self.visit, 2), (self.spawn, 3), (self.subscribe, 5),
                             (self.campaign, 6), (self.play_instance, 7), (self.hang_up, 11),
                             (self.reload_rules, 23), (self.reload_maps, 61)):
            if number % period == 0:
                step()
                self.done[step.__name__] += 1
        if number % 97 == 4:
            self.drop_bots()
            self.done["swarms_dropped"] += 1

    def stop(self):
        if self.swarm:
            self.swarm.kill()
            self.swarm.communicate()
        for subscriber in self.subscribers:
            subscriber.close()
        for _, guest in self.instances:
            guest.unplug()
        if self.host:
            self.host[2].unplug()
        self.server.stop()
        log = self.server.log()
        assert not re.search("Sanitizer|runtime error", log), log


def run(rounds, seed, bots):
    with tempfile.TemporaryDirectory(prefix="tileward-") as folder:
        churn, samples, began = Churn(Path(folder), seed, bots), [], time.monotonic()
        try:
            for number in range(rounds):
                churn.round(number)
                time.sleep(max(0, began + (number + 1) * ROUND_S - time.monotonic()))
                samples.append(churn.heap_bytes())
            seconds, status = time.monotonic() - began, churn.call("status")
            cores = cpu_seconds(churn.server.process) / seconds
        finally:
            churn.stop()
    tenth = -(-rounds // 10)
    return {"seconds": round(seconds), "server_cores": round(cores, 2), "ticks": status["tick"],
            "events": status["last_event"], "script_errors": status["script_errors"],
            "churn": dict(churn.done), "resident_mb": status["memory_mb"],
            "heap_mb_by_tenth": [round(statistics.median(samples[at:at + tenth]) / 1e6, 2)
                                 for at in range(0, rounds, tenth)],
            "heap_growth_bytes": round(growth(samples)),
            "flat": growth(samples) <= ALLOWED_GROWTH_BYTES}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30, help="longer on a slow machine")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--bots", type=int, default=24, help="in each swarm")
    options = parser.parse_args()
    figures = run(max(1, round(options.minutes * 60 / ROUND_S)), options.seed, options.bots)
    print(json.dumps(figures, indent=2))
    return 0 if figures["flat"] and not figures["script_errors"] else 1


if __name__ == "__main__":
    sys.exit(main())
