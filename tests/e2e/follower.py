"""The stock client in a cluster: it follows redirects and failover, as docs/protocol.md says."""
import contextlib
import itertools
import time

import tileward_pb2 as pb
from harness import PATIENCE_S
from stock_client import Client, dial, read_message

SILENCE_S, RETRY_S = 3, 0.1
PASSING = (pb.REASON_REDIRECTED, pb.REASON_UNAVAILABLE, pb.REASON_SHUTDOWN, pb.REASON_TIMEOUT)


def port_of(node):
    host, _, port = node.address.rpartition(":")
    assert host == "127.0.0.1", f"a test's nodes are on loopback, and {node} is not"
    return int(port)


class Follower(Client):
    """It moves on only while it reads, and does not send again what a lost node was sent.

    `port` is where it is now, `redirects` lists those that it was given, and `goodbyes` the reasons
    for which it has moved on, with None for a connection that broke or fell silent."""

    def __init__(self, ports, terrain_cache_size=256, **fields):
        self.ports, self.redirects, self.goodbyes = list(ports), [], []
        self.cache_size, self.turns = terrain_cache_size, itertools.count(1)
        self.papers = [fields]  # The last is shown, until it is refused.
        self.port, self.inside = self.ports[0], False
        super().__init__(self.port, hello=False)
        self.greet()

    def greet(self):
        self.send(hello=pb.Hello(version=1, terrain_cache_size=self.cache_size,
                                 cached_terrain=list(self.terrains)[::-1][:self.cache_size][::-1],
                                 **self.papers[-1]))

    def send(self, **body):
        with contextlib.suppress(OSError):  # The next read finds out why.
            super().send(**body)

    def read(self):
        deadline = time.monotonic() + PATIENCE_S
        while time.monotonic() < deadline:
            try:
                self.socket.settimeout(SILENCE_S)
                message = read_message(self.stream)
            except OSError:
                message = None
            if message is None:
                self.move_on(None)
            elif message.HasField("goodbye") and self.gets_past(message.goodbye.reason):
                self.apply(message)
                self.move_on(message.goodbye)
            else:
                return message
        raise AssertionError(f"no node took the client back, after {self.goodbyes[-5:]}")

    def gets_past(self, reason):
        return reason in PASSING or reason == pb.REASON_UNAUTHORIZED and len(self.papers) > 1

    def apply(self, message):
        super().apply(message)
        self.ports += [port for node in message.welcome.nodes
                       if (port := port_of(node)) not in self.ports]
        self.inside |= message.HasField("reset")
        if self.inside:
            self.papers = [{"resume_key": self.welcome.resume_key}]

    def move_on(self, goodbye):
        reason, was_inside, self.inside = goodbye and goodbye.reason, self.inside, False
        self.goodbyes.append(reason)
        if reason == pb.REASON_REDIRECTED:
            self.redirects.append(goodbye.redirect)
            self.port = port_of(goodbye.redirect.node)
            if goodbye.redirect.ticket:
                self.papers[1:] = [{"ticket": goodbye.redirect.ticket}]
        elif reason == pb.REASON_UNAUTHORIZED:
            self.papers.pop()
        else:
            self.port = self.ports[next(self.turns) % len(self.ports)]
            time.sleep(0 if was_inside else RETRY_S)
        self.unplug()
        with contextlib.suppress(OSError):  # The closed socket then fails the next read.
            self.socket = dial(self.port, None)
            self.stream = self.socket.makefile("rb")
            self.greet()


def follow(case, *servers, **fields):
    """Joins at the first server, or wherever that sends it. `fields` are those of a Hello."""
    client = Follower([server.port for server in servers], **fields)
    case.addCleanup(client.close)
    client.wait("reset")
    return client
