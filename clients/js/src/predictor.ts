// The client's own body: where the server has it, and what the inputs in flight will do to it.
import { expect } from './errors.js';
import { Status } from './generated/tileward_pb.js';
import type { Ack, ServerMessage } from './generated/tileward_pb.js';
import type { Mirror } from './mirror.js';
import type { Point } from './types.js';

const MAX_TICKS = 1024;

export interface PendingInput {
  sequence: number;
  tick: number;
  heading: Point;
  jump: boolean;
  destination: Point | undefined;
}

export function same(a: Point, b: Point): boolean {
  return a.x === b.x && a.y === b.y;
}

/** `at`, but no further than `limit` in the direction of `sign`. */
function held(sign: number, at = 0, limit = 0): number {
  return sign > 0 ? Math.min(at, limit) : sign < 0 ? Math.max(at, limit) : at;
}

export class Predictor {
  /** Not yet acknowledged. */
  pending: PendingInput[] = [];
  ack: Ack | undefined;
  #ackTick = 0;
  /** That of the last input acknowledged. */
  #destination: Point | undefined;
  /** As of the mirror's tick. */
  #body: Int32Array = new Int32Array();

  constructor(private readonly mirror: Mirror) {}

  get isDead(): boolean {
    return ((this.ack?.status ?? 0) & Status.DEAD) !== 0;
  }

  /** Whether the server steers the body, or is about to. */
  get isRouted(): boolean {
    const last = this.pending.at(-1);
    return last ? last.destination !== undefined : (this.ack?.routed ?? false);
  }

  /** The heading that the body will have once every input is applied. */
  get heading(): Point {
    return (
      this.pending.at(-1)?.heading ?? { x: this.ack?.headingX ?? 0, y: this.ack?.headingY ?? 0 }
    );
  }

  /** Drops the inputs that were applied, or made void. */
  acknowledge(ack: Ack): void {
    const settled = this.pending.filter(
      ({ sequence }) => ack.epoch !== this.ack?.epoch || ((sequence - ack.sequence) | 0) <= 0,
    );
    this.pending = this.pending.slice(settled.length);
    if (settled.length) this.#destination = settled.at(-1)?.destination;
    this.ack = ack;
  }

  /**
   * Applies a message to the mirror, and takes the body to the same tick. The mirror has only its
   * position, so between acknowledgements it is stepped here. Edits come just before the last tick.
   */
  follow(message: ServerMessage, entity: number): void {
    const { ack } = message;
    const ticks = ack || !this.#body.length ? 0 : message.advance;
    if (ticks) this.#step(ticks - 1);
    this.mirror.apply(message);
    if (ticks) this.#step(1);
    if (ack) this.#takeBody(ack);

    const position = this.mirror.entities.get(entity)?.position;
    if (!position || !this.#body.length) return;
    expect(!ack || same(position, ack), 'the acknowledgement and the mirror disagree');
    this.#body.set([position.x, position.y]); // It differs only if walls were out of sight.
  }

  /** Where the body will be at the end of `tick`, which is after the mirror's. */
  predict(tick: number): Point {
    const { motion, tick: known } = this.mirror;
    const body = motion.body();
    body.set(this.#body);
    // A client is not told the shape of a blocker, but it is told on each tick that one is there.
    const blocked = this.#ackTick === known ? this.ack : undefined;
    const inputs = this.isDead ? [] : this.pending;
    let destination = this.ack?.routed ? this.#destination : undefined;
    for (let at = known + 1, next = 0; at <= Math.min(tick, known + MAX_TICKS); at++) {
      for (let input; (input = inputs[next]) && input.tick <= at; next++) {
        if (input.destination) continue; // Only the server knows which way that leads.
        destination = undefined;
        motion.c.steer(input.heading.x, input.heading.y);
        if (input.jump) motion.c.jump();
      }
      if (destination && motion.c.hasArrived(destination.x, destination.y)) motion.c.steer(0, 0);
      motion.c.step();
      body[0] = held(blocked?.blockedX ?? 0, body[0], this.#body[0]);
      body[1] = held(blocked?.blockedY ?? 0, body[1], this.#body[1]);
    }
    return { x: body[0] ?? 0, y: body[1] ?? 0 };
  }

  #step(ticks: number): void {
    const { motion } = this.mirror;
    motion.body().set(this.#body);
    for (let i = 0; i < Math.min(ticks, MAX_TICKS); i++) motion.c.step();
    this.#body.set(motion.body());
  }

  #takeBody(ack: Ack): void {
    const { motion, tick } = this.mirror;
    motion.c.setBody(
      ack.x,
      ack.y,
      ack.width,
      ack.height,
      ack.speed,
      ack.legX,
      ack.legY,
      ack.fall,
      ack.jumpTicks,
    );
    motion.c.steer(ack.headingX, ack.headingY);
    if (ack.hindrance) {
      const { stunTicks, slowTicks, slowPercent, pushTicks, pushX, pushY } = ack.hindrance;
      motion.c.hinder(stunTicks, slowTicks, slowPercent, pushTicks, pushX, pushY);
    }
    this.#body = motion.body().slice();
    this.#ackTick = tick;
  }
}
