"""The real server, as a client written from the documentation sees it."""
import random
import signal
import unittest

import tileward_pb2 as pb
from harness import Case, RpcError, wait_for
from stock_client import join

VISIBILITIES = ["everyone", "guild", "owner", "nobody"]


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
        for guild in ("Wolves", "Åkarna"):
            server.call("guild.create", guild=guild)
        for to in VISIBILITIES:
            server.call("field.define", name=to, to=to)
        server.call("guild.join", player=1, guild="Wolves")
        server.call("prefab.define", name="npc", speed=3, health=10)
        spawned = []
        for _ in range(8):
            for _ in range(30):
                x, y = rng.randrange(1, 30), rng.randrange(1, 30)
                server.call("tile.set", layer="walls", x=x, y=y, gid=0)
                side = rng.choice([{}, {"owner": 1}, {"guild": "Wolves"}, {"guild": "Åkarna"}])
                spawned.append(server.call(
                    "entity.spawn", kind="npc", name="é", x=x + 0.5, y=y + 0.5,
                    dx=rng.choice([-1, 0, 0.3, 1]), dy=rng.choice([-1, 0, 1]), **side))
                server.call("entity.set", id=rng.choice(spawned), hidden=rng.random() < 0.3,
                            speed=rng.randrange(8))
                server.call("field.set", id=rng.choice(spawned), name=rng.choice(VISIBILITIES),
                            value=x)
            server.call("player.teleport", id=1, x=x + 0.5, y=y + 0.5)
            epoch = client.ack.epoch
            client.until(lambda message: message.ack.epoch > epoch)
            server.call("tile.fill", layer="walls", x=x, y=y, width=2, height=2, gid=2)
            client.steer(rng.choice([-127, 127]), 127, tick=client.tick + 8)
            self.assert_checks_out(client)
        self.assertGreater(len(client.entities), 10)
        self.assertTrue(client.owned)

    def test_fields_and_messages_reach_only_those_whom_they_are_for(self):
        server = self.serve(spawn=(2.5, 2.5))
        owner, mate, stranger = clients = [join(self, server) for _ in range(3)]
        server.call("guild.create", guild="Wolves")
        for player in (owner, mate):
            server.call("guild.join", player=player.player.id, guild="Wolves")
        for to in VISIBILITIES:
            server.call("field.define", name=to, to=to)
            server.call("field.set", id=owner.me, name=to, value=[to])
        server.call("message.send", name="own", player=owner.player.id, data={"gold": 5})
        server.call("message.send", name="pack", guild="Wolves")
        server.call("message.send", name="near", near=owner.me, data="hi")
        server.call("message.send", name="all")
        for client in clients:
            client.until(lambda _: ("all", None) in client.customs)
            self.assert_checks_out(client)
        self.assertEqual([list(client.fields(owner.me)) for client in clients],
                         [["guild", "owner", "everyone"], ["guild", "everyone"], ["everyone"]])
        heard = {"near": "hi", "all": None}
        self.assertEqual([dict(client.customs) for client in clients],
                         [{**heard, "pack": None, "own": {"gold": 5}}, {**heard, "pack": None},
                          heard])
        self.assertEqual(stranger.entities[owner.me].look.guild_name, "Wolves")
        for wrong, cause in [({"player": 1, "near": 1}, "only one"), ({"near": 99}, "no entity"),
                             ({"data": "x" * 16384}, "16384 bytes")]:
            self.assertRaisesRegex(RpcError, cause, server.call, "message.send", name="x", **wrong)

    def test_a_bad_request_gets_a_reason_and_keeps_the_connection(self):
        client = join(self, self.serve())
        for result, reason in [(client.say("two\nlines"), "control character"),
                               (client.go(2 ** 31 - 1, 0), "destination"),
                               (client.act(target=1), "needs an ability"),
                               (client.result(client.post("custom", pb.Custom(name="a", json="{"))),
                                "JSON is wrong")]:
            self.assertEqual(result.outcome, pb.OUTCOME_INVALID)
            self.assertIn(reason, result.reason)
        self.assertEqual(client.act(number=0, epoch=9).outcome, pb.OUTCOME_STALE)
        self.assertEqual(client.say("hej då").outcome, pb.OUTCOME_DONE)
        self.assertEqual([(chat.speaker, chat.text) for chat in client.chats],
                         [(client.me, "hej då")])

    def test_custom_messages_past_the_rate_are_refused(self):
        client = join(self, self.serve())
        first = [client.tell("buy", count) for count in range(400)][0]
        client.until(lambda _: client.results)
        self.assertEqual({each.outcome for each in client.results.values()}, {pb.OUTCOME_TOO_FAST})
        self.assertGreaterEqual(min(client.results), first + 60)

    def test_a_blow_is_seen_as_a_deed_a_wound_and_a_stun(self):
        server = self.serve(spawn=(2.5, 2.5))
        for name in ("other", "slash"):
            server.call("ability.define", name=name, kind="melee", range=2, damage=30, stun=60,
                        cooldown=60)
        server.call("prefab.define", name="player", health=100, abilities="slash")
        server.call("guild.set_strangers", relation="enemy")
        attacker, victim = join(self, server), join(self, server)
        [number] = attacker.player.abilities
        self.assertEqual(attacker.abilities.list[number].name, "slash")
        result = attacker.act(number=number, target=victim.me, seen_tick=attacker.tick)
        self.assertEqual((result.outcome, result.hits, result.damage), (pb.OUTCOME_DONE, 1, 30))
        self.assertEqual(attacker.act(name="slash", target=victim.me).outcome,
                         pb.OUTCOME_COOLING_DOWN)
        self.assertEqual(attacker.act(number=2).outcome, pb.OUTCOME_NO_SUCH_ABILITY)
        victim.until(lambda _: victim.deeds)
        self.assertEqual((victim.deeds[0].ability, victim.deeds[0].actor), (number, attacker.me))
        self.assertEqual((victim.ack.health, victim.ack.status), (70, pb.STATUS_STUNNED))
        self.assertGreater(victim.ack.hindrance.stun_ticks, 1000)
        self.assertEqual(attacker.entities[victim.me].look.health, 70)
        self.assert_checks_out(attacker)

    def test_a_player_is_walked_to_a_destination(self):
        server = self.serve(spawn=(2.5, 2.5))
        server.call("tile.fill", layer="walls", x=3, y=0, width=1, height=4, gid=2)
        client = join(self, server)
        self.assertEqual(client.go(4 * 256 + 128, 640).outcome, pb.OUTCOME_DONE)
        self.assertEqual((client.ack.x // 256, client.ack.y // 256), (4, 2))
        self.assert_checks_out(client)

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
