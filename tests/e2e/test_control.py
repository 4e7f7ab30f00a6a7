"""The control socket, `ctl`, and the command line."""
import json
import shlex
import socket
import stat
import unittest
from pathlib import Path

from harness import Case, RpcError, run, write_map
from stock_client import join


class Control(Case):
    def test_every_method_runs_its_own_example(self):
        (self.folder / "test.lua").write_text(
            'tw.prefab.define("wolf", {speed = 1, wander = 1, health = 9})\n'
            'tw.prefab.define("den", {spawns = "wolf"})\n')
        secret = self.folder / "secret"
        secret.write_text("s3cret-" * 5)
        server = self.serve_files(write_map(self.folder / "test.tmx", 64, spawn=(1.5, 1.5)),
                                  "--data", self.folder / "data",
                                  settings=(f"auth.secret_file={secret}", "auth.guests=true"))
        join(self, server)
        last = {"player.kick": 1, "shutdown": 2}
        subjects = {"monster": "wolf", "spawner": "den"}
        methods = sorted(server.call("help"), key=lambda method: last.get(method["name"], 0))
        self.assertGreater(len(methods), 100)
        for method in methods:
            words = shlex.split(method["example"])
            if method["name"] == "event.subscribe":  # It never ends, so test_data.py runs it.
                continue
            if method["name"] in ("cluster.status", "map.move"):  # test_leases.py runs these.
                self.assertIn("in no cluster", server.ctl(*words).stderr)
                continue
            kind = subjects.get(method["name"].partition(".")[0])
            if kind and words[-1] != "monster.count":
                words[1] = f"id={server.call('entity.spawn', kind=kind, x=30, y=30)}"
            if method["name"].startswith("march.") and words[1].startswith("id="):
                army = server.call("entity.spawn", kind="army", x=30.5, y=20.5,
                                   **{"with": {"speed": 1}})
                server.call("march.start", id=army, x=40, y=20, speed=0.001)
                words[1] = f"id={army}"
            if method["name"] == "territory.claim":  # An earlier example has disbanded it.
                server.call("guild.create", guild="Wolves")
            result = server.ctl(*words)
            self.assertEqual(result.returncode, 0, method["example"] + result.stderr)
            self.assertTrue(result.stdout)
        self.assertEqual(server.process.wait(60), 0)

    def test_the_docs_hold_the_current_tables(self):
        for topic in ("config", "control"):
            self.assertIn(run("help", topic).stdout, Path(f"docs/{topic}.md").read_text())

    def test_a_load_hook_that_fails_keeps_the_server_from_starting(self):
        (self.folder / "test.lua").write_text('function tw.on.load()\n  error("no flag")\nend\n')
        result = run("serve", write_map(self.folder / "test.tmx", 8), "--listen", "127.0.0.1:0",
                     "--control", self.folder / "control.sock")
        self.assertEqual(result.returncode, 1)
        self.assertIn("test.lua:2: no flag", result.stderr.splitlines()[-1])

    def test_tiles(self):
        server = self.serve(size=8)
        server.call("tile.fill", layer="walls", x=6, y=0, width=2, height=1, gid=0x80000002)
        self.assertEqual(server.call("tile.get", layer="walls", x=7, y=0),
                         {"gid": 0x80000002, "solid": True})
        self.assertFalse(server.call("tile.get", layer="ground", x=7, y=1)["solid"])
        self.assertIsNone(server.call("tile.get", layer="walls", x=-1, y=0))
        area = server.call("tile.query", layer="#1", x=5, y=-1, width=9, height=3)
        self.assertEqual(area["gids"], [[0, 0x80000002, 0x80000002], [0, 0, 0]])
        self.assertEqual(area["solid"], [[False, True, True], [False, False, False]])
        with self.assertRaisesRegex(RpcError, "say which layer"):
            server.call("tile.get", x=0, y=0)

    def test_ctl_prints_tables_or_json_and_tells_wrong_calls_from_failures(self):
        server = self.serve(spawn=(2.5, 3.5))
        join(self, server, name="007")
        self.assertEqual(server.ctl("player.list").stdout,
                         "id  name  map   x    y    entity  address\n"
                         "1   007   test  2.5  3.5  1       127.0.0.1\n")
        spawned = json.loads(server.ctl("--json", "entity.spawn", "kind=sign", "x=1", "y=.5",
                                        "name=42").stdout)
        self.assertEqual(server.call("entity.get", id=spawned)["name"], "42")
        self.assert_one_line(server.ctl("player.lsit"), 2, "did you mean player.list?")
        self.assert_one_line(server.ctl("tile.set", "x=1"), 2, "tile.set needs y")
        self.assert_one_line(server.ctl("player.kick", "id=1.5"), 2, "whole number")
        self.assert_one_line(server.ctl("player.kick", "id=9"), 1, "no player has the id 9")
        self.assert_one_line(server.ctl("config.set", "key=seed", "value=2"), 1, "restart")
        self.assert_one_line(run("ctl", "--control", self.folder / "no", "status"), 1, "no server")

    def test_a_wrong_word_gets_a_guess_only_if_one_is_near(self):
        server = self.serve()
        self.assert_one_line(server.ctl("object.find", "type=warp"), 2, "name, class, layer, skip")
        self.assert_one_line(server.ctl("frobnicate"), 2, 'no method "frobnicate"\n')
        self.assert_one_line(server.ctl("--verbose", "status"), 2, "are: --control, --json")
        self.assert_one_line(server.ctl("tile.get", "3", "4"), 2, "as in: tile.get layer=")
        self.assertEqual(server.ctl("help", "tile.get").stdout,
                         server.ctl("help", "method=tile.get").stdout)

    def test_the_servers_config_leads_ctl_and_bots_to_it(self):
        (self.folder / "secret").write_text("s3cret-" * 5)
        config = self.folder / "game.json"
        settings = {"control": "control.sock", "auth.secret_file": "secret", "data": "none",
                    "auth.audience": "eu", "maps": [write_map(self.folder / "a.tmx", 8).name]}
        config.write_text(json.dumps(settings))
        server = self.serve_files("--config", config)
        config.write_text(json.dumps({**settings, "listen": server.address}))
        turned_away = run("bots", "--connect", server.address, "--count", 1)
        self.assertIn("a ticket is needed", turned_away.stderr)
        self.assertEqual(turned_away.stdout, "")
        played = run("bots", "--config", config, "--count", 1, "--seconds", 0)
        self.assertEqual(played.returncode, 0, played.stderr)
        found = run("ctl", "player.find", "--config", config, "account=bot-1", "--json")
        self.assertEqual(json.loads(found.stdout)["name"], "bot-1")

    def test_json_rpc(self):
        server = self.serve()
        self.assertEqual(stat.S_IMODE(server.control.stat().st_mode), 0o600)
        for line, code in [(b"{", -32700), (b"\xff", -32700), (b"[]", -32600), (b"7", -32600),
                           (b'{"jsonrpc":"2.0","id":1,"method":"x"}', -32601),
                           (b'{"jsonrpc":"2.0","id":1,"method":"status","params":[1]}', -32602)]:
            self.assertEqual(server.exchange(line)["error"]["code"], code, line)
        [answer] = server.exchange(
            b'\r\n \t\n\xef\xbb\xbf['
            b'{"jsonrpc":"2.0","method":"config.set","params":{"key":"lod.delay_ms","value":7}},'
            b'{"jsonrpc":"2.0","id":"a","method":"config.get","params":{"key":"lod.delay_ms"}}]\r')
        self.assertEqual(answer, {"jsonrpc": "2.0", "id": "a", "result": 7})

    def test_pipelined_requests_are_all_answered_after_the_client_stops_sending(self):
        server = self.serve()
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(str(server.control))
            connection.sendall(b"\n".join(b'{"jsonrpc":"2.0","id":%d,"method":"help"}' % number
                                          for number in range(500)))
            connection.shutdown(socket.SHUT_WR)
            with connection.makefile("rb") as answers:
                self.assertEqual([json.loads(line)["id"] for line in answers], list(range(500)))

    def test_a_server_that_cannot_start_says_why_in_one_line(self):
        server = self.serve()
        path, spare = self.folder / "test.tmx", ["--control", self.folder / "other.sock"]
        anywhere = ["--listen", "127.0.0.1:0"]
        rules = self.folder / "rules.lua"
        rules.write_text("-- Capture the flag.\n")
        for args, status, part in [
                ([path, "--listen", server.address, *spare], 1, "address already in use"),
                ([path, *anywhere, "--control", server.control], 1, "another server has"),
                ([path, *anywhere, "--control", path], 1, "is not a socket"),
                ([path, *anywhere, "--control", self.folder / ("x" * 200)], 1, "at most 107"),
                ([path, "--listen", "0.0.0.0:0", *spare], 1, "auth.guests=true"),
                ([path, "--listen", "7400"], 2, "is not HOST:PORT"),
                ([path, "--set", "tick.rat=9"], 2, "did you mean tick.rate?"),
                ([path, "--lisen", "x"], 2, "did you mean --listen?"),
                ([path, "--config", path], 1, "test.tmx:1: not valid JSON"),
                ([path, path], 2, "the name test is taken"),
                ([self.folder / "gone.tmx"], 1, "gone.tmx: No such file"),
                (["maps/castle/tileward.json"], 1, "give it with --config"),
                ([rules], 1, "rules.lua: is Lua, not a map"),
                ([], 2, "name a map")]:
            self.assert_one_line(run("serve", *args), status, part)
        self.assertEqual(server.call("status")["maps"], ["test"])

    def test_a_path_that_is_not_utf8_is_shown_as_text(self):
        server = self.serve_files(write_map(self.folder / "caf\udce9.tmx", 4))
        self.assertTrue(server.call("config.get")["maps"][0].endswith("caf?.tmx"))

    def test_a_socket_left_by_a_crash_is_replaced(self):
        with socket.socket(socket.AF_UNIX) as left:
            left.bind(str(self.folder / "control.sock"))
        self.assertEqual(self.serve_files("maps/meadow/meadow.tmx").call("status")["maps"],
                         ["meadow"])


if __name__ == "__main__":
    unittest.main()
