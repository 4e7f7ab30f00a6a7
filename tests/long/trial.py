"""A cluster of three nodes under load, for failures to be tried on.

Bots with tickets cross portals between six maps, rules move gold about, a backend writes to each
map through whichever node answers, and another reads the events into a ledger.
"""
import contextlib
import itertools
import json
import random
import signal
import socket
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from cluster import Cluster
from harness import PATIENCE_S, TILEWARD
from ledger import PORTALS, RULES, Ledger, any_write, require, write_maps, write_secret
from postgres import Postgres, transaction

MAPS = ("ash", "bay", "cove", "dell", "elm", "fen")
NODES = "abc"
ANSWER_S = 2  # After this a backend asks another node, though the first may yet act.
WITNESS = """
    CREATE TABLE lapsed (identity text);
    CREATE TABLE trespasses (place text, change text);
    CREATE FUNCTION witness() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN
        INSERT INTO trespasses SELECT TG_TABLE_NAME, TG_OP FROM lapsed
            WHERE identity = current_setting(''application_name'');
        RETURN NULL; END';
    SELECT format('CREATE CONSTRAINT TRIGGER witness AFTER INSERT OR UPDATE OR DELETE ON %I '
                  'INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION witness()', tablename)
        FROM pg_tables WHERE schemaname = 'public' AND tablename NOT IN ('lapsed', 'trespasses')
    \\gexec
"""


def ask(node, method, /, **params):
    """The whole response; or None, if the node is dead or slow."""
    request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX) as control:
        control.settimeout(ANSWER_S)
        control.connect(str(node.control))
        control.sendall(json.dumps(request).encode() + b"\n")
        with control.makefile() as answers:
            line = answers.readline()
        return json.loads(line) if line.endswith("\n") else None
    return None


class Trial:
    """Use it from the main thread, and call `close` at the end."""

    def __init__(self, folder, seed=1, bots=12, settings=()):
        self.seed, self.rng, self.count = seed, random.Random(seed), bots
        self.secret, self.ledger = write_secret(folder), Ledger(MAPS)
        self.database = Postgres()
        self.cluster = Cluster(folder, *write_maps(folder, MAPS), database=self.database, settings=(
            f"auth.secret_file={self.secret}", f"rules.file={RULES}", "player.speed=12",
            "auth.grace_ms=300000", *settings))
        self.numbers, self.refusals = itertools.count(1), Counter()
        self.pool = ThreadPoolExecutor(2 * len(MAPS))
        self.jobs, self.companions = [], []  # Work in the pool: the backends', and a test's own.
        self.halting = threading.Event()
        self.bots = self.report = None
        self.acknowledged, self.crossed_at, self.failovers_s = 0, {}, []

    def start(self):
        for name in NODES:
            self.cluster.start(name)
        self.cluster.settle(len(MAPS))
        self.cluster.sql(WITNESS)
        self.bots = subprocess.Popen(
            [TILEWARD, "bots", "--connect", self.cluster.addresses(), "--count", str(self.count),
             "--seconds", "86400", "--turn-ms", "400", "--seed", str(self.seed),
             "--play", "travel", *(word for x, y in PORTALS for word in ("--portal", f"{x},{y}")),
             "--secret-file", self.secret, "--json"], stdout=subprocess.PIPE, text=True)
        self.wait_for(lambda: len(self.playing()) >= self.count, "the bots to join")
        self.go()
        self.thrive()

    def finish(self, others=0):
        self.thrive()
        self.audit(others)
        self.bots.send_signal(signal.SIGINT)
        self.report = json.loads(self.bots.communicate(timeout=PATIENCE_S)[0])
        require(self.bots.returncode == 0, "the bots report", self.report)

    def close(self):
        self.halting.set()
        if self.bots:
            self.bots.kill()
            self.bots.communicate()
        self.pool.shutdown()
        try:
            self.cluster.close()
        finally:
            self.database.close()

    def call(self, method, /, **params):
        """As a backend would: at any node, and again with the same key until it is answered."""
        if method in ("go", "halt", "audit"):
            params.setdefault("idempotency_key", f"call {next(self.numbers)}")
        deadline, response = time.monotonic() + PATIENCE_S, None
        while time.monotonic() < deadline:
            response = ask(random.choice(list(self.cluster.nodes.values())), method, **params)
            if response and "result" in response:
                return response["result"]
            if response:
                self.refusals[response["error"]["code"], response["error"]["message"]] += 1
            time.sleep(0.05)
        raise AssertionError(f"{method} {params} is never done: {response}")

    def write(self, name, rng):
        while not self.halting.wait(rng.uniform(0, 0.3)):
            method, params = any_write(rng, name, next(self.numbers))
            self.call(method, **params)
            self.ledger.acknowledge(method, params)
            self.acknowledged += 1

    def read(self):
        while not self.halting.wait(0.1):
            for event in self.call("event.list", after=self.ledger.seq):
                self.ledger.read(event)
                if event["type"] == "player.moved":
                    self.crossed_at[event["data"]["name"]] = event["time_ms"] / 1000

    def wait_for(self, condition, what):
        deadline = time.monotonic() + PATIENCE_S
        while not (result := condition()):
            for job in self.jobs + self.companions:
                if job.done():
                    job.result()
            require(time.monotonic() < deadline, "gave up waiting for", what)
            time.sleep(0.05)
        return result

    def playing(self):
        """The names of the players who are connected, by each node's own word."""
        return [player["name"] for node in self.cluster.running()
                for player in (ask(node, "player.list") or {}).get("result", [])
                if not player.get("away")]

    def go(self):
        for name in MAPS:
            self.call("go", map=name, steady=True)
        self.halting.clear()
        self.jobs = [self.pool.submit(self.write, name, random.Random(self.rng.random()))
                     for name in MAPS] + [self.pool.submit(self.read)]

    def holders(self):
        """Waits until every map runs."""
        return self.wait_for(lambda: len(found := self.cluster.holders()) == len(MAPS) and found,
                             "the maps to run")

    def regain_players(self):
        """Waits until every map runs, and every bot has been seen in play since."""
        self.holders()
        seen = set()
        self.wait_for(lambda: seen.update(self.playing()) or len(seen) >= self.count, "every bot")

    def thrive(self):
        """Waits until every map runs, and every bot has gone through a portal since."""
        self.holders()
        since = time.time()
        self.wait_for(lambda: sum(at > since for name, at in list(self.crossed_at.items())
                                  if name.startswith("bot")) == self.count, "every bot to cross")

    def audit(self, others=0):
        """Stops the load. `others` is how many players there are besides the bots."""
        self.halting.set()
        for job in self.jobs:
            job.result()
        # The second round waits for the moves that were under way at the first.
        for name in MAPS * 2:
            self.call("halt", map=name)
        self.wait_for(lambda: len(set(self.playing())) == self.count + others, "every player")
        self.ledger.audit(self.call, self.count + others)

    @contextlib.contextmanager
    def gate(self, table, change, condition, at_commit=False):
        """Holds up each transaction that makes such a change, until the block ends.

        Yields a function that waits for one to be held, and gives its store's identity.
        """
        number = next(self.numbers)
        kind, when = ("CONSTRAINT", "INITIALLY DEFERRED") if at_commit else ("", "")
        waiting = ("SELECT application_name FROM pg_locks JOIN pg_stat_activity USING (pid) "
                   f"WHERE locktype = 'advisory' AND objid = {number} AND NOT granted")
        with transaction(self.cluster.url, f"SELECT pg_advisory_xact_lock({number})"):
            self.cluster.sql(
                f"CREATE FUNCTION gate{number}() RETURNS trigger LANGUAGE plpgsql AS "
                f"'BEGIN PERFORM pg_advisory_xact_lock_shared({number}); RETURN NULL; END'; "
                f"CREATE {kind} TRIGGER gate{number} AFTER {change} ON {table} {when} "
                f"FOR EACH ROW WHEN ({condition}) EXECUTE FUNCTION gate{number}()")
            yield lambda: self.wait_for(lambda: self.cluster.sql(waiting), condition)[0][0]
