/** How much of the world to ask for, given how much of it is on screen. */
import { BLOCK_UNITS, type Client, type Lens } from 'tileward';

import { boxAround, cornersOf, extentOf } from '../scene/geometry.js';
import type { Scene } from '../scene/index.js';

/** The political map never takes over while fewer cells than this lie from the screen's top to its foot. */
const LEAST_CELLS_HIGH = 36;
/** It gives way again only this much nearer, so that a zoom at the threshold does not flicker. */
const SLACK = 1.1;

export function lensFor({ world: { map, grid }, rights, isZoomedOut }: Client, { camera }: Scene): Lens {
  const { view } = camera;
  const focus = grid.fromScreen(camera.centre);
  const seen = boxAround(cornersOf(view).map((corner) => grid.fromScreen(corner)));
  const { x, y, width, height } = extentOf(grid, map);
  // In chunks, from the middle of the screen to the furthest of the map that is on it.
  const reach = Math.max(
    focus.x - Math.max(seen.left, x), Math.min(seen.right, x + width) - focus.x,
    focus.y - Math.max(seen.top, y), Math.min(seen.bottom, y + height) - focus.y,
  ) / (map.chunkSize * BLOCK_UNITS);
  const cellsHigh = (view.bottom - view.top) / Math.sqrt(grid.cellPixels.x * grid.cellPixels.y);
  const slack = isZoomedOut ? SLACK : 1;
  return {
    span: Math.min(2 * Math.ceil(reach) + 1, rights.cameraSpan),
    zoomedOut: 2 * reach * slack > rights.cameraSpan && cellsHigh * slack > LEAST_CELLS_HIGH,
  };
}
