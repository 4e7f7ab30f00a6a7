"""Records proto/vectors from the real server. Run it as a test is run, when the protocol changes.

What is expected of a mirror is the stock client's, which the server's own checksums confirm.
"""
import json
import random
import unittest
from pathlib import Path

import tileward_pb2 as pb
from google.protobuf.json_format import MessageToDict
from harness import Case
from stock_client import SUMS, Client, frame, sum_notes
from test_tickets import SECRET, ticket

FOLDER = Path(__file__).parents[2] / "proto/vectors"
ROOM = ["########", "#......#", "#......#", "#......#", "#...#..#", "#......#", "#.....##",
        "########"]
SHAPES = ('<objectgroup name="walls"><object x="68" y="20" width="30" height="22"><ellipse/>'
          '</object><object x="16" y="80" width="32" height="4"><properties>'
          '<property name="one_way" type="bool" value="true"/></properties></object></objectgroup>')
HEXAGONS = 'orientation="hexagonal" hexsidelength="8" staggeraxis="y" staggerindex="odd"'
RULES = """
tw.ability.define("bolt", {kind = "projectile", damage = 8})
tw.prefab.define("player", {health = 100, abilities = {"bolt"}})
tw.prefab.define("cart", {health = 30, speed = 5})
tw.prefab.define("army", {speed = 4, sight = 1})
tw.prefab.define("tower", {landmark = true})
"""


def mirror_of(client):
    entities = [{"id": number, "name": each.look.name, "kind": each.look.kind,
                 "position": client.position(each), "health": each.look.health,
                 "status": each.look.status, "guild": each.look.guild, "fields": each.look.fields}
                for number, each in sorted(client.entities.items())]
    channels = [{"channel": number, "chunk": list(each.chunk),
                 **dict(zip(SUMS, client.checksums(each)))}
                for number, each in sorted(client.channels.items())]
    marches = [{"id": number, "steps": [list(step) for step in each.steps]}
               for number, each in sorted(client.marches().items())]
    summaries = [{"chunk": list(chunk), "terrain": each.terrain, "owners": each.owners,
                  "unseen": each.unseen, "landmarks": [it.entity for it in each.landmarks]}
                 for chunk, each in sorted(client.summaries.items())]
    return {"tick": client.tick, "entities": entities, "channels": channels,
            "owned": sum_notes(client.owned), "holdings": client.sum_holdings(), "marches": marches,
            "land": [[*cell, owner] for cell, owner in sorted(client.land().items())],
            "summaries": summaries}


class Recorder(Client):
    def __init__(self, port, **hello):
        self.messages, self.positions, self.acks = [], {}, {}
        super().__init__(port, terrain_cache_size=1024, **hello)
        self.wait("reset")

    def apply(self, message):
        if self.resets and self.me in self.entities:
            for tick in range(self.tick + 1, self.tick + message.advance):
                self.positions[tick] = self.position(self.entities[self.me], tick)
        super().apply(message)
        if self.resets and self.me in self.entities:
            self.positions[self.tick] = self.position(self.entities[self.me])
        if message.HasField("ack"):
            self.acks[self.tick] = message.ack
        if message.HasField("welcome"):
            message.welcome.ClearField("resume_key")
        self.messages.append({"bytes": frame(message).hex(), **mirror_of(self)})

    def rest(self, ticks):
        end = self.tick + ticks
        self.until(lambda _: self.tick >= end)


def fields_of(message):
    return MessageToDict(message, including_default_value_fields=True,
                         preserving_proto_field_name=True, use_integers_for_enums=True)


def write(name, cases):
    """One line for each message or step, so that a change can be read."""
    text = json.dumps(cases, separators=(",", ":"))
    for start in '{"case"', '{"bytes"', '{"position"', '"walls":', '"body":':
        text = text.replace(start, "\n" + start)
    (FOLDER / name).write_text(text + "\n")


class Record(Case):
    def start(self, *settings, shape="", **claims):
        walls = ",".join(str(2 * (cell == "#")) for row in ROOM for cell in row)
        (self.folder / "room.tmx").write_text(
            f'<map {shape} width="8" height="8" tilewidth="16" tileheight="16">'
            '<tileset firstgid="1" name="t" tilecount="4"><image source="t.png"/></tileset>'
            f'<layer name="walls"><data encoding="csv">{walls}</data></layer>{SHAPES}'
            '<objectgroup><object name="spawn" x="40" y="56"/></objectgroup></map>')
        (self.folder / "room.lua").write_text(RULES)
        (self.folder / "secrets").write_text(SECRET)
        self.server = self.serve_files(self.folder / "room.tmx", settings=[
            f"auth.secret_file={self.folder / 'secrets'}", "data=none", "tick.rate=20", *settings])
        client = Recorder(self.server.port, ticket=ticket("ada", name="Ada", **claims))
        self.addCleanup(client.close)
        return client

    def stream(self, name, deeds, *settings, **options):
        client = self.start(*settings, **options)
        for _ in deeds(client, self.server.call):
            client.send()
            client.send(request=pb.REQUEST_CHECKSUM)
            client.wait("check")
            client.rest(4)
        self.assertEqual(*client.check())
        self.doCleanups()
        self.setUp()
        return {"case": name, "messages": client.messages}

    @staticmethod
    def entities(client, call):
        yield call("entity.spawn", kind="cart", x=2.5, y=5.5, dx=1, dy=-0.4)
        cart = max(each["id"] for each in call("entity.list"))
        yield client.steer(127, -127)
        yield call("combat.damage", id=cart, amount=7), client.steer(-30, 90)
        call("guild.create", guild="Wölfe")
        yield call("guild.join", player=client.player.id, guild="Wölfe")
        for audience in "everyone", "guild", "owner":
            call("field.define", name=audience, to=audience)
            call("field.set", id=client.me, name=audience, value=[1, "é"])
        yield client.act(name="bolt", aim=pb.Point(x=1500, y=400))
        yield call("entity.set", id=client.me, hidden=True, speed=3)
        yield call("field.remove", id=client.me, name="guild"), call("entity.remove", id=cart)
        yield client.send(request=pb.REQUEST_RESYNC), client.wait("reset")

    @staticmethod
    def terrain(client, call):
        yield call("tile.fill", layer="walls", x=0, y=0, width=4, height=4, gid=4)
        yield call("tile.revert", x=0, y=0, width=4, height=4)
        yield call("tile.fill", layer="walls", x=3, y=5, width=2, height=2, gid=3 | 1 << 31)
        yield client.look(1900, 1900)
        yield call("tile.set", layer="walls", x=4, y=4, gid=0)
        yield call("layer.show", layer="#0", visible=False)
        yield client.look(100, 100)

    @staticmethod
    def falling(client, call):
        yield client.steer(127, 0, jump=True)
        yield client.steer(-127, 0, jump=True)
        yield call("player.teleport", id=client.player.id, x=2.5, y=1.5)

    @staticmethod
    def strategy(client, call):
        for guild in "Ember", "Tide":
            call("guild.create", guild=guild)
        yield call("guild.join", player=client.player.id, guild="Ember")
        call("entity.spawn", kind="army", x=1.5, y=1.5, owner=client.player.id)
        yield call("entity.spawn", kind="tower", x=2.5, y=2.5, guild="Ember")
        army, = client.holdings
        call("territory.claim", guild="Ember", x=2, y=2, radius=1)
        yield call("territory.claim", guild="Tide", x=5, y=3, radius=1)
        call("entity.spawn", kind="army", x=5.5, y=6.5, guild="Tide")
        rival, = {each["id"] for each in call("entity.list") if each["kind"] == "army"} - {army}
        yield call("march.start", id=rival, x=1, y=2)
        yield client.order(army, cell=(6, 3))
        yield call("entity.set", id=army, speed=2), client.order(army, pb.COMMAND_RECALL)
        yield client.until(lambda _: not client.marches())
        yield client.look(*client.camera, zoomed_out=True), client.until(lambda _: client.summaries)
        yield call("territory.release", x=1, y=2), client.wait("summaries")
        yield client.look(*client.camera), call("entity.remove", id=army)

    def test_streams(self):
        write("streams.json", [
            self.stream("entities, traits, notes and a resync", self.entities, "chunk.size=4"),
            self.stream("a watcher, edits, unloads and cached terrain", self.terrain,
                        "chunk.size=4", "view.radius=0", "view.margin_tiles=0", role="watcher"),
            self.stream("side view", self.falling, "movement.mode=side"),
            self.stream("a commander on hexagons: fog, marches, land and summaries", self.strategy,
                        "chunk.size=4", "player.body=false", "fog.enabled=true",
                        "fog.land_tiles=1", shape=HEXAGONS)])

    def movement(self, name, *settings, hinder=None, **options):
        client = self.start("chunk.size=12", *settings, **options)
        rng, inputs = random.Random(1), {}
        if hinder:
            self.server.call("combat.hinder", id=client.me, **hinder)
        client.steer(0, 0)
        first = client.tick
        for heading in [(127, 0), (127, 127), (-40, 20), (-127, -127), (127, -60), (0, 127),
                        (-127, 0), (0, 0)]:
            jump = "movement.mode=side" in settings and rng.random() < 0.6
            client.post("input", pb.Input(epoch=client.ack.epoch, x=heading[0], y=heading[1],
                                          jump=jump, tick=client.tick + 9))
            client.until(lambda message: message.ack.sequence == client.sequence)
            inputs[client.tick] = {"input": {"x": heading[0], "y": heading[1], "jump": jump}}
        room = next(each for each in client.channels.values() if each.chunk == (0, 0))
        palette = sorted(set(room.masks))
        shape = {key: value for key, value in fields_of(client.map).items() if key in (
            "orientation", "tile_width", "tile_height", "hex_side", "stagger_x", "stagger_even",
            "physics")}
        self.doCleanups()
        self.setUp()
        return {"case": name, "map": shape,
                "walls": {"side": client.map.chunk_size,
                          "palette": [mask.hex() for mask in palette],
                          "masks": [palette.index(mask) for mask in room.masks]},
                "body": fields_of(client.acks[first]), "result": fields_of(client.ack),
                "steps": [{"position": client.positions[tick], **inputs.get(tick, {})}
                          for tick in range(first + 1, client.tick + 1)]}

    def test_movement(self):
        write("movement.json", [
            self.movement("free", "movement.mode=free"),
            self.movement("free, stunned and slowed", "movement.mode=free",
                          hinder={"stun": 0.7, "slow": 0.4, "slow_seconds": 2}),
            self.movement("cell by cell", "movement.mode=cells"),
            self.movement("cell by cell, four ways", "movement.mode=cells",
                          "movement.diagonals=false"),
            self.movement("hexagons", "movement.mode=cells", shape=HEXAGONS),
            self.movement("side view", "movement.mode=side")])


if __name__ == "__main__":
    unittest.main()
