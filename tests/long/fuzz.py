#!/usr/bin/python3
"""Runs the fuzz targets under libFuzzer, one after another, and prints their figures as JSON.

Each goes on from the corpus that its last run left in the build folder. A finding is left there
too; once it is mended, add it to tests/fuzz/seeds, so that the tests repeat it."""
import argparse
import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SEEDS = ROOT / "tests/fuzz/seeds"
# The words of a target's dictionary are the string constants in these folders.
VOCABULARIES = {"maps": ["server/map", "server/api"],
                "control": ["server/control", "server/api", "server/app"],
                "frames": ["proto"],
                "recordings": ["server/api"],
                "saves": ["server/save"]}


def write_dictionary(target: str, path: Path) -> None:
    words = {word for folder in VOCABULARIES[target]
             for source in (ROOT / folder).rglob("*.c")
             for text in re.findall(r'"([\w.#|-]+)"', source.read_text(), re.ASCII)
             for word in text.split("|") if 1 < len(word) < 32}
    path.write_text("".join(f'"{word}"\n' for word in ["null", *sorted(words)]))


def bundle_maps(corpus: Path) -> None:
    """Adds the example maps that are small enough, as tests/fuzz/scratch.h describes."""
    for names in ["meadow/meadow.tmx", "meadow/meadow.tsx"], ["caverns/caverns.ldtk"]:
        files = [ROOT / "maps" / name for name in names]
        texts = [re.sub(r"\n\s*", " ", file.read_text()) for file in files]
        (corpus / files[0].stem).write_text(
            "\n".join(f"-- {file.name}\n{text}" for file, text in zip(files, texts)))


def cpu_seconds(process: "subprocess.Popen[bytes]") -> float:
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def fuzz(build: Path, target: str, seconds: float) -> dict[str, object]:
    work = build / "runs" / target
    corpus, log = work / "corpus", work / "log"
    corpus.mkdir(parents=True, exist_ok=True)
    write_dictionary(target, work / "dictionary")
    if target == "maps":
        bundle_maps(corpus)
    seeds = [SEEDS / target, build / "tests/fuzz/seeds" / target]
    with open(log, "w") as output:
        process = subprocess.Popen(
            [build / f"tests/fuzz/fuzz.{target}", f"-dict={work}/dictionary", "-max_len=65536",
             f"-artifact_prefix={work}/", "-timeout=120", "-entropic_scale_per_exec_time=1",
             "-len_control=100", "-print_final_stats=1",
             corpus, *filter(Path.exists, seeds)],
            cwd=ROOT, stderr=output, env={**os.environ, "UBSAN_OPTIONS": "print_stacktrace=1"})
    # By CPU time, so that a busy machine does as much as an idle one.
    used = 0.0
    while process.poll() is None and (used := cpu_seconds(process)) < seconds:
        time.sleep(0.5)
    process.send_signal(signal.SIGUSR1)
    clean = process.wait() == 0
    text = log.read_text(errors="replace")

    def last(pattern: str) -> int:
        return int(["0", *re.findall(pattern, text)][-1])

    return {"clean": clean, "cpu_s": round(used), "executions": last(r"executed_units: (\d+)"),
            "edges": last(r" cov: (\d+)"), "edges_in_program": last(r"\((\d+) inline 8-bit"),
            "corpus": last(r" corp: (\d+)"), "log": str(log)}


def main() -> int:
    targets = list(VOCABULARIES)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", nargs="?", default="all", choices=["all", *targets])
    parser.add_argument("seconds", nargs="?", default=600, type=float,
                        help="of CPU time for each target (default: 600)")
    parser.add_argument("--build", default=ROOT / "build-fuzz", type=Path,
                        help="where ./dev fuzz built the targets")
    options = parser.parse_args()
    figures = {target: fuzz(options.build.resolve(), target, options.seconds)
               for target in targets if options.target in ("all", target)}
    print(json.dumps(figures, indent=2))
    return 0 if all(each["clean"] for each in figures.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
