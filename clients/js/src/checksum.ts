// The sums that docs/protocol.md defines. Typed arrays are little-endian wherever this runs.
import crc32 from 'crc-32';

import type { Chunk, Entity } from './types.js';

const encoder = new TextEncoder();

function add(sum: number, numbers: Uint8Array | Uint16Array | Uint32Array): number {
  return (
    crc32.buf(new Uint8Array(numbers.buffer, numbers.byteOffset, numbers.byteLength), sum) >>> 0
  );
}

function addRow(sum: number, id: number, numbers: number[], texts: string[]): number {
  const head = add(sum, new Uint32Array([id % 2 ** 32, id / 2 ** 32, ...numbers]));
  return add(head, encoder.encode(`${texts.join('\0')}\0`));
}

export function entitiesChecksum(
  slots: readonly ((Entity & { fieldsText: string }) | undefined)[],
): number {
  return slots.reduce((sum, entity, slot) => {
    if (!entity) return sum;
    const { id, position, width, height, speed, health, maxHealth, status, guild } = entity;
    return addRow(
      sum,
      id,
      [slot, position.x, position.y, width, height, speed, health, maxHealth, status, guild],
      [entity.name, entity.kind, entity.guildName, entity.fieldsText],
    );
  }, 0);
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
