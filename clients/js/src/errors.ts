import type { Reason } from './generated/tileward_pb.js';
import type { Ending } from './types.js';

/** The client could not join. */
export class ConnectionError extends Error {
  override readonly name = 'ConnectionError';
  /** `Reason.UNSPECIFIED` unless the server said goodbye. */
  readonly reason: Reason;

  constructor({ reason, text }: Ending) {
    super(text);
    this.reason = reason;
  }
}

/** Throws unless a message fits what the client holds. The client then asks for a reset. */
export function expect(fits: unknown, otherwise: string): asserts fits {
  if (!fits) throw new Error(otherwise);
}

export function describe(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
