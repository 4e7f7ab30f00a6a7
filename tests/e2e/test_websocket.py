"""The game over WebSocket is the game over TCP."""
import io
import itertools
import unittest

import tileward_pb2 as pb
import websocket
from harness import bots, run, wait_for
from sockets import NO_CODE, Tunnel, client_on, dial, get, http_port
from stock_client import frame, read_message
from test_tickets import LoginCase, ticket

HELLO = frame(pb.ClientMessage(hello=pb.Hello(version=1)))
PING, BINARY = 0x89, 0x82


def raw(first_byte, payload=b""):
    """A short frame, with a mask of zeros."""
    return bytes([first_byte, 0x80 | len(payload)]) + bytes(4) + payload


class WebSocket(LoginCase):
    def open(self, receive_buffer=None, options=None, **hello):
        link = dial(http_port(self.server), receive_buffer=receive_buffer)
        self.addCleanup(link.close)
        return client_on(self, Tunnel(link, **options or {}), **hello)

    def enter(self, **hello):
        client = self.open(**hello)
        client.wait("ack")
        return client

    def test_players_on_both_transports_see_each_other(self):
        self.server = self.serve(spawn=(8, 8))
        browser, native = self.enter(), self.join()
        browser.steer(127, 0)
        for client, other in ((browser, native), (native, browser)):
            self.assertEqual(*client.check())
            self.assertIn(other.me, client.entities)
        browser.socket.peer.ping(b"echo")
        browser.until(lambda _: browser.socket.pongs == [b"echo"])
        browser.send(request=pb.REQUEST_LEAVE)
        browser.stream.read()
        self.assertEqual(browser.socket.close_code, 1000)
        wait_for(lambda: self.server.call("status")["players"] == 1)

    def test_a_ticket_resumes_across_transports(self):
        self.serve_tickets("auth.grace_ms=600000")
        self.assert_goodbye(self.open(), pb.REASON_UNAUTHORIZED)
        first = self.enter(ticket=ticket("ada"))
        first.socket.peer.send_close(1001)
        first.stream.read()
        self.assertEqual(first.socket.close_code, 1001)
        second = self.join(resume_key=first.welcome.resume_key)
        second.unplug()
        third = self.enter(resume_key=second.welcome.resume_key)
        self.assertEqual((second.me, third.me), (first.me, first.me))

    def test_whoever_comes_to_the_wrong_port_is_told_of_the_other(self):
        self.server = self.serve()
        status, _, page = get(self.server.port, "/")
        self.assertEqual(status, 400)
        self.assertIn(b"are on the server's --http port", page)
        self.assertIn("WebSocket belong on the --http port", self.server.log())
        result, _ = bots(f"127.0.0.1:{http_port(self.server)}", 1, 0)
        self.assertIn("HTTP port, not its game port", result.stderr)

    def test_fragments_may_follow_the_handshake_at_once(self):
        self.server = self.serve()
        request = (b"GET /any/path?x HTTP/1.1\r\nhost: x\r\nconnection: keep-alive, Upgrade\r\n"
                   b"upgrade: WebSocket\r\nsec-websocket-version: 13\r\n"
                   b"sec-websocket-key: dGhlIHNhbXBsZSBub25jZQ==\r\n\r\n")
        frames = raw(0x02, HELLO[:1]) + raw(0x8a) + raw(0x80, HELLO[1:3]) + raw(BINARY, HELLO[3:])
        with dial(http_port(self.server), first=request + frames) as link, \
                link.makefile("rb") as stream:
            head = list(iter(stream.readline, b"\r\n"))
            self.assertIn(b"Sec-WebSocket-Accept: s3pPLMBiTxaQ9kYGzzhZRbK+xOo=\r\n", head)
            welcome = websocket._abnf.frame_buffer(stream.read, True).recv_frame().data
            self.assertTrue(read_message(io.BytesIO(welcome)).HasField("welcome"))

    def test_a_wrong_handshake_is_told_why(self):
        port = http_port(self.serve())
        good = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec_WebSocket_Version": "13",
                "Sec_WebSocket_Key": "A" * 22 + "=="}
        for name, status in (("Connection", 400), ("Sec_WebSocket_Version", 426),
                             ("Sec_WebSocket_Key", 400)):
            got, _, body = get(port, "/", **{**good, name: "8"})
            self.assertEqual(got, status)
            self.assertIn(name.replace("_", "-"), body.decode())

    def test_each_offence_gets_its_reason_and_its_code(self):
        self.server = self.serve()
        offences = [
            (raw(0x81, b"text"), pb.REASON_PROTOCOL, 1003),
            (b"\x82\x01unmasked", pb.REASON_PROTOCOL, 1002),
            (raw(0xc2, HELLO), pb.REASON_PROTOCOL, 1002),
            (raw(0x83), pb.REASON_PROTOCOL, 1002),
            (raw(0x80, HELLO), pb.REASON_PROTOCOL, 1002),
            (b"\x89\xff" + (1 << 40).to_bytes(8, "big") + bytes(5), pb.REASON_PROTOCOL, NO_CODE),
            (b"\x82\xff" + (1 << 40).to_bytes(8, "big") + bytes(5), pb.REASON_TOO_LARGE, 1009),
            (raw(BINARY, b"\x81\x80\x01"), pb.REASON_TOO_LARGE, 1000),
            (raw(BINARY, HELLO + HELLO), pb.REASON_PROTOCOL, 1000),
            (raw(BINARY, HELLO) + raw(BINARY, bytes(100)) * 50, pb.REASON_TOO_FAST, 1000),
            (raw(BINARY, HELLO) + raw(PING) * 5000, pb.REASON_TOO_FAST, 1000),
            (raw(BINARY, HELLO) + raw(BINARY) * 5000, pb.REASON_TOO_FAST, 1000)]
        for data, reason, code in offences:
            with self.subTest(data=data[:20]):
                client = self.open(hello=False)
                client.socket.link.sendall(data)
                self.assertEqual(client.wait("goodbye").reason, reason)
                self.assertIsNone(read_message(client.stream))
                self.assertEqual(client.socket.close_code, code)

    def test_silence_times_out(self):
        self.server = self.serve("limits.idle_ms=300")
        client = self.open()
        client.socket.link.sendall(raw(BINARY, HELLO)[:4])
        self.assertEqual(client.wait("goodbye").reason, pb.REASON_TIMEOUT)

    def test_both_transports_share_the_limit_of_connections(self):
        self.server = self.serve("limits.connections=2")
        self.join(), self.enter()
        self.assert_goodbye(self.open(), pb.REASON_FULL)
        self.assert_refused("limit", pb.REASON_FULL)

    def test_a_slow_client_is_resynced_with_no_frame_torn(self):
        self.server = self.serve("limits.backlog_bytes=20000", "limits.stall_ms=600000",
                                 spawn=(32, 32))
        client, sent = self.enter(receive_buffer=4096), {}
        shifts = itertools.count()

        def repaint_until_sending_stops():
            self.server.paint_stripes(next(shifts))
            client.socket.peer.ping()
            client.send()
            status = self.server.call("status")
            return status["tick"] > sent.setdefault(status["bytes_sent"], status["tick"]) + 10
        wait_for(repaint_until_sending_stops)
        client.until(lambda _: client.resets == 2)
        self.assertEqual(*client.check())

    def test_pages_of_other_sites_are_refused(self):
        self.server = self.serve("http.origins=https://game.example")
        for host, origin in (("localhost", "http://localhost"), ("x", "https://game.example")):
            self.enter(options={"host": host, "origin": origin})
        for host in ("127.0.0.1", "other.example"):
            with self.assertRaisesRegex(websocket.WebSocketBadStatusException, "403"):
                self.open(options={"host": host, "origin": "http://other.example"})
        self.assertIn("http://other.example may not connect unless http.origins", self.server.log())

    def test_bots_keep_true_mirrors(self):
        for uring in ("true", "false"):
            self.setUp()
            url = f"ws://127.0.0.1:{http_port(self.serve(f'io.uring={uring}'))}"
            result, report = bots(url, 20, 0.3, "--verify", "--turn-ms", 50)
            self.assertEqual(result.returncode, 0, result.stderr)
            self.assertGreaterEqual(report["checks"], 20)
        self.assertIn("no TLS", run("bots", "--connect", url.replace("ws", "wss")).stderr)


if __name__ == "__main__":
    unittest.main()
