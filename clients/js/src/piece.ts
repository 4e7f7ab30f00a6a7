import { parseFields } from './entity.js';
import type { Look } from './generated/tileward_pb.js';
import { Guise } from './guise.js';
import { placeOn, stepAt } from './steps.js';
import type { Fields, Piece, Point, Step } from './types.js';

/** Where one that is not on the march is at the end of `tick`, and how it goes on. */
export interface Drift {
  tick: number;
  at: Point;
  velocity: Point;
}

const NOWHERE: Drift = { tick: 0, at: { x: 0, y: 0 }, velocity: { x: 0, y: 0 } };

/** A march or a holding. Unlike an entity in a slot, it is always sent whole. */
export class HeldPiece extends Guise implements Piece {
  steps: readonly Step[] = [];
  drift = NOWHERE;
  x = 0;
  y = 0;
  stepX = 0;
  stepY = 0;
  isPlaced = false;

  constructor(
    private readonly clock: { readonly tick: number },
    look: Look,
  ) {
    super(look);
  }

  get fields(): Fields {
    return parseFields(this.fieldsText);
  }

  get position(): Point {
    return this.#locate(this.clock.tick, stepAt(this.steps, this.clock.tick));
  }

  wear({ speed, health, maxHealth, status, guild, guildName, fields: fieldsText }: Look): void {
    Object.assign(this, { speed, health, maxHealth, status, guild, guildName, fieldsText });
  }

  /** Sets where it is drawn. Drawing lags, so one that has only just set out waits at its start. */
  draw(tick: number): void {
    const step = stepAt(this.steps, tick);
    ({ x: this.x, y: this.y } = this.#locate(tick, step));
    this.isPlaced = !step || (step.start <= Math.max(tick, this.clock.tick) && tick < step.end);
    this.stepX = step ? (step.toCentre.x - step.fromCentre.x) / (step.end - step.start) : this.drift.velocity.x;
    this.stepY = step ? (step.toCentre.y - step.fromCentre.y) / (step.end - step.start) : this.drift.velocity.y;
  }

  #locate(tick: number, step: Step | undefined): Point {
    if (step) return placeOn(step, tick);
    const { at, velocity } = this.drift;
    const age = Math.max(tick - this.drift.tick, 0);
    return { x: at.x + velocity.x * age, y: at.y + velocity.y * age };
  }
}
