import { expect } from './errors.js';
import { Trait } from './generated/tileward_pb.js';
import type { Look } from './generated/tileward_pb.js';
import { Guise } from './guise.js';
import type { Motion } from './motion.js';
import type { Entity, Fields, Point } from './types.js';

const MAX_SIZE = 8 * 256;

/** Where an entity is at the end of one tick, and how it goes on until the next move. */
export interface Track {
  tick: number;
  x: number;
  y: number;
  stepX: number;
  stepY: number;
  falls: boolean;
}

/** What an entity needs of the mirror that holds it. */
export interface Holder {
  readonly tick: number;
  readonly motion: Motion;
  /** How far back tracks are kept, for drawing. */
  readonly historyTicks: number;
}

export function parseFields(text: string | undefined): Fields {
  return text ? (JSON.parse(text) as Fields) : {};
}

export class HeldEntity extends Guise implements Entity {
  #fields: Fields | undefined;

  x = 0;
  y = 0;
  stepX = 0;
  stepY = 0;
  /** Kept by drawing.ts: the step being drawn starts at the end of `drawnTick`, */
  drawnTick = NaN;
  fromX = 0;
  fromY = 0;
  /** and this much of a wrong guess is still being smoothed away. */
  errorX = 0;
  errorY = 0;
  /** Its track has changed since it was last drawn. */
  moved = false;

  /** How many slots hold it. */
  references = 0;
  announced = false;
  readonly #holder: Holder;
  #track: Track = { tick: 0, x: 0, y: 0, stepX: 0, stepY: 0, falls: false };
  /** Oldest first, and ending with the present one. */
  readonly #history: Track[] = [];

  constructor(holder: Holder, look: Look) {
    super(look);
    expect(Math.max(look.width, look.height) <= MAX_SIZE, 'an entity has an impossible size');
    this.#holder = holder;
  }

  get fields(): Fields {
    return (this.#fields ??= parseFields(this.fieldsText));
  }

  get position(): Point {
    const out = { x: 0, y: 0 };
    this.locate(this.#holder.tick, out);
    return out;
  }

  /** Whether it stays where it is from the end of `tick` on, as far as is known. */
  restsFrom(tick: number): boolean {
    const track = this.#track;
    return track.tick <= tick && !track.stepX && !track.stepY && !track.falls;
  }

  /** Returns whether the value is new. */
  setTrait(trait: Trait, value: number, text: string): boolean {
    switch (trait) {
      case Trait.HEALTH:
        return this.health !== (this.health = value);
      case Trait.MAX_HEALTH:
        return this.maxHealth !== (this.maxHealth = value);
      case Trait.SPEED:
        return this.speed !== (this.speed = value);
      case Trait.STATUS:
        return this.status !== (this.status = value);
      case Trait.GUILD: {
        const differs = this.guild !== value || this.guildName !== text;
        this.guild = value;
        this.guildName = text;
        return differs;
      }
      case Trait.FIELDS:
        if (this.fieldsText === text) return false;
        this.fieldsText = text;
        this.#fields = undefined;
        return true;
    }
  }

  follow(track: Track): void {
    const history = this.#history;
    history.push(track);
    while ((history[1]?.tick ?? Infinity) < track.tick - this.#holder.historyTicks) history.shift();
    this.#track = track;
    this.moved = true;
  }

  /** Applies a move of the mirror's tick. */
  move(code: number, a: number, b: number, c: number): void {
    const { motion, tick } = this.#holder;
    const age = this.#load(this.#track, tick);
    expect(motion.c.trackMove(age, this.speed, code, a, b, c), 'a move is malformed');
    this.follow({
      tick,
      x: motion.answer(0),
      y: motion.answer(1),
      stepX: motion.answer(2),
      stepY: motion.answer(3),
      falls: motion.answer(4) !== 0,
    });
  }

  /** Where it is at the end of `tick`: exactly up to the mirror's tick, and foreseen after that. */
  locate(tick: number, out: Point): void {
    const { motion, tick: known } = this.#holder;
    let track = this.#track;
    for (let i = this.#history.length - 2; i >= 0 && track.tick > tick; i--)
      track = this.#history[i] ?? track;
    motion.c.trackPosition(Math.max(this.#load(track, Math.min(tick, known)), 0));
    out.x = motion.answer(0);
    out.y = motion.answer(1);
    if (!this.restsFrom(known)) for (let at = known + 1; at <= tick; at++) this.#glide(at, out);
  }

  /** As `locate`, but quicker, given where it is at the end of the tick before. */
  advance(tick: number, position: Point): void {
    if (tick <= this.#holder.tick) this.locate(tick, position);
    else this.#glide(tick, position);
  }

  /** The server does not report at once that a body has run into a wall. */
  #glide(tick: number, position: Point): void {
    const { motion } = this.#holder;
    motion.c.trackGlide(
      this.#load(this.#track, tick),
      position.x,
      position.y,
      this.width,
      this.height,
    );
    position.x = motion.answer(0);
    position.y = motion.answer(1);
  }

  /** Hands a track to the movement code, and returns its age at `tick`. */
  #load(track: Track, tick: number): number {
    this.#holder.motion.c.setTrack(track.x, track.y, track.stepX, track.stepY, track.falls);
    return tick - track.tick;
  }
}
