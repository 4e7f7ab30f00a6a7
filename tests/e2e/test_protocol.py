"""The real server, as a client written from the documentation sees it."""
import random
import signal
import unittest

import tileward_pb2 as pb
from harness import Case, RpcError, wait_for
from stock_client import join


class Protocol(Case):
    def assert_checks_out(self, client):
        theirs, ours = client.check()
        self.assertTrue(theirs)
        self.assertEqual(theirs, ours)

    def test_a_player_walks_until_a_wall_that_was_just_placed(self):
        server = self.serve(spawn=(2.5, 2.5))
        client = join(self, server, name="Åsa")
        self.assertEqual((client.ack.x, client.ack.y), (640, 640))
        server.call("tile.set", layer="walls", x=5, y=2, gid=2)
        client.steer(127, 0)
        client.until(lambda _: client.entities[client.me].velocity == [0, 0])
        self.assertEqual(client.position(client.entities[client.me]), [5 * 256 - 96, 640])
        [player] = server.call("player.list")
        self.assertEqual((player["name"], player["x"], player["y"]), ("Åsa", 4.625, 2.5))
        self.assert_checks_out(client)

    def test_the_mirror_matches_through_crowds_edits_and_teleports(self):
        server = self.serve("chunk.size=8", walls=0.1)
        client, rng = join(self, server), random.Random(1)
        server.call("player.set_audience", id=1, audience=1)
        for _ in range(8):
            for _ in range(30):
                x, y = rng.randrange(1, 30), rng.randrange(1, 30)
                server.call("tile.set", layer="walls", x=x, y=y, gid=0)
                server.call("entity.spawn", x=x + 0.5, y=y + 0.5, dx=rng.choice([-1, 0, 0.3, 1]),
                            dy=rng.choice([-1, 0, 1]), audience=rng.randrange(3), name="é")
            server.call("player.teleport", id=1, x=x + 0.5, y=y + 0.5)
            epoch = client.ack.epoch
            client.until(lambda message: message.ack.epoch > epoch)
            server.call("tile.fill", layer="walls", x=x, y=y, width=2, height=2, gid=2)
            client.steer(rng.choice([-127, 127]), 127, tick=client.tick + 8)
            self.assert_checks_out(client)
        self.assertGreater(len(client.entities), 10)

    def test_an_input_applies_on_the_tick_that_it_names(self):
        server = self.serve("tick.rate=5")
        client = join(self, server)
        for attempt in range(20):  # Only a machine that stalls for most of a second needs two.
            client.send(ping=pb.Ping(client_time=attempt + 77))
            pong = client.wait("pong")
            self.assertEqual(pong.client_time, attempt + 77)
            client.steer(0, 0, tick=pong.tick + 3)
            self.assertGreaterEqual(client.tick, pong.tick + 3)
            if client.tick == pong.tick + 3:
                return
        self.fail("no input was applied on time")

    def test_a_silent_player_stops(self):
        client = join(self, self.serve("limits.silence_ms=200", "player.speed=0.1"))
        client.send(input=pb.Input(sequence=1, x=127))
        client.until(lambda message: message.ack.sequence == 1 and message.ack.heading_x == 0)
        self.assertEqual(client.entities[client.me].velocity, [0, 0])

    def test_nobody_is_left_behind_after_leaving(self):
        server = self.serve(spawn=(2.5, 2.5))
        watcher = join(self, server)
        for leave in (lambda other: other.close(), lambda other: server.call("player.kick", id=3)):
            other = join(self, server, name="other")
            watcher.until(lambda _: other.me in watcher.entities)
            leave(other)
            watcher.until(lambda _: list(watcher.entities) == [watcher.me])
        self.assertEqual(other.wait("goodbye").reason, pb.REASON_KICKED)
        wait_for(lambda: server.call("status")["players"] == 1)
        self.assertRaises(RpcError, server.call, "player.kick", id=3)

    def test_a_resync_starts_afresh_without_resending_cached_terrain(self):
        server = self.serve(walls=0.1, size=32)
        client = join(self, server, terrain_cache_size=16)
        client.send(request=pb.REQUEST_RESYNC)
        message = client.until(lambda message: message.HasField("reset"))
        self.assertEqual((len(message.snapshots), len(message.terrains)), (1, 0))
        self.assert_checks_out(client)

    def test_notices_arrive_and_sigterm_says_goodbye(self):
        server = self.serve()
        client = join(self, server)
        server.call("broadcast", text="back soon")
        self.assertEqual(client.until(lambda message: message.notices).notices, ["back soon"])
        server.process.send_signal(signal.SIGTERM)
        self.assertEqual(client.wait("goodbye").reason, pb.REASON_SHUTDOWN)
        self.assertEqual(server.process.wait(60), 0)
        self.assertFalse(server.control.exists())


if __name__ == "__main__":
    unittest.main()
