"""The viewer's files and the maps' images, and nothing else of the disk."""
import contextlib
import http.client
import os
import random
import unittest
from urllib.parse import quote

from harness import PATIENCE_S, Case, run, wait_for, write_map
from sockets import dial, get, http_port, read_response
from stock_client import join

IMAGES = ["a b#é.png", "../tilesets/x.png", "out.png", "in.png", "pipe.png", "notes.txt"]


def url(map_name, path):
    return f"/assets/{quote(map_name, safe='')}/{quote(path, safe='')}"


class Http(Case):
    def setUp(self):
        super().setUp()
        for name in ("maps/a b#é.png", "maps/t.png", "maps/unnamed.png", "maps/notes.txt",
                     "tilesets/x.png", "maps-private/key.png", "viewer/index.html",
                     "viewer/lib/a.wasm", "viewer/.hidden"):
            (self.folder / name).parent.mkdir(exist_ok=True)
            (self.folder / name).write_text(name)
        (self.folder / "maps/out.png").symlink_to("../maps-private/key.png")
        (self.folder / "maps/in.png").symlink_to("t.png")
        (self.folder / "viewer/out.js").symlink_to("../maps-private/key.png")
        os.mkfifo(self.folder / "maps/pipe.png")
        self.map = write_map(self.folder / "maps/town.tmx", 8)
        layers = "".join(f'<imagelayer><image source="{each}"/></imagelayer>' for each in IMAGES)
        self.map.write_text(self.map.read_text().replace("</map>", layers + "</map>"))

    def start(self, *settings):
        self.server = self.serve_files(
            self.map, settings=(f"http.viewer={self.folder / 'viewer'}", *settings))
        self.port = http_port(self.server)

    def served(self, map_name="town"):
        """Of the images that a client is told of, those that it can have."""
        client = join(self, self.server)
        paths = [each.image.path for each in (*client.map.tilesets, *client.map.layers)]
        answers = {path: get(self.port, url(map_name, path)) for path in paths if path}
        return {path: body.decode() for path, (status, _, body) in answers.items() if status == 200}

    def test_only_named_images_under_the_root_are_served(self):
        self.start("http.origins=https://game.example")
        self.assertEqual(self.served(), {"t.png": "maps/t.png", "in.png": "maps/t.png",
                                         "a b#é.png": "maps/a b#é.png"})
        for path in ("unnamed.png", "town.tmx", "", "../maps/t.png"):
            self.assertEqual(get(self.port, url("town", path))[0], 404)
        for path in ("t.png%00", "%", "%ff"):
            self.assertEqual(get(self.port, "/assets/town/" + path)[0], 400)
        for origin, allowed in (("https://game.example", True), ("https://other.example", False)):
            headers = get(self.port, url("town", "t.png"), Origin=origin)[1]
            self.assertEqual(headers["Access-Control-Allow-Origin"] == origin, allowed)
            self.assertEqual(headers["Content-Type"], "image/png")
            self.assertIn("sandbox", headers["Content-Security-Policy"])
        wait_for(lambda: self.server.log().count("will not be served") == 4)
        self.assertRegex(self.server.log(), "tilesets/x.png is outside .*; set http.asset_root")

    def test_a_wider_root_and_maps_that_come_and_go(self):
        self.start(f"http.asset_root={self.folder}")
        self.assertEqual(self.served()["../tilesets/x.png"], "tilesets/x.png")
        self.server.call("map.load", path=str(write_map(self.folder / "maps/cave.tmx", 8)))
        self.server.call("instance.create", of="town", name="copy")
        wait_for(lambda: get(self.port, url("cave", "t.png"))[0] == 200)
        wait_for(lambda: get(self.port, url("copy", "in.png"))[0] == 200)
        self.assertEqual(get(self.port, url("cave", "in.png"))[0], 404)
        self.server.call("map.unload", map="cave")
        wait_for(lambda: get(self.port, url("cave", "t.png"))[0] == 404)

    def test_the_viewer_has_types_a_policy_and_tags(self):
        self.start()
        status, headers, body = get(self.port, "/?map=town")
        self.assertEqual((status, body), (200, b"viewer/index.html"))
        self.assertEqual(headers["X-Content-Type-Options"], "nosniff")
        self.assertIn("script-src 'self' 'wasm-unsafe-eval';", headers["Content-Security-Policy"])
        self.assertEqual(get(self.port, "/", If_None_Match=headers["ETag"])[0], 304)
        (self.folder / "viewer/index.html").write_text("new")
        self.assertEqual(get(self.port, "/", If_None_Match=headers["ETag"])[2], b"new")
        headers = get(self.port, "/lib/a.wasm", "HEAD")[1]
        self.assertEqual((headers["Content-Type"], headers["Content-Length"]),
                         ("application/wasm", "17"))
        for path in ("/../maps/t.png", "/%2e%2e%2fmaps/t.png", "/out.js", "/.hidden", "/lib"):
            self.assertEqual(get(self.port, path)[0], 404, path)

    def test_one_connection_carries_large_files_and_pipelined_requests(self):
        outlasting = self.enterContext(contextlib.ExitStack())
        self.start()
        data = random.Random(1).randbytes(3_000_001)
        (self.folder / "maps/t.png").write_bytes(data)
        ask = "{} {} HTTP/1.1\r\nHost: x\r\n{}\r\n".format
        # One that never reads holds up nobody, and is still there when the server stops.
        stuck = dial(self.port, first=ask("GET", url("town", "t.png"), "").encode())
        outlasting.enter_context(stuck)
        browser = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_S)
        self.addCleanup(browser.close)
        for _ in range(2):
            browser.request("GET", url("town", "t.png"))
            self.assertEqual(browser.getresponse().read(), data)
        requests = (ask("HEAD", "/", "") + ask("GET", "/assets/", "")) * 200
        requests += ask("GET", "/", "Connection: close\r\n")
        with dial(self.port, first=requests.encode()) as link, link.makefile("rb") as stream:
            answers = stream.read()
        self.assertEqual((answers.count(b"HTTP/1.1 "), answers.count(b"viewer/index")), (401, 1))

    def test_bad_and_large_requests_are_refused(self):
        self.start()
        start = b"GET / HTTP/1.1\r\n"
        for data, status in ((b"\x16\x03\x01", 400), (b"GET / HTTP/3.0\r\n\r\n", 400),
                             (start + b"A: b\r\n c\r\n\r\n", 400),
                             (start + b"A: " + b"b" * 50000, 431),
                             (start + b"A: b\r\n" * 101 + b"\r\n", 431),
                             (start + b"Content-Length: 999999999\r\n\r\n", 413),
                             (b"POST / HTTP/1.1\r\n\r\n", 405)):
            with self.subTest(data=data[:30]), dial(self.port, first=data) as link:
                self.assertEqual(read_response(link)[0], status)
                self.assertEqual(link.recv(1), b"")

    def test_a_slow_request_is_cut_off(self):
        self.start("limits.handshake_ms=200")

        def trickle():
            try:
                link.sendall(b"a")
            except OSError:
                return True
        with dial(self.port, first=b"GET /") as link:
            wait_for(trickle)

    def test_one_address_has_only_so_many_connections(self):
        self.start("proxy.trusted=127.0.0.2", "limits.handshake_ms=60000")

        def ask(host):
            first = f"PROXY TCP4 {host} 192.0.2.9 1 2\r\nGET / HTTP/1.1\r\n\r\n".encode()
            return read_response(self.enterContext(dial(self.port, "127.0.0.2", first)))[0]
        self.assertEqual([ask("192.0.2.1") for _ in range(65)], [200] * 64 + [429])
        self.assertEqual(ask("192.0.2.2"), 200)

    def test_idle_connections_make_way_for_others(self):
        self.start("limits.handshake_ms=60000")
        with contextlib.ExitStack() as stack:
            for _ in range(300):
                stack.enter_context(dial(self.port))
            self.assertEqual(get(self.port, "/")[0], 200)

    def test_wrong_settings_name_their_key(self):
        self.start()
        for setting, part in ((f"http=127.0.0.1:{self.port}", "--http: address already in use"),
                              ("http.viewer=/nowhere", "http.viewer: /nowhere has no index.html"),
                              ("http.origins=game.example", "http.origins: "),
                              ("proxy.trusted=proxy.example", "proxy.trusted: ")):
            result = run("serve", self.map, "--listen", "127.0.0.1:0", "--metrics", "none",
                         "--control", self.folder / "second.sock", "--set", setting)
            self.assertEqual(result.returncode, 1, result.stderr)
            self.assertIn(part, result.stderr)


if __name__ == "__main__":
    unittest.main()
