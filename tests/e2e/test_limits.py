"""A bad client is dropped with a reason, and the others do not notice."""
import contextlib
import itertools
import json
import signal
import time
import unittest

import tileward_pb2 as pb
from harness import Case, wait_for
from stock_client import connect, frame, join, read_message

HELLO = frame(pb.ClientMessage(hello=pb.Hello(version=1)))


def hello(**fields):
    return frame(pb.ClientMessage(hello=pb.Hello(**{"version": 1, **fields})))


class Limits(Case):
    def test_each_offence_gets_its_reason(self):
        server = self.serve()
        honest = join(self, server)
        offences = [
            (hello(version=99), pb.REASON_VERSION),
            (hello(name="x" * 33), pb.REASON_PROTOCOL),
            (hello(name="a\ninfo: forged"), pb.REASON_PROTOCOL),
            (hello(name="é").replace(b"\xc3", b"\xff"), pb.REASON_PROTOCOL),
            (hello(terrain_cache_size=9999), pb.REASON_PROTOCOL),
            (hello(map="nowhere\ninfo: forged"), pb.REASON_REFUSED),
            (b"\x00", pb.REASON_PROTOCOL),
            (HELLO + HELLO, pb.REASON_PROTOCOL),
            (HELLO + b"\x02\xff\xff", pb.REASON_PROTOCOL),
            (HELLO + frame(pb.ClientMessage(request=9)), pb.REASON_PROTOCOL),
            (b"\x81\x80\x01", pb.REASON_TOO_LARGE),
            (b"\xff" * 12, pb.REASON_TOO_LARGE),
            (HELLO + bytes(5000), pb.REASON_TOO_FAST),
            (HELLO + frame(pb.ClientMessage(request=pb.REQUEST_CHECKSUM)) * 40, pb.REASON_TOO_FAST),
            (HELLO + frame(pb.ClientMessage(request=pb.REQUEST_RESYNC)) * 10, pb.REASON_TOO_FAST),
        ]
        for data, reason in offences:
            with self.subTest(data=data[:40]):
                client = connect(self, server, hello=False)
                client.socket.sendall(data)
                goodbye = client.wait("goodbye")
                self.assertEqual(goodbye.reason, reason, goodbye.text)
                self.assertTrue(goodbye.text)
                self.assertIsNone(read_message(client.stream))
                honest.send()
        self.assertEqual(*honest.check())
        wait_for(lambda: server.call("status")["connections"] == 1)
        self.assertEqual(sum(server.call("status")["drops"].values()), len(offences))
        self.assertNotIn("\ninfo: forged", server.log())

    def test_silence_times_out(self):
        server = self.serve("limits.handshake_ms=200", "limits.idle_ms=300")
        for data in (b"", HELLO[:3], HELLO):
            client = connect(self, server, hello=False)
            client.socket.sendall(data)
            self.assertEqual(client.wait("goodbye").reason, pb.REASON_TIMEOUT)

    def test_connections_are_capped(self):
        server = self.serve("limits.connections=2")
        first, _ = join(self, server), join(self, server)
        self.assertEqual(connect(self, server).wait("goodbye").reason, pb.REASON_FULL)
        first.close()
        wait_for(lambda: server.call("status")["connections"] == 1)
        self.assertTrue(join(self, server).me)

    def test_an_overloaded_server_degrades_in_order_and_keeps_its_players(self):
        server = self.serve("limits.shed_load=true", "limits.handshake_ms=1000",
                            "limits.idle_ms=600000")
        player = join(self, server)

        def starve():
            server.process.send_signal(signal.SIGSTOP)
            time.sleep(0.5)
            server.process.send_signal(signal.SIGCONT)
            return server.call("status")["load"] == "slow_ticks"
        wait_for(starve)
        self.assertEqual(connect(self, server).wait("goodbye").reason, pb.REASON_FULL)
        self.assertRegex(server.log(), "(?s)longer_delay.*refusing_joins.*slow_ticks")
        self.assertEqual(*player.check())

    def outrun(self, server, client, done):
        """Repaints the map until `done`, while the client reads nothing."""
        shifts = itertools.count()

        def repaint():
            server.paint_stripes(next(shifts))
            with contextlib.suppress(OSError):
                client.send()
            return done()
        wait_for(repaint)

    def test_a_slow_client_is_resynced_once_it_reads(self):
        for uring in ("true", "false"):
            with self.subTest(uring=uring):
                self.setUp()
                server = self.serve("limits.backlog_bytes=20000", "limits.stall_ms=600000",
                                    f"io.uring={uring}", spawn=(32, 32))
                client, sent = join(self, server, receive_buffer=4096), {}

                def sending_has_stopped():
                    status = server.call("status")
                    return status["tick"] > sent.setdefault(status["bytes_sent"],
                                                            status["tick"]) + 10
                self.outrun(server, client, sending_has_stopped)
                self.assertLess(max(sent), 1_000_000)
                client.until(lambda _: client.resets == 2)
                self.assertEqual(*client.check())
                self.assertEqual(server.call("status")["resyncs"], 1)

    def test_a_snapshot_larger_than_the_backlog_does_not_start_a_client_afresh(self):
        server = self.serve("limits.backlog_bytes=65536", size=32)
        spawn = {"jsonrpc": "2.0", "method": "entity.spawn",
                 "params": {"x": 9, "y": 9, "name": "n" * 64, "kind": "k" * 64}}
        server.exchange(json.dumps([*[spawn] * 4000, {**spawn, "id": 1}]).encode())
        client = connect(self, server, receive_buffer=4096)
        sent = wait_for(lambda: (now := server.call("status"))["bytes_sent"] and now)
        wait_for(lambda: server.call("status")["tick"] > sent["tick"] + 30)
        self.assertEqual(*client.check())
        self.assertEqual((client.resets, len(client.entities)), (1, 4002))

    def test_what_piles_up_while_the_server_is_paused_is_no_offence(self):
        server = self.serve()
        client = join(self, server)
        for _ in range(5):  # The pause must fall between two readings, as nearly all do.
            server.process.send_signal(signal.SIGSTOP)
            for _ in range(14):
                client.send(request=pb.REQUEST_CHECKSUM)
                time.sleep(0.3)
            server.process.send_signal(signal.SIGCONT)
            if client.until(lambda got: got.check.channels or got.goodbye.reason).check.channels:
                return
            client = join(self, server)
        self.fail("the client was dropped every time")

    def test_a_stuck_client_is_dropped(self):
        server = self.serve("limits.backlog_bytes=20000", "limits.stall_ms=200", spawn=(32, 32))
        client = join(self, server, receive_buffer=4096)
        self.outrun(server, client, lambda: server.call("status")["connections"] == 0)
        self.assertEqual(server.call("status")["drops"], {"too_slow": 1})


if __name__ == "__main__":
    unittest.main()
