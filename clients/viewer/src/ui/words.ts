/** The protocol's terms, for a person. */
import { type Entity, Outcome, type Result } from 'tileward';

const REFUSALS: Partial<Record<Outcome, string>> = {
  [Outcome.NO_SUCH_ABILITY]: 'You do not have that ability.',
  [Outcome.COOLING_DOWN]: 'That is not ready yet.',
  [Outcome.NO_TARGET]: 'There is no target.',
  [Outcome.OUT_OF_RANGE]: 'That is too far away.',
  [Outcome.OUT_OF_SIGHT]: 'Something is in the way.',
  [Outcome.WRONG_RELATION]: 'That is not a target for this ability.',
  [Outcome.STUNNED]: 'You are stunned.',
  [Outcome.DEAD]: 'You are dead.',
  [Outcome.TOO_FAST]: 'Not so fast.',
  [Outcome.NO_WAY]: 'There is no way there.',
  [Outcome.NO_GUILD]: 'You are in no guild.',
};

/** Undefined if the request was carried out, or only overtaken by events. */
export function refusalOf({ outcome, reason }: Result): string | undefined {
  if ([Outcome.DONE, Outcome.CANCELLED, Outcome.STALE].includes(outcome)) return undefined;
  return REFUSALS[outcome] ?? (capitalised(reason) || 'That is not allowed.');
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function nameOf({ name, kind }: Entity): string {
  return kind ? capitalised(name || kind) : name;
}
