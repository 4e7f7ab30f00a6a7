/** The orders that the rules offer, in the custom message `actions`. */
import { type Client, type Json, Relation } from 'tileward';

import { recordsOf } from './records.js';

const MOST_ACTIONS = 32;
const AIMS = ['cell', 'target', 'self'] as const;

export interface Action {
  text: string;
  hint: string;
  purpose: string;
  on: (typeof AIMS)[number];
  /** The kind of holding that can be given it, if not every one can. */
  unit: string | undefined;
  /** The kinds of target that it applies to, if not to all. */
  kinds: Json[] | undefined;
  hostile: boolean;
}

/** What there is to say of a target, even from afar. */
export interface Target {
  readonly id: number;
  readonly kind: string;
  readonly name: string;
  readonly guild: number;
}

/** It needs no rules. */
export const MARCH: Action = { text: 'March here', hint: '', purpose: '', on: 'cell', unit: undefined, kinds: undefined, hostile: false };

/** Leaves out whatever is not an action. */
export function readActions(data: Json | undefined): Action[] {
  return recordsOf(data).flatMap(({ text, hint, purpose, on: given, unit, kinds, hostile }) => {
    const on = AIMS.find((aim) => aim === given);
    if (!on || typeof text !== 'string' || typeof purpose !== 'string') return [];
    return {
      text,
      purpose,
      on,
      hint: typeof hint === 'string' ? hint : '',
      unit: typeof unit === 'string' ? unit : undefined,
      kinds: Array.isArray(kinds) ? kinds : undefined,
      hostile: hostile === true,
    };
  }).slice(0, MOST_ACTIONS);
}

/** Whether to offer it on this target, or with none on bare ground. */
export function applies(client: Client, { on, kinds, hostile }: Action, target: Target | undefined): boolean {
  if (!target) return on === 'cell';
  const isFriend = target.guild !== 0 && client.relation(target.guild) === Relation.ALLY;
  return on === 'target' && (kinds?.includes(target.kind) ?? true) && !(hostile && isFriend);
}
