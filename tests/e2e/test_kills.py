"""The short form of tests/long/kills.py."""
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "long"))
import kills  # noqa: E402


class Kills(unittest.TestCase):
    def test_nothing_acknowledged_is_lost_and_nothing_is_half_done(self):
        figures = kills.run(kills=8, seed=1, bots=8)
        for load in ("writes_acknowledged", "gold_moves", "moves_between_maps"):
            self.assertGreater(figures[load], 0, figures)


if __name__ == "__main__":
    unittest.main()
