"""A private PostgreSQL for tests, on loopback, with its files in a temporary folder.

`postgres.py COMMAND...` runs a command with TILEWARD_TEST_POSTGRES set to such a server's URL.
"""
import atexit
import contextlib
import fcntl
import functools
import itertools
import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import PATIENCE_S, TILEWARD, wait_for

for name in [name for name in os.environ if name.startswith("PG")]:
    del os.environ[name]

# Debian keeps the server's programs off the PATH.
PROGRAMS = Path(subprocess.check_output(["pg_config", "--bindir"], text=True).strip())
# It refuses to run as root.
OWNER = pwd.getpwnam("postgres") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
AS_OWNER = ["--reuid", str(OWNER.pw_uid), "--regid", str(OWNER.pw_gid),
            "--clear-groups"] if os.geteuid() == 0 else []
# Without fsync, commits still outlast any kill, though not a power cut.
SETTINGS = {"listen_addresses": "127.0.0.1", "unix_socket_directories": "", "fsync": "off",
            "shared_buffers": "32MB", "dynamic_shared_memory_type": "mmap"}


def as_owner(program, *args):
    """The command dies with the thread that starts it, so a test that is killed leaves nothing."""
    return ["setpriv", *AS_OWNER, "--pdeathsig", "QUIT", PROGRAMS / program, *args]


def own_folder():
    folder = Path(tempfile.mkdtemp(prefix="tileward-postgres-"))
    os.chown(folder, OWNER.pw_uid, OWNER.pw_gid)
    return folder


def template():
    """What initdb makes, which is kept in the build folder."""
    version = subprocess.check_output([PROGRAMS / "postgres", "-V"], text=True).split()[2]
    kept = Path(TILEWARD).parent / f"postgres-{version}"
    with open(f"{kept}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not kept.exists():
            folder = own_folder()
            subprocess.run(as_owner("initdb", "-D", folder, "-U", "tileward", "-A", "trust", "-N",
                                    "-E", "UTF8", "--locale=C", "--wal-segsize=1"),
                           cwd=folder, check=True, stdout=subprocess.DEVNULL)
            shutil.rmtree(f"{kept}.new", ignore_errors=True)
            subprocess.run(["mv", folder, f"{kept}.new"], check=True)
            os.rename(f"{kept}.new", kept)
    return kept


class Postgres:
    """Starts at once. Keyword arguments are the server's settings. Call `close` at the end."""

    def __init__(self, **settings):
        self.settings = SETTINGS | settings
        self.folder = own_folder()
        self.process = None
        self.numbers = itertools.count(1)
        self.password = secrets.token_hex(12)
        subprocess.run(["cp", "-a", template(), self.folder / "data"], check=True)
        subprocess.run(as_owner("postgres", "--single", "-F", "-D", "data",
                                "--log_checkpoints=off", "postgres"),
                       input=f"ALTER ROLE tileward PASSWORD '{self.password}'", text=True,
                       cwd=self.folder, check=True, stdout=subprocess.DEVNULL)
        (self.folder / "data/pg_hba.conf").write_text(
            "host all,replication all 127.0.0.1/32 scram-sha-256\n")
        # This keeps the port from others while the server is down. Both sockets allow sharing.
        self.reservation = socket.socket()
        self.reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.reservation.bind(("127.0.0.1", 0))
        self.port = self.reservation.getsockname()[1]
        self.start()

    def start(self):
        """Returns once it takes connections, on the port that it had before."""
        options = [f"--{key}={value}" for key, value in self.settings.items()]
        status = self.folder / "data/postmaster.pid"
        status.unlink(missing_ok=True)
        with open(self.folder / "log", "a") as log:
            self.process = subprocess.Popen(
                as_owner("postgres", "-D", "data", "-p", str(self.port), *options),
                cwd=self.folder, stdout=log, stderr=log, start_new_session=True)

        def is_ready():
            assert self.process.poll() is None, self.log()
            return status.exists() and status.read_text().rstrip().endswith("ready")
        wait_for(is_ready)

    def end(self, how):
        if self.process.poll() is None:
            self.thaw()
            self.process.send_signal(how)
            self.process.wait(PATIENCE_S)

    def stop(self):
        """A clean shutdown, which ends every session."""
        self.end(signal.SIGINT)

    def kill(self):
        """As a crash: every process exits at once, and the next start recovers from the log."""
        self.end(signal.SIGQUIT)

    def restart(self):
        self.stop()
        self.start()

    def make_replica(self):
        """Copies the data as it is now. The copy learns of nothing later."""
        replica = self.folder / "replica"
        shutil.rmtree(replica, ignore_errors=True)
        command = (["cp", "-a", "data", replica] if self.process.poll() is not None else
                   as_owner("pg_basebackup", "-N", "-c", "fast", "-D", replica, "-d", self.url()))
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)

    def fail_over(self):
        """Crashes, and promotes that replica at the same address."""
        self.kill()
        shutil.rmtree(self.folder / "data")
        (self.folder / "replica").rename(self.folder / "data")
        (self.folder / "data/recovery.signal").touch()
        self.settings |= {"restore_command": "false", "hot_standby": "off"}
        self.start()

    def pids(self):
        pid = self.process.pid
        return [pid, *map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())]

    def signal_all(self, how):
        self.process.send_signal(how)
        for pid in self.pids():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, how)

    def freeze(self):
        """Connections stay open, and nothing is answered until `thaw`."""
        self.signal_all(signal.SIGSTOP)

    def thaw(self):
        self.signal_all(signal.SIGCONT)

    def close(self):
        self.kill()
        self.reservation.close()
        shutil.rmtree(self.folder)

    def log(self):
        return (self.folder / "log").read_text()

    def url(self, database="postgres"):
        return f"postgresql://tileward:{self.password}@127.0.0.1:{self.port}/{database}"

    def database(self, options=""):
        """Makes an empty database, and gives its URL."""
        name = f"game{next(self.numbers)}"
        query(self.url(), f"CREATE DATABASE {name} {options}")
        return self.url(name)


def psql(url):
    return [PROGRAMS / "psql", "-XAtq", "-F", "\t", "-v", "ON_ERROR_STOP=1", "-d", url]


def query(url, sql):
    """Gives the rows, each as a list of texts."""
    result = subprocess.run(psql(url), input=sql, capture_output=True, text=True,
                            timeout=PATIENCE_S)
    assert result.returncode == 0, result.stderr
    return [line.split("\t") for line in result.stdout.splitlines()]


@contextlib.contextmanager
def transaction(url, sql):
    """Runs statements, and holds their locks until the block ends. Then it commits."""
    with subprocess.Popen(psql(url), stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True) as session:
        session.stdin.write(f"BEGIN; {sql};\n\\echo held\n")
        session.stdin.flush()
        assert "held\n" in session.stdout, sql
        yield
        session.communicate("COMMIT;\n")


@functools.cache
def shared():
    """One server for the whole test program."""
    server = Postgres()
    atexit.register(server.close)
    return server


if __name__ == "__main__":
    sys.exit(subprocess.call(sys.argv[1:],
                             env=os.environ | {"TILEWARD_TEST_POSTGRES": shared().url()}))
