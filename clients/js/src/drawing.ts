// Where to draw entities. Most frames only interpolate along a step that is already known: the
// movement code runs once a tick for an entity that moves, and again when the server amends it.
import type { HeldEntity } from './entity.js';
import type { Point } from './types.js';

/** A wrong guess fades by a factor of e in this long. */
const SMOOTHING_MS = 80;
/** One wrong by more than this many units was a teleport, and is not smoothed. */
const SNAP_UNITS = 4 * 256;

/** Says where an entity is at the end of a tick. */
export type Course = Pick<HeldEntity, 'locate' | 'advance' | 'restsFrom'>;

const at: Point = { x: 0, y: 0 };

/** The share of a wrong guess that is left after this long. */
export function fadeOver(ms: number): number {
  return Math.exp(-ms / SMOOTHING_MS);
}

function findStep(entity: HeldEntity, course: Course, tick: number, follows: boolean): void {
  if (follows) {
    at.x = entity.fromX + entity.stepX;
    at.y = entity.fromY + entity.stepY;
  } else {
    course.locate(tick, at);
  }
  entity.drawnTick = tick;
  entity.fromX = at.x;
  entity.fromY = at.y;
  if (!course.restsFrom(tick)) course.advance(tick + 1, at);
  entity.stepX = at.x - entity.fromX;
  entity.stepY = at.y - entity.fromY;
}

/** Sets the error to how far the last frame was from what is now known of its time. */
function reconsider(entity: HeldEntity, course: Course, before: number): void {
  findStep(entity, course, Math.floor(before), false);
  const part = before - entity.drawnTick;
  const errorX = entity.x - entity.fromX - entity.stepX * part;
  const errorY = entity.y - entity.fromY - entity.stepY * part;
  const snaps = Math.abs(errorX) + Math.abs(errorY) > SNAP_UNITS;
  entity.errorX = snaps ? 0 : errorX;
  entity.errorY = snaps ? 0 : errorY;
}

/** Places an entity at the tick `now`, given that the last frame placed it at `before`. */
export function draw(
  entity: HeldEntity,
  course: Course,
  before: number,
  now: number,
  fade: number,
): void {
  // After a long pause, as in a hidden tab, there is nothing to smooth.
  if (entity.moved && fade > 0.01 && !Number.isNaN(entity.drawnTick))
    reconsider(entity, course, before);
  else if (entity.moved) entity.drawnTick = NaN;
  entity.moved = false;

  const tick = Math.floor(now);
  if (tick !== entity.drawnTick) findStep(entity, course, tick, tick === entity.drawnTick + 1);
  const jumps = Math.abs(entity.stepX) + Math.abs(entity.stepY) > SNAP_UNITS + 2 * entity.speed;
  const part = jumps ? 0 : now - tick;
  const left = Math.abs(entity.errorX) + Math.abs(entity.errorY) < 0.5 ? 0 : fade;
  entity.errorX *= left;
  entity.errorY *= left;
  entity.x = entity.fromX + entity.stepX * part + entity.errorX;
  entity.y = entity.fromY + entity.stepY * part + entity.errorY;
}
