/** The protocol's terms, for a person. */
import { type Entity, type Fields, Outcome, type Result } from 'tileward';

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
  [Outcome.NOT_YOURS]: 'That is not yours.',
};

/** Undefined if the request was carried out, or only overtaken by events. */
export function refusalOf({ outcome, reason }: Result): string | undefined {
  if ([Outcome.DONE, Outcome.CANCELLED, Outcome.STALE].includes(outcome)) return undefined;
  return REFUSALS[outcome] ?? (capitalised(reason) || 'That is not allowed.');
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function nameOf({ name, kind }: Pick<Entity, 'name' | 'kind'>): string {
  return kind ? capitalised(name || kind) : name;
}

/** Those that are numbers, texts or booleans, each with its name. */
export function wordsOf(fields: Fields): string[] {
  return Object.entries(fields).flatMap(([name, value]) => (typeof value === 'object' ? [] : `${capitalised(name)} ${String(value)}`));
}

/** As 4:05, or 1:04:05. */
export function clockOf(seconds: number): string {
  const whole = Math.max(Math.ceil(seconds), 0);
  const parts = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60, whole % 60].slice(whole < 3600 ? 1 : 0);
  return parts.map((part, i) => String(part).padStart(i ? 2 : 1, '0')).join(':');
}
