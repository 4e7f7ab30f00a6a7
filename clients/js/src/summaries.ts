// What a client that is zoomed out knows of each chunk.
import { expect } from './errors.js';
import type { Area, Summaries, Summary as WireSummary } from './generated/tileward_pb.js';
import { chunkKey } from './motion.js';
import type { Summary } from './types.js';

/** A summary has this many parts along each side. */
export const SUMMARY_SIDE = 4;
const PARTS = SUMMARY_SIDE ** 2;

/** One value stands for all the parts, and none for 0. */
function spread(values: readonly number[]): readonly number[] {
  if (values.length === PARTS) return values;
  expect(values.length <= 1, 'a summary has the wrong number of parts');
  return new Array<number>(PARTS).fill(values[0] ?? 0);
}

function isWithin(area: Area, { x, y }: Summary): boolean {
  return x >= area.x && x < area.x + area.width && y >= area.y && y < area.y + area.height;
}

function read(wire: WireSummary, last: Summary | undefined, side: number): Summary {
  const { chunkX: x, chunkY: y, terrain, crowds } = wire;
  expect(crowds.length % 2 === 0, 'a crowd has no size');
  return {
    x,
    y,
    terrain: terrain.length || !last ? spread(terrain) : last.terrain,
    owners: spread(wire.owners),
    seen: Array.from({ length: PARTS }, (_, part) => !((wire.unseen >> part) & 1)),
    crowds: new Map(crowds.flatMap((guild, at) => (at % 2 ? [] : [[guild, crowds[at + 1] ?? 0]]))),
    landmarks: wire.landmarks.map(({ entity, kind, name, guild, at }) => ({
      id: Number(entity),
      kind,
      name,
      guild,
      position: { x: x * side + (at?.x ?? 0), y: y * side + (at?.y ?? 0) },
    })),
  };
}

/** `side` is that of a chunk, in units. */
export function takeSummaries(held: Map<number, Summary>, { chunks, list }: Summaries, side: number): void {
  if (chunks) for (const [key, summary] of held) if (!isWithin(chunks, summary)) held.delete(key);
  for (const wire of list) {
    const key = chunkKey(wire.chunkX, wire.chunkY);
    held.set(key, read(wire, held.get(key), side));
  }
}
