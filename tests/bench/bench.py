"""Measures Tileward, with the server on one core and its load on another.

Run it while nothing else does. Figures are medians of interleaved rounds.
"""
import argparse
import os
import secrets
import tempfile
from pathlib import Path

import battle
import calls
import clients
import cluster_load
import conquest
import engine
import land
import loading
import paths
import peers
import players
import rules
import store
import tools
import upkeep

SUITES = {"peers": peers, "players": players, "battle": battle, "conquest": conquest,
          "engine": engine, "paths": paths, "loading": loading, "cluster": cluster_load,
          "tools": tools, "upkeep": upkeep, "store": store, "clients": clients, "calls": calls,
          "rules": rules, "land": land}


def main():
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=", ".join(SUITES))
    parser.add_argument("--quick", action="store_true", help="one short round of the main rows")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=int, default=10, help="of each measurement")
    parser.add_argument("--chart", type=Path, metavar="FILE.svg",
                        help="have the peers suite draw CPU and bytes against players")
    parser.add_argument("--unsaved", action="store_true", help="with no saving and no tickets")
    options = parser.parse_args()
    os.environ.pop("TILEWARD_SECRET", None)
    if not options.unsaved:
        os.environ["TILEWARD_SECRET"] = secrets.token_hex(32)
    if unknown := set(options.suites) - set(SUITES):
        parser.error(f"there is no suite {unknown.pop()}")
    if options.quick:
        options.rounds, options.seconds = 1, 2
    with tempfile.TemporaryDirectory(prefix="tileward-") as folder:
        for name in options.suites or SUITES:
            SUITES[name].run(Path(folder), options)


if __name__ == "__main__":
    main()
