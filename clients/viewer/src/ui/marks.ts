/** Marks on the ground, for the destination, the objectives and the cell that a menu is open on. */
import { Graphics } from 'pixi.js';
import type { Point } from 'tileward';

import type { Scene } from '../scene/index.js';
import { OBJECTIVE_COLOR, type Objective } from './objectives.js';

const RING_UNITS = 100;
const LINE_UNITS = 14;

export class Marks {
  readonly #graphics = new Graphics();
  #drawn = '';

  constructor(scene: Scene) {
    scene.overlay.addChild(this.#graphics);
  }

  update(destination: Point | undefined, objectives: Objective[], outline: Point[] | undefined): void {
    const wanted = JSON.stringify([destination, objectives, outline]);
    if (wanted === this.#drawn) return;
    this.#drawn = wanted;
    const graphics = this.#graphics.clear();
    for (const { place, radius } of objectives) {
      graphics.circle(place.x, place.y, Math.max(radius, RING_UNITS))
        .stroke({ color: OBJECTIVE_COLOR, alpha: 0.6, width: LINE_UNITS });
    }
    if (outline) graphics.poly(outline).fill({ color: 0xffffff, alpha: 0.25 }).stroke({ color: 0xffffff, width: LINE_UNITS });
    if (destination) graphics.circle(destination.x, destination.y, RING_UNITS).stroke({ color: 0xffffff, width: LINE_UNITS });
  }
}
