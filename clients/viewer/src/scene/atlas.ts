/**
 * Packs pictures into a few textures as they are first needed, so that a layer is usually one draw
 * however many tilesets it uses. Each is ringed with a copy of its own edge: a sample that strays
 * outside it, as at a fractional zoom, then finds no neighbour's colour and leaves no seam.
 */
import { CanvasSource, Rectangle, Texture } from 'pixi.js';

import { createCanvas, type Picture } from './pictures.js';

interface Page {
  readonly context: CanvasRenderingContext2D;
  readonly source: CanvasSource;
  /** Rows of pictures, each filled from the left. */
  readonly shelves: { top: number; height: number; used: number }[];
}

function findRoom(page: Page, width: number, height: number): Rectangle | undefined {
  const { canvas } = page.context;
  let shelf = page.shelves.find(
    (each) => height <= each.height && 2 * height > each.height && each.used + width <= canvas.width,
  );
  if (!shelf) {
    const last = page.shelves.at(-1);
    shelf = { top: last ? last.top + last.height : 0, height, used: 0 };
    if (shelf.top + height > canvas.height || width > canvas.width) return undefined;
    page.shelves.push(shelf);
  }
  shelf.used += width;
  return new Rectangle(shelf.used - width, shelf.top, width, height);
}

/** Along one axis, the first pixel, all, and the last: where each is from, its size, and its place. */
function strips(size: number): [number, number, number][] {
  return [
    [0, 1, -1],
    [0, size, 0],
    [size - 1, 1, size],
  ];
}

export class Atlas {
  readonly #side: number;
  readonly #pages: Page[] = [];
  readonly #changed = new Set<Page>();

  /** A page has this many pixels on a side, unless one picture needs more. */
  constructor(side: number) {
    this.#side = side;
  }

  /** The texture lasts as long as the atlas, and can be drawn after the next `upload`. */
  add(picture: Picture): Texture {
    const [page, room] = this.#reserve(picture.width + 2, picture.height + 2);
    const frame = room.pad(-1);
    for (const [x, width, toX] of strips(picture.width))
      for (const [y, height, toY] of strips(picture.height)) {
        const from = [picture.x + x, picture.y + y, width, height] as const;
        page.context.drawImage(picture.image, ...from, frame.x + toX, frame.y + toY, width, height);
      }
    this.#changed.add(page);
    return new Texture({ source: page.source, frame });
  }

  /** Pixels are blended only if `isShrunk`. In software, a texture that may blend is slow at any zoom. */
  upload(isShrunk: boolean): void {
    const filter = isShrunk ? 'linear' : 'nearest';
    for (const { source: { style } } of this.#pages) {
      if (style.scaleMode === filter) continue;
      style.scaleMode = filter;
      style.update();
    }
    for (const page of this.#changed) page.source.update();
    this.#changed.clear();
  }

  /** Pages are only unloaded, since PixiJS's shared shaders keep the last source that they drew. */
  destroy(): void {
    for (const page of this.#pages) page.source.unload();
  }

  #reserve(width: number, height: number): [Page, Rectangle] {
    for (let i = 0; ; i++) {
      const page = this.#pages[i] ?? this.#addPage(width, height);
      const room = findRoom(page, width, height);
      if (room) return [page, room];
    }
  }

  #addPage(width: number, height: number): Page {
    const context = createCanvas(Math.max(width, this.#side), Math.max(height, this.#side));
    const source = new CanvasSource({ resource: context.canvas, scaleMode: 'nearest' });
    const page = { context, source, shelves: [] };
    this.#pages.push(page);
    return page;
  }
}
