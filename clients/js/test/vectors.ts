// The test vectors in proto/vectors, which docs/protocol.md describes.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { it } from 'node:test';

import { create, fromBinary, fromJson } from '@bufbuild/protobuf';
import type { JsonValue } from '@bufbuild/protobuf';

import { readMask } from '../src/chunk.js';
import {
  AckSchema,
  CheckSchema,
  MapInfoSchema,
  ServerMessageSchema,
} from '../src/generated/tileward_pb.js';
import { Mirror } from '../src/mirror.js';
import { compileMotion } from '../src/motion.js';
import { Predictor } from '../src/predictor.js';
import { Splitter } from '../src/splitter.js';
import { TerrainCache } from '../src/terrain_cache.js';

interface Stream {
  case: string;
  messages: {
    bytes: string;
    tick: number;
    entities: unknown[];
    channels: { channel: number; entities: number; terrain: number; notes: number }[];
    owned: number;
    holdings: number;
    marches: unknown[];
    land: [x: number, y: number, owner: number][];
    summaries: unknown[];
  }[];
}

interface Movement {
  case: string;
  map: JsonValue;
  walls: { side: number; palette: string[]; masks: number[] };
  body: JsonValue;
  steps: { input?: { x?: number; y?: number; jump?: boolean }; position: number[] }[];
}

function read(name: string): unknown {
  return JSON.parse(readFileSync(`../../proto/vectors/${name}.json`, 'utf8'));
}

function marchesOf({ marches, tick }: Mirror): unknown[] {
  return [...marches.values()]
    .sort((a, b) => a.id - b.id)
    .map(({ id, steps }) => ({
      id,
      steps: steps
        .filter(({ end }) => end > tick)
        .map(({ from, to, start, end }) => [from.x, from.y, to.x, to.y, 256 * start, 256 * end]),
    }))
    .filter(({ steps }) => steps.length);
}

function summariesOf(mirror: Mirror): unknown[] {
  return [...mirror.summaries()]
    .sort((a, b) => a.x - b.x || a.y - b.y)
    .map(({ x, y, terrain, owners, seen, landmarks }) => ({
      chunk: [x, y],
      terrain,
      owners,
      unseen: seen.reduce((bits, isSeen, part) => bits | (Number(!isSeen) << part), 0),
      landmarks: landmarks.map(({ id }) => id),
    }));
}

async function checkStream({ messages }: Stream): Promise<void> {
  const terrains = new TerrainCache(Infinity);
  const mirror = new Mirror(await compileMotion(), terrains, () => undefined);
  for (const { bytes, tick, entities, channels, owned, holdings, ...more } of messages) {
    for (const framed of new Splitter().feed(Buffer.from(bytes, 'hex'))) {
      const message = fromBinary(ServerMessageSchema, framed);
      for (const { hash, data } of message.terrains) terrains.add(hash, data);
      mirror.apply(message);
    }
    const held = [...mirror.entities.values()]
      .sort((a, b) => a.id - b.id)
      .map((entity) => {
        const { id, name, kind, position, health, status, guild, fieldsText: fields } = entity;
        return {
          id,
          name,
          kind,
          position: [position.x, position.y],
          health,
          status,
          guild,
          fields,
        };
      });
    assert.deepEqual([mirror.tick, held], [tick, entities]);
    assert.deepEqual([marchesOf(mirror), summariesOf(mirror)], [more.marches, more.summaries]);
    for (const [x, y, owner] of more.land) assert.equal(mirror.owner({ x, y }), owner);
    mirror.verify(create(CheckSchema, { channels, owned, holdings }));
  }
}

/** Every input is in flight from the start, so each step is a prediction. */
async function checkMovement({ map, walls, body, steps }: Movement): Promise<void> {
  const mirror = new Mirror(await compileMotion(), new TerrainCache(0), () => undefined);
  const predictor = new Predictor(mirror);
  const ack = fromJson(AckSchema, body);
  const info = { ...fromJson(MapInfoSchema, map), chunkSize: walls.side };
  predictor.acknowledge(ack);
  predictor.follow(create(ServerMessageSchema, { reset: {}, map: info, ack }), 0);
  const palette = walls.palette.map((hex) => readMask(Buffer.from(hex, 'hex')));
  mirror.motion.setWalls(
    0,
    0,
    walls.masks.map((index) => palette[index] ?? assert.fail()),
  );
  steps.forEach(({ input }, index) => {
    if (!input) return;
    const { x = 0, y = 0, jump = false } = input;
    predictor.pending.push({
      sequence: 0,
      tick: index + 1,
      heading: { x, y },
      jump,
      destination: undefined,
    });
  });
  assert.deepEqual(
    steps.map((_, index) => predictor.predict(index + 1)),
    steps.map(({ position: [x, y] }) => ({ x, y })),
  );
}

export function vectors(): void {
  for (const stream of read('streams') as Stream[])
    it(`follows the stream of ${stream.case}`, () => checkStream(stream));
  for (const movement of read('movement') as Movement[])
    it(`predicts the movement: ${movement.case}`, () => checkMovement(movement));
}
