"""The short form of tests/long/soak.py. It is over before memory has settled."""
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "long"))
import soak  # noqa: E402


class Soak(unittest.TestCase):
    def test_every_kind_of_churn_leaves_no_report_and_no_leak(self):
        figures = soak.run(rounds=8, seed=1, bots=4)
        self.assertEqual(figures["script_errors"], 0)
        self.assertEqual(figures["churn"]["play_instance"], 2)
        self.assertGreater(min(figures["heap_mb_by_tenth"]), 1)

    def test_a_slow_leak_shows_through_warming_up_and_spikes(self):
        heap = [min(at, 200) * 10000 + (at % 7 == 0) * 5000000 for at in range(900)]
        self.assertEqual(soak.growth(heap), 0)
        leaky = [size + at * 1000 for at, size in enumerate(heap)]
        self.assertGreater(soak.growth(leaky), soak.ALLOWED_GROWTH_BYTES)


if __name__ == "__main__":
    unittest.main()
