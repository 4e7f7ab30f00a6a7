"""Territory and buildings, through the control socket, the rules and a real client."""
import unittest

from harness import RpcError, wait_for
from saved_game import SavedGame
from stock_client import join

RULES = """
tw.prefab.define("flag", {footprint = 0})
tw.prefab.define("keep", {footprint = 1})
tw.prefab.define("gorge", {pass = true})
tw.prefab.define("sign", {})
tw.method("test.settle", {summary = "Builds a keep, and claims the land around it."}, function()
    local site = tw.building.find_site(40, 40, {kind = "keep", land = "free", spacing = 2})
    local id = tw.entity.spawn("keep", site.x, site.y, {guild = "Wolves"})
    tw.territory.claim("Wolves", {cells = {}})
    return {site = site, gained = tw.territory.claim("Wolves", {id = id, radius = 1})}
end)
"""


def cells(*pairs):
    return [{"x": x, "y": y} for x, y in pairs]


class Territory(SavedGame):
    RULES, SIZE = RULES, 70

    def begin(self, *objects):
        self.start(self.write("town", *objects))
        for guild in ("Wolves", "Bears"):
            self.call("guild.create", guild=guild)
        return self.call

    def changes(self, count):
        def read():
            events = [event["data"] for event in self.call("event.list", after=0)
                      if event["type"] == "territory.changed"]
            return events if len(events) >= count else None
        return wait_for(read)

    def test_claims_borders_and_what_is_cut_off(self):
        call = self.begin()
        self.assertEqual(call("territory.claim", guild="Wolves", x=0.9, y=1, radius=1), 6)
        self.assertEqual(call("territory.claim", guild="Bears", x=2, y=1, radius=1), 6)
        self.assertEqual(call("territory.claim", guild="Bears", x=1, y=1, force=True), 1)
        self.assertEqual([call("territory.get", x=x, y=1) for x in (-1, 0, 1, 4)],
                         [None, "Wolves", "Bears", None])
        self.assertEqual(call("territory.list"),
                         [{"guild": "Bears", "cells": 7}, {"guild": "Wolves", "cells": 5}])
        self.assertEqual(call("territory.list", x=0, y=0), [{"guild": "Wolves", "cells": 1}])
        self.assertEqual(call("territory.border", guild="Wolves", other="Bears"),
                         cells((1, 0), (0, 1), (1, 2)))
        self.assertEqual(call("territory.border", guild="Wolves", after={"x": 0, "y": 1}),
                         cells((0, 2), (1, 2)))
        self.assertEqual([call("territory.touches", guild="Bears", x=x, y=y)
                          for x, y in ((3, 2), (4, 2), (4, 3))], [True, True, False])

        flag = call("entity.spawn", kind="flag", x=1, y=2, guild="Wolves")
        call("entity.spawn", kind="flag", x=0, y=2, guild="Bears")
        ends = {"guild": "Wolves", "x": 1, "y": 0, "to_x": 1, "to_y": 2}
        self.assertTrue(call("territory.connected", **ends))
        self.assertEqual(call("territory.release", guild="Wolves", cells=cells((0, 1), (1, 1))), 1)
        self.assertFalse(call("territory.connected", **ends))
        for release in (False, True):
            self.assertEqual(call("territory.cut_off", guild="Wolves", x=0, y=0, release=release),
                             {"count": 2, "cells": cells((0, 2), (1, 2)), "buildings": [flag]})
        self.assertEqual(call("territory.count", guild="Wolves"), 2)

    def test_land_is_streamed_reported_and_lost_with_its_guild(self):
        call = self.begin()
        call("territory.claim", guild="Wolves", cells=cells((31, 3), (32, 3)))
        self.changes(1)
        client = join(self, self.server)
        self.assertEqual(*client.check())
        self.assertEqual(set(client.land()), {(31, 3), (32, 3)})
        call("territory.claim", guild="Bears", x=32, y=3, force=True)
        self.changes(2)
        call("guild.disband", guild="Wolves")
        client.until(lambda _: list(client.land()) == [(32, 3)])
        self.assertEqual(client.banners[client.land()[32, 3]], "Bears")
        self.assertEqual(*client.check())
        one = {"y": 3, "cells": 1, "width": 1, "height": 1}
        self.assertEqual(self.changes(3),
                         [{**one, "guild": "Wolves", "x": 31, "cells": 2, "width": 2},
                          {**one, "guild": "Bears", "from": "Wolves", "x": 32},
                          {**one, "from": "Wolves", "x": 31}])

    def test_land_and_buildings_outlast_a_kill_and_a_reload(self):
        call = self.begin('<object id="5" type="gorge" gid="1" x="160" y="192" width="48" '
                          'height="32"/>')
        call("territory.claim", guild="Bears", x=40, y=40, radius=2)
        call("territory.claim", guild="Bears", x=66, y=3)
        call("territory.release", x=66, y=3)
        self.assertEqual(call("test.settle"), {"site": {"x": 40, "y": 36}, "gained": 20})
        keep, gorge = call("building.at", x=41, y=35), call("building.at", x=10, y=10)

        def read():
            return ([self.call("territory.border", guild=guild) for guild in ("Wolves", "Bears")],
                    self.call("territory.list"), self.call("building.at", x=41, y=35),
                    [self.call("building.cells", id=each) for each in (keep, gorge)])

        before = read()
        self.assertEqual(before[3][1], cells(*((x, y) for y in (10, 11) for x in (10, 11, 12))))
        self.start(self.folder / "town.tmx")
        self.assertEqual(read(), before)
        self.call("map.reload")
        self.assertEqual(read(), before)
        self.assertFalse(self.call("building.fits", kind="keep", x=13, y=12))
        self.assertTrue(self.call("building.fits", kind="keep", x=14, y=12))

    def test_wrong_calls_say_why(self):
        call = self.begin()
        wolves, here = {"guild": "Wolves"}, {"x": 9, "y": 9}
        for method, params, part in [
                ("territory.claim", wolves, "say which cells"),
                ("territory.release", {}, "say which cells"),
                ("territory.release", {**wolves, "radius": 3}, "`radius` goes with"),
                ("territory.release", {**wolves, "x": 3}, "both `x` and `y`"),
                ("territory.claim", {**wolves, **here, "cells": []}, "only one of"),
                ("territory.claim", {**wolves, "cells": 7}, "must be a list"),
                ("territory.claim", {**wolves, "cells": [here, {"x": 1}]}, "item 2 of `cells`"),
                ("territory.claim", {**wolves, "cells": cells((1e30, 0))}, "item 1 of `cells`"),
                ("territory.claim", {**wolves, "cells": cells(*((32 * x, 0) for x in range(4097)))},
                 "at most 4096 pages"),
                ("territory.claim", {"guild": "Crows", **here}, "Crows"),
                ("territory.border", {**wolves, "after": {}}, "`after` must be a cell"),
                ("building.fits", {"kind": "sign", **here}, "no building"),
                ("building.fits", {"kind": "keep", "land": "own", **here}, "give a `guild`"),
                ("entity.spawn", {"kind": "keep", "x": 0, "y": 5}, "cell -1,4, which is off"),
                ("prefab.define", {"name": "van", "footprint": 1, "speed": 1}, "is fixed"),
                ("prefab.define", {"name": "pit", "pass": True, "hidden": True}, "be hidden")]:
            with self.subTest(part), self.assertRaisesRegex(RpcError, part):
                call(method, **params)
        self.assertEqual(call("territory.list"), [])
        far = {"x": 4194304, "y": -4194304}
        self.assertEqual(call("territory.claim", **wolves, **far, radius=128), 0)
        self.assertIsNone(call("building.find_site", kind="keep", **far, within=64))


if __name__ == "__main__":
    unittest.main()
