/** The colours of land and fog, on cells of any shape. They are drawn alike from near and from afar. */
import type { Point } from 'tileward';

import type { Wash } from './wash.js';

export const FOG_COLOR = 0x0b1020;
export const FOG_OPACITY = 0.56;
/** Where fog meets sight. */
const FOG_EDGE = 0.08;
/** Land is faint, and deepens towards its border. */
const LAND = { inside: 0.16, edge: 0.5, line: 0.95 };

/** A cell's corners, in order and from its centre. Side `i` runs from corner `i` to the next. */
export type Shape = readonly Point[];

/** `isOuter` says which sides have another kind of cell beyond them. */
function shade(wash: Wash, centre: Point, shape: Shape, isOuter: readonly boolean[], inside: number, edge: number): void {
  if (!isOuter.includes(true)) {
    wash.fan(centre, shape, () => inside);
    return;
  }
  const touches = (corner: number) => isOuter.at(corner - 1) === true || isOuter[corner % shape.length] === true;
  wash.fan(centre, [{ x: 0, y: 0 }, ...shape, ...shape.slice(0, 1)], (index) => (index > 0 && touches(index - 1) ? edge : inside));
}

export function addFog(wash: Wash, centre: Point, shape: Shape, isOuter: readonly boolean[]): void {
  shade(wash, centre, shape, isOuter, FOG_OPACITY, FOG_EDGE);
}

/** The border lies inside the cell, and takes up `share` of the way to its centre. */
export function addLand(
  wash: Wash, centre: Point, shape: Shape, isOuter: readonly boolean[], share: number, inside = LAND.inside,
): void {
  shade(wash, centre, shape, isOuter, inside, Math.max(inside, LAND.edge));
  const inner = ({ x, y }: Point): Point => ({ x: x * (1 - share), y: y * (1 - share) });
  shape.forEach((to, corner) => {
    const from = shape.at(corner - 1);
    if (from && isOuter.at(corner - 1)) wash.fan(centre, [from, to, inner(to), inner(from)], () => LAND.line);
  });
}
