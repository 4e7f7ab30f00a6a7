// The steps of a march, which server/motion/march.h defines.
import { expect } from './errors.js';
import type { Stretch } from './generated/tileward_pb.js';
import type { Grid, Point, Step } from './types.js';

/** A power of two, so a tick with its fraction holds any beat exactly. */
export const BEATS_PER_TICK = 256;
const CODES_ACROSS = 5;
const FIRST_PACE = 32;

export function readSteps(grid: Grid, { cell, start, steps: codes }: Stretch): Step[] {
  const steps: Step[] = [];
  let from = { x: cell?.x ?? 0, y: cell?.y ?? 0 };
  let fromCentre = grid.centre(from);
  let tick = Number(start) / BEATS_PER_TICK;
  let pace = 0;
  for (const code of codes) {
    if (code >= FIRST_PACE) {
      pace = (code - FIRST_PACE) / BEATS_PER_TICK;
      continue;
    }
    expect(pace > 0 && code < CODES_ACROSS ** 2, 'a march is malformed');
    const to = {
      x: from.x + (code % CODES_ACROSS) - 2,
      y: from.y + Math.floor(code / CODES_ACROSS) - 2,
    };
    const toCentre = grid.centre(to);
    steps.push({ from, to, fromCentre, toCentre, start: tick, end: tick + pace });
    [from, fromCentre, tick] = [to, toCentre, tick + pace];
  }
  expect(steps.length, 'a stretch has no step');
  return steps;
}

/** The first that ends after `tick`; or if none does, the last. */
export function stepAt(steps: readonly Step[], tick: number): Step | undefined {
  return steps.find(({ end }) => end > tick) ?? steps.at(-1);
}

/** Rounded as the server rounds it. Before the step and after it, the nearer end. */
export function placeOn({ fromCentre, toCentre, start, end }: Step, tick: number): Point {
  const done = Math.min(Math.max(tick, start), end) - start;
  const along = (from: number, to: number) => from + Math.trunc(((to - from) * done) / (end - start));
  return { x: along(fromCentre.x, toCentre.x), y: along(fromCentre.y, toCentre.y) };
}
