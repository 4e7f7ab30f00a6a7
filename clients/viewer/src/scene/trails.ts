/** The ways that marches have still to go, as lines of darts. They are in screen pixels. */
import type { Client, Piece, Point } from 'tileward';

import type { Camera } from './camera.js';
import { guildColor, TARGET_COLOR } from './colors.js';
import { contains, grow } from './geometry.js';
import type { Marking } from './layer.js';
import { SpritePool } from './pool.js';
import type { Shapes } from './shapes.js';

/** The player's own come first, and so are never left out. */
const MOST_DARTS = 3000;
const PITCH = 16;
const SIZE = { own: 13, other: 11, goal: 22 };

export class Trails {
  readonly #pool = new SpritePool();
  readonly container = this.#pool.container;
  readonly #client: Client;
  readonly #camera: Camera;
  readonly #shapes: Shapes;

  constructor(client: Client, camera: Camera, shapes: Shapes) {
    this.#client = client;
    this.#camera = camera;
    this.#shapes = shapes;
  }

  draw(isMarked: Marking): void {
    const { holdings, marches } = this.#client.world;
    for (const piece of holdings.values()) this.#trace(piece, isMarked(piece.id) ? TARGET_COLOR : 0xffffff, true);
    for (const piece of marches.values()) {
      if (this.#pool.used > MOST_DARTS) break;
      if (!holdings.has(piece.id)) this.#trace(piece, isMarked(piece.id) ? TARGET_COLOR : guildColor(piece.guild), false);
    }
    this.#pool.finish();
  }

  /** Darts are spaced back from the end, so that they lie still while the marcher passes over them. */
  #trace({ steps }: Piece, tint: number, isOwn: boolean): void {
    const { shownTick, world: { grid } } = this.#client;
    const camera = this.#camera;
    const size = isOwn ? SIZE.own : SIZE.other;
    const view = grow(camera.view, size / camera.zoom);
    const pitch = PITCH / camera.zoom;
    const put = (shape: keyof Shapes, at: Point, side: number, rotation: number): void => {
      if (!contains(view, at)) return;
      const { x, y } = camera.toScreen(at);
      this.#pool.put(this.#shapes[shape], x, y, side, side, tint).rotation = rotation;
    };

    let back = pitch;
    for (let i = steps.length - 1, step; (step = steps[i]) && step.end > shownTick; i--) {
      const [from, to] = [grid.toScreen(step.fromCentre), grid.toScreen(step.toCentre)];
      const way = { x: to.x - from.x, y: to.y - from.y };
      const length = Math.hypot(way.x, way.y);
      const left = length * Math.min((step.end - shownTick) / (step.end - step.start), 1);
      // Where another's march ends is not known: it may only go out of sight.
      if (isOwn && i === steps.length - 1) put('ring', to, SIZE.goal, 0);
      for (; back < left; back += pitch)
        put('dart', { x: to.x - (way.x * back) / length, y: to.y - (way.y * back) / length }, size, Math.atan2(way.y, way.x));
      back -= length;
    }
  }
}
