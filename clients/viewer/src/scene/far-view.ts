/** The world from afar. It also lies under the chunks of a free camera, where those have yet to come. */
import { Container, Sprite, Texture } from 'pixi.js';
import { BLOCK_UNITS, type Client, SUMMARY_SIDE } from 'tileward';

import type { Camera } from './camera.js';
import { discard, type Marking, type Setting } from './layer.js';
import { Pins } from './pins.js';
import { Politics } from './politics.js';
import type { Relief } from './relief.js';
import type { Shapes } from './shapes.js';
import { fogged } from './tint.js';

export class FarView {
  /** In the map's pixels. */
  readonly container = new Container();
  readonly pins: Pins;
  readonly #client: Client;
  readonly #relief: Relief;
  readonly #politics: Politics;
  #backdrop: Sprite | undefined;
  #picture: HTMLCanvasElement | undefined;
  #isStale = true;

  constructor(client: Client, camera: Camera, setting: Setting, relief: Relief, shapes: Shapes, ramp: Texture) {
    this.#client = client;
    this.#relief = relief;
    this.#politics = new Politics(setting, ramp);
    this.pins = new Pins(client, camera, setting.art, shapes);
    this.container.addChild(this.#politics.container);
  }

  /** Call when the summaries have changed. */
  refresh(): void {
    this.#isStale = true;
  }

  draw(isMarked: Marking): void {
    const { world, isZoomedOut, player } = this.#client;
    this.container.visible = isZoomedOut || player.commander !== 0n;
    this.pins.draw(isZoomedOut ? this.#politics.seats : undefined, isMarked);
    if (!this.container.visible) return;

    const overview = this.#relief.overview();
    if (overview && overview.picture !== this.#picture) {
      discard(this.#backdrop);
      this.#picture = overview.picture;
      this.#backdrop = this.container.addChildAt(new Sprite(Texture.from(overview.picture, true)), 0);
      this.#backdrop.setFromMatrix(overview.matrix);
      this.#isStale = true;
    }
    this.#politics.container.visible = isZoomedOut;
    if (this.#isStale && isZoomedOut) {
      const partCells = (world.map.chunkSize * BLOCK_UNITS) / SUMMARY_SIDE / world.grid.tileUnits;
      this.#politics.paint(world, !overview || overview.step >= partCells);
      this.#isStale = false;
    }
    if (this.#backdrop) this.#backdrop.tint = world.map.fog && (!isZoomedOut || this.#politics.isEmpty) ? fogged(0xffffff) : 0xffffff;
  }

  destroy(): void {
    discard(this.#backdrop);
    this.#politics.clear();
  }
}
