/**
 * Weather is a haze, and what falls through it. Both are read from a coarse grid of samples that is
 * fixed to the map, so a region's weather has soft edges and costs the same whatever its outline.
 */
import { BufferImageSource, Container, Sprite, Texture } from 'pixi.js';
import type { Front, Grid, Point } from 'tileward';

import type { Camera } from './camera.js';
import { fromHsl, hueOf } from './colors.js';
import { type Box, boxAround, clamp, crossings, grow, overlaps, scatter, wrap } from './geometry.js';
import { discard } from './layer.js';
import type { Shapes } from './shapes.js';

/** Along each side of the grid. */
const SAMPLES = 64;
/** Screen pixels to a particle, at full intensity. */
const PARTICLE_AREA = 2600;
const MOST_PARTICLES = 900;

interface Fall {
  readonly shape: keyof Shapes;
  readonly color: number;
  /** In screen pixels, and those a second. */
  readonly size: readonly [length: number, breadth: number];
  readonly velocity: Point;
  readonly sway: number;
}

interface Climate {
  readonly haze: number;
  readonly alpha: number;
  /** How much of the haze comes and goes in drifting banks. */
  readonly billow: number;
  readonly fall?: Fall;
}

const RAIN: Fall = { shape: 'streak', color: 0xc4d8f5, size: [26, 1.8], velocity: { x: -170, y: 900 }, sway: 0 };
const SNOW: Fall = { shape: 'glow', color: 0xffffff, size: [7, 7], velocity: { x: 18, y: 70 }, sway: 14 };
const SAND: Fall = { shape: 'streak', color: 0xf2dca8, size: [22, 2.2], velocity: { x: 620, y: 50 }, sway: 9 };
const EMBERS: Fall = { shape: 'glow', color: 0xff9a3c, size: [5, 5], velocity: { x: 20, y: -45 }, sway: 12 };

/** The first whose words are in the weather's name. */
const CLIMATES: readonly [RegExp, Climate | undefined][] = [
  [/\b(clear|none|fair|calm|sun|sunny)\b/, undefined],
  [/blizzard|snowstorm/, { haze: 0xe6eef7, alpha: 0.5, billow: 0.5, fall: { ...SNOW, velocity: { x: 380, y: 200 } } }],
  [/snow|hail|sleet/, { haze: 0xdce8f7, alpha: 0.22, billow: 0.2, fall: SNOW }],
  [/sand|dust/, { haze: 0xcfa862, alpha: 0.55, billow: 0.5, fall: SAND }],
  [/\bash|ember|fire/, { haze: 0x3a1c14, alpha: 0.4, billow: 0.4, fall: EMBERS }],
  [/storm|thunder/, { haze: 0x0d1426, alpha: 0.5, billow: 0.3, fall: { ...RAIN, velocity: { x: -460, y: 1050 } } }],
  [/rain|drizzle|shower/, { haze: 0x1a2740, alpha: 0.3, billow: 0.2, fall: RAIN }],
  [/fog|mist|haze|smoke|steam/, { haze: 0xd5dbe3, alpha: 0.78, billow: 0.5 }],
  [/cloud|overcast/, { haze: 0x141b2b, alpha: 0.36, billow: 0.9 }],
  [/night|dark|dusk/, { haze: 0x070b26, alpha: 0.62, billow: 0 }],
  [/wind|gale/, { haze: 0, alpha: 0, billow: 0, fall: { ...SAND, color: 0xffffff } }],
];

/** A name that means nothing here is a faint haze with motes, in a colour of its own. */
function climateOf(name: string): Climate | undefined {
  const known = CLIMATES.find(([words]) => words.test(name.toLowerCase()));
  if (known) return known[1];
  const fall = { ...EMBERS, color: fromHsl(hueOf(name), 90, 80) };
  return { haze: fromHsl(hueOf(name), 60, 50), alpha: 0.24, billow: 0.6, fall };
}

/** From 0 to 1, smoothly. */
function bankAt(x: number, y: number, seconds: number): number {
  const wave = Math.sin(x * 0.21 + seconds * 0.3 + 1.7 * Math.sin(y * 0.17));
  return 0.5 + 0.3 * wave + 0.2 * Math.sin(y * 0.37 - seconds * 0.2 + 1.3 * Math.sin(x * 0.13));
}

/** A front, in the map's pixels. One with no outline is everywhere. */
interface Zone {
  readonly climate: Climate | undefined;
  readonly intensity: number;
  readonly outline: readonly Point[];
  readonly box: Box;
}

function zoneOf(grid: Grid, { name, percent, outline: numbers }: Front): Zone {
  const outline = numbers.flatMap((x, i) => (i % 2 ? [] : [grid.toScreen({ x, y: numbers[i + 1] ?? 0 })]));
  return { climate: climateOf(name), intensity: percent / 100, outline, box: boxAround(outline) };
}

export class Weather {
  readonly #pixels = new Uint8Array(4 * SAMPLES * SAMPLES);
  readonly #haze = new Sprite(new Texture({
    source: new BufferImageSource({
      resource: this.#pixels, width: SAMPLES, height: SAMPLES, format: 'rgba8unorm', alphaMode: 'premultiplied-alpha',
    }),
  }));
  readonly #particles = new Container<Sprite>();
  /** In screen pixels. */
  readonly container = new Container({ children: [this.#haze, this.#particles] });
  readonly #grid: Grid;
  readonly #shapes: Shapes;
  readonly #samples = new Array<Zone | undefined>(SAMPLES * SAMPLES);
  #zones: readonly Zone[] = [];

  constructor(grid: Grid, shapes: Shapes) {
    this.#grid = grid;
    this.#shapes = shapes;
  }

  set(fronts: readonly Front[]): void {
    this.#zones = fronts.map((front) => zoneOf(this.#grid, front));
  }

  draw(camera: Camera, nowMs: number): void {
    const { view } = camera;
    const step = Math.max(view.right - view.left, view.bottom - view.top) / (SAMPLES - 3);
    const near = grow(view, 2 * step);
    const zones = this.#zones.filter(({ outline, box }) => outline.length === 0 || overlaps(box, near));
    this.container.visible = zones.some(({ climate }) => climate);
    if (!this.container.visible) return;

    const first = { x: Math.floor(view.left / step) - 1, y: Math.floor(view.top / step) - 1 };
    this.#sample(zones, first, step);
    this.#haze.position = camera.toScreen({ x: first.x * step, y: first.y * step });
    this.#haze.scale = step * camera.zoom;
    this.#paintHaze(first, nowMs / 1000);
    this.#dropParticles(camera, new Set(zones.flatMap(({ climate }) => climate?.fall ?? [])), nowMs / 1000);
  }

  destroy(): void {
    discard(this.#haze);
  }

  #sample(zones: readonly Zone[], first: Point, step: number): void {
    this.#samples.fill(undefined);
    for (const zone of zones)
      for (let row = 0; row < SAMPLES; row++) {
        const ends = zone.outline.length === 0
          ? [-Infinity, Infinity]
          : crossings(zone.outline, (first.y + row + 0.5) * step).sort((a, b) => a - b);
        const indices = ends.map((x) => row * SAMPLES + clamp(Math.round(x / step - first.x), 0, SAMPLES));
        for (let i = 0; i < indices.length; i += 2) this.#samples.fill(zone, indices[i], indices[i + 1]);
      }
  }

  #paintHaze(first: Point, seconds: number): void {
    const pixels = this.#pixels.fill(0);
    this.#samples.forEach((zone, i) => {
      if (!zone?.climate) return;
      const { haze, alpha, billow } = zone.climate;
      const bank = bankAt(first.x + (i % SAMPLES), first.y + Math.floor(i / SAMPLES), seconds);
      const cover = alpha * zone.intensity * (1 - billow * bank);
      pixels[4 * i] = (haze >> 16) * cover;
      pixels[4 * i + 1] = ((haze >> 8) & 0xff) * cover;
      pixels[4 * i + 2] = (haze & 0xff) * cover;
      pixels[4 * i + 3] = 0xff * cover;
    });
    this.#haze.texture.source.update();
  }

  /** A particle has no state: its place follows from its number and the time. */
  #dropParticles(camera: Camera, falls: ReadonlySet<Fall>, seconds: number): void {
    const { origin, view, zoom } = camera;
    const [width, height] = [(view.right - view.left) * zoom, (view.bottom - view.top) * zoom];
    const count = Math.min((width * height) / PARTICLE_AREA, MOST_PARTICLES);
    const pool = this.#particles;
    let used = 0;
    for (const fall of falls)
      for (let i = 0; i < count; i++) {
        const nearness = 0.55 + 0.45 * scatter(i, 0);
        const sway = fall.sway * Math.sin(1.3 * seconds + i);
        const x = wrap(scatter(i, 1) * width + fall.velocity.x * nearness * seconds + sway + origin.x, width);
        const y = wrap(scatter(i, 2) * height + fall.velocity.y * nearness * seconds + origin.y, height);
        const column = Math.floor((x - this.#haze.x) / this.#haze.scale.x);
        const zone = this.#samples[Math.floor((y - this.#haze.y) / this.#haze.scale.y) * SAMPLES + column];
        if (zone?.climate?.fall !== fall || i >= count * zone.intensity) continue;

        const sprite = pool.children[used++] ?? pool.addChild(new Sprite({ anchor: 0.5 }));
        sprite.visible = true;
        sprite.texture = this.#shapes[fall.shape];
        sprite.tint = fall.color;
        sprite.alpha = nearness;
        sprite.rotation = Math.atan2(fall.velocity.y, fall.velocity.x);
        sprite.setSize(fall.size[0] * nearness, fall.size[1] * nearness);
        sprite.position.set(x, y);
      }
    for (const spare of pool.children.slice(used)) spare.visible = false;
  }
}
