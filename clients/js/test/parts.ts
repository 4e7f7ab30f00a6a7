// What needs no server.
import assert from 'node:assert/strict';
import { it } from 'node:test';

import { create } from '@bufbuild/protobuf';
import { BinaryWriter } from '@bufbuild/protobuf/wire';

import { Clock, SmoothClock } from '../src/clock.js';
import { draw } from '../src/drawing.js';
import { Outcome, ResultSchema } from '../src/generated/tileward_pb.js';
import { EMPTY_MASK, MASK_ROWS } from '../src/masks.js';
import type { Mirror } from '../src/mirror.js';
import { Requests } from '../src/requests.js';
import { Splitter } from '../src/splitter.js';
import { apply, crowd, SOUTH, SPEED, STOP, WALL } from './crowd.js';
import type { Message } from './crowd.js';
import { seeded } from './harness.js';

/** Returns a function that draws the first entity at a tick, with half of any error fading. */
function camera(mirror: Mirror): (tick: number) => number[] {
  const entity = mirror.entities.get(1) ?? assert.fail();
  let before = 0;
  return (tick) => {
    draw(entity, entity, before, tick, 0.5);
    before = tick;
    return [entity.x, entity.y];
  };
}

const MISFITS: [Message, RegExp][] = [
  [{ unloads: [1] }, /channel 1 is not held/],
  [{ toggledLayers: [1] }, /layer is unknown/],
  [{ reset: {} }, /has no map/],
  [{ snapshots: [{}] }, /already held/],
  [{ snapshots: [{ channel: 1, terrain: 2n }] }, /neither sent nor cached/],
  [{ looks: [{ entity: 2n, width: 1 << 30 }] }, /impossible size/],
  [{ deltas: [{ departures: [1] }] }, /slot is empty/],
  [{ deltas: [{ arrivals: [2n, 9n, 0n, 0n, 0n, 0n] }] }, /no look/],
  [{ deltas: [{ arrivals: [0n, 1n, 0n, 0n, 0n, 0n] }] }, /not free/],
  [{ deltas: [{ deeds: [1n] }] }, /middle of a row/],
  [{ deltas: [{ moves: [13] }] }, /lacks its values/],
  [{ deltas: [{ moves: [15, 0, 0, 30] }] }, /move is malformed/],
  [{ deltas: [{ traits: [7, 0] }] }, /trait is unknown/],
  [{ deltas: [{ traits: [5, 0] }] }, /has no text/],
  [{ deltas: [{ patch: { layers: [{ gids: [1] }] } }] }, /wrong length/],
  [
    { deltas: [{ patch: { layers: [{ cells: [0], gids: [1], lengths: [1 << 20] }] } }] },
    /past its chunk/,
  ],
  [{ deltas: [{ patch: { blocks: [1 << 20], masks: [1] } }] }, /past its chunk/],
  [{ deltas: [{ patch: { blocks: [0], masks: [2] } }] }, /names a mask/],
];

export function parts(): void {
  it('splits a stream wherever it is cut, and refuses an absurd length', () => {
    const random = seeded(5);
    const messages = [0, 1, 127, 128, 0, 20_000, 0].map((length) =>
      Uint8Array.from({ length }, () => random(256)),
    );
    const stream = messages
      .reduce((writer, message) => writer.bytes(message), new BinaryWriter())
      .finish();
    for (const most of [1, 3, 200, stream.length]) {
      const splitter = new Splitter();
      const found = [];
      for (let at = 0; at < stream.length;)
        found.push(...splitter.feed(stream.subarray(at, (at += 1 + random(most)))));
      assert.deepEqual(found, messages);
    }
    for (const byte of [0x80, 0xff])
      assert.throws(() => [...new Splitter().feed(new Uint8Array(6).fill(byte))], /length/);
  });

  it('sets the clock by the quickest ping, and again after a sleep', () => {
    const clock = new Clock();
    clock.tickRate = 20;
    clock.add(0, 100, 1001);
    clock.add(1000, 1400, 1027);
    clock.add(1500, 1750, 1028); // The server was three ticks behind.
    assert.deepEqual(
      [clock.sending(2000), clock.arriving(2000), clock.roundTripMs],
      [1041, 1039, 100],
    );
    assert.equal(clock.jitterMs, 250);
    clock.add(2000, 2100, 5000);
    assert.equal(clock.sending(2000), 5000);

    const smooth = new SmoothClock(clock);
    assert.deepEqual(
      [smooth.read(0, 100), smooth.read(500, 105), smooth.read(1000, 500)],
      [100, 109, 500],
    );
  });

  it('gives up on results that a reset may have lost, but for a route under way', async () => {
    const requests = new Requests(() => assert.fail());
    const ask = () => requests.resultOf(requests.next());
    const results = [ask(), ask(), ask()];
    requests.doubt(0);
    results.push(ask());
    requests.expire(10, undefined);
    requests.take(create(ResultSchema, { sequence: 1 }));
    requests.expire(2000, 3);
    for (const sequence of [2, 3, 4]) requests.take(create(ResultSchema, { sequence }));
    assert.deepEqual(
      (await Promise.all(results)).map(({ outcome }) => outcome),
      [Outcome.DONE, Outcome.CANCELLED, Outcome.DONE, Outcome.DONE],
    );
  });

  it('interpolates through a turn that it has been sent', async () => {
    const mirror = await crowd([[1000, 1000]]);
    const at = camera(mirror);
    assert.deepEqual(at(99), [1000, 1000]);
    apply(mirror, { advance: 2, deltas: [{ moves: [SOUTH] }] });
    apply(mirror, { advance: 1, deltas: [{ moves: [STOP] }] });
    assert.deepEqual([100.5, 101.25, 102.5, 110].map(at), [
      [1032, 1000],
      [1064, 1016],
      [1064, 1064],
      [1064, 1064],
    ]);
  });

  it('extrapolates as far as a wall, frame by frame or at once', async () => {
    const start = WALL - 100 - 2.5 * SPEED;
    const stepwise = camera(await crowd([[start, 1000]]));
    assert.deepEqual(
      [101, 102, 102.5, 103, 104].map((tick) => stepwise(tick)[0]),
      [64, 128, 144, 160, 160].map((by) => start + by),
    );
    assert.deepEqual(camera(await crowd([[start, 1000]]))(120), [WALL - 100, 1000]);
  });

  it('smooths a wrong guess away, but not a teleport', async () => {
    const mirror = await crowd([[1000, 1000]]);
    const at = camera(mirror);
    assert.deepEqual(at(102), [1128, 1000]);
    apply(mirror, { advance: 1, deltas: [{ moves: [STOP] }] });
    assert.deepEqual(
      [102, 102, 102].map((tick) => at(tick)[0]),
      [1064, 1032, 1016],
    );
    apply(mirror, { advance: 2, deltas: [{ moves: [15, 2 * 5000, 0, STOP] }] });
    assert.deepEqual(
      [102.5, 103].map((tick) => at(tick)[0]),
      [1008, 6004],
    );
  });

  it('has walls that follow edits, in memory that does not grow with them', async () => {
    const mirror = await crowd([]);
    const random = seeded(9);
    const expected = new Array<Uint16Array>(64).fill(EMPTY_MASK);
    const edit = () => {
      const block = random(64);
      const mask = Uint16Array.from({ length: MASK_ROWS }, () => random(1 << 16));
      expected[block] = mask;
      apply(mirror, {
        deltas: [
          { patch: { blocks: [block], masks: [2], palette: [new Uint8Array(mask.buffer)] } },
        ],
      });
      const [x, y] = [random(64 * 16), random(16)];
      const isSolid = Boolean(((expected[x >> 4]?.[y] ?? 0) >> (x & 15)) & 1);
      assert.equal(mirror.isBlocked({ x: 16 * x, y: 16 * y, width: 16, height: 16 }), isSolid);
      return mirror.motion.c.memory.buffer.byteLength;
    };
    assert.equal(new Set(Array.from({ length: 100 }, edit)).size, 1);
  });

  it('names what is wrong with a message that does not fit', async () => {
    for (const [message, cause] of MISFITS) {
      const mirror = await crowd([[0, 0]]);
      assert.throws(() => apply(mirror, message), cause);
    }
  });
}
