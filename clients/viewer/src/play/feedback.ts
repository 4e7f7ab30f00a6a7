/** How a player is told that something could not be done. */
import type { Result } from 'tileward';

export interface Feedback {
  /** Says why, if the request was refused. */
  report(result: Result): void;
  refuse(text: string): void;
}
