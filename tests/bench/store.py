"""What saving adds to a tick, and what the store takes by itself."""
import subprocess

from common import ROOT, figures_of, print_table, write_map

GAMES = {"15,000 players with tickets and three fields": (15_000, 0),
         "200,000 entities": (0, 200_000)}
TICKS = 160


def time_saving(folder, path, players, entities):
    got = figures_of(ROOT / "build/saving", path, folder / f"saved{players}", players, entities,
                     TICKS)
    return [*(f"{got[key]:.1f} ms" for key in ("step_ms", "save_ms", "save_ms_p99")),
            f"{got['commit_kb'] / 1000:.1f} MB", f"{got['commit_ms']:.0f} ms"]


def run(folder, options):
    if options.quick and not options.suites:
        return
    path = write_map(folder / "saving.tmx", 2048, 0.05)
    print_table(["Walking on a 2,048 × 2,048 map", "A step", "Saving adds", "Its p99",
                 "Each commit", "To write it"],
                [[title, *time_saving(folder, path, *GAMES[title])]
                 for title in list(GAMES)[:1 if options.quick else None]])
    subprocess.run([ROOT / "build/store_times", folder / "store", folder / "copy"], check=True)
    print()
