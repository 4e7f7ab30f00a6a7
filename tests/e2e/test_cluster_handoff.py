"""Stops a handoff at each of its steps, and there kills either node or the database.

Each step yields with the handoff held, and lets it go on afterwards, if anything is left of it.
"""
import contextlib
import json
import unittest

from loaded_cluster import LoadedCluster

from trial import MAPS

LEAVES = "NEW.account = 'ada' AND OLD.node <> 0 AND NEW.node = 0"
ARRIVES = "NEW.account = 'ada' AND OLD.node = 0 AND NEW.node <> 0"


class Handoff(LoadedCluster):
    def setUp(self):
        super().setUp()
        self.begin().start()
        self.ada = self.add_ada()

    def set_out(self):
        self.trial.pool.submit(self.source.ctl, "player.move", f"id={self.ada.player.id}",
                               f"to={self.goal}")

    @contextlib.contextmanager
    def held_at(self, *gate, **options):
        with self.trial.gate(*gate, **options) as held:
            self.set_out()
            held()
            yield

    @contextlib.contextmanager
    def unheard_by(self, node, condition):
        """The transaction is committed, but the node has yet to read the answer."""
        row = "SELECT xmin FROM players WHERE account = 'ada'"
        with self.held_at("players", "UPDATE", condition, at_commit=True):
            node.freeze()
            before = self.cluster.sql(row)
        self.trial.wait_for(lambda: self.cluster.sql(row) != before, "the commit")
        yield
        node.thaw()

    def source_commits(self):
        return self.held_at("players", "UPDATE", LEAVES)

    def source_has_committed(self):
        return self.unheard_by(self.source, LEAVES)

    @contextlib.contextmanager
    def client_is_redirected(self):
        self.ada.may_follow.clear()
        self.ada.redirected.clear()
        self.set_out()
        self.trial.wait_for(self.ada.redirected.is_set, "the redirect")
        yield
        self.ada.may_follow.set()

    def destination_claims(self):
        return self.held_at("players", "UPDATE", ARRIVES)

    def destination_has_claimed(self):
        return self.unheard_by(self.destination, ARRIVES)

    def destination_commits(self):
        moved = {"type": "player.moved", "map": self.goal, "data": {"name": "ada"}}
        return self.held_at("events", "INSERT", f"NEW.event::jsonb @> '{json.dumps(moved)}'")

    def try_at(self, step, target):
        holders, home = self.cluster.settle(len(MAPS)), self.ada.plays()
        self.source = holders[home]
        self.goal = next(name for name in MAPS if holders[name] is not self.source)
        self.destination = holders[self.goal]
        victim = self.trial.database if target == "database" else getattr(self, target)
        with step():
            victim.kill()
            if target != "database":  # The lease is long, so that only this ends it.
                self.cluster.sql(f"UPDATE nodes SET expires = now() WHERE name = '{victim.name}'")
        if target == "database":
            victim.start()
        else:
            self.cluster.start(victim.name)
        is_undone = step == self.source_commits and target == "source"
        self.trial.wait_for(lambda: self.ada.plays() == (home if is_undone else self.goal),
                            f"Ada, after {target} was killed as {step.__name__}")

    def test_players_and_gold_are_conserved_whatever_dies_at_whatever_step(self):
        for target in ("source", "destination", "database"):
            for step in (self.source_commits, self.source_has_committed, self.client_is_redirected,
                         self.destination_claims, self.destination_has_claimed,
                         self.destination_commits):
                self.try_at(step, target)
        self.trial.finish(others=1)
        self.assertEqual(self.trial.ledger.counts["player.left"], 0)


if __name__ == "__main__":
    unittest.main()
