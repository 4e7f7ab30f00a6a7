import type { Options } from './types.js';

export type Settings = Options & Required<Pick<Options, keyof typeof NUMBERS>>;

/** Half of how early the server lets an input come. */
export const MAX_MARGIN_MS = 500;

/** The default, least and greatest of each. */
const NUMBERS = {
  terrainCacheSize: [256, 0, 1024],
  delayMs: [50, 0, 1000],
  marginMs: [50, 0, MAX_MARGIN_MS],
  checkMs: [5000, 0, 3_600_000],
  timeoutMs: [10_000, 1500, 3_600_000],
  nodeTimeoutMs: [3000, 1500, 3_600_000],
} as const;

export function settle(options: Options): Settings {
  const settings = { ...options };
  for (const name of Object.keys(NUMBERS) as (keyof typeof NUMBERS)[]) {
    const [usual, least, most] = NUMBERS[name];
    const value = (settings[name] ??= usual);
    if (!Number.isInteger(value) || value < least || value > most)
      throw new RangeError(`${name} must be a whole number from ${least} to ${most}, not ${value}`);
  }
  return settings as Settings;
}
