"""Clients behind proxies: headers made here, and the HAProxy set-up that we ship."""
import contextlib
import socket
import ssl
import subprocess
import unittest
from pathlib import Path

import tileward_pb2 as pb
from harness import run, write_map
from sockets import Tunnel, client_on, dial, http_port, read_response
from test_tickets import LoginCase, ticket

SHIPPED = Path(__file__).resolve().parents[2] / "deploy/proxy"
PROXY = "127.0.0.2"


def line(host):
    return f"PROXY TCP4 {host} 192.0.2.200 50000 443\r\n".encode()


class Proxies(LoginCase):
    def over_tcp(self, first=b"", source=PROXY, **hello):
        return client_on(self, dial(self.server.port, source, first), **hello)

    def over_websocket(self, first=b"", source=PROXY, header=(), **hello):
        link = dial(http_port(self.server), source, first)
        return client_on(self, Tunnel(link, header=list(header)), **hello)

    def test_what_is_forwarded_is_never_loopback(self):
        self.server = self.serve(f"proxy.trusted={PROXY}")
        self.over_websocket(source="127.0.0.1").wait("ack")
        for client in (self.over_tcp(line("127.0.0.1")), self.over_websocket(line("127.0.0.1")),
                       self.over_tcp(), self.over_websocket(),
                       self.over_websocket(source="127.0.0.1", header=["X-Forwarded-For: ::1"]),
                       self.over_websocket(source="127.0.0.1", header=["Forwarded: for=_a"])):
            self.assert_goodbye(client, pb.REASON_UNAUTHORIZED, "ticket")

    def test_only_trusted_proxies_are_believed(self):
        self.server = self.serve(f"proxy.trusted={PROXY}", "auth.guests=true")
        self.assert_goodbye(self.over_tcp(line("192.0.2.1"), "127.0.0.3"), pb.REASON_PROTOCOL,
                            "proxy.trusted")
        with dial(http_port(self.server), "127.0.0.3", line("192.0.2.1")) as link:
            self.assertIn(b"proxy.trusted", read_response(link)[2])
        self.server.call("ban.add", address="192.0.2.1")
        forged = ["X-Forwarded-For: 192.0.2.1"]
        self.over_websocket(source="127.0.0.1", header=forged).wait("ack")
        self.over_websocket(line("192.0.2.2"), header=forged).wait("ack")

    def test_bans_and_limits_go_by_the_real_address(self):
        self.server = self.serve(f"proxy.trusted={PROXY}", "auth.guests=true",
                                 "limits.connections_per_address=1")
        ways = (lambda host: self.over_tcp(line(host)),
                lambda host: self.over_websocket(line(host)),
                lambda host: self.over_websocket(header=[f"X-Forwarded-For: 192.0.2.99, {host}"]))
        self.server.call("ban.add", address=PROXY)
        self.server.call("ban.add", address="198.51.100.0/24")
        for number, way in enumerate(ways):
            way(f"192.0.2.{number}").wait("ack")
            self.assert_goodbye(way(f"192.0.2.{number}"), pb.REASON_FULL, "this address")
            self.assert_goodbye(way(f"198.51.100.{number}"), pb.REASON_BANNED)

    def start_haproxy(self):
        """Runs the shipped file with only its addresses changed, and returns its two ports."""
        pem = self.folder / "tileward.pem"
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                        "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=game.example", "-addext",
                        "subjectAltName=DNS:game.example", "-keyout", pem, "-out", pem],
                       check=True, capture_output=True)
        self.tls = ssl.create_default_context(cafile=pem)
        config = (SHIPPED / "haproxy.cfg").read_text()
        with contextlib.ExitStack() as stack:
            web, game = (stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in "wg")
            for old, new in ((":::443 v4v6", f"fd@{web.fileno()}"),
                             (":::7443 v4v6", f"fd@{game.fileno()}"),
                             ("/etc/haproxy/tileward.pem", str(pem)),
                             (":7401 ", f":{http_port(self.server)} "),
                             (":7400 ", f":{self.server.port} ")):
                self.assertIn(old, config)
                config = config.replace(old, new)
            path = self.folder / "haproxy.cfg"
            path.write_text(config)
            proxy = subprocess.Popen(["/usr/sbin/haproxy", "-db", "-f", path],
                                     pass_fds=(web.fileno(), game.fileno()))
            self.addCleanup(proxy.wait)
            self.addCleanup(proxy.kill)
            return web.getsockname()[1], game.getsockname()[1]

    def secure(self, port, source):
        return self.tls.wrap_socket(dial(port, source), server_hostname="game.example")

    def test_the_shipped_set_up_gives_tls_and_needs_tickets(self):
        path = write_map(self.folder / "test.tmx", 16)
        (self.folder / "t.png").write_text("art")
        options = (path, "--config", SHIPPED / "tileward.json")
        no_secret = run("serve", *options, "--listen", "127.0.0.1:0", "--http", "none",
                        "--metrics", "none", cwd=self.folder)
        self.assertIn("nobody could join", no_secret.stderr)
        self.server = self.serve_files(*options,
                                       settings=(f"auth.secret_file={self.secrets}", "data=none"))
        web, game = self.start_haproxy()
        self.server.call("ban.add", address="127.0.0.9")
        ways = {"wss": lambda source: Tunnel(self.secure(web, source), "wss://game.example/",
                                             origin="https://game.example"),
                "tls": lambda source: self.secure(game, source)}
        for name, way in ways.items():
            player = client_on(self, way("127.0.0.8"), ticket=ticket(name))
            player.wait("ack")
            self.assertEqual(*player.check())
            self.assert_goodbye(client_on(self, way("127.0.0.1")), pb.REASON_UNAUTHORIZED)
            self.assert_goodbye(client_on(self, way("127.0.0.9"), ticket=ticket("eve")),
                                pb.REASON_BANNED)
        self.assertIn("dropped 127.0.0.9 (banned)", self.server.log())
        with self.secure(web, "127.0.0.8") as link:
            link.sendall(b"GET /assets/test/t.png HTTP/1.1\r\nHost: game.example\r\n\r\n")
            self.assertEqual(read_response(link)[2], b"art")


if __name__ == "__main__":
    unittest.main()
