/** The ground from afar: small pictures with a pixel for each cell or sample. */
import { Matrix } from 'pixi.js';
import type { Chunk, Client, Overview, Point, Rect } from 'tileward';

import { cellMatrixOf } from './geometry.js';
import type { Setting } from './layer.js';
import { paintGids } from './pictures.js';

export class Relief {
  readonly #client: Client;
  readonly #setting: Setting;
  /** From cells to the map's pixels. */
  readonly #matrix: Matrix;
  #overview: Overview | undefined;
  #isAsked = false;
  #pictures = new WeakMap<Chunk | Overview, HTMLCanvasElement>();

  constructor(client: Client, setting: Setting) {
    this.#client = client;
    this.#setting = setting;
    this.#matrix = cellMatrixOf(setting.grid);
  }

  /** Call when a chunk's tiles have changed; or with none, when a layer is shown or hidden. */
  forget(chunk?: Chunk): void {
    if (chunk) this.#pictures.delete(chunk);
    else this.#pictures = new WeakMap();
  }

  /** The whole map, and the way from its picture to the map's pixels. The first call asks the server. */
  overview(): { picture: HTMLCanvasElement; matrix: Matrix; step: number } | undefined {
    if (!this.#isAsked) void this.#client.overview().then((overview) => (this.#overview = overview));
    this.#isAsked = true;
    if (!this.#overview) return undefined;
    const { cells, step } = this.#overview;
    const matrix = this.#matrix.clone().append(new Matrix(step, 0, 0, step, cells.x, cells.y));
    return { picture: this.#pictureOf(this.#overview, this.#overview), matrix, step };
  }

  /** The overview, with the chunks that are held over it. The context's coordinates must be the map's pixels. */
  draw(context: CanvasRenderingContext2D): void {
    const lay = (picture: HTMLCanvasElement, { a, b, c, d, tx, ty }: Matrix, { x, y }: Point): void => {
      context.save();
      context.imageSmoothingEnabled = false;
      context.transform(a, b, c, d, tx, ty);
      context.drawImage(picture, x, y);
      context.restore();
    };
    const overview = this.overview();
    if (overview) lay(overview.picture, overview.matrix, { x: 0, y: 0 });
    for (const chunk of this.#client.world.chunks()) {
      const { cells } = chunk;
      if (cells.width && cells.height) lay(this.#pictureOf(chunk, cells), this.#matrix, cells);
    }
  }

  #isShown(layer: number): boolean {
    const info = this.#setting.map.layers[layer];
    return !info || (!info.hidden && this.#isShown(info.group));
  }

  #pictureOf(tiles: Chunk | Overview, { width, height }: Pick<Rect, 'width' | 'height'>): HTMLCanvasElement {
    let picture = this.#pictures.get(tiles);
    if (picture) return picture;
    const layers = [...tiles.layers.entries()].flatMap(([layer, gids]) => (gids && this.#isShown(layer) ? [gids] : []));
    picture = paintGids(width, height, layers, (gid) => this.#setting.art.colorOf(gid));
    this.#pictures.set(tiles, picture);
    return picture;
  }
}
