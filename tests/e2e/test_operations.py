"""What an operator sees of the real server: metrics, health, logs, drains and systemd."""
import contextlib
import http.client
import json
import os
import re
import resource
import signal
import socket
import subprocess
import unittest
from pathlib import Path
from unittest import mock

import tileward_pb2 as pb
from harness import PATIENCE_S, TILEWARD, Case, RpcError, Server, run, wait_for, write_map
from stock_client import connect, join
from test_tickets import SECRET, ticket

RULES = """
function tw.on.join(e) print(e.name) end
function tw.on.chat(e) print(e.text) end
function tw.on.message(e)
  print(e.data)
  error(e.data)
end
"""
FORGERY = '2030-01-01T00:00:00Z error: forged"}'
BREAKS = ["\n", "\r", "\v", "\f", "\x1c", "\x85", "\u2028", "\u2029", "\x1b[2K", "\b", "\\", '"']


def get(address, path):
    with contextlib.closing(http.client.HTTPConnection(address, timeout=PATIENCE_S)) as connection:
        connection.request("GET", path)
        response = connection.getresponse()
        return response.status, response.read().decode().strip()


def scrape(address):
    lines = [line.rpartition(" ") for line in get(address, "/metrics")[1].splitlines()]
    figures = [(name, float(value)) for name, _, value in lines if name[0] != "#"]
    assert len(dict(figures)) == len(figures), "a series is repeated"
    return dict(figures)


def once(address, name, condition):
    """The figures, once that one meets the condition."""
    return wait_for(lambda: condition((figures := scrape(address)).get(name, 0)) and figures)


class Operations(Case):
    def setUp(self):
        super().setUp()
        self.map = write_map(self.folder / "test.tmx", 16)
        (self.folder / "test.lua").write_text(RULES)

    def start(self, *args):
        server = Server(self.folder, self.map, "--set", "limits.shed_load=false", *args)
        self.addCleanup(server.stop)
        self.address = server.call("status")["metrics"]
        self.await_answer("/readyz", 200, "ok")
        return server

    def await_answer(self, path, *answer):
        wait_for(lambda: get(self.address, path) == answer)

    def promtool(self, *args, **options):
        result = subprocess.run(["promtool", *args], capture_output=True, text=True, **options)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def test_metrics_follow_the_game_and_satisfy_promtool(self):
        server = self.start("--data", self.folder / "data")
        join(self, server)
        connect(self, server, version=99).wait("goodbye")
        server.call("map.load", path=str(self.map), name='a"b\\é}')
        for name in ("one", "two"):
            server.call("instance.create", of="test", name=name)
        join(self, server, map="test").tell("fail", "on purpose")
        once(self.address, "tileward_script_errors_total", bool)
        figures = once(self.address, "tileward_players", lambda players: players == 2)
        for name, value in {'refusals_total{reason="version"}': 1, "ready": 1, "healthy": 1,
                            'map_players{map="test"}': 2, 'map_instances{map="test"}': 2,
                            'map_players{map="a\\"b\\\\é}"}': 0, "tick_rate_hertz": 20}.items():
            self.assertEqual(figures["tileward_" + name], value, name)
        for name in ("tick_duration_seconds_sum", "commit_duration_seconds_count",
                     "script_seconds_total", "sent_bytes_total", "received_bytes_total",
                     "saved_bytes_total", 'map_script_memory_bytes{map="test"}'):
            self.assertGreater(figures["tileward_" + name], 0, name)
        self.assertEqual(sum(name.startswith("tileward_map_players") for name in figures), 2)
        self.promtool("check", "metrics", input=get(self.address, "/metrics")[1] + "\n")

        server.call("rules.reload", map="test")
        ticks = "tileward_tick_duration_seconds_count"
        tick = scrape(self.address)[ticks]
        later = once(self.address, ticks, lambda count: count > tick)
        for name in filter(re.compile(r"_total|_bucket").search, figures):
            self.assertGreaterEqual(later[name], figures[name], name)
        self.assertEqual(get(self.address, "/")[0], 404)

    def test_the_dashboard_alerts_and_docs_name_real_metrics(self):
        self.start()
        served = {name.partition("{")[0] for name in scrape(self.address)}
        dashboard = Path("deploy/grafana/tileward.json").read_text()
        for text in (dashboard, Path("deploy/prometheus/alerts.yml").read_text()):
            named = set(re.findall(r"\b(?:tileward|process)_\w+", text))
            self.assertTrue(named)
            self.assertEqual(named - served, set())
        self.promtool("check", "config", "deploy/prometheus/prometheus.yml")
        queries = [{"record": "panel", "expr": target["expr"].replace("$__rate_interval", "1m")}
                   for panel in json.loads(dashboard)["panels"] for target in panel["targets"]]
        rules = self.folder / "panels.yml"
        rules.write_text(json.dumps({"groups": [{"name": "panels", "rules": queries}]}))
        self.promtool("check", "rules", "--lint=none", rules)
        self.assertIn(run("help", "metrics", check=True).stdout,
                      Path("docs/operations.md").read_text())

    def spin_in(self, hook):
        """Starts a server whose rules hold the tick's thread there, for as long as any may."""
        (self.folder / "test.lua").write_text(
            f"function tw.on.{hook}() print('spinning') while true do end end")
        reserved = self.enterContext(socket.socket())
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))
        self.address = "127.0.0.1:%d" % reserved.getsockname()[1]
        process = self.enterContext(subprocess.Popen(
            [TILEWARD, "serve", self.map, "--listen", "127.0.0.1:0", "--http", "none", "--metrics",
             self.address, "--control", self.folder / "control.sock", "--set",
             "health.stall_ms=300", "--set", "limits.shed_load=false", "--set",
             "rules.instructions=1000000000"], stderr=subprocess.PIPE))
        self.addCleanup(process.kill)
        return process

    def test_health_is_answered_while_loading(self):
        process = self.spin_in("load")
        next(line for line in process.stderr if b"spinning" in line)
        self.assertEqual(get(self.address, "/readyz"), (503, "loading"))
        self.assertEqual(run("health", "--metrics", self.address).stdout, "ok\n")
        self.assert_one_line(run("health", "--ready", "--metrics", self.address), 1, "loading")

    def test_health_is_answered_while_the_tick_is_stuck(self):
        process = self.spin_in("join")
        line = next(line for line in process.stderr if b"listening on" in line)
        self.await_answer("/readyz", 200, "ok")
        connect(self, mock.Mock(port=int(re.search(rb":(\d+) for", line)[1])))
        next(line for line in process.stderr if b"spinning" in line)
        self.await_answer("/healthz", 503, "ticks have stopped")
        self.assertEqual(get(self.address, "/readyz")[0], 503)
        self.assertEqual(scrape(self.address)["tileward_healthy"], 0)
        self.assert_one_line(run("health", "--metrics", self.address), 1, "ticks have stopped")

        self.await_answer("/healthz", 200, "ok")
        process.terminate()
        rest = process.stderr.read()
        self.assertEqual(process.wait(PATIENCE_S), 0, rest)
        self.assert_one_line(run("health", "--metrics", self.address), 1, "no answer")

    def test_it_is_not_ready_while_saving_fails(self):
        server = self.start("--data", self.folder / "data")
        unlimited = resource.RLIM_INFINITY
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (4096, unlimited))
        with self.assertRaisesRegex(RpcError, "saving"):
            server.call("tile.set", layer="walls", x=1, y=1, gid=2)
        self.await_answer("/readyz", 503, "saving is failing")
        self.await_answer("/healthz", 200, "ok")
        self.assertGreater(scrape(self.address)["tileward_save_failures_total"], 0)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
        self.await_answer("/readyz", 200, "ok")

    def test_a_port_that_was_asked_for_must_be_free(self):
        self.start()
        self.assert_one_line(run("serve", self.map, "--metrics", self.address), 1, "--metrics")

    def log_of_a_forger(self, log_format):
        server = self.start("--set", f"log.format={log_format}")
        for text in (f"a{each}{FORGERY}" for each in BREAKS):
            for field in ("name", "map"):
                connect(self, server, **{field: text[:24]}).until(
                    lambda message: message.HasField("goodbye") or message.HasField("ack"))
            client = join(self, server)
            client.tell("forge", text)
            client.post("say", pb.Say(text=text))
        join(self, server).tell("forge", "€" * 500)
        # Each message is printed and then raised. Only the two plain texts pass as chat.
        wait_for(lambda: server.log().count("forged") == 2 * len(BREAKS) + 2)
        wait_for(lambda: "€" in server.log())
        lines = server.log_path.read_bytes().decode().split("\n")[:-1]
        for line in lines:
            self.assertTrue(line.isprintable(), line)
        return lines

    def test_players_cannot_forge_a_line_of_text(self):
        for line in self.log_of_a_forger("text"):
            self.assertRegex(line, r"^(?!2030-01-01T00:00:00)[\dT:-]{19}Z (info|warning|error): ")

    def test_players_cannot_forge_a_line_of_json(self):
        entries = [json.loads(line) for line in self.log_of_a_forger("json")]
        self.assertEqual({tuple(entry) for entry in entries}, {("time", "level", "message")})
        self.assertIn(f'map test: a"{FORGERY}', [entry["message"] for entry in entries])

    def test_a_json_log_ends_in_json(self):
        result = run("serve", self.folder / "absent.tmx", "--metrics", "none", "--set",
                     "log.format=json")
        self.assertEqual((result.returncode, json.loads(result.stderr)["level"]), (1, "error"))

    def test_a_drain_refuses_joins_and_ends_when_the_players_have_gone(self):
        (self.folder / "secret").write_text(SECRET)
        server = self.start("--data", self.folder / "data", "--set", "auth.guests=true", "--set",
                            f"auth.secret_file={self.folder / 'secret'}")
        client, unspent = join(self, server), ticket("ada")
        self.assertEqual(server.call("drain", seconds=600, text="Sorry."), {"players": 1})
        self.assertRegex(client.until(lambda message: message.notices).notices[0],
                         r"^The server stops in .*\. Sorry\.$")
        self.assertEqual(get(self.address, "/readyz"), (503, "draining"))
        self.assertLessEqual(server.call("status")["draining_s"], 600)
        for hello in ({}, {"ticket": unspent}):
            self.assertEqual(connect(self, server, **hello).wait("goodbye").reason,
                             pb.REASON_SHUTDOWN)
        client.unplug()
        client = join(self, server, resume_key=client.welcome.resume_key)

        server.call("drain.cancel")
        self.assertIn("not stopping", client.until(lambda message: message.notices).notices[0])
        with self.assertRaisesRegex(RpcError, "not draining"):
            server.call("drain.cancel")
        other = join(self, server, ticket=unspent)
        server.call("drain", seconds=600)
        client.close()
        other.close()
        self.assertEqual(server.process.wait(PATIENCE_S), 0)

    def test_a_drain_ends_on_time_and_saves(self):
        server = self.start("--data", self.folder / "data")
        client = join(self, server)
        server.call("drain", seconds=1)
        self.assertEqual(client.wait("goodbye").reason, pb.REASON_SHUTDOWN)
        self.assertEqual(server.process.wait(PATIENCE_S), 0)
        again = self.start("--data", self.folder / "data")
        self.assertGreaterEqual(again.call("status")["tick"], client.tick)

    def test_sigterm_drains_if_asked_and_a_second_stops(self):
        server = self.start("--set", "shutdown.drain_s=600")
        client = join(self, server)
        server.process.send_signal(signal.SIGTERM)
        client.until(lambda message: message.notices)
        server.process.send_signal(signal.SIGTERM)
        self.assertEqual(server.process.wait(PATIENCE_S), 0)

    def test_it_notifies_systemd(self):
        for name in (f"{self.folder}/notify", f"@{self.folder}"):
            manager = self.enterContext(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
            manager.settimeout(PATIENCE_S)
            manager.bind(re.sub("^@", "\0", name))
            with mock.patch.dict(os.environ, NOTIFY_SOCKET=name, WATCHDOG_USEC="600000000"):
                server = self.start()
            self.assertEqual([manager.recv(99), manager.recv(99)], [b"READY=1", b"WATCHDOG=1"])
            server.stop()
            self.assertEqual(manager.recv(99), b"STOPPING=1")


if __name__ == "__main__":
    unittest.main()
