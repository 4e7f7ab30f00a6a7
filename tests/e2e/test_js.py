"""The TypeScript client. Its tests are in clients/js/test, and start servers of their own."""
import os
import subprocess
import unittest
from pathlib import Path

from harness import PATIENCE_S, TILEWARD

PACKAGE = Path(__file__).parents[2] / "clients/js"


class TypeScriptClient(unittest.TestCase):
    def test_the_package(self):
        subprocess.run(["npm", "--silent", "test"], cwd=PACKAGE, check=True, timeout=4 * PATIENCE_S,
                       env={**os.environ, "TILEWARD": TILEWARD})


if __name__ == "__main__":
    unittest.main()
