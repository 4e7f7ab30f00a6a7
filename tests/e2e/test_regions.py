"""Regions, gates, portals, exits and weather, from a map's objects to what a client sees."""
import json
import unittest

from harness import Case, RpcError, run, wait_for
from stock_client import join

RULES = """
local function note(what)
    return function(e) tw.state.heard = (tw.state.heard or "") .. what .. e.name .. " " end
end
tw.on.enter, tw.on.exit = note("+"), note("-")
function tw.on.can_travel(e) return e.name ~= "locked" end
tw.method("heard", {summary = "What has been entered."}, function() return tw.state.heard end)
"""


def properties(values):
    kinds = {int: "object", float: "float", str: "string"}
    return "<properties>" + "".join(
        f'<property name="{name}" type="{kinds[type(value)]}" value="{value}"/>'
        for name, value in values.items()) + "</properties>"


def thing(number, kind, name, box, shape="", **values):
    """`box` is in tiles."""
    x, y, width, height = (16 * each for each in box)
    return (f'<object id="{number}" type="{kind}" name="{name}" x="{x}" y="{y}" width="{width}" '
            f'height="{height}">{properties(values)}{shape}</object>')


class Regions(Case):
    def draw(self, name, *things, **values):
        path = self.folder / f"{name}.tmx"
        path.write_text(
            f'<map width="12" height="12" tilewidth="16" tileheight="16">{properties(values)}'
            f'<objectgroup>{thing(99, "", "spawn", (1.5, 2.5, 0, 0))}{"".join(things)}'
            '</objectgroup></map>')
        return path

    def play(self, *maps, settings=()):
        server = self.serve_files(*maps, settings=["player.speed=20", *settings])
        return server, join(self, server)

    def place_of(self, server):
        [player] = server.call("player.list")
        return player["map"], player["x"], player["y"]

    def test_objects_are_regions_with_their_own_shape_and_weather(self):
        wedge = '<polygon points="0,0 160,0 0,160"/>'
        server, client = self.play(self.draw(
            "field", thing(1, "region", "wedge", (0, 0, 0, 0), wedge, weather="fog"),
            thing(2, "Region", "pond", (8, 8, 4, 4), "<ellipse/>"),
            weather="rain", weather_intensity=0.25))
        wedge = server.call("region.find", region="wedge")
        for x, y, names in ((4, 5, ["wedge"]), (6, 5, []), (10, 10, ["pond"]), (8.2, 8.2, [])):
            self.assertEqual([each["name"] for each in server.call("region.at", x=x, y=y)], names)
        self.assertEqual(server.call("region.occupants", region="wedge"), [client.me])
        self.assertFalse(server.call("region.contains", region="pond", id=client.me))
        self.assertEqual(list(client.entities), [client.me])

        self.assertEqual(server.call("weather.of", id=client.me),
                         {"name": "fog", "intensity": 1, "region": wedge})
        self.assertEqual(server.call("weather.at", x=10, y=10), {"name": "rain", "intensity": 0.25})
        server.call("weather.set", name="snow", region="pond")
        server.call("weather.clear", region=wedge)
        server.call("weather.set", name="sun")
        server.call("map.reload")
        self.assertEqual([each["name"] for each in server.call("weather.list")], ["sun", "snow"])
        client.until(lambda _: [each.name for each in client.weather.fronts] == ["sun", "snow"])

    def test_a_gate_is_a_wall_to_clients_and_paths_until_it_opens(self):
        server, client = self.play(self.draw("keep", thing(1, "gate", "door", (5, 0, 1, 12))))
        client.steer(127, 0)
        wait_for(lambda: self.place_of(server)[1] > 4.5)
        self.assertEqual(*client.check())
        self.assertLess(self.place_of(server)[1], 5)
        self.assertNotEqual(client.go(2500, 640).outcome, 0)
        server.call("gate.open", gate="door")
        self.assertEqual(client.go(2500, 640).outcome, 0)
        server.call("entity.teleport", id=client.me, x=5.8, y=2.5)
        server.call("gate.close", gate="door")
        wait_for(lambda: self.place_of(server)[1] > 6)
        self.assertEqual(*client.check())

    def test_rules_hear_of_regions_and_may_bar_a_portal(self):
        (self.folder / "hall.lua").write_text(RULES)
        server, client = self.play(self.draw(
            "hall", thing(1, "region", "mat", (3, 2, 1, 1)),
            thing(2, "portal", "locked", (6, 2, 1, 1), to=4),
            thing(3, "portal", "stairs", (9, 2, 1, 1), to=4),
            thing(4, "portal", "landing", (4, 8, 1, 1), to="stairs")),
            settings=[f"rules.file={self.folder / 'hall.lua'}"])
        client.steer(127, 0)
        wait_for(lambda: "landing" in (server.call("heard") or ""))
        self.assertEqual(server.call("heard"),
                         "+mat -mat +locked -locked +stairs -stairs +landing ")
        self.assertEqual(self.place_of(server), ("hall", 4.5, 8.5))

    def test_portals_and_exits_lead_to_other_maps_on_one_connection(self):
        server, client = self.play(
            self.draw("west", thing(1, "portal", "up", (4, 8, 1, 1), to_map="east", to="down"),
                      exit_east="east", exit_east_offset=3.0),
            self.draw("east", thing(1, "portal", "down", (6, 5, 1, 1), to_map="west", to="up"),
                      exit_west="west"))
        for resets, place in ((2, ("east", 0.5, 5.5)), (3, ("west", 4.5, 8.5))):
            client.steer(127, 0)
            client.until(lambda _: client.resets == resets)
            self.assertEqual(*client.check())
            self.assertEqual(self.place_of(server), place)

    def test_an_ldtk_portal_follows_an_entity_reference(self):
        def entity(kind, iid, x, y, *fields):
            return {"__identifier": kind, "iid": iid, "defUid": 7, "px": [16 * x, 16 * y],
                    "width": 16, "height": 16, "__pivot": [0, 0], "fieldInstances": fields}

        reference = {"__identifier": "To", "__type": "EntityRef",
                     "__value": {"entityIid": "far", "layerIid": "l", "levelIid": "a"}}
        entities = [entity("Player_spawn", "start", 1, 1), entity("Portal", "p", 4, 1, reference),
                    entity("Marker", "far", 7, 6)]
        layer = {"layerDefUid": 1, "__cWid": 10, "__cHei": 10, "entityInstances": entities}
        (self.folder / "cave.ldtk").write_text(json.dumps({
            "defs": {"layers": [{"__type": "Entities", "identifier": "E", "uid": 1,
                                 "gridSize": 16}], "entities": [], "tilesets": []},
            "levels": [{"identifier": "A", "pxWid": 160, "pxHei": 160,
                        "layerInstances": [layer]}]}))
        server, client = self.play(self.folder / "cave.ldtk")
        client.steer(127, 0)
        wait_for(lambda: self.place_of(server) == ("cave", 7.5, 6.5))

    def test_a_map_that_leads_nowhere_or_has_bad_weather_says_so(self):
        def portal(**values):
            return [thing(1, "portal", "p", (4, 4, 1, 1), **values)], {}

        for (things, values), part in (
                (portal(to="attic"), '"p" on layer ): map m has no object "attic"'),
                (portal(to_x=40.0, to_y=1.0), "40,1 is off map m"),
                (portal(to_x=4.0), "give both `to_x` and `to_y`"),
                (([], {"weather": "rain", "weather_intensity": "80%"}), 'from 0 to 1, not "80%"')):
            result = run("serve", self.draw("m", *things, **values), "--listen", "127.0.0.1:0",
                         "--control", self.folder / "refused.sock")
            self.assert_one_line(result, 1, part)
        server, client = self.play(self.draw("m", exit_east="sea"))
        self.assertIn('exit_east: there is no map "sea"', server.log())

    def test_a_mask_that_names_an_unused_layer_is_warned_of_once(self):
        path = self.draw("m", thing(1, "region", "crypt", (4, 4, 1, 1), mask="ghost, gohst"),
                         thing(2, "region", "tomb", (6, 6, 2, 2), mask="!gohst"),
                         thing(3, "rat", "", (8, 8, 0, 0), layer="ghost"))
        path.with_suffix(".lua").write_text(
            'tw.prefab.define("rat", {speed = 1})\n'
            'tw.prefab.define("trap", {collider = "trigger", mask = "rats"})')
        server = self.serve_files(path)
        server.call("instance.create", of="m", name="copy", linger=3600)
        for _ in range(2):
            server.call("region.create", map="m", name="yard", x=4, y=4, mask="!players")
        doubt = "but nothing is known to be on that layer; did you mean"
        for line in (f'map m: m.lua:2: the `mask` of trap names "rats", {doubt} rat?',
                     'm.tmx: object 1 (region "crypt" on layer ): the `mask` of region names '
                     f'"gohst", {doubt} ghost?',
                     f'map m: the `mask` of region names "players", {doubt} player?'):
            wait_for(lambda: line in server.log())
        self.assertEqual(server.log().count("`mask`"), 3)

    def test_methods_refuse_what_makes_no_sense(self):
        server, client = self.play(self.draw("m"))
        place = {"name": "a", "x": 4, "y": 4}
        for method, params, part in (
                ("region.create", {**place, "radius": 1, "width": 1}, "not both"),
                ("region.create", {**place, "mask": list("abcdefghi")}, "at most 8"),
                ("region.create", {**place, "x": 40}, "off the map"),
                ("portal.create", place, "a portal needs"),
                ("portal.create", {**place, "to_map": "n"}, 'no map "n"'),
                ("portal.create", {**place, "to": 1.5}, "`to` must be"),
                ("region.occupants", {"region": "a"}, 'no region "a"'),
                ("region.occupants", {"region": [1]}, "a name or an entity's id"),
                ("gate.open", {"gate": client.me}, "is no gate"),
                ("weather.set", {"name": "fog", "region": client.me}, "is no region"),
                ("prefab.define", {"name": "a", "to_map": "m"}, "only a trigger"),
                ("prefab.define", {"name": "region", "speed": 1, "weather": "fog"}, "fixed")):
            with self.assertRaisesRegex(RpcError, part):
                server.call(method, **params)
        self.assertEqual(server.call("region.at", x=4, y=4), [])


if __name__ == "__main__":
    unittest.main()
