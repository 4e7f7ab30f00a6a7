#!/usr/bin/python3
"""Checkpoints and restores games at random ticks, beside games that run straight on.

It is tests/game/test_checkpoint.c at length, and prints its figures as JSON.
"""
import argparse
import json
import os
import re
import subprocess
import sys


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build-asan/tests/game.checkpoint")
    parser.add_argument("--seeds", type=int, default=8, help="for each of the three scenes")
    parser.add_argument("--ticks", type=int, default=3000, help="in each game")
    parser.add_argument("--damages", type=int, default=2000, help="checkpoints with a bit flipped")
    options = parser.parse_args()
    settings = {f"TW_TEST_{key.upper()}": str(getattr(options, key))
                for key in ("seeds", "ticks", "damages")}
    run = subprocess.run([options.program], env=os.environ | settings, text=True,
                         stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    games = re.findall(r"^(\d+) ticks, (\d+) restores$", run.stdout, re.MULTILINE)
    if run.returncode:
        print(run.stdout.partition("LeakSanitizer")[0][-4000:], file=sys.stderr)
    print(json.dumps({"passed": run.returncode == 0, "games": len(games),
                      "ticks": sum(int(ticks) for ticks, _ in games),
                      "restores": sum(int(restores) for _, restores in games),
                      "damaged": options.damages}))
    return 1 if run.returncode else 0


if __name__ == "__main__":
    sys.exit(main())
