"""The cluster of tests/long/trial.py as a test case, with one player whom a test can watch."""
import sys
import threading
from pathlib import Path

import tileward_pb2 as pb
from follower import Follower
from harness import Case, run

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "long"))
from trial import Trial  # noqa: E402


class Ada(Follower):
    """She has the rules count, over and over, on a thread of her own."""

    def __init__(self, trial):
        ticket = run("token", "ada", "--name", "ada", "--secret-file", trial.secret).stdout.strip()
        super().__init__([node.port for node in trial.cluster.running()], ticket=ticket)
        self.trial, self.leaving, self.job = trial, False, None
        self.redirected, self.may_follow = threading.Event(), threading.Event()
        self.may_follow.set()
        self.wait("reset")
        self.job = trial.pool.submit(self.count)
        trial.companions.append(self.job)

    def move_on(self, goodbye):
        if goodbye and goodbye.reason == pb.REASON_REDIRECTED:
            self.redirected.set()
            self.may_follow.wait()
        super().move_on(goodbye)

    def count(self):
        while not self.leaving:
            self.tell("count", {})
            self.until(lambda message: message.advance or message.HasField("reset"))

    def counts(self):
        return [data for name, data in self.customs if name == "counted"]

    def plays(self):
        """Waits until she has been answered anew, and gives the map that answered."""
        before = len(self.counts())
        return self.trial.wait_for(lambda: self.counts()[before + 2:], "Ada to play")[-1]["map"]

    def leave(self):
        self.leaving = True
        self.may_follow.set()
        self.job.exception()
        self.close()


class LoadedCluster(Case):
    def begin(self, *settings):
        self.trial = Trial(self.folder, bots=9, settings=settings)
        self.addCleanup(self.trial.close)
        self.cluster = self.trial.cluster
        return self.trial

    def add_ada(self):
        ada = Ada(self.trial)
        self.addCleanup(ada.leave)
        return ada
