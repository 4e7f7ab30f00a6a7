"""Data that each version of the format really saved must open whole.

For a new version, `test_samples.py --write` adds its sample. Old ones never change.
"""
import contextlib
import shutil
import sqlite3
import sys
import unittest
from pathlib import Path

from harness import Case, Server, wait_for, write_map
from stock_client import join
from test_tickets import SECRET, ticket

SAMPLES = Path("tests/store/samples")
KINDS = {"account", "ban", "body", "clock", "definitions", "entity", "ghosts", "guild", "instance",
         "layers", "member", "mute", "objects", "origin", "page", "page_index", "presence",
         "receipt", "rules", "state", "stubs", "tie", "timer", "world"}
RULES = """\
tw.prefab.define("chest", {})

function tw.on.load(e)
  if e.first then tw.state.bank = {gold = 12, owners = {"ann", "bob"}} end
end

function tw.on.leave(e)
  tw.event.emit("left", {data = e.player})
end

function tw.timers.end_season() end
"""


def query(database, sql):
    with contextlib.closing(sqlite3.connect(database)) as connection:
        return {row[0] for row in connection.execute(sql)}


class Samples(Case):
    def start(self, data, *maps):
        (self.folder / "secret").write_text(SECRET)
        with contextlib.chdir(self.folder):  # So that the sample holds no path of this machine.
            server = Server(self.folder, *maps, "--data", data, "--set", "auth.secret_file=secret",
                            "--set", "limits.shed_load=false")
        self.addCleanup(lambda: server.process.returncode is None and server.stop())
        return server

    def log_in(self, server, name, **claims):
        return join(self, server, ticket=ticket(name, name=name, **claims))

    def write(self):
        for name in ("town", "attic", "arena"):
            write_map(self.folder / f"{name}.tmx", 8, spawn=(1.5, 1.5))
        town = self.folder / "town.tmx"
        chest = '<object id="2" class="chest" x="56" y="24"/>'
        town.write_text(town.read_text().replace("</objectgroup>", chest + "</objectgroup>"))
        for name in ("town", "attic"):
            (self.folder / f"{name}.lua").write_text(RULES)
        server = self.start("first", "town.tmx", "attic.tmx")
        self.log_in(server, "bob", map="attic")
        server.call("event.emit", type="sampled", data={"é": [1, 2.5]}, idempotency_key="k")
        server.call("backup", to="second")
        server.stop()

        server = self.start("second", "town.tmx")  # Bob's leave hook now waits for his map.
        server.call("guild.create", guild="Wolves")
        ann = self.log_in(server, "ann").player.id
        server.call("guild.join", player=ann, guild="Wolves")
        server.call("guild.create", guild="Bears")
        server.call("guild.relate", guild="Wolves", other="Bears", relation="ally")
        server.call("chat.mute", player=ann, seconds=3600)
        server.call("player.move", id=ann, x=5.5, y=6.5)
        server.call("ban.add", account="eve", reason="cheating")
        server.call("tile.set", layer="walls", x=7, y=7, gid=2)
        server.call("layer.show", layer="ground", visible=False)
        server.call("field.define", name="load", to="everyone")
        server.call("prefab.define", name="cart", fields={"load": 3})
        server.call("entity.spawn", kind="cart", x=2.5, y=4.5)
        server.call("timer.at", time=4102444800, name="end_season", id="season")
        server.call("weather.set", name="rain", intensity=0.5)
        server.call("instance.create", of="town", name="trial", linger=3600)
        server.call("map.load", path="arena.tmx")
        wait_for(lambda: "trial" in server.call("status")["maps"])
        wait_for(lambda: server.call("player.find", id=ann)["x"] == 5.5)
        server.call("event.emit", type="last")
        server.call("backup", to="sample")
        database = self.folder / "sample" / "tileward.db"
        self.assertEqual(query(database, "SELECT kind FROM records"), KINDS)
        version, = query(database, "SELECT version FROM tileward_format")
        (SAMPLES / str(version)).mkdir(parents=True)
        for path in (database, *self.folder.glob("*.tmx"), *self.folder.glob("*.lua")):
            shutil.copyfile(path, SAMPLES / str(version) / path.name)

    def open_sample(self, sample):
        shutil.copytree(sample, self.folder, dirs_exist_ok=True)
        data = self.folder / sample.name
        data.mkdir()
        (self.folder / "tileward.db").rename(data / "tileward.db")
        server = self.start(data, "town.tmx", "attic.tmx")
        self.assertNotRegex(server.log(), "error:|warning:(?!.*has no walls)")
        self.assertEqual(set(server.call("status")["maps"]), {"town", "attic", "arena", "trial"})

        def town(method, /, **params):
            return server.call(method, map="town", **params)

        self.assertEqual(town("rules.state", path="bank"), {"gold": 12, "owners": ["ann", "bob"]})
        self.assertEqual(town("tile.get", layer="walls", x=7, y=7), {"gid": 2, "solid": True})
        self.assertEqual([each["name"] for each in town("weather.list")], ["rain"])
        self.assertEqual([timer["id"] for timer in town("timer.list")], ["season"])
        self.assertFalse(town("layer.list")[0]["visible"])
        self.assertEqual(len(town("entity.list", kind="chest")), 1)
        cart, = town("entity.list", kind="cart")
        self.assertEqual((cart["x"], town("field.get", id=cart["id"], name="load")), (2.5, 3))
        town("entity.spawn", kind="cart", x=3.5, y=3.5)
        self.assertEqual([ban["reason"] for ban in server.call("ban.list")], ["cheating"])

        def events(kind):
            return [event for event in server.call("event.list") if event["type"] == kind]

        wait_for(lambda: {event["map"] for event in events("left")} == {"town", "attic"})
        seq = server.call("event.emit", type="sampled", data={"é": [1, 2.5]}, idempotency_key="k")
        self.assertEqual([(event["seq"], event["data"]) for event in events("sampled")],
                         [(seq, {"é": [1, 2.5]})])
        ann = server.call("player.find", id=self.log_in(server, "ann").player.id)
        self.assertEqual((ann["id"], ann["guild"], ann["x"], ann["y"]), (2, "Wolves", 5.5, 6.5))
        server.stop()
        return query(data / "tileward.db", "SELECT version FROM tileward_format").pop()

    def test_every_version_has_a_sample_that_opens_whole(self):
        samples = list(SAMPLES.iterdir())
        current, = {self.open_sample(sample) for sample in samples}
        self.assertEqual({int(sample.name) for sample in samples}, set(range(1, current + 1)))


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], "Samples.write"] if "--write" in sys.argv else None)
