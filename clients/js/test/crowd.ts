// A mirror that is fed messages made here: one chunk of 128 tiles a side, with a wall down column 100.
import { create, toBinary } from '@bufbuild/protobuf';
import type { MessageInitShape } from '@bufbuild/protobuf';
import { zlibSync } from 'fflate';

import { ServerMessageSchema, TerrainDataSchema } from '../src/generated/tileward_pb.js';
import { Mirror } from '../src/mirror.js';
import { compileMotion } from '../src/motion.js';
import { TerrainCache } from '../src/terrain_cache.js';

export type Message = MessageInitShape<typeof ServerMessageSchema>;

export const SPEED = 64;
export const WALL = 100 * 256;
export const STOP = 0;
export const SOUTH = 3;
const SIDE = 128;

export function apply(mirror: Mirror, message: Message): void {
  mirror.apply(create(ServerMessageSchema, message));
}

/** At tick 100, entity n + 1 is in slot n, at the nth place, going east. */
export function arrival(places: [number, number][]): Message {
  return {
    reset: { tick: 100n },
    map: { tileWidth: 16, tileHeight: 16, chunkSize: SIDE, physics: {}, layers: [{}] },
    snapshots: [
      {
        terrain: 1n,
        looks: places.map((_, slot) => ({
          entity: BigInt(slot + 1),
          width: 200,
          height: 200,
          speed: SPEED,
        })),
        entities: places
          .flatMap(([x, y], slot) => [2 * slot, slot + 1, x, y, SPEED, 0])
          .map(BigInt),
      },
    ],
  };
}

/** A mirror that has taken that message. */
export async function crowd(places: [number, number][]): Promise<Mirror> {
  const masks = Array.from({ length: SIDE * SIDE }, (_, block) =>
    Number(block % SIDE === WALL / 256),
  );
  const terrain = create(TerrainDataSchema, {
    cells: { width: SIDE, height: SIDE },
    content: { masks },
  });
  const terrains = new TerrainCache(1);
  terrains.add(1n, zlibSync(toBinary(TerrainDataSchema, terrain)));
  const mirror = new Mirror(await compileMotion(), terrains, () => undefined);
  mirror.historyTicks = 8;
  apply(mirror, arrival(places));
  return mirror;
}
