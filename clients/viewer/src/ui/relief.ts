/** The ground for the minimap: small pictures with a pixel for each cell or sample. */
import type { Chunk, Client, Overview, Point, Rect } from 'tileward';

import type { Scene } from '../scene/index.js';
import { contextOf, el } from './dom.js';

type Art = NonNullable<Scene['art']>;

export class Relief {
  readonly #client: Client;
  readonly #scene: Scene;
  #overview: Overview | undefined;
  #art: Art | undefined;
  #pictures = new WeakMap<Chunk | Overview, HTMLCanvasElement>();

  constructor(client: Client, scene: Scene) {
    this.#client = client;
    this.#scene = scene;
    client.on('patch', (chunk) => this.#pictures.delete(chunk));
    client.on('layer', () => (this.#pictures = new WeakMap()));
    client.on('reset', () => void this.#fetchOverview());
    void this.#fetchOverview();
  }

  /** The context's coordinates must be the map's pixels. */
  draw(context: CanvasRenderingContext2D): void {
    const { art } = this.#scene;
    if (art !== this.#art) this.#pictures = new WeakMap();
    this.#art = art;
    if (!art) return;
    context.save();
    context.imageSmoothingEnabled = false;
    this.#enterCells(context);
    if (this.#overview) {
      const { cells, step, width, height } = this.#overview;
      context.drawImage(this.#pictureOf(art, this.#overview, { width, height }), cells.x, cells.y, width * step, height * step);
    }
    for (const chunk of this.#client.world.chunks()) {
      const { cells } = chunk;
      if (cells.width && cells.height) context.drawImage(this.#pictureOf(art, chunk, cells), cells.x, cells.y);
    }
    context.restore();
  }

  async #fetchOverview(): Promise<void> {
    this.#overview = undefined;
    this.#overview = await this.#client.overview();
  }

  /** Steps of two cells are the same everywhere, even on a staggered or hexagonal map. */
  #enterCells(context: CanvasRenderingContext2D): void {
    const { grid } = this.#client.world;
    const at = (x: number, y: number): Point => grid.toScreen(grid.centre({ x, y }));
    const [origin, across, down] = [at(0, 0), at(2, 0), at(0, 2)];
    context.transform((across.x - origin.x) / 2, (across.y - origin.y) / 2,
      (down.x - origin.x) / 2, (down.y - origin.y) / 2, origin.x, origin.y);
    context.translate(-0.5, -0.5);
  }

  #isShown(layer: number): boolean {
    const info = this.#client.world.map.layers[layer];
    return !info || (!info.hidden && this.#isShown(info.group));
  }

  #pictureOf(art: Art, tiles: Chunk | Overview, { width, height }: Pick<Rect, 'width' | 'height'>): HTMLCanvasElement {
    const known = this.#pictures.get(tiles);
    if (known) return known;
    const picture = el('canvas');
    const image = new ImageData(width, height);
    tiles.layers.forEach((gids: Uint32Array | undefined, layer: number) => {
      if (!this.#isShown(layer)) return;
      gids?.forEach((gid, cell) => {
        if (gid) blend(image.data, 4 * cell, art.colorOf(gid));
      });
    });
    contextOf(picture, width, height).putImageData(image, 0, 0);
    this.#pictures.set(tiles, picture);
    return picture;
  }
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
