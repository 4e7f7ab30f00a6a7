// The client lives at two times: its own body ahead of the server, and all else behind.
import { SmoothClock } from './clock.js';
import type { Clock } from './clock.js';
import { draw, fadeOver } from './drawing.js';
import type { Course } from './drawing.js';
import type { HeldEntity } from './entity.js';
import type { Mirror } from './mirror.js';
import { MAX_MARGIN_MS } from './options.js';
import type { Settings } from './options.js';
import type { Predictor } from './predictor.js';
import type { Point } from './types.js';

/** The server speaks once a second. Any longer, and entities are better left standing. */
const MAX_FORESIGHT_MS = 1250;
/** A game whose last frame is older than this is not drawing. */
const LONGEST_FRAME_MS = 250;

export class Timeline {
  shownTick = 0;
  #ownTick = 0;
  #frameMs = -Infinity;
  readonly #shownClock: SmoothClock;
  readonly #ownClock: SmoothClock;

  constructor(
    private readonly clock: Clock,
    private readonly settings: Settings,
    private readonly mirror: Mirror,
    private readonly predictor: Predictor,
  ) {
    this.#shownClock = new SmoothClock(clock);
    this.#ownClock = new SmoothClock(clock);
  }

  /** How far behind the mirror a frame may have to look. */
  get historyTicks(): number {
    return this.clock.ticks(this.settings.delayMs + LONGEST_FRAME_MS) + 2;
  }

  /** The first tick that an input is in time for, and whose step is not already being drawn. */
  inputTick(nowMs: number): number {
    const inTime = Math.ceil(this.clock.sending(nowMs + this.#marginMs));
    return Math.max(inTime, Math.floor(this.#ownTick) + 2);
  }

  /** The tick that the player is looking at, or 0 if nothing is being drawn. */
  seenTick(nowMs: number): number {
    return nowMs - this.#frameMs < LONGEST_FRAME_MS ? Math.max(Math.round(this.shownTick), 0) : 0;
  }

  frame(nowMs: number, self: HeldEntity | undefined): void {
    const { clock, mirror } = this;
    const fade = fadeOver(nowMs - this.#frameMs);
    const limit = mirror.tick + clock.ticks(MAX_FORESIGHT_MS);
    // Each is a tick back, since a step is drawn only once its end is settled.
    const behind = this.#shownClock.read(nowMs, clock.arriving(nowMs - this.settings.delayMs)) - 1;
    const ahead = this.#ownClock.read(nowMs, clock.sending(nowMs + this.#marginMs)) - 1;
    const shown = Math.min(behind, limit);
    const own = Math.min(ahead, limit + clock.ticks(clock.roundTripMs + this.#marginMs));

    for (const entity of mirror.entities.values())
      if (entity !== self) draw(entity, entity, this.shownTick, shown, fade);
    for (const pieces of [mirror.marches, mirror.holdings])
      for (const piece of pieces.values()) piece.draw(shown);
    if (self) {
      self.moved = true; // Any message or input may have changed its course.
      draw(self, this.#ownCourse(self), this.#ownTick, own, fade);
    }
    this.shownTick = shown;
    this.#ownTick = own;
    this.#frameMs = nowMs;
  }

  get #marginMs(): number {
    return Math.min(this.settings.marginMs + this.clock.jitterMs, MAX_MARGIN_MS);
  }

  #ownCourse(self: HeldEntity): Course {
    const locate = (tick: number, out: Point) => {
      if (tick <= this.mirror.tick) self.locate(tick, out);
      else Object.assign(out, this.predictor.predict(tick));
    };
    return { locate, advance: locate, restsFrom: () => false };
  }
}
