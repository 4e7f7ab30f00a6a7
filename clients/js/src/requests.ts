// Numbers what the client sends, and matches the server's results to it.
import { Outcome } from './generated/tileward_pb.js';
import type { Result as WireResult } from './generated/tileward_pb.js';
import type { Result } from './types.js';

export function refusal(outcome: Outcome, reason: string): Result {
  return { outcome, reason, hits: 0, damage: 0, readyTick: 0, gids: [] };
}

export class Requests {
  #sequence = 0;
  readonly #waiting = new Map<number, (result: Result) => void>();

  /** `unclaimed` is given the results that nothing waits for. */
  constructor(private readonly unclaimed: (result: Result) => void) {}

  next(): number {
    return (this.#sequence = (this.#sequence + 1) >>> 0 || 1);
  }

  resultOf(sequence: number): Promise<Result> {
    return new Promise((resolve) => this.#waiting.set(sequence, resolve));
  }

  take({ sequence, outcome, reason, hits, damage, readyTick, gids }: WireResult): void {
    const resolve = this.#waiting.get(sequence) ?? this.unclaimed;
    this.#waiting.delete(sequence);
    resolve({ outcome, reason, hits, damage: Number(damage), readyTick: Number(readyTick), gids });
  }

  cancel(reason: string): void {
    for (const resolve of this.#waiting.values()) resolve(refusal(Outcome.CANCELLED, reason));
    this.#waiting.clear();
  }
}
