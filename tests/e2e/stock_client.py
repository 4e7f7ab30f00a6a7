"""A whole client, from docs/protocol.md and stock protobuf alone. It shares no code with ours."""
import contextlib
import json
import socket
import struct
import time
import zlib
from types import SimpleNamespace

import tileward_pb2 as pb
from harness import PATIENCE_S

COURSES = [(0, 0), (2, 0), (1, 1), (0, 2), (-1, 1), (-2, 0), (-1, -1), (0, -2), (1, -1),
           (1, 0), (0, 1), (-1, 0), (0, -1)]
EMPTY, FULL = bytes(96), b"\xff" * 64 + bytes(32)
TRAITS = ["health", "max_health", "speed", "status", "guild"]
SUMS = ["entities", "terrain", "notes", "marches", "land"]


def frame(message):
    body = message.SerializeToString()
    size, length = len(body), b""
    while size >= 0x80:
        length += bytes([size & 0x7f | 0x80])
        size >>= 7
    return length + bytes([size]) + body


def read_message(stream):
    """The next ServerMessage, or None at the end of the stream."""
    size = shift = 0
    while byte := stream.read(1):
        size |= (byte[0] & 0x7f) << shift
        shift += 7
        if byte[0] < 0x80:
            return pb.ServerMessage.FromString(stream.read(size))
    return None


def course(code, speed):
    diagonal = speed * 127 // 180
    return [[-speed, -diagonal, 0, diagonal, speed][part + 2] for part in COURSES[code]]


def take_notes(notes, changes):
    for note in changes:
        notes[note.entity] = note.fields
        if not note.fields:
            del notes[note.entity]


def sum_notes(notes):
    return sum(zlib.crc32(struct.pack("<Q", entity) + f"{fields}\0".encode())
               for entity, fields in notes.items()) % 2 ** 32


def steps_of(stretch):
    """Each step as from x and y, to x and y, and the beats on which it starts and ends."""
    x, y, beat, pace = stretch.cell.x, stretch.cell.y, stretch.start, None
    for code in stretch.steps:
        if code >= 32:
            pace = code - 32
            continue
        step = (x, y, x + code % 5 - 2, y + code // 5 - 2, beat, beat + pace)
        yield step
        x, y, beat = step[2], step[3], step[5]


def take_runs(values, runs):
    cell = 0
    for skipped, length, value in zip(*[iter(runs)] * 3):
        cell += skipped + length
        for index in range(cell - length, cell):
            values[index] = value
            if not value:
                del values[index]


def look_bytes(look, slot=0, position=(0, 0)):
    numbers = struct.pack("<QI2i7I", look.entity, slot, *position, look.width, look.height,
                          look.speed, look.health, look.max_health, look.status, look.guild)
    return numbers + f"{look.name}\0{look.kind}\0{look.guild_name}\0{look.fields}\0".encode()


def dial(port, receive_buffer):
    connection = socket.socket()
    if receive_buffer:
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, receive_buffer)
    connection.settimeout(PATIENCE_S)
    try:
        connection.connect(("127.0.0.1", port))
    except OSError:
        connection.close()
        raise
    return connection


class Client:
    def __init__(self, port, hello=True, receive_buffer=None, **fields):
        """In place of a port it may be given anything that works as a connected socket."""
        self.socket = dial(port, receive_buffer) if isinstance(port, int) else port
        self.stream = self.socket.makefile("rb")
        self.tick, self.sequence, self.resets = 0, 0, 0
        self.entities, self.channels, self.terrains, self.owned = {}, {}, {}, {}
        self.holdings, self.summaries, self.banners = {}, {}, {}
        self.ack = self.camera = self.view = None
        self.results, self.chats, self.customs, self.deeds = {}, [], [], []
        if hello:
            self.send(hello=pb.Hello(**{"version": 1, **fields}))

    def close(self):
        with contextlib.suppress(OSError):
            self.send(request=pb.REQUEST_LEAVE)
        self.unplug()

    def unplug(self):
        self.stream.close()
        self.socket.close()

    def send(self, **body):
        self.socket.sendall(frame(pb.ClientMessage(**body)))

    def read(self):
        return read_message(self.stream)

    def until(self, condition):
        """Applies messages until one meets the condition, and returns that."""
        deadline = time.monotonic() + PATIENCE_S
        while time.monotonic() < deadline and (message := self.read()) is not None:
            self.apply(message)
            if condition(message):
                return message
            assert not message.HasField("goodbye"), message.goodbye
        raise AssertionError("the awaited message never came")

    def wait(self, field):
        return getattr(self.until(lambda message: message.HasField(field)), field)

    def steer(self, x, y, **more):
        self.sequence += 1
        self.send(input=pb.Input(sequence=self.sequence, epoch=self.ack.epoch, x=x, y=y, **more))
        self.until(lambda message: message.ack.sequence == self.sequence)

    def post(self, kind, body):
        """Sends a message that has a sequence number, and returns that."""
        body.sequence = self.sequence = self.sequence + 1
        self.send(**{kind: body})
        return body.sequence

    def result(self, sequence):
        if sequence not in self.results:
            self.until(lambda _: sequence in self.results)
        return self.results.pop(sequence)

    def go(self, x, y):
        """Like the next two, waits for the Result and returns it."""
        order = pb.Input(epoch=self.ack.epoch, destination=pb.Point(x=x, y=y))
        return self.result(self.post("input", order))

    def act(self, **action):
        return self.result(self.post("action", pb.Action(**{"epoch": self.ack.epoch, **action})))

    def say(self, text, scope=pb.SCOPE_LOCAL):
        return self.result(self.post("say", pb.Say(scope=scope, text=text)))

    def order(self, entity, command=pb.COMMAND_MARCH, cell=None, **more):
        point = cell and pb.Point(x=cell[0], y=cell[1])
        return self.result(self.post("order", pb.Order(entity=entity, command=command, cell=point,
                                                       **more)))

    def look(self, x, y, span=0, zoomed_out=False):
        """Sends the camera to a place on the map, and waits until it is there."""
        self.post("camera", pb.Camera(at=pb.Point(x=x, y=y), span=span, zoomed_out=zoomed_out))
        self.until(lambda _: self.camera == [x, y] and self.view.zoomed_out == zoomed_out)

    def paint(self, layer, x, y, gid, width=1, height=1):
        cells = pb.Area(x=x, y=y, width=width, height=height)
        return self.result(self.post("paint", pb.Paint(layer=layer, cells=cells, gid=gid)))

    def pick(self, layer, x, y, width=1, height=1):
        cells = pb.Area(x=x, y=y, width=width, height=height)
        return self.result(self.post("pick", pb.Pick(layer=layer, cells=cells)))

    def tell(self, name, data):
        return self.post("custom", pb.Custom(name=name, json=json.dumps(data)))

    def fields(self, entity):
        """All the fields of an entity that this client is shown."""
        places = [channel.notes for channel in self.channels.values()] + [self.owned]
        texts = [notes.get(entity) for notes in places]
        texts += [known[entity].look.fields
                  for known in (self.entities, self.marches(), self.holdings) if entity in known]
        return {name: value for text in texts if text for name, value in json.loads(text).items()}

    def ahead(self, stretches):
        return [step for stretch in stretches for step in steps_of(stretch)
                if step[5] > 256 * self.tick]

    def marches(self):
        """By entity: its `look`, and in order of time the `steps` shown that are not past."""
        merged = {}
        for channel in self.channels.values():
            for march in channel.marches.values():
                if steps := self.ahead(march.stretches):
                    whole = merged.setdefault(march.entity,
                                              SimpleNamespace(look=march.look, steps=[]))
                    whole.steps = sorted(whole.steps + steps, key=lambda step: step[4])
        return merged

    def by_cell(self, part):
        cells = {each.chunk: each.cells for each in self.channels.values() if not each.audience}
        return {(area.x + index % area.width, area.y + index // area.width): value
                for channel in self.channels.values() if (area := cells.get(channel.chunk))
                for index, value in getattr(channel, part).items()}

    def land(self):
        """The guild that owns each cell that is owned, by the cell's x and y."""
        return self.by_cell("owners")

    def seen(self):
        """Under fog, the cells that the guild sees."""
        return set(self.by_cell("seen"))

    def check(self):
        """Returns the server's checksums and its own, each by channel."""
        self.send(request=pb.REQUEST_CHECKSUM)
        check = self.wait("check")
        theirs = {each.channel: tuple(getattr(each, name) for name in SUMS)
                  for each in check.channels}
        ours = {number: self.checksums(each) for number, each in self.channels.items()}
        return ({**theirs, "owned": check.owned, "holdings": check.holdings},
                {**ours, "owned": sum_notes(self.owned), "holdings": self.sum_holdings()})

    def apply(self, message):
        self.tick += message.advance
        if message.HasField("reset"):
            self.tick, self.me, self.map = message.reset.tick, message.reset.entity, message.map
            self.entities, self.channels, self.owned = {}, {}, {}
            self.holdings, self.summaries, self.banners = {}, {}, {}
            self.rights, self.camera, self.view = message.rights, None, None
            self.resets += 1
        if message.HasField("view"):
            self.view, at = message.view, message.view.at
            self.camera = [at.x, at.y] if message.view.HasField("at") else None
        for number in message.toggled_layers:
            self.map.layers[number].hidden ^= True
        self.meet(message.looks)
        for delta in message.deltas:
            channel = self.channels[delta.channel]
            for slot in delta.departures:
                del channel.slots[slot]
            self.arrive(channel, delta.arrivals)
            self.alter(channel, delta.traits, iter(delta.texts))
            self.move(channel, iter(delta.moves))
            take_notes(channel.notes, delta.notes)
            self.patch(channel, delta.patch)
            self.witness(channel, delta.deeds)
            self.survey(channel, delta)
        for number in message.unloads:
            del self.channels[number]
        self.terrains.update((each.hash, each.data) for each in message.terrains)
        for snapshot in message.snapshots:
            self.load(snapshot)
        self.entities = {entity.look.entity: entity for channel in self.channels.values()
                         for entity in channel.slots.values()}
        take_notes(self.owned, message.owned)
        self.hold(message.holdings)
        self.summarise(message.summaries)
        for part in ("welcome", "abilities", "player", "standing", "weather", "ack"):
            if message.HasField(part):
                setattr(self, part, getattr(message, part))
        self.results.update((result.sequence, result) for result in message.results)
        self.chats += message.chats
        self.customs += [(each.name, json.loads(each.json or "null")) for each in message.customs]

    def meet(self, looks):
        for look in looks:
            self.entities.setdefault(look.entity, SimpleNamespace()).look = look

    @staticmethod
    def alter(channel, values, texts):
        slot = 0
        for head, value in zip(*[iter(values)] * 2):
            slot += head >> 3
            look, trait = channel.slots[slot].look, head & 7
            if trait == pb.TRAIT_FIELDS:
                look.fields = next(texts)
            else:
                setattr(look, TRAITS[trait], value)
            if trait == pb.TRAIT_GUILD:
                look.guild_name = next(texts)

    def witness(self, channel, values):
        centre = [(2 * at + 1) * self.map.chunk_size * 128 for at in channel.chunk]
        for head, actor, x, y in zip(*[iter(values)] * 4):
            self.deeds.append(SimpleNamespace(ability=head >> 1, impact=bool(head & 1), actor=actor,
                                              at=[centre[0] + x, centre[1] + y]))

    def survey(self, channel, part):
        """Takes the marches and the land of a delta or a snapshot."""
        for march in part.marches:
            old = channel.marches.pop(march.entity, None)
            if march.stretches:
                look = march.look if march.HasField("look") else old.look
                channel.marches[march.entity] = pb.March(entity=march.entity, look=look,
                                                         stretches=march.stretches)
        take_runs(channel.owners, part.land.owners)
        take_runs(channel.seen, part.land.seen)
        self.banners.update((each.guild, each.name) for each in part.land.banners)

    def hold(self, holdings):
        """Keeps each in the shape of an entity, with its `march` or None."""
        for each in holdings:
            self.holdings.pop(each.entity, None)
            if each.HasField("look"):
                self.holdings[each.entity] = SimpleNamespace(
                    look=each.look, position=[each.at.x, each.at.y], tick=self.tick, falling=False,
                    velocity=[each.velocity.x, each.velocity.y],
                    march=each.march if each.HasField("march") else None)

    def summarise(self, summaries):
        """Keeps each by its chunk's x and y, with all 16 of `terrain` and `owners`."""
        def spread(values):
            return list(values) * (16 // len(values)) if values else [0] * 16

        if summaries.HasField("chunks"):
            area = summaries.chunks
            self.summaries = {(x, y): each for (x, y), each in self.summaries.items()
                              if 0 <= x - area.x < area.width and 0 <= y - area.y < area.height}
        for each in summaries.list:
            old = self.summaries.get(chunk := (each.chunk_x, each.chunk_y))
            self.summaries[chunk] = SimpleNamespace(
                terrain=spread(each.terrain or old and old.terrain), owners=spread(each.owners),
                unseen=each.unseen, crowds=dict(zip(*[iter(each.crowds)] * 2)),
                landmarks=list(each.landmarks))
        self.banners.update((each.guild, each.name) for each in summaries.banners)

    def fallen(self, velocity):
        physics = self.map.physics
        return [velocity[0], min(velocity[1] + physics.gravity, physics.terminal_speed)]

    def follow(self, entity, tick):
        """Its position at the end of a tick, and its velocity for the next."""
        position, velocity = entity.position, entity.velocity
        for _ in range(tick - entity.tick):
            position = [at + by for at, by in zip(position, velocity)]
            velocity = self.fallen(velocity) if entity.falling else velocity
        return position, velocity

    def position(self, entity, tick=None):
        return self.follow(entity, self.tick if tick is None else tick)[0]

    def move(self, channel, values):
        def signed():
            value = next(values)
            return value >> 1 ^ -(value & 1)

        slot = -1
        for head in values:
            slot += 1 + (head >> 4)
            entity, code = channel.slots[slot], head & 15
            before, velocity = self.follow(entity, self.tick - 1)
            step, after, then = list(velocity), list(velocity), None
            if code < 13:
                step = after = course(code, entity.look.speed)
            elif code < 15:
                step[code - 13], after[code - 13] = signed(), 0
            else:
                step, then = [signed(), signed()], signed()
                after = (course(then, entity.look.speed) if then < 13
                         else step if then == 13 else self.fallen(step))
            entity.position = [at + by for at, by in zip(before, step)]
            entity.velocity, entity.falling, entity.tick = after, then == 14, self.tick

    def arrive(self, channel, values):
        side = self.map.chunk_size * 256
        for slot, number, x, y, *velocity in zip(*[iter(values)] * 6):
            entity = channel.slots[slot >> 1] = self.entities[number]
            entity.position = [channel.chunk[0] * side + x, channel.chunk[1] * side + y]
            entity.velocity, entity.falling, entity.tick = velocity, slot & 1, self.tick

    def load(self, snapshot):
        channel = SimpleNamespace(chunk=(snapshot.chunk_x, snapshot.chunk_y), slots={},
                                  audience=snapshot.audience, notes={}, layers=[], masks=[],
                                  marches={}, owners={}, seen={})
        self.channels[snapshot.channel] = channel
        if snapshot.audience == 0:
            data = pb.TerrainData.FromString(zlib.decompress(self.terrains[snapshot.terrain]))
            channel.cells, channel.decorations = data.cells, data.decorations
            channel.layers = [[0] * (data.cells.width * data.cells.height) for _ in self.map.layers]
            channel.masks = [EMPTY] * self.map.chunk_size ** 2
            for patch in (data.content, *snapshot.patches):
                self.patch(channel, patch)
        take_notes(channel.notes, snapshot.notes)
        self.meet(snapshot.looks)
        self.arrive(channel, snapshot.entities)
        self.survey(channel, snapshot)

    @staticmethod
    def patch(channel, patch):
        for layer in patch.layers:
            for start, gid, length in zip(layer.cells or range(len(layer.gids)), layer.gids,
                                          layer.lengths or [1] * len(layer.gids)):
                for cell in range(start, start + length):
                    channel.layers[layer.layer][cell] = gid
        palette = [EMPTY, FULL, *patch.palette]
        for block, mask in zip(patch.blocks or range(len(patch.masks)), patch.masks):
            channel.masks[block] = palette[mask]

    def step_bytes(self, stretches):
        return b"".join(struct.pack("<4i2Q", *step) for step in self.ahead(stretches))

    def sum_holdings(self):
        return sum(zlib.crc32(look_bytes(each.look) + self.step_bytes([each.march]) if each.march
                              else look_bytes(each.look, 0, self.position(each)))
                   for each in self.holdings.values()) % 2 ** 32

    def checksums(self, channel):
        """In the order of SUMS."""
        entities = b"".join(look_bytes(each.look, slot, self.position(each))
                            for slot, each in sorted(channel.slots.items()))
        tiles = b"".join(struct.pack(f"<{len(gids)}I", *gids) for gids in channel.layers)
        marches = sum(zlib.crc32(look_bytes(each.look) + steps) for each in channel.marches.values()
                      if (steps := self.step_bytes(each.stretches)))
        land = b"".join(struct.pack("<3I", cell, channel.owners.get(cell, 0), cell in channel.seen)
                        for cell in sorted({*channel.owners, *channel.seen}))
        return (zlib.crc32(entities), zlib.crc32(tiles + b"".join(channel.masks)),
                sum_notes(channel.notes), marches % 2 ** 32, zlib.crc32(land))


def connect(case, server, **options):
    client = Client(server.port, **options)
    case.addCleanup(client.close)
    return client


def join(case, server, **options):
    client = connect(case, server, **options)
    client.wait("reset")
    return client
