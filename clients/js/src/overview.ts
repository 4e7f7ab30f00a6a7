import { readTerrain } from './chunk.js';
import { expect } from './errors.js';
import type { Overview as WireOverview } from './generated/tileward_pb.js';
import type { Overview } from './types.js';

export function readOverview({ cells, step, data }: WireOverview): Overview {
  expect(cells, 'an overview has no cells');
  const samples = readTerrain(data);
  const { width, height } = samples.cells;
  const layers = new Map<number, Uint32Array>();
  for (const patch of samples.content.layers) {
    const gids = new Uint32Array(width * height);
    patch.gids.forEach((gid, index) => (gids[patch.cells[index] ?? index] = gid));
    layers.set(patch.layer, gids);
  }
  return {
    cells: { x: cells.x, y: cells.y, width: cells.width, height: cells.height },
    step,
    width,
    height,
    layers,
  };
}
