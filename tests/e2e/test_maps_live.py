"""Maps on a running server: what clients are told of them, and changing them under players."""
import json
import subprocess
import unittest

import tileward_pb2 as pb
from harness import TILEWARD, Case, RpcError, bots, run, wait_for, write_map
from stock_client import join

SECRETS = """<map width="2" height="1" tilewidth="16" tileheight="16" backgroundcolor="#102030">
<properties><property name="music" value="waltz"/><property name="loot" value="SECRET"/>
</properties>
<tileset firstgid="1" name="t" tilewidth="16" tileheight="16" tilecount="4" columns="2">
 <image source="art/t.png" width="32" height="32"/>
 <tile id="0"><animation><frame tileid="0" duration="90"/><frame tileid="1" duration="30"/>
 </animation></tile></tileset>
<group name="SECRET group"><properties><property name="private" type="bool" value="true"/>
 </properties><layer name="SECRET traps"><data encoding="csv">3,3</data></layer>
 <objectgroup name="SECRET"><object name="SECRET" gid="1" x="0" y="16"/></objectgroup></group>
<imagelayer name="sky" parallaxx="0.5" repeatx="1"><image source="/srv/SECRET/sky.png"/>
</imagelayer>
<layer name="floor" opacity="0.5"><data encoding="csv">1,2</data></layer>
<objectgroup name="things" offsetx="3">
 <object name="lamp" gid="2" x="4" y="16"><properties><property name="music" value="hum"/>
 <property name="key" value="SECRET"/></properties></object>
 <object name="SECRET" gid="2" type="MonsterSpawner" x="4" y="16"/>
 <object name="SECRET zone" width="9" height="9"/>
 <object name="SECRET chest" gid="2" y="16"><properties><property name="private" value="true"/>
 </properties></object></objectgroup>
<group name="Spawners"><objectgroup><object name="SECRET" gid="2" y="16"/></objectgroup></group>
<objectgroup class="trigger"><object name="SECRET" gid="2" y="16"/></objectgroup></map>"""


class LiveMaps(Case):
    def test_clients_get_what_they_need_to_draw_and_nothing_private(self):
        (self.folder / "m.tmx").write_text(SECRETS)
        server = self.serve_files(self.folder / "m.tmx", settings=["client.properties=music"])
        client = join(self, server)
        [channel] = client.channels.values()
        self.assertNotIn("SECRET", str(client.map) + str(list(channel.decorations)))
        sky, floor, *_ = client.map.layers
        self.assertEqual((sky.image.path, sky.parallax_x, sky.repeat_x, floor.opacity),
                         ("sky.png", 0.5, True, 0.5))
        [tileset] = client.map.tilesets
        self.assertEqual((tileset.image.path, tileset.tiles[0].animation),
                         ("art/t.png", [0, 90, 1, 30]))
        self.assertEqual([each.value for each in client.map.properties], ["waltz"])
        [lamp] = channel.decorations
        self.assertEqual((lamp.layer, lamp.x, lamp.y, lamp.width, lamp.properties[0].value),
                         (2, 7, 16, 16, "hum"))

        server.call("tile.set", layer="SECRET traps", x=0, y=0, gid=4)
        server.call("tile.set", layer="floor", x=1, y=0, gid=1)
        self.assertEqual(*client.check())
        self.assertEqual(channel.layers[:3], [[0, 0], [1, 1], [0, 0]])
        server.call("layer.show", layer="sky", visible=False)
        client.until(lambda _: sky.hidden)
        server.call("map.reload")
        self.assertTrue(join(self, server).map.layers[0].hidden)

    def test_reloading_keeps_players_and_edits_or_changes_nothing(self):
        path = write_map(self.folder / "test.tmx", 64, spawn=(40.5, 2.5))
        server = self.serve_files(path)
        client = join(self, server)
        server.call("tile.set", layer="walls", x=3, y=3, gid=0x80000002)
        server.call("tile.set", layer="walls", x=60, y=3, gid=2)
        path.write_text(path.read_text()[:-9])
        self.assertRaisesRegex(RpcError, "test.tmx:1: ", server.call, "map.reload")
        self.assertEqual(server.call("map.list")[0]["width"], 64)
        write_map(path, 50)
        self.assertEqual(server.call("map.reload")["unplaced"], [
            {"layer": "walls", "reason": "off_the_map", "cells": 1, "x": 60, "y": 3, "width": 1,
             "height": 1}])

        path.write_text(write_map(path, 62).read_text().replace(
            '<tileset firstgid="1" name="t"',
            '<tileset firstgid="1" name="new" tilecount="10"><image source="n.png"/></tileset>'
            '<tileset firstgid="11" name="t"'))
        self.assertEqual(server.call("map.reload")["edits_kept"], 2)
        self.assertEqual(server.call("tile.get", layer="walls", x=3, y=3)["gid"], 0x8000000c)
        client.until(lambda _: client.map.cells.width == 62)
        self.assertEqual((client.ack.x, client.ack.y), (40.5 * 256, 640))

        path.write_text(write_map(path, 20).read_text().replace('height="16"', 'height="32"'))
        server.call("map.reload", discard_edits=True)
        client.until(lambda _: client.map.cells.width == 20)
        self.assertEqual((client.ack.x, client.ack.y), (20 * 256 - 96, 2.5 * 512))
        self.assertEqual(*client.check())

    def test_a_small_change_reaches_clients_and_paths_as_an_edit_does(self):
        path = write_map(self.folder / "test.tmx", 8, spawn=(1.5, 1.5))
        server = self.serve_files(path)
        client = join(self, server)
        ends = {"x": 1.5, "y": 4.5, "to_x": 6.5, "to_y": 4.5}

        def reload(old, new):
            path.write_text(path.read_text().replace(old, new))
            server.call("map.reload")
            self.assertEqual(*client.check())
            return client.resets, [bool(server.call(method, **ends))
                                   for method in ("path.find", "march.plan")]
        server.call("tile.set", layer="walls", x=4, y=0, gid=2)
        self.assertEqual(reload("", ""), (1, [True, True]))
        empty, wall = ["0"] * 64, ["2" if i % 8 == 4 and i > 8 else "0" for i in range(64)]
        self.assertEqual(reload(",".join(empty), ",".join(wall)), (1, [False, False]))
        self.assertEqual(reload(",".join(wall), ",".join(empty)), (1, [True, True]))
        fence = ('<object x="64" y="16" width="16" height="112"><properties>'
                 '<property name="solid" value="true"/></properties></object></objectgroup>')
        self.assertEqual(reload("</objectgroup>", fence), (1, [False, False]))

        self.assertEqual(reload("t.png", "u.png")[0], 2)
        self.assertEqual(client.map.tilesets[0].image.path, "u.png")
        client.send(request=pb.REQUEST_OVERVIEW)
        client.wait("overview")
        self.assertEqual(reload("", "")[0], 2)
        self.assertEqual(reload(",".join(empty), ",".join(wall))[0], 3)

    def test_a_region_that_a_smaller_map_moves_onto_a_body_is_entered(self):
        path = write_map(self.folder / "test.tmx", 16)
        path.with_suffix(".lua").write_text("""
            tw.prefab.define("cart", {speed = 1})
            function tw.on.enter(e) tw.state.heard = (tw.state.heard or "") .. e.name .. ";" end
            tw.method("heard", {}, function() return tw.state.heard end)""")
        server = self.serve_files(path)
        server.call("entity.spawn", kind="cart", x=7.5, y=2.5)
        server.call("region.create", name="far", x=14.5, y=2.5, radius=2)
        server.call("region.create", name="wide", x=7.5, y=2.5, radius=8)
        for size, heard in (20, "wide;"), (8, "wide;far;"):
            write_map(path, size)
            server.call("map.reload")
            tick = server.call("status")["tick"]
            wait_for(lambda: server.call("status")["tick"] > tick + 1)
            self.assertEqual(server.call("heard"), heard)

    def test_an_object_that_is_turned_within_its_box_is_placed_again(self):
        path = write_map(self.folder / "test.tmx", 16)
        path.write_text(path.read_text().replace("</map>", """<objectgroup>
            <object type="region" x="128" y="128" rotation="0">
            <polygon points="-32,-32 32,-32 -32,32"/></object></objectgroup></map>"""))
        server = self.serve_files(path)
        path.write_text(path.read_text().replace('rotation="0"', 'rotation="180"'))
        server.call("map.reload")
        self.assertEqual([len(server.call("region.at", x=at, y=at)) for at in (7, 9)], [0, 1])

    def test_a_crowd_takes_turns_to_get_a_new_map_and_no_mirror_is_wrong(self):
        path = write_map(self.folder / "test.tmx", 128)
        server = self.serve_files(path)
        with subprocess.Popen([TILEWARD, "bots", "--connect", server.address, "--count", "260",
                               "--seconds", "600", "--verify", "--json"],
                              stdout=subprocess.PIPE) as crowd:
            try:
                wait_for(lambda: server.call("status")["players"] == 260)
                larger = write_map(path, 130).read_text()
                for text in (larger, larger.replace("<layer ", '<layer opacity="0.5" ')):
                    path.write_text(text)
                    server.call("map.reload")
                    tick = server.call("status")["tick"]
                    wait_for(lambda: server.call("status")["tick"] > tick + 10)
            finally:
                crowd.terminate()
            report = json.load(crowd.stdout)
        self.assertEqual(report["mismatches"], 0)
        self.assertGreater(report["resyncs"], 0)

    def test_maps_load_with_their_own_settings_and_unload(self):
        server = self.serve()
        stayer = join(self, server)
        other = str(write_map(self.folder / "other.tmx", 8, spawn=(2.5, 7.5)))
        self.assertRaisesRegex(RpcError, "cannot differ", server.call, "map.load", path=other,
                               set={"tick.rate": 9})
        server.call("map.load", path=other, set={"movement": {"mode": "side"}})
        self.assertRaisesRegex(RpcError, "is taken", server.call, "map.load", path=other)
        self.assertRaisesRegex(RpcError, "say which map", server.call, "layer.list")

        jumper = join(self, server, map="other")
        body = jumper.entities[jumper.me]
        jumper.until(lambda _: jumper.position(body)[1] == 8 * 256 - 96)
        jumper.steer(0, 0, jump=True)
        self.assertTrue(body.falling)
        self.assertEqual(jumper.position(body, jumper.tick + 6)[1], 8 * 256 - 96 - 833)
        self.assertEqual(*jumper.check())

        server.call("map.unload", map="other")
        self.assertEqual(jumper.wait("goodbye").reason, pb.REASON_KICKED)
        self.assertEqual(server.call("status")["maps"], ["test"])
        self.assertEqual(*stayer.check())

    def test_the_live_map_exports_with_its_edits(self):
        server, path = self.serve(size=8), self.folder / "live.tmj"
        server.call("tile.fill", layer="walls", x=4, y=0, width=1, height=8, gid=2)
        self.assertEqual(server.call("map.raycast", x=1.5, y=1.5, to_x=7.5, to_y=1.5),
                         {"clear": False, "x": 4 - 1 / 256, "y": 1.5})
        self.assertTrue(server.call("map.export", path=str(path))["whole"])
        self.assertRaisesRegex(RpcError, "overwrite", server.call, "map.export", path=str(path))
        self.assertEqual(json.loads(run("map", "check", path, "--json").stdout)["solid_cells"], 8)

    def test_an_exported_world_keeps_its_bounds_and_the_walls_between_its_rooms(self):
        write_map(self.folder / "a.tmx", 2)
        world, path = self.folder / "w.world", self.folder / "live.tmj"
        world.write_text(json.dumps({"maps": [{"fileName": "a.tmx", "x": x, "y": 0}
                                              for x in (-32, 16)]}))
        server = self.serve_files(world)
        server.call("tile.fill", layer="ground", x=2, y=0, width=1, height=2, gid=0)
        server.call("map.export", path=str(path))
        server.call("map.load", path=str(path))
        for name in ("w", "live"):
            row = server.call("tile.query", map=name, layer="ground", x=-9, y=0, width=20, height=1)
            self.assertEqual(row["solid"], [[False, False, True, False, False]], name)
        self.assertEqual(run("map", "export", path).stdout.count("tileward.rooms"), 1)
        path.write_text(path.read_text().replace("-2,0,2,2", "-2,0,2"))
        self.assert_one_line(run("map", "check", path), 1, "where a room's x,y,width,height")

    def test_an_endless_world_exports_only_its_edits_and_says_so(self):
        server, path = self.serve_files("generated"), self.folder / "live.tmj"
        server.call("tile.set", x=-70, y=900, gid=5)
        self.assertFalse(server.call("map.export", path=str(path))["whole"])
        self.assert_one_line(run("map", "export", "generated"), 1, "too large")
        server.call("map.load", path=str(path))
        self.assertEqual(server.call("tile.get", map="live", x=-70, y=900)["gid"], 5)

    def test_bots_play_every_kind_of_map_in_every_way(self):
        server = self.serve_files("--config", "maps/caverns/tileward.json")
        server.call("map.load", path="generated", set={"movement.mode": "free"})
        plain = write_map(self.folder / "plain.tmx", 40, walls=0.15).read_text()
        for name, mode in [("isometric", "cells"), ("staggered", "free"), ("hexagonal", "free"),
                           ("hexagonal", "cells")]:
            path = self.folder / f"{name}-{mode}.tmx"
            path.write_text(plain.replace("<map", f'<map orientation="{name}" hexsidelength="8"'))
            server.call("map.load", path=str(path), set={"movement.mode": mode})
        for name in server.call("status")["maps"]:
            result, report = bots(server.address, 30, 1.5, "--verify", "--turn-ms", 300,
                                  "--map", name)
            self.assertEqual((result.returncode, report["joined"]), (0, 30), name + result.stderr)

    def test_a_hexagon_counts_as_one_tile(self):
        path = write_map(self.folder / "hex.tmx", 40, spawn=(2.5, 2.5))
        path.write_text(path.read_text().replace(
            "<map", '<map orientation="hexagonal" hexsidelength="8"'))
        server = self.serve_files(path)
        client = join(self, server)
        client.steer(127, 0)
        self.assertEqual((client.ack.speed * 20, client.map.chunk_size * 256), (5 * 512, 32 * 512))
        self.assertEqual(server.call("entity.get", id=client.me)["speed"], 5)

    def test_a_property_of_ones_own_can_mark_walls(self):
        path = self.folder / "m.tmj"
        path.write_text(json.dumps({
            "width": 4, "height": 1, "tilewidth": 8, "tileheight": 8,
            "tilesets": [{"firstgid": 1, "image": "t.png",
                          "tileproperties": {"0": {"c": ""}, "1": {"c": "false"}}}],
            "layers": [{"type": "tilelayer", "width": 4, "height": 1, "data": [1, 2, 3, 1]}]}))
        for setting, solid in [("collision.property=c", 2), ("collision.tiles=[3.0]", 1)]:
            report = run("map", "check", path, "--json", "--set", setting)
            self.assertEqual(json.loads(report.stdout)["solid_cells"], solid)
        path.write_text('{"width": 1, "height": 1, "tilewidth": 8, "tileheight": 8, "layers": '
                        '[{"type": "objectgroup", "objects": [{"star": true}]}]}')
        self.assert_one_line(run("map", "check", path), 1, 'unknown shape "star"')

    def test_an_oblique_map_is_refused_by_name(self):
        path = write_map(self.folder / "o.tmx", 4)
        path.write_text(path.read_text().replace("<map", '<map orientation="oblique" skewx="4"'))
        self.assert_one_line(run("serve", path), 1, "oblique")


if __name__ == "__main__":
    unittest.main()
