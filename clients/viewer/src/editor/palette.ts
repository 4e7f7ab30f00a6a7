/** The tiles of one tileset at a time, to choose from. */
import type { Client } from 'tileward';

import type { Scene } from '../scene/index.js';
import { button, contextOf, el, labelled, setPressed } from '../ui/dom.js';

const SWATCH_PIXELS = 64;
/** A larger tileset is listed in parts. */
const PAGE_TILES = 512;
const UNFLIPPED = 0x0fffffff;

type Art = NonNullable<Scene['art']>;

function swatchOf(art: Art, gid: number): HTMLCanvasElement {
  const swatch = el('canvas');
  const context = contextOf(swatch, SWATCH_PIXELS, SWATCH_PIXELS);
  const { image, x, y, width, height } = art.pictureOf(gid);
  const scale = SWATCH_PIXELS / Math.max(width, height);
  context.imageSmoothingEnabled = scale < 1;
  context.drawImage(image, x, y, width, height,
    (SWATCH_PIXELS - width * scale) / 2, (SWATCH_PIXELS - height * scale) / 2, width * scale, height * scale);
  return swatch;
}

export class Palette {
  readonly choice = labelled(el('select'), 'Tileset');
  readonly element = el('div', 'palette');
  readonly #onChoose: () => void;
  #art: Art | undefined;
  #pages: number[][] = [];
  #buttons = new Map<number, HTMLElement>();
  #gid = 0;

  constructor(onChoose: () => void) {
    this.#onChoose = onChoose;
    this.choice.addEventListener('change', () => this.#showPage());
  }

  /** With any flips that it was picked with. 0 until there are tiles. */
  get gid(): number {
    return this.#gid;
  }

  choose(gid: number): void {
    const tile = gid & UNFLIPPED;
    const page = this.#pages.findIndex((gids) => gids.includes(tile));
    this.#gid = gid;
    if (page >= 0 && !this.#buttons.has(tile)) {
      this.choice.selectedIndex = page;
      this.#showPage();
    }
    this.#markChosen();
    this.#buttons.get(tile)?.scrollIntoView({ block: 'nearest' });
  }

  /** Does nothing unless the art is new. */
  fill({ world }: Client, art: Art | undefined): void {
    if (art === this.#art) return;
    this.#art = art;
    this.#pages = [];
    this.choice.replaceChildren();
    for (const tileset of world.map.tilesets) {
      const gids = art?.gidsOf(tileset) ?? [];
      for (let first = 0; first < gids.length; first += PAGE_TILES) {
        this.#pages.push(gids.slice(first, first + PAGE_TILES));
        this.choice.add(new Option(first ? `${tileset.name}, from ${first}` : tileset.name));
      }
    }
    this.#gid = this.#pages[0]?.[0] ?? 0;
    this.#showPage();
  }

  #showPage(): void {
    const art = this.#art;
    const gids = this.#pages[this.choice.selectedIndex] ?? [];
    this.#buttons = new Map(art && gids.map((gid) => {
      const made = button('', () => {
        this.choose(gid);
        this.#onChoose();
      }, swatchOf(art, gid));
      made.title = `Tile ${gid}`;
      return [gid, labelled(made, made.title)];
    }));
    this.element.replaceChildren(...this.#buttons.values());
    this.#markChosen();
  }

  #markChosen(): void {
    for (const [gid, each] of this.#buttons) setPressed(each, gid === (this.#gid & UNFLIPPED));
  }
}
