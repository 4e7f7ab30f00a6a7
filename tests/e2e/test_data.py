"""What the control socket promises of saved data: answers, keys, events, full disks and backups."""
import contextlib
import json
import resource
import shutil
import stat
import subprocess
import unittest

from harness import PATIENCE_S, TILEWARD, Case, RpcError, Server, run, wait_for, write_map

RULES = """
tw.method("pay", {params = {{name = "amount", type = "integer", required = true}}}, function(p)
  tw.state.gold = (tw.state.gold or 0) + p.amount
  tw.event.emit("paid", {data = tw.state.gold})
  return tw.state.gold
end)
"""
CHURN = """
tw.prefab.define("spark", {})
function tw.on.load() tw.timer.every(0.05, "churn", {id = "churn"}) end
function tw.timers.churn()
  tw.state.rounds = (tw.state.rounds or 0) + 1
  for _ = 1, 200 do tw.entity.remove(tw.entity.spawn("spark", 3.5, 3.5)) end
end
"""


def request(number, method, **params):
    return {"jsonrpc": "2.0", "id": number, "method": method, "params": params}


def send(connection, *messages):
    connection.write(b"".join(json.dumps(message).encode() + b"\n" for message in messages))
    connection.flush()


def receive(connection):
    return json.loads(connection.readline())


def all_events(server):
    events = []
    while page := server.call("event.list", after=events[-1]["seq"] if events else 0):
        events += page
    return events


def kill(server):
    server.process.kill()
    server.process.wait()
    server.rpc.close()


def limit_files(process, size):
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


class Data(Case):
    def setUp(self):
        super().setUp()
        self.map = write_map(self.folder / "test.tmx", 16)
        (self.folder / "test.lua").write_text(RULES)
        self.data = self.folder / "var" / "game"

    def start(self, *args, data=None):
        server = Server(self.folder, self.map, "--data", data or self.data, *args)
        self.addCleanup(lambda: server.process.returncode is None and server.stop())
        return server

    def connect(self, server):
        connection = server.connect_control()
        self.addCleanup(connection.close)
        return connection

    def subscribe(self, server, **params):
        connection = self.connect(server)
        send(connection, request(1, "event.subscribe", **params))
        self.assertIn("after", receive(connection)["result"])
        return connection

    def test_the_folder_is_private_and_has_one_server(self):
        server = self.start()
        self.assertEqual(server.call("status")["saving"], "on")
        for path in (self.data, *self.data.iterdir()):
            self.assertEqual(stat.S_IMODE(path.stat().st_mode) & 0o077, 0, path)
        second = run("serve", self.map, "--data", self.data, "--listen", "127.0.0.1:0",
                     "--control", self.folder / "second.sock")
        self.assert_one_line(second, 1, "another server is using the data")

    def test_answered_calls_and_their_keys_outlast_a_crash(self):
        server = self.start()
        calls = [request(n, "pay", amount=1, idempotency_key=f"order-{n}") for n in range(300)]
        expected = [{"jsonrpc": "2.0", "id": n, "result": n + 1} for n in range(300)]
        for _ in range(2):
            send(server.rpc, *calls[:200], calls[200:])
            self.assertEqual([receive(server.rpc) for _ in range(201)],
                             [*expected[:200], expected[200:]])
            kill(server)
            server = self.start()
            self.assertEqual([(event["seq"], event["data"]) for event in all_events(server)],
                             [(n, n) for n in range(1, 301)])
        with self.assertRaisesRegex(RpcError, "other parameters"):
            server.call("pay", amount=2, idempotency_key="order-7")
        for _ in range(2):
            self.assertEqual(server.ctl("pay", "amount=5", "idempotency_key=12").stdout, "305\n")

    def test_a_damaged_log_is_refused_untouched(self):
        server = self.start()
        for _ in range(5):
            server.call("pay", amount=1)
        kill(server)
        log, database = self.data / "tileward.db-wal", self.data / "tileward.db"
        sound, before = log.read_bytes(), database.read_bytes()
        for damaged in (sound[:len(sound) // 2], sound[:99] + b"damage" + sound[105:], b""):
            log.write_bytes(damaged)
            result = run("serve", self.map, "--data", self.data, "--listen", "127.0.0.1:0",
                         "--control", server.control)
            self.assert_one_line(result, 1, "latest commits are missing")
            self.assertEqual((log.read_bytes(), database.read_bytes()), (damaged, before))
        log.write_bytes(sound)
        self.assertEqual(len(all_events(self.start())), 5)

    def test_stopping_saves_what_nobody_waited_for(self):
        server = self.start()
        unanswered = {"jsonrpc": "2.0", "method": "pay", "params": {"amount": 1}}
        send(server.rpc, unanswered)
        server.call("status")
        server.stop()
        server = self.start()
        send(server.rpc, [request(1, "pay", amount=1), request(2, "shutdown")])
        self.assertEqual([answer["result"] for answer in receive(server.rpc)], [2, {}])
        self.assertEqual(server.process.wait(PATIENCE_S), 0)
        server.rpc.close()
        self.assertEqual(sorted(path.name for path in self.data.iterdir()),
                         ["tileward.db", "tileward.db-tally"])
        self.assertEqual(self.start().call("pay", amount=1), 3)

    def test_a_full_disk_is_loud_and_saving_resumes(self):
        server = self.start()
        follower = self.subscribe(server, after=0)
        server.call("pay", amount=1)
        self.assertEqual(receive(follower)["params"]["seq"], 1)
        limit_files(server.process, 4096)
        # It is run or not, depending on whether a routine commit has failed first.
        with self.assertRaisesRegex(RpcError, "saving.*tileward.db"):
            server.call("pay", amount=10, idempotency_key="k")
        with self.assertRaisesRegex(RpcError, "was not run"):
            server.call("pay", amount=100)
        status = server.call("status")
        self.assertEqual((status["saving"], status["last_event"]), ("failing", 1))
        self.assertIn("saving is failing", server.log())
        self.assertEqual(len(all_events(server)), 1)
        send(follower, request(2, "config.get", key="tick.rate"))
        self.assertEqual(receive(follower)["id"], 2)
        wait_for(lambda: server.call("status")["tick"] > status["tick"] + 2)

        limit_files(server.process, resource.RLIM_INFINITY)
        wait_for(lambda: server.call("status")["saving"] == "on")
        self.assertIn("saving has resumed", server.log())
        self.assertEqual(server.call("pay", amount=10, idempotency_key="k"), 11)
        self.assertEqual(receive(follower)["params"]["data"], 11)

        limit_files(server.process, 4096)
        with self.assertRaises(RpcError):
            server.call("pay", amount=1000)
        server.rpc.close()
        server.process.terminate()
        self.assertEqual(server.process.wait(PATIENCE_S), 1)
        self.assertIn("the latest changes are lost", server.log())
        self.assertEqual(self.start().call("pay", amount=1), 12)

    def test_the_game_pauses_before_what_is_unsaved_can_fill_memory(self):
        limit = 1 << 16
        (self.folder / "test.lua").write_text(RULES + CHURN)
        server = self.start("--set", f"limits.unsaved_bytes={limit}")

        def pay(key):
            """With so low a limit, a disk that is merely slow may pause the game too."""
            with contextlib.suppress(RpcError):
                return server.call("pay", amount=1, idempotency_key=key)

        wait_for(lambda: pay("before"))

        def pause():
            limit_files(server.process, 4096)
            return wait_for(lambda: (status := server.call("status"))["paused"] and status)

        paused = pause()
        self.assertGreater(paused["unsaved_bytes"], limit)
        self.assertIn("the game is paused", server.log())
        later = wait_for(lambda: (status := server.call("status"))["save_failures"]
                         > paused["save_failures"] + 2 and status)
        for key in ("tick", "unsaved_bytes"):
            self.assertEqual(later[key], paused[key])
        rounds = server.call("rules.state", path="rounds")

        limit_files(server.process, resource.RLIM_INFINITY)
        wait_for(lambda: server.call("status")["tick"] > paused["tick"])
        self.assertEqual(wait_for(lambda: pay("after")), 2)
        pause()
        server.rpc.close()
        server.process.terminate()
        self.assertEqual(server.process.wait(PATIENCE_S), 1)
        server = self.start()
        self.assertEqual(server.call("pay", amount=1), 3)
        self.assertGreaterEqual(server.call("rules.state", path="rounds"), rounds)

    def test_a_backup_is_one_moment_and_can_be_restored(self):
        server = self.start()
        server.call("pay", amount=1)
        payer = self.connect(server)
        send(payer, *(request(n, "pay", amount=1) for n in range(500)))
        self.assertEqual(server.ctl("backup", "to=backups/monday").returncode, 0)
        self.assertEqual([receive(payer)["result"] for _ in range(500)], list(range(2, 502)))
        server.call("pay", amount=1000)
        self.assert_one_line(server.ctl("backup", "to=backups/monday"), 2, "replaces nothing")
        self.assert_one_line(server.ctl("backup", f"to={self.data}"), 1, "using the data")
        send(payer, [request(n, "backup", to=str(self.folder / "last")) for n in range(2)],
             request(2, "shutdown"))
        self.assertEqual(receive(payer)[0]["result"],
                         {"to": str(self.folder / "last"), "last_event": 502})
        self.assertEqual(server.process.wait(PATIENCE_S), 0)
        server.rpc.close()

        self.data.rename(self.folder / "old")
        shutil.copytree(self.folder / "backups" / "monday", self.data)
        server = self.start()
        *events, restored = all_events(server)
        count = len(events)
        self.assertIn(count, range(1, 502))
        self.assertEqual(restored["data"], {"last": count})
        self.assertEqual(server.call("pay", amount=0), count)

    def test_a_stalled_subscriber_is_told_what_it_missed(self):
        for data in (self.data, "none"):
            server = self.start("--set", "events.kept=100", data=data)
            stalled, keen = self.subscribe(server), self.subscribe(server)
            for first in range(1, 1501, 50):
                send(server.rpc, [request(n, "event.emit", type="big", data="x" * 900)
                                  for n in range(50)])
                receive(server.rpc)
                self.assertEqual([receive(keen)["params"]["seq"] for _ in range(50)],
                                 list(range(first, first + 50)))
            last, lost = 0, 0
            while last < 1500:
                event = receive(stalled)["params"]
                missed = event["data"]["count"] if event["type"] == "events.lost" else 0
                self.assertEqual(event["seq"], last + (missed or 1))
                last, lost = event["seq"], lost + missed
            self.assertGreater(lost, 500)  # So they were not queued for it.
            with self.assertRaisesRegex(RpcError, "no event 1501"):
                server.call("event.subscribe", after=1501)
            server.stop()
        events = all_events(self.start())
        self.assertEqual((events[0]["data"], len(events)), ({"count": 1400}, 101))

    def test_ctl_prints_events_as_they_come_with_no_data(self):
        server = self.start(data="none")
        self.assertEqual(server.call("status")["saving"], "off")
        self.assert_one_line(server.ctl("backup", "to=copy"), 1, "no --data")
        server.call("pay", amount=1, idempotency_key="k")
        command = [TILEWARD, "ctl", "--control", server.control, "event.subscribe", "after=0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as ctl:
            try:
                self.assertEqual(receive(ctl.stdout)["data"], 1)
                server.call("pay", amount=1, idempotency_key="k")
                server.call("pay", amount=2)
                self.assertEqual(receive(ctl.stdout)["data"], 3)
                server.stop()
                self.assertIn(b"go on with after=2", ctl.stderr.read())
            finally:
                ctl.kill()


if __name__ == "__main__":
    unittest.main()
