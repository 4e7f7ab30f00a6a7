/** Colours as numbers: 0xRRGGBB, or 0xAARRGGBB where they are called ARGB. */
import { Color } from 'pixi.js';

import { scatter } from './geometry.js';

export const TARGET_COLOR = 0xffd23e;

/** Reads Tiled's #RRGGBB or #AARRGGBB, whose # is optional, as ARGB. */
export function parseColor(text: string): number | undefined {
  const digits = /^#?((?:[0-9a-f]{2}){3,4})$/i.exec(text)?.[1];
  return digits === undefined ? undefined : parseInt(digits.padStart(8, 'f'), 16);
}

export function rgbOf(argb: number): number {
  return argb & 0xffffff;
}

export function alphaOf(argb: number): number {
  return (argb >>> 24) / 255;
}

export function opaque(rgb: number): number {
  return (0xff000000 | rgb) >>> 0;
}

export function toCss(argb: number): string {
  return new Color(rgbOf(argb)).setAlpha(alphaOf(argb)).toRgbaString();
}

/** The hue is in degrees, and the others in percent. */
export function fromHsl(h: number, s: number, l: number): number {
  return new Color({ h: h % 360, s, l }).toNumber();
}

/** A hue that belongs to this name. */
export function hueOf(name: string): number {
  let hash = 0;
  for (let i = 0; i < name.length; i++) hash = scatter(hash * 2 ** 32, name.charCodeAt(i));
  return hash * 360;
}

/** Hues a golden angle apart keep any few guilds distinct. Guild 0, which is none, is pale. */
export function guildColor(guild: number): number {
  return guild === 0 ? 0xe8e6df : fromHsl(75 + guild * 137.508, 85, 64);
}
