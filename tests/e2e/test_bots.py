"""The bots, and through them the whole server."""
import contextlib
import json
import random
import socket
import subprocess
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor

from harness import PATIENCE_S, TILEWARD, Case, RpcError, bots, wait_for
from stock_client import frame, read_message

ARMIES = """
tw.prefab.define("army", {speed = 0.1})
function tw.on.join(e)
  for _ = 1, 2 do tw.entity.spawn("army", 8.5, 8.5, {owner = e.player}) end
end
"""


def relay(listener, port, tamper):
    """Passes one connection on to the server, showing `tamper` each message that comes back."""
    def upstream():
        with contextlib.suppress(OSError):
            while data := client.recv(4096):
                server.sendall(data)
        server.shutdown(socket.SHUT_WR)

    with listener.accept()[0] as client, socket.create_connection(("127.0.0.1", port)) as server:
        thread = threading.Thread(target=upstream)
        thread.start()
        with server.makefile("rb") as stream, contextlib.suppress(OSError):
            while (message := read_message(stream)) is not None:
                tamper(message)
                client.sendall(frame(message))
        thread.join()


class Bots(Case):
    def test_500_mirrors_stay_exact_while_the_map_is_edited(self):
        server, rng, edits = self.serve("chunk.size=16", size=256, walls=0.1), random.Random(1), 0

        def edit_until_done():
            nonlocal edits
            for player in rng.sample(players := server.call("player.list"), min(len(players), 5)):
                x, y = min(int(player["x"]), 250), min(int(player["y"]), 250)
                server.call("tile.fill", layer="walls", x=x, y=y, width=rng.randint(1, 4),
                            height=rng.randint(1, 4), gid=rng.choice([0, 0, 2]))
                edits += 1
            with contextlib.suppress(RpcError):  # Into a wall, or of a bot that is not there.
                server.call("player.teleport", id=rng.randint(1, 500), x=rng.uniform(0, 256),
                            y=rng.uniform(0, 256))
            return running.done()

        with ThreadPoolExecutor() as pool:
            running = pool.submit(bots, server.address, 500, 5, "--verify")
            wait_for(edit_until_done)
        result, report = running.result()
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual([report[key] for key in ("joined", "dropped", "mismatches", "in_walls")],
                         [500, 0, 0, 0])
        self.assertGreaterEqual(report["checks"], 500)
        self.assertGreater(edits, 10)

    def test_commanders_pan_and_march_under_rules_that_hold_no_council(self):
        (self.folder / "test.lua").write_text(ARMIES)
        server = self.serve("player.body=false", "fog.enabled=true", "chunk.size=8", size=96)
        process = subprocess.Popen(
            [TILEWARD, "bots", "--connect", server.address, "--play", "conquest", "--count", "20",
             "--seconds", "600", "--turn-ms", "500", "--json"], stdout=subprocess.PIPE)
        self.enterContext(process)
        self.addCleanup(process.kill)
        wait_for(lambda: len(server.call("march.list")) == 40)
        process.terminate()
        report = json.loads(process.communicate(timeout=PATIENCE_S)[0])
        self.assertEqual((process.returncode, report["mismatches"]), (0, 0))
        self.assertGreater(report["orders_confirmed"], 0)
        self.assertGreater(report["order_latency_ms"]["p50"], 0)

    def tampered_run(self, server, tamper, provoke):
        with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as pool:
            listener.settimeout(PATIENCE_S)
            relaying = pool.submit(relay, listener, server.port, tamper)
            running = pool.submit(bots, f"127.0.0.1:{listener.getsockname()[1]}", 1, 3, "--verify",
                                  "--turn-ms", 200)
            wait_for(lambda: provoke() and running.done())
            relaying.result()
            return running.result()

    def test_one_corrupt_delta_is_caught(self):
        server, corrupted = self.serve(size=32), []

        def shift_one_arrival(message):
            for delta in message.deltas:
                if delta.arrivals and not corrupted:
                    delta.arrivals[2] += 1
                    corrupted.append(delta)

        result, report = self.tampered_run(server, shift_one_arrival,
                                           lambda: server.call("entity.spawn", kind="cart", x=9,
                                                               y=9))
        self.assertEqual((result.returncode, report["mismatches"], len(corrupted)), (1, 1, 1))

    def test_a_body_in_a_wall_is_caught(self):
        def wall_everything(message):
            for snapshot in message.snapshots:
                snapshot.patches.add(masks=[1] * 32 * 32)

        result, report = self.tampered_run(self.serve(size=32), wall_everything, lambda: True)
        self.assertEqual(result.returncode, 1)
        self.assertGreater(report["in_walls"], 0)

    def test_bots_that_cannot_join_fail_with_the_cause(self):
        result, report = bots(self.serve("limits.connections=3").address, 5, 0)
        self.assert_one_line(result, 1, "2 of 5 bots did not join: the server said goodbye (full)")
        self.assertEqual(report["joined"], 3)


if __name__ == "__main__":
    unittest.main()
