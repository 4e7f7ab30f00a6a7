/** Points and boxes, in whichever of units, map pixels or screen pixels their holder says. */
import { Matrix } from 'pixi.js';
import { BLOCK_UNITS, type Chunk, type Grid, type MapInfo, type Point, type Rect } from 'tileward';

export interface Box {
  readonly left: number;
  readonly top: number;
  readonly right: number;
  readonly bottom: number;
}

export function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}

/** The remainder, which is never negative. */
export function wrap(value: number, period: number): number {
  return value - Math.floor(value / period) * period;
}

export function boxAround(points: Iterable<Point>): Box {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const { x, y } of points) {
    left = Math.min(left, x);
    top = Math.min(top, y);
    right = Math.max(right, x);
    bottom = Math.max(bottom, y);
  }
  return { left, top, right, bottom };
}

/** Clockwise from the top left. */
export function cornersOf({ left, top, right, bottom }: Box): Point[] {
  return [
    { x: left, y: top },
    { x: right, y: top },
    { x: right, y: bottom },
    { x: left, y: bottom },
  ];
}

/** From units to the map's pixels. */
export function matrixOf({ matrix: { a, b, c, d, tx, ty } }: Grid): Matrix {
  return new Matrix(a, b, c, d, tx, ty);
}

/** The same for a distance: it lays a shape flat on the ground, about 0, 0. */
export function flatOf({ matrix: { a, b, c, d } }: Grid): Matrix {
  return new Matrix(a, b, c, d);
}

/** From cells, whose corners are whole numbers, to the map's pixels. It ignores the stagger of a row. */
export function cellMatrixOf(grid: Grid): Matrix {
  // Steps of two cells are the same everywhere, even on a staggered or hexagonal map.
  const at = (x: number, y: number): Point => grid.toScreen(grid.centre({ x, y }));
  const [origin, across, down] = [at(0, 0), at(2, 0), at(0, 2)];
  return new Matrix((across.x - origin.x) / 2, (across.y - origin.y) / 2, (down.x - origin.x) / 2, (down.y - origin.y) / 2, origin.x, origin.y)
    .append(new Matrix().translate(-0.5, -0.5));
}

/** The box on the map's picture that holds a rectangle of units. */
export function project(grid: Grid, { x, y, width, height }: Rect): Box {
  const corners = cornersOf({ left: x, top: y, right: x + width, bottom: y + height });
  return boxAround(corners.map((corner) => grid.toScreen(corner)));
}

/** In units. */
export function areaOf({ chunkSize }: MapInfo, { x, y }: Chunk): Rect {
  const side = chunkSize * BLOCK_UNITS;
  return { x: x * side, y: y * side, width: side, height: side };
}

/** The whole map, in units. */
export function extentOf(grid: Grid, { cells }: MapInfo): Rect {
  return grid.extent(cells ?? { x: 0, y: 0, width: 1, height: 1 });
}

export function move(box: Box, x: number, y: number): Box {
  return { left: box.left + x, top: box.top + y, right: box.right + x, bottom: box.bottom + y };
}

export function grow(box: Box, by: number): Box {
  return { left: box.left - by, top: box.top - by, right: box.right + by, bottom: box.bottom + by };
}

export function contains(box: Box, { x, y }: Point): boolean {
  return x >= box.left && x < box.right && y >= box.top && y < box.bottom;
}

/** The x of each place where the sides of a polygon cross the line at `y`. */
export function crossings(outline: readonly Point[], y: number): number[] {
  const found = [];
  for (const [i, from] of outline.entries()) {
    const to = outline.at(i - 1) ?? from;
    if (from.y < y !== to.y < y) found.push(from.x + ((to.x - from.x) * (y - from.y)) / (to.y - from.y));
  }
  return found;
}

export function overlaps(a: Box, b: Box): boolean {
  return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

/** A number from 0 up to 1 that looks random, and is always the same for the same two integers. */
export function scatter(a: number, b: number): number {
  let bits = Math.imul(a, 0x9e3779b1) ^ Math.imul(b + 1, 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 15), 0x2c1b3c6d);
  bits = Math.imul(bits ^ (bits >>> 13), 0x297a2d39);
  return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
}
