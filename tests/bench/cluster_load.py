"""Three nodes and a PostgreSQL that syncs: handoffs, failover, and the load on the database."""
import contextlib
import json
import os
import secrets
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from common import ROOT, TILEWARD, map_object, print_table, scatter, write_cells

os.environ.setdefault("TILEWARD", str(TILEWARD))
sys.path.insert(0, str(ROOT / "tests/e2e"))
import harness  # noqa: E402
from cluster import Cluster  # noqa: E402
from postgres import Postgres  # noqa: E402

MAPS, SIZE = 6, 128
PORTALS = [(64.5, 64.5), (32.5, 32.5), (96.5, 32.5), (32.5, 96.5), (96.5, 96.5)]
HANDOFF_MS, FAILOVER_S = 250, 10  # The targets.
WARM_UP_S = 5  # A walker's body is written once in four seconds.
# A connection reports its counts up to a second late, which the two readings share.
COUNTS = ("SELECT xact_commit + xact_rollback, tup_inserted + tup_updated + tup_deleted, "
          "pg_current_wal_lsn() - '0/0', (SELECT coalesce(max(seq), 0) FROM events) "
          "FROM pg_stat_database WHERE datname = current_database()")


class Workload(NamedTuple):
    players: int
    play: str = "walk"
    kills: bool = False

    @property
    def label(self):
        doing = "walking" if self.play == "walk" else "crossing portals"
        return f"{self.players:,} {doing}" if self.players else "None"


def write_maps(folder, with_portals):
    """They are all spawn, and each has a portal to each of the others."""
    for number in range(MAPS):
        objects = [map_object(0, 0, SIZE, SIZE, name="spawn")]
        for step, (x, y) in enumerate(PORTALS if with_portals else [], 1):
            link = f'<property name="to_map" value="m{(number + step) % MAPS}"/>'
            objects.append(map_object(x - 1.5, y - 1.5, 3, 3, kind="portal").replace(
                "/>", f"><properties>{link}</properties></object>"))
        yield write_cells(folder / f"m{number}.tmx", SIZE, scatter(SIZE, 0), objects)


def write_tickets(path, count, secret):
    """They spread the players evenly over the maps."""
    path.write_text("".join(
        harness.run("token", *(f"p{each}" for each in range(number, count, MAPS)), "--map",
                    f"m{number}", "--secret-file", secret).stdout for number in range(MAPS)))
    return path


def cpu_seconds(pid):
    """With that of its children that have ended."""
    with contextlib.suppress(OSError):
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
    return 0


def load_on(cluster, seconds):
    """Each figure is for a second."""
    def read():
        cpu = sum(map(cpu_seconds, cluster.database.pids()))
        return [time.monotonic(), *map(float, cluster.sql(COUNTS)[0]), cpu]

    before = read()
    time.sleep(seconds)
    wall, *amounts = (now - then for now, then in zip(read(), before))
    return {name: amount / wall
            for name, amount in zip(("transactions", "rows", "wal", "events", "cpu"), amounts)}


def play(cluster, workload, tickets, seconds):
    portals = [word for x, y in PORTALS for word in ("--portal", f"{x},{y}")]
    with subprocess.Popen(
            [harness.TILEWARD, "bots", "--connect", cluster.addresses(), "--tickets", tickets,
             "--count", str(workload.players), "--seconds", str(WARM_UP_S + seconds + 1), "--json",
             "--play", workload.play, *(portals if workload.play == "travel" else [])],
            stdout=subprocess.PIPE) as bots:
        harness.wait_for(lambda: bots.poll() is not None or workload.players <= sum(
            node.call("status")["players"] for node in cluster.running()))
        time.sleep(WARM_UP_S)
        if workload.kills:
            cluster.nodes["a"].kill()
        figures = load_on(cluster, seconds)
        report = json.loads(bots.communicate()[0])
    if bots.returncode:
        sys.exit(f"{workload.label}: {report}")
    return {**figures, **report["handoff_ms"], "gap": report["longest_gap_ms"],
            "handoffs": report["handoffs"], "failovers": report["failovers"]}


def measure(parent, workload, seconds):
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=parent)))
        secret = folder / "secret"
        secret.write_text(secrets.token_hex(32))
        secret.chmod(0o600)
        database = Postgres(fsync="on", shared_buffers="128MB", max_wal_size="1GB")
        stack.callback(database.close)
        cluster = Cluster(folder, *write_maps(folder, workload.play == "travel"), database=database,
                          settings=(f"auth.secret_file={secret}", "cluster.lease_ms=6000"))
        stack.callback(cluster.close)
        for name in "abc":
            cluster.start(name)
        cluster.settle(MAPS)
        if not workload.players:
            return load_on(cluster, seconds)
        return play(cluster, workload, write_tickets(folder / "tickets", workload.players, secret),
                    seconds)


def run(folder, options):
    """One long round, since these are counts, and percentiles of thousands of handoffs."""
    crossing = Workload(1000, "travel")
    loads = [crossing] if options.quick else [Workload(0), Workload(1000), Workload(5000), crossing]
    results = {each: measure(folder, each, 2 * options.seconds) for each in loads}
    print_table(["Players", "Events/s", "Transactions/s", "Rows written/s", "WAL kB/s",
                 "Database's cores"],
                [[each.label, *(f"{got[key]:,.0f}" for key in ("events", "transactions", "rows")),
                  f"{got['wal'] / 1000:,.0f}", f"{got['cpu']:.3f}"]
                 for each, got in results.items()])
    got = results[crossing]
    killed = measure(folder, crossing._replace(kills=True), FAILOVER_S)
    print_table(["", "Handoffs", "Handoff p50, p99, max (ms)", "Players who failed over",
                 "The last played again in (s)"],
                [["Target", "", f"p99 under {HANDOFF_MS}", "", FAILOVER_S],
                 ["Measured", f"{got['handoffs']:,.0f}",
                  f"{got['p50']:.0f}, {got['p99']:.0f}, {got['max']:.0f}",
                  f"{killed['failovers']:,.0f}", f"{killed['gap'] / 1000:.1f}"]])
    if got["p99"] >= HANDOFF_MS or killed["gap"] > 1000 * FAILOVER_S:
        sys.exit("the cluster has missed a target")
