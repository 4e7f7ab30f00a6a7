// Numbers what the client sends, and matches the server's results to it.
import { Outcome } from './generated/tileward_pb.js';
import type { Result as WireResult } from './generated/tileward_pb.js';
import type { Result } from './types.js';

/** The server answers within this long of reading a request, unless that is for a route. */
const ANSWER_MS = 1000;

export function refusal(outcome: Outcome, reason: string): Result {
  return { outcome, reason, hits: 0, damage: 0, readyTick: 0, gids: [] };
}

export class Requests {
  #sequence = 0;
  readonly #waiting = new Map<number, (result: Result) => void>();
  #doubted: { sequences: number[]; sinceMs: number } | undefined;

  /** `unclaimed` is given the refusals that nothing waits for. */
  constructor(private readonly unclaimed: (result: Result) => void) {}

  next(): number {
    return (this.#sequence = (this.#sequence + 1) >>> 0 || 1);
  }

  resultOf(sequence: number): Promise<Result> {
    return new Promise((resolve) => this.#waiting.set(sequence, resolve));
  }

  take({ sequence, outcome, reason, hits, damage, readyTick, gids }: WireResult): void {
    const result = {
      outcome,
      reason,
      hits,
      damage: Number(damage),
      readyTick: Number(readyTick),
      gids,
    };
    if (!this.#resolve(sequence, result) && outcome !== Outcome.DONE) this.unclaimed(result);
  }

  /** A reset may stand in for messages that held results, or they may be still to come. */
  doubt(nowMs: number): void {
    this.#doubted = { sequences: [...this.#waiting.keys()], sinceMs: nowMs };
  }

  /** The server has read all that was sent by `sentMs`. `route` is the one under way. */
  expire(sentMs: number, route: number | undefined): void {
    if (!this.#doubted || sentMs < this.#doubted.sinceMs + ANSWER_MS) return;
    for (const sequence of this.#doubted.sequences)
      if (sequence !== route)
        this.#resolve(sequence, refusal(Outcome.CANCELLED, 'the result was lost'));
    this.#doubted = undefined;
  }

  cancel(reason: string): void {
    for (const resolve of this.#waiting.values()) resolve(refusal(Outcome.CANCELLED, reason));
    this.#waiting.clear();
  }

  #resolve(sequence: number, result: Result): boolean {
    this.#waiting.get(sequence)?.(result);
    return this.#waiting.delete(sequence);
  }
}
