#!/usr/bin/python3
"""Kills, freezes and restarts a loaded cluster's nodes and its database, and audits the game.

TILEWARD names the program.
"""
import argparse
import contextlib
import json
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from ledger import require  # noqa: E402
from trial import MAPS, NODES, Trial, ask  # noqa: E402

# What docs/cluster.md promises, with the default lease.
FAILOVER_S, SHORT_OUTAGE_S = 10, 3.5


def victim(trial):
    return trial.rng.choice(list(trial.holders().values()))


def kill(trial):
    node = victim(trial)
    began = time.monotonic()
    node.kill()
    trial.regain_players()
    trial.failovers_s.append(time.monotonic() - began)
    trial.cluster.start(node.name)


def crash(trial):
    """Its supervisor starts it again at once, while its last session still stands."""
    node = victim(trial)
    node.kill()
    trial.cluster.start(node.name)


def identity_of(trial, node):
    query = f"SELECT identity FROM nodes WHERE name = '{node.name}'"
    return trial.wait_for(lambda: trial.cluster.sql(query), "a session")[0][0]


def outlast(trial, node, identity):
    """Once its maps are with others, any row that it commits is noted, in whichever table."""
    trial.thrive()
    trial.cluster.sql(f"INSERT INTO lapsed VALUES ('{identity}')")
    node.thaw()
    trial.wait_for(lambda: identity_of(trial, node) != identity, "it to join again")
    trial.holders()
    written = trial.cluster.sql("SELECT * FROM trespasses")
    require(not written, "the frozen node has written to", written)


def freeze(trial):
    node = victim(trial)
    node.freeze()
    outlast(trial, node, identity_of(trial, node))


def freeze_in_commit(trial):
    """It has written its records and passed the fence, holds their locks, and lacks only COMMIT."""
    def freeze_at_gate():
        with trial.gate("records", "INSERT OR UPDATE", f"NEW.scope = '{trial.rng.choice(MAPS)}'") \
                as held:
            identity = held()
            names = trial.cluster.sql(f"SELECT name FROM nodes WHERE identity = '{identity}'")
            if not names:  # A slow machine has cost it its session already.
                return None
            node = trial.cluster.nodes[names[0][0]]
            node.freeze()
            return node, identity

    outlast(trial, *trial.wait_for(freeze_at_gate, "a commit"))


@contextlib.contextmanager
def sessions_kept(trial):
    query = "SELECT session FROM nodes ORDER BY 1"
    before = trial.cluster.sql(query)
    yield
    trial.thrive()
    require(trial.cluster.sql(query) == before, "a short outage has cost a node its maps")


def restart_database(trial):
    with sessions_kept(trial):
        trial.database.kill()
        trial.database.start()


def pause_database(trial):
    with sessions_kept(trial):
        trial.database.freeze()
        time.sleep(SHORT_OUTAGE_S)
        trial.database.thaw()


def stop_all_maps(trial):
    def has_stopped(node):
        status = (ask(node, "status") or {}).get("result")
        return status and (status["cluster"]["state"], status["maps"]) == ("rejoining", [])

    trial.wait_for(lambda: all(map(has_stopped, trial.cluster.running())), "the maps to stop")


def lose_database(trial):
    trial.database.kill()
    stop_all_maps(trial)
    trial.database.start()


def freeze_database(trial):
    """As when the network fails: no connection is closed, and nothing is answered."""
    trial.database.freeze()
    stop_all_maps(trial)
    trial.database.thaw()


def move(trial, name=None):
    holders, name = trial.holders(), name or trial.rng.choice(MAPS)
    trial.call("map.move", map=name,
               node=trial.rng.choice([each for each in NODES if each != holders[name].name]))


def drain(trial, node=None):
    node = node or victim(trial)
    node.call("drain")
    node.wait()
    trial.cluster.start(node.name)


def roll(trial):
    for name in NODES:
        trial.cluster.nodes[name].stop()
        trial.cluster.start(name)


FAULTS = {each.__name__: each for each in (
    kill, crash, freeze, freeze_in_commit, restart_database, pause_database, lose_database,
    freeze_database, move, drain, roll)}


def deal(rng, faults):
    """Each is tried once before any is tried again."""
    while True:
        yield from rng.sample(faults, len(faults))


def run(rounds, seed, bots, faults):
    began, tried = time.monotonic(), Counter()
    with tempfile.TemporaryDirectory(prefix="tileward-") as folder, contextlib.closing(
            Trial(Path(folder), seed, bots, settings=["cluster.lease_ms=6000"])) as trial:
        trial.start()
        for number, fault in zip(range(rounds), deal(trial.rng, faults)):
            tried[fault] += 1
            try:
                time.sleep(trial.rng.uniform(0, 0.5))
                FAULTS[fault](trial)
                trial.thrive()
                trial.audit()
                trial.go()
            except AssertionError as failure:
                print(trial.cluster.logs(), file=sys.stderr)
                raise AssertionError(f"seed {seed}, round {number}, {fault}: {failure}") from None
        trial.finish()
    failover_s = round(max(trial.failovers_s, default=0), 1)
    require(failover_s <= FAILOVER_S, "a killed node's players were out for", failover_s, "s")
    return {"seed": seed, "faults": tried, "writes_acknowledged": trial.acknowledged,
            "events": trial.ledger.seq, "gold_moves": trial.ledger.counts["gold"],
            **{key: trial.report[key] for key in ("handoffs", "failovers")},
            "longest_failover_s": failover_s, "seconds": round(time.monotonic() - began)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=2 * len(FAULTS))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--bots", type=int, default=60)
    parser.add_argument("--faults", nargs="+", choices=FAULTS, default=list(FAULTS))
    print(json.dumps(run(**vars(parser.parse_args()))))
