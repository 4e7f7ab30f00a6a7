"""A real cluster on loopback: one database of a private PostgreSQL, and any number of nodes."""
import signal
import socket

import postgres
from harness import PATIENCE_S, Case, Server, wait_for

# The lease is long, so that no node loses it just because the machine is busy. A test that waits
# for one to run out sets its own.
SETTINGS = ("io.threads=1", "limits.shed_load=false", "cluster.lease_ms=30000")


def reserve_port():
    """A socket that keeps its port from strangers while the node that listens there is down."""
    reservation = socket.socket()
    reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    reservation.bind(("127.0.0.1", 0))
    return reservation


class Node(Server):
    def __init__(self, name, folder, *args):
        self.name, self.frozen = name, False
        super().__init__(folder, *args)

    def is_running(self):
        return self.process.poll() is None and not self.frozen

    def maps(self):
        return self.call("status")["maps"]

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.rpc.close()

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)
        self.frozen = True

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)
        self.frozen = False

    def wait(self):
        """For a node that has been told to go. Fails unless it exits cleanly."""
        assert self.process.wait(PATIENCE_S) == 0, self.log()
        self.rpc.close()


class Cluster:
    """Every node is given `args` and `settings`. Call `close` at the end.

    Tests that stop the database bring a Postgres of their own; others share one.
    """

    def __init__(self, folder, *args, settings=(), database=None):
        self.folder, self.args, self.settings = folder, args, (*SETTINGS, *settings)
        self.database = database or postgres.shared()
        self.url = self.database.database()
        self.nodes, self.ports = {}, {}

    def start(self, name, *settings, args=None):
        """A name that has been used before gets the same ports again."""
        if name not in self.ports:
            self.ports[name] = reserve_port(), reserve_port()
            (self.folder / name).mkdir()
        game, http = (f"127.0.0.1:{each.getsockname()[1]}" for each in self.ports[name])
        settings = (*self.settings, f"cluster.node={name}", *settings)
        node = Node(name, self.folder / name, *(self.args if args is None else args),
                    "--listen", game, "--http", http, "--data", self.url,
                    *(word for setting in settings for word in ("--set", setting)))
        self.nodes[name] = node
        return node

    def running(self):
        return [node for node in self.nodes.values() if node.is_running()]

    def addresses(self):
        return ",".join(node.address for node in self.running())

    def holders(self):
        """The node that runs each map, by the word of those that are neither dead nor frozen."""
        return {name: node for node in self.running() for name in node.maps()}

    def holder(self, name):
        """Waits until a node runs the map."""
        return wait_for(lambda: self.holders().get(name))

    def settle(self, count):
        """Waits until that many maps run, in even shares, and gives their holders."""
        def even():
            holders = self.holders()
            shares = [list(holders.values()).count(node) for node in self.running()]
            return len(holders) == count and max(shares) - min(shares) <= 1 and holders
        return wait_for(even)

    def call(self, method, /, **params):
        """Calls the node that runs the map in `params`."""
        return self.holder(params["map"]).call(method, **params)

    def sql(self, text):
        return postgres.query(self.url, text)

    def logs(self):
        return "".join(f"--- {name}\n{node.log()}" for name, node in self.nodes.items())

    def close(self):
        """Fails if a node has died by itself, or does not exit cleanly."""
        try:
            left = [node for node in self.nodes.values() if not node.rpc.closed]
            for node in left:
                node.thaw()
                node.process.terminate()
            for node in left:
                node.wait()
        finally:
            for node in self.nodes.values():
                node.kill()
            for pair in self.ports.values():
                for reservation in pair:
                    reservation.close()


class ClusterCase(Case):
    def cluster(self, *args, nodes="ab", **options):
        """Starts a node for each name in `nodes`. The rest is as for Cluster."""
        cluster = Cluster(self.folder, *args, **options)
        self.addCleanup(cluster.close)
        for name in nodes:
            cluster.start(name)
        return cluster
