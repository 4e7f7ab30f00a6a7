"""The short form of tests/long/failures.py, and what must lose nothing at all."""
import unittest

from harness import Server, run
from loaded_cluster import LoadedCluster

import failures
from trial import MAPS


class Failures(LoadedCluster):
    def test_nodes_that_die_or_freeze_and_a_long_outage_lose_nothing_acknowledged(self):
        trial = self.begin("cluster.lease_ms=3000")
        trial.start()
        for fault in (failures.kill, failures.freeze_in_commit, failures.freeze_database):
            fault(trial)
            trial.thrive()
        for node in self.cluster.running():
            self.assertRegex(node.log(), "error: this node has lost its place.* stops its")
        trial.finish()
        for load in ("handoffs", "failovers"):
            self.assertGreater(trial.report[load], 0)
        self.assertGreater(trial.acknowledged, 0)

    def test_moves_drains_and_a_short_outage_set_nothing_back(self):
        trial = self.begin()
        trial.start()
        ada = self.add_ada()
        home = ada.plays()

        resets = ada.resets
        failures.restart_database(trial)
        self.assertEqual(ada.resets, resets)

        failures.move(trial, home)
        ada.plays()
        failures.drain(trial, self.cluster.holder(home))
        ada.plays()
        failures.roll(trial)
        ada.plays()
        self.assertGreaterEqual(ada.resets, resets + 3)
        counts = [(each["here"], each["own"]) for each in ada.counts()]
        self.assertEqual(counts, sorted(set(counts)))
        self.assertEqual([here for here, _ in counts], [own for _, own in counts])
        trial.finish(others=1)
        self.assertEqual(trial.ledger.counts["player.left"], 0)

    def test_a_game_that_is_copied_from_sqlite_goes_on_in_a_cluster(self):
        trial = self.begin()
        sets = [word for each in self.cluster.settings for word in ("--set", each)]
        alone = Server(self.folder, *self.cluster.args, "--data", self.folder / "data", *sets)
        self.addCleanup(alone.stop)
        for name in MAPS:
            alone.call("go", map=name)
        run("bots", "--connect", alone.address, "--count", trial.count, "--seconds", 1,
            "--turn-ms", 100, "--secret-file", trial.secret)
        for name in MAPS:
            alone.call("pay", map=name, write=-1 - MAPS.index(name), idempotency_key=name)
        trial.ledger.catch_up(alone.call)
        self.assertEqual(len(trial.ledger.id_of), trial.count)
        alone.stop()

        copied = run("data", "copy", self.folder / "data", self.cluster.url)
        self.assertEqual(copied.returncode, 0, copied.stderr)
        trial.start()
        trial.call("pay", map=MAPS[0], write=-1, idempotency_key=MAPS[0])
        trial.finish()


if __name__ == "__main__":
    unittest.main()
