/** Fetches a map's images, and makes the pictures that stand in for missing ones. */
import type { Image, Point } from 'tileward';

import { parseColor, rgbOf, toCss } from './colors.js';
import { crossings } from './geometry.js';

/** A part of an image. */
export interface Picture {
  readonly image: CanvasImageSource;
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

/** It is kept in main memory, where copying small parts of it is cheap. */
export function createCanvas(width: number, height: number): CanvasRenderingContext2D {
  const canvas = Object.assign(document.createElement('canvas'), { width, height });
  const context = canvas.getContext('2d', { willReadFrequently: true });
  if (!context) throw new Error(`the browser has no room for a canvas of ${width} by ${height}`);
  context.imageSmoothingEnabled = false;
  return context;
}

export function whole(image: HTMLCanvasElement): Picture {
  return { image, x: 0, y: 0, width: image.width, height: image.height };
}

function clearColor(context: CanvasRenderingContext2D, rgb: number): void {
  const pixels = context.getImageData(0, 0, context.canvas.width, context.canvas.height);
  const view = new DataView(pixels.data.buffer);
  for (let at = 0; at < view.byteLength; at += 4)
    if (view.getUint32(at) >>> 8 === rgb) view.setUint32(at, 0);
  context.putImageData(pixels, 0, 0);
}

/** `server` is its WebSocket's URL. Undefined if it lacks the image, or the browser cannot read it. */
export async function loadImage(server: string, map: string, image: Image): Promise<HTMLCanvasElement | undefined> {
  const element = document.createElement('img');
  element.crossOrigin = 'anonymous'; // Or the pixels of another node's image could not be read.
  const folder = server.replace(/^ws/, 'http').replace(/\/?$/, '/');
  // The slashes are escaped too, or the browser would resolve each ".." itself.
  element.src = `${folder}assets/${encodeURIComponent(map)}/${encodeURIComponent(image.path)}`;
  try {
    await element.decode();
  } catch {
    return undefined;
  }
  const context = createCanvas(element.naturalWidth, element.naturalHeight);
  context.drawImage(element, 0, 0);
  const transparent = parseColor(image.transparentColor);
  if (transparent !== undefined) clearColor(context, rgbOf(transparent));
  return context.canvas;
}

/** A polygon of one colour. Its slanted sides are hard and generous, so that neighbours leave no gap. */
export function plainPicture(size: Point, outline: readonly Point[], argb: number): Picture {
  const context = createCanvas(size.x, size.y);
  context.fillStyle = toCss(argb);
  for (let y = 0.5; y < size.y; y++) {
    const ends = crossings(outline, y);
    const left = Math.floor(Math.min(...ends)) - 2;
    context.fillRect(left, y - 0.5, Math.ceil(Math.max(...ends)) + 2 - left, 1);
  }
  return whole(context.canvas);
}

/** The red, green, blue and alpha of each pixel, row by row. */
export function pixelsOf({ image, x, y, width, height }: Picture): DataView {
  const context = createCanvas(width, height);
  context.drawImage(image, -x, -y);
  return new DataView(context.getImageData(0, 0, width, height).data.buffer);
}

/** As ARGB. It is opaque if it covers `area` pixels, however wide its empty margin. */
export function averageColor(picture: Picture, area: number): number {
  const pixels = pixelsOf(picture);
  let [red, green, blue, weight] = [0, 0, 0, 0];
  for (let at = 0; at < pixels.byteLength; at += 4) {
    const alpha = pixels.getUint8(at + 3);
    red += pixels.getUint8(at) * alpha;
    green += pixels.getUint8(at + 1) * alpha;
    blue += pixels.getUint8(at + 2) * alpha;
    weight += alpha;
  }
  const alpha = Math.min(weight / Math.min(picture.width * picture.height, area), 255);
  return ((alpha << 24) | ((red / weight) << 16) | ((green / weight) << 8) | (blue / weight)) >>> 0;
}

/** The part of a picture that is not empty margin. */
export function trim(picture: Picture): Picture {
  const pixels = pixelsOf(picture);
  let [left, top, right, bottom] = [picture.width, picture.height, 0, 0];
  for (let y = 0; y < picture.height; y++)
    for (let x = 0; x < picture.width; x++) {
      if (pixels.getUint8(4 * (y * picture.width + x) + 3) === 0) continue;
      [left, right] = [Math.min(left, x), Math.max(right, x + 1)];
      [top, bottom] = [Math.min(top, y), y + 1];
    }
  if (right === 0) return picture;
  const [x, y] = [picture.x + left, picture.y + top];
  return { image: picture.image, x, y, width: right - left, height: bottom - top };
}

/** Lays 0xAARRGGBB over the pixel that starts at `at`. */
function blend(pixels: Uint8ClampedArray, at: number, color: number): void {
  const over = (color >>> 24) / 255;
  const under = (pixels[at + 3] ?? 0) / 255 * (1 - over);
  if (over === 0) return;
  for (let part = 0; part < 3; part++) {
    const value = (color >>> (16 - 8 * part)) & 0xff;
    pixels[at + part] = (value * over + (pixels[at + part] ?? 0) * under) / (over + under);
  }
  pixels[at + 3] = 255 * (over + under);
}

/** A pixel for each cell. `layers` are from the bottom up, and `colorOf` gives ARGB. */
export function paintGids(
  width: number, height: number, layers: readonly (Uint32Array | number[])[], colorOf: (gid: number) => number,
): HTMLCanvasElement {
  const image = new ImageData(width, height);
  for (const gids of layers) for (const [cell, gid] of gids.entries()) if (gid) blend(image.data, 4 * cell, colorOf(gid));
  const context = createCanvas(width, height);
  context.putImageData(image, 0, 0);
  return context.canvas;
}
