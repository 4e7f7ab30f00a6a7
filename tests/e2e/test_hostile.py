"""The short form of tests/long/hostile.py."""
import json
import os
import subprocess
import sys
import unittest
from pathlib import Path


class HostileTest(unittest.TestCase):
    def test_honest_bots_see_nothing_wrong_and_memory_stays_bounded(self):
        # The sanitizer would hold on to freed memory, which is not the server's doing.
        options = os.environ.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=1"
        result = subprocess.run(
            [sys.executable, "-B", Path(__file__).parents[1] / "long" / "hostile.py",
             "--bots", "40", "--hostile", "20", "--rounds", "1", "--seconds", "1", "--size", "64",
             "--set", "limits.shed_load=false", "--set", "limits.handshake_ms=2000"],
            capture_output=True, text=True, timeout=280,
            env={**os.environ, "ASAN_OPTIONS": options})
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        figures = json.loads(result.stdout)
        for each in figures["rounds"]:
            self.assertEqual([each["joined"], each["dropped"], each["mismatches"]], [40, 0, 0])
            self.assertGreater(each["checks"], 0)
        for reason in ("too_fast", "protocol", "timeout"):
            self.assertGreater(figures["drops"][reason], 0)
        memory_mb = figures["memory_mb"]
        self.assertLess(memory_mb["with"][0] - memory_mb["without"][0], 32)


if __name__ == "__main__":
    unittest.main()
