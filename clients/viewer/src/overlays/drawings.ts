/** What the overlays draw over the map, in units. */
import type { Graphics } from 'pixi.js';
import { BLOCK_UNITS, type Client, type Entity, type Point } from 'tileward';

export type Drawing = (graphics: Graphics, client: Client) => void;

export const COLORS = { chunks: 0xffffff, interest: 0x4fd8f0, predicted: 0x7dff8a, confirmed: 0xff5fd0 };

const BORDER_UNITS = 48;
const SIDES = [[0, -1], [1, 0], [0, 1], [-1, 0]] as const;

function outline(graphics: Graphics, { width, height }: Entity, { x, y }: Point): Graphics {
  return graphics.rect(x - width / 2, y - height / 2, width, height);
}

export const drawChunks: Drawing = (graphics, { world }) => {
  const side = world.map.chunkSize * BLOCK_UNITS;
  for (const { x, y } of world.chunks()) graphics.rect(x * side, y * side, side, side);
  graphics.stroke({ color: COLORS.chunks, pixelLine: true });
};

/** The edge of the chunks that are held, and a box for each entity that the client knows of. */
export const drawInterest: Drawing = (graphics, { world }) => {
  const side = world.map.chunkSize * BLOCK_UNITS;
  const chunks = [...world.chunks()];
  const held = new Set(chunks.map(({ x, y }) => `${x},${y}`));
  for (const { x, y } of chunks) {
    for (const [dx, dy] of SIDES) {
      if (held.has(`${x + dx},${y + dy}`)) continue;
      graphics.moveTo((x + (1 + dx + dy) / 2) * side, (y + (1 + dy - dx) / 2) * side)
        .lineTo((x + (1 + dx - dy) / 2) * side, (y + (1 + dy + dx) / 2) * side);
    }
  }
  graphics.stroke({ color: COLORS.interest, width: BORDER_UNITS, cap: 'square' });
  for (const entity of world.entities.values()) outline(graphics, entity, entity);
  graphics.stroke({ color: COLORS.interest, pixelLine: true });
};

export const drawPredicted: Drawing = (graphics, { self }) => {
  if (self) outline(graphics, self, self).stroke({ color: COLORS.predicted, width: BORDER_UNITS / 3 });
};

export const drawConfirmed: Drawing = (graphics, { self }) => {
  if (self) outline(graphics, self, self.position).fill({ color: COLORS.confirmed, alpha: 0.6 });
};
