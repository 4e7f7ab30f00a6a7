// The sums that docs/protocol.md defines. Typed arrays are little-endian wherever this runs.
import crc32 from 'crc-32';

import type { Look } from './generated/tileward_pb.js';
import type { Guise } from './guise.js';
import { BEATS_PER_TICK } from './steps.js';
import type { Chunk, Entity, Piece, Point, Step } from './types.js';

const ORIGIN = { x: 0, y: 0 };
const encoder = new TextEncoder();

function add(sum: number, numbers: Uint8Array | Uint16Array | Uint32Array): number {
  return (
    crc32.buf(new Uint8Array(numbers.buffer, numbers.byteOffset, numbers.byteLength), sum) >>> 0
  );
}

/** The low and the high word. */
function wide(value: number): number[] {
  return [value % 2 ** 32, value / 2 ** 32];
}

/** The row in hand. A crowd has thousands, and making arrays for each takes longer than its sum. */
let row = new Uint32Array(256);

function addRow(sum: number, id: number, numbers: number[], texts: string[]): number {
  const text = `${texts.join('\0')}\0`;
  const words = 2 + numbers.length;
  if (row.length < words + text.length) row = new Uint32Array(words + text.length);
  row.set([...wide(id), ...numbers]);
  const { written } = encoder.encodeInto(text, new Uint8Array(row.buffer, 4 * words));
  return add(sum, new Uint8Array(row.buffer, 0, 4 * words + written));
}

function addEntity(sum: number, slot: number, { x, y }: Point, entity: Pick<Guise, keyof Guise>): number {
  const { id, width, height, speed, health, maxHealth, status, guild } = entity;
  return addRow(
    sum,
    id,
    [slot, x, y, width, height, speed, health, maxHealth, status, guild],
    [entity.name, entity.kind, entity.guildName, entity.fieldsText],
  );
}

export function entitiesChecksum(slots: readonly ((Entity & Guise) | undefined)[]): number {
  return slots.reduce(
    (sum, entity, slot) => (entity ? addEntity(sum, slot, entity.position, entity) : sum),
    0,
  );
}

function addSteps(sum: number, steps: readonly Step[], tick: number): number {
  const numbers = steps.filter(({ end }) => end > tick).flatMap(({ from, to, start, end }) => [
    ...[from.x, from.y, to.x, to.y],
    ...[start, end].flatMap((time) => wide(time * BEATS_PER_TICK)),
  ]);
  return add(sum, new Uint32Array(numbers));
}

/** Of what one channel shows of a march. */
export function marchChecksum(look: Look, steps: readonly Step[], tick: number): number {
  if (!steps.some(({ end }) => end > tick)) return 0;
  const entity = { ...look, id: Number(look.entity), fieldsText: look.fields };
  return addSteps(addEntity(0, 0, ORIGIN, entity), steps, tick);
}

export function holdingsChecksum(holdings: Iterable<Piece & Guise>, tick: number): number {
  let sum = 0;
  for (const holding of holdings) {
    const { steps, position } = holding;
    const head = addEntity(0, 0, steps.length ? ORIGIN : position, holding);
    sum = (sum + addSteps(head, steps, tick)) >>> 0;
  }
  return sum;
}

export function landChecksum(owners: Uint32Array, seen: Uint32Array): number {
  const numbers = [];
  for (let cell = 0; cell < Math.max(owners.length, seen.length); cell++) {
    const [owner = 0, isSeen = 0] = [owners[cell], seen[cell]];
    if (owner || isSeen) numbers.push(cell, owner, isSeen);
  }
  return add(0, new Uint32Array(numbers));
}

export function notesChecksum(notes: ReadonlyMap<number, string>): number {
  let sum = 0;
  for (const [entity, fields] of notes) sum = (sum + addRow(0, entity, [], [fields])) >>> 0;
  return sum;
}

export function terrainChecksum({ cells, layers, masks }: Chunk): number {
  const empty = new Uint32Array(cells.width * cells.height);
  return masks.reduce(
    add,
    layers.reduce((sum, gids) => add(sum, gids ?? empty), 0),
  );
}
