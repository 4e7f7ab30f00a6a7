/** The colours of land and fog, on cells of any shape. They are drawn alike from near and from afar. */
import type { Point } from 'tileward';

import { wrap } from './geometry.js';
import type { Wash } from './wash.js';

export const FOG_COLOR = 0x0b1020;
export const FOG_OPACITY = 0.56;
/** Where fog meets sight. */
const FOG_EDGE = 0.08;
/** Land is faint, and deepens towards its border. */
const LAND = { inside: 0.2, edge: 0.5, line: 0.95 };

const CENTRE = { x: 0, y: 0 };

/** A cell's corners, in order and from its centre. Side `i` runs from corner `i` to the next. */
export type Shape = readonly Point[];

/** `isOuter` says which sides have another kind of cell beyond them. */
function shade(wash: Wash, centre: Point, shape: Shape, isOuter: readonly boolean[], inside: number, edge: number): void {
  if (!isOuter.includes(true)) {
    wash.fan(centre, shape, () => inside);
    return;
  }
  const touches = (corner: number) => isOuter.at(corner - 1) === true || isOuter[corner % shape.length] === true;
  wash.fan(centre, [CENTRE, ...shape, ...shape.slice(0, 1)], (index) => (index > 0 && touches(index - 1) ? edge : inside));
}

/** An opaque colour as it looks under fog. */
export function fogged(rgb: number): number {
  const part = (shift: number): number =>
    Math.round(((rgb >> shift) & 0xff) * (1 - FOG_OPACITY) + ((FOG_COLOR >> shift) & 0xff) * FOG_OPACITY) << shift;
  return part(16) | part(8) | part(0);
}

export function addFog(wash: Wash, centre: Point, shape: Shape, isOuter: readonly boolean[]): void {
  shade(wash, centre, shape, isOuter, FOG_OPACITY, FOG_EDGE);
}

/** The border lies inside the cell, and takes up `share` of the way to its centre. */
export function addLand(
  wash: Wash, centre: Point, shape: Shape, isOuter: readonly boolean[], share: number, inside = LAND.inside,
): void {
  shade(wash, centre, shape, isOuter, inside, Math.max(inside, LAND.edge));
  const sides = shape.length;
  const corner = (index: number): Point => shape[wrap(index, sides)] ?? CENTRE;
  // Where the border passes into the next cell it ends on their common side, to leave no notch.
  const inner = (index: number, side: number, next: number): Point => {
    const at = corner(index);
    const [to, part] = isOuter[wrap(side, sides)] ? [CENTRE, share] : [corner(next), sides === 4 ? share / 2 : share];
    return { x: at.x + (to.x - at.x) * part, y: at.y + (to.y - at.y) * part };
  };
  for (let i = 0; i < sides; i++)
    if (isOuter[i]) wash.fan(centre, [corner(i), corner(i + 1), inner(i + 1, i + 1, i + 2), inner(i, i - 1, i - 1)], () => LAND.line);
}
