"""Watchers and admins on the real server: cameras, painting, figures and the overview."""
import json
import unittest
import zlib

import tileward_pb2 as pb
from harness import Server, run, wait_for, write_map
from stock_client import connect, frame
from test_tickets import LoginCase, ticket

FAR = 29 * 256 + 128
RULES = """
function tw.on.join() tw.state.joins = (tw.state.joins or 0) + 1 end
tw.method("joins", {summary = "Counts."}, function() return {count = tw.state.joins or 0} end)
"""


def chunks(client):
    return {channel.chunk for channel in client.channels.values()}


def tile(client, layer, x, y):
    [channel] = (each for each in client.channels.values()
                 if each.layers and each.chunk == (x // 8, y // 8))
    return channel.layers[layer][y % 8 * 8 + x % 8]


class RoleCase(LoginCase):
    def setUp(self):
        super().setUp()
        self.write_map(64, spawn=(2.5, 2.5))
        self.settings = [f"auth.secret_file={self.secrets}", "chunk.size=8"]

    def write_map(self, size, **options):
        self.map = write_map(self.folder / "test.tmx", size, **options)
        self.map.write_text(self.map.read_text().replace('"walls"', '"walls" class="private"'))

    def start(self, *settings):
        self.server = self.serve_files(self.map, settings=[*self.settings, "data=none", *settings])
        return self.server.call

    def enter(self, role, account=None):
        return self.join(ticket=ticket(account or role, role=role))

    def assert_sound(self, client):
        self.assertEqual(*client.check())


class CameraTest(RoleCase):
    def test_a_watcher_is_nobody_and_sees_what_is_public(self):
        (self.folder / "test.lua").write_text(RULES)
        call = self.start()
        player, watcher = self.enter("player"), self.enter("watcher")
        self.assertEqual((watcher.welcome.role, watcher.me, watcher.ack, watcher.camera),
                         (pb.ROLE_WATCHER, 0, None, [640, 640]))
        self.assertFalse(watcher.rights.canvases)
        for client in player, watcher:
            self.assert_sound(client)
            self.assertEqual(list(client.entities), [player.me])
        self.assertEqual([len(call("player.list")), call("joins")["count"]], [1, 1])
        self.assertEqual(self.events(), ["player.joined"])
        player.say("hello")
        watcher.until(lambda _: watcher.chats)
        call("entity.set", id=player.me, hidden=True)
        watcher.until(lambda _: not watcher.entities)
        watcher.post("camera", pb.Camera(span=1))
        self.assertEqual(watcher.wait("view"), pb.View(at=pb.Point(x=640, y=640), span=1))

    def test_a_camera_is_told_its_speed_and_keeps_to_the_map(self):
        self.write_map(32, spawn=(2.5, 2.5))
        self.start("tick.rate=16")
        watcher = self.enter("watcher")
        self.assertEqual(watcher.rights.camera_speed, 4 * 8 * 256 // 16)
        watcher.post("camera", pb.Camera(at=pb.Point(x=10 ** 9, y=640)))
        watcher.wait("view")
        self.assertEqual(watcher.camera, [32 * 256 - 1, 640])
        watcher.until(lambda _: chunks(watcher) == {(2, 0), (2, 1), (3, 0), (3, 1)})
        self.assert_sound(watcher)

    def test_an_admin_goes_away_from_its_body_and_comes_back(self):
        self.start()
        admin, player = self.enter("admin"), self.enter("player")
        admin.look(FAR, FAR)
        self.assertEqual(admin.entities, {})
        admin.steer(0, 0)
        self.assert_sound(admin)
        admin = self.join(resume_key=admin.welcome.resume_key)
        self.assertEqual(admin.camera, [FAR, FAR])
        admin.post("camera", pb.Camera())
        self.assertTrue(admin.until(lambda _: admin.camera is None).HasField("ack"))
        self.assertEqual(set(admin.entities), {admin.me, player.me})

        admin.look(900, 640)
        demoted = self.enter("player", account="admin")
        self.assertEqual((demoted.camera, demoted.rights), (None, pb.Rights()))
        refusal = demoted.result(demoted.post("camera", pb.Camera(at=pb.Point(x=FAR))))
        self.assertEqual((refusal.outcome, demoted.camera), (pb.OUTCOME_VETOED, None))

    def test_a_watcher_resumes_and_can_be_replaced_banned_and_unloaded(self):
        call = self.start()
        first = self.enter("watcher")
        first.look(2000, 900)
        first.unplug()
        second = self.join(resume_key=first.welcome.resume_key)
        self.assertEqual(second.camera, [2000, 900])
        call("map.reload", discard_edits=True)
        second.wait("reset")
        self.assert_sound(second)
        third, other = self.enter("watcher"), self.enter("watcher", account="other")
        self.assert_goodbye(second, pb.REASON_REPLACED)
        self.assert_refused("nothing left", resume_key=first.welcome.resume_key)
        call("ban.add", account="watcher")
        self.assert_goodbye(third, pb.REASON_BANNED)
        call("map.unload", map="test")
        self.assert_goodbye(other, pb.REASON_KICKED)


class PaintTest(RoleCase):
    def test_an_admin_paints_erases_and_picks_on_any_layer(self):
        call = self.start()
        admin, player = self.enter("admin"), self.enter("player")
        self.assertEqual([(each.name, each.layer, each.solid) for each in admin.rights.canvases],
                         [("ground", 0, False), ("walls", -1, True)])
        self.assertEqual(admin.map.tilesets[0].tile_count, 4)
        flipped = 3 | 1 << 31
        self.assertEqual(admin.paint(0, 4, 5, flipped, width=2).outcome, pb.OUTCOME_DONE)
        player.until(lambda _: (0, 0) in chunks(player) and tile(player, 0, 5, 5) == flipped)
        admin.paint(1, 6, 6, 2, height=2)
        self.assertEqual(call("tile.get", layer="walls", x=6, y=7), {"gid": 2, "solid": True})
        admin.paint(1, 6, 7, 0)
        self.assertEqual(admin.pick(1, 5, 6, width=2, height=2).gids, [0, 2, 0, 0])
        self.assert_sound(player)

    def test_other_roles_and_bad_strokes_are_refused(self):
        call = self.start()
        admin = self.enter("admin")
        for client in self.enter("player"), self.enter("watcher"):
            for result in client.paint(1, 6, 6, 2), client.pick(1, 6, 6):
                self.assertEqual((result.outcome, result.gids), (pb.OUTCOME_VETOED, []))
        for result, part in [(admin.paint(2, 6, 6, 2), "no layer 2"),
                             (admin.paint(1, 6, 6, 99), "no tileset"),
                             (admin.paint(1, 6, 6, 2, width=59), "off map"),
                             (admin.pick(1, -1, 0), "off map"),
                             (admin.pick(1, 2 ** 31 - 1, 0), "off the map"),
                             (admin.paint(1, 6, 6, 2, width=0), "1 to 4096"),
                             (admin.pick(1, 0, 0, width=2 ** 32 - 1), "1 to 4096"),
                             (admin.paint(1, 0, 0, 2, width=65, height=64), "1 to 4096")]:
            self.assertEqual(result.outcome, pb.OUTCOME_INVALID)
            self.assertIn(part, result.reason)
        self.assertEqual(call("tile.get", layer="walls", x=6, y=6)["gid"], 0)
        sent = [admin.post("pick", pb.Pick(cells=pb.Area(width=64, height=64))) for _ in range(100)]
        self.assertEqual({admin.result(each).outcome for each in sent},
                         {pb.OUTCOME_DONE, pb.OUTCOME_TOO_FAST})

    def test_a_painted_tile_outlasts_a_restart(self):
        options = [self.map, "--data", self.folder / "data", "--set", self.settings[0]]
        self.server = Server(self.folder, *options)
        try:
            self.enter("admin").paint(1, 9, 9, 4)
        finally:
            self.server.stop()
        self.server = self.serve_files(*options)
        self.assertEqual(self.enter("admin").pick(1, 9, 9).gids, [4])

    def test_a_recording_has_cameras_and_strokes_from_before_and_after_its_start(self):
        call, tape = self.start(), self.folder / "game.rec"
        admin, watcher = self.enter("admin"), self.enter("watcher")
        for client in admin, watcher:
            client.look(1500, 1500)
        call("record.start", path=str(tape))
        for client in admin, watcher, self.enter("watcher", account="late"):
            client.send(request=pb.REQUEST_OVERVIEW)
            client.look(2200, 900)
        admin.paint(1, 9, 9, 4)
        admin.pick(1, 9, 9)
        watcher.close()
        self.assert_sound(admin)
        last_tick = call("record.stop")["last_tick"]
        replay = run("replay", tape, "--json")
        self.assertEqual(replay.returncode, 0, replay.stdout + replay.stderr)
        self.assertEqual(json.loads(replay.stdout)["last_tick"], last_tick)


class OverlayTest(RoleCase):
    @staticmethod
    def figures(client):
        """What the server answers before a ping that follows the request, if anything."""
        client.send(request=pb.REQUEST_FIGURES)
        client.send(ping=pb.Ping())
        answer = client.until(lambda it: it.HasField("figures") or it.HasField("pong"))
        return answer.figures if answer.HasField("figures") else None

    def test_figures_are_for_watchers_and_admins(self):
        call = self.start()
        player, admin, watcher = map(self.enter, ("player", "admin", "watcher"))
        self.assertEqual((player.welcome.figures, self.figures(player)), (False, None))
        wait_for(lambda: call("status")["tick"] > watcher.tick + watcher.welcome.tick_rate)
        for figures in self.figures(admin), self.figures(watcher):
            self.assertEqual(figures.players, 2)
            self.assertTrue(0 < figures.tick_us <= figures.longest_tick_us, figures)

    def test_a_setting_gives_them_to_all_at_a_bounded_rate(self):
        self.start("client.figures=true")
        player = self.enter("player")
        self.assertTrue(player.welcome.figures and self.figures(player) is not None)
        for request in pb.REQUEST_FIGURES, pb.REQUEST_OVERVIEW:
            client = connect(self, self.server, ticket=ticket(str(request)))
            client.socket.sendall(frame(pb.ClientMessage(request=request)) * 200)
            self.assertIn("a second", client.wait("goodbye").text)

    def test_the_overview_samples_the_files_public_layers(self):
        self.write_map(300, walls=0.1)
        call = self.start()
        rows = call("tile.query", layer="ground", x=0, y=0, width=300, height=200)["gids"]
        call("tile.set", layer="ground", x=1, y=1, gid=0)
        player = self.enter("player")
        player.send(request=pb.REQUEST_OVERVIEW)
        overview = player.wait("overview")
        data = pb.TerrainData.FromString(zlib.decompress(overview.data))
        self.assertEqual((overview.cells.width, overview.step, data.cells.height), (300, 3, 100))
        [ground] = data.content.layers
        self.assertEqual(ground.gids[:6700], [gid for row in rows[1::3] for gid in row[1::3]])


if __name__ == "__main__":
    unittest.main()
