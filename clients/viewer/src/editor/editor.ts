/** Painting, erasing and picking tiles in the live world. It is the server that checks the role. */
import { Graphics } from 'pixi.js';
import type { Client, Point, Rect } from 'tileward';

import { distance } from '../play/targets.js';
import type { Scene } from '../scene/index.js';
import type { Banners } from '../ui/banners.js';
import { button, el, labelled, setPressed } from '../ui/dom.js';
import { Palette } from './palette.js';
import { intersection, Strokes } from './strokes.js';

const TOOLS = ['Paint', 'Erase', 'Pick'] as const;
const BRUSH_SIDES = [1, 3, 5];
/** How closely a drag is sampled, so that a quick one leaves no gaps. */
const SAMPLE_PIXELS = 2;

type Tool = typeof TOOLS[number];

export class Editor {
  readonly element = labelled(el('section', 'panel editor'), 'Tile editor');
  /** Where the pointer is on screen, while it is over the map. */
  pointer: Point | undefined;
  readonly #client: Client;
  readonly #scene: Scene;
  readonly #banners: Banners;
  readonly #layer = labelled(el('select'), 'Layer');
  readonly #brush = labelled(el('select'), 'Brush');
  readonly #palette = new Palette(() => (this.#tool = 'Paint'));
  readonly #buttons = new Map(TOOLS.map((tool) => [tool, button('', () => (this.#tool = tool), tool)]));
  readonly #cursor = new Graphics();
  readonly #strokes: Strokes;
  #tool: Tool = 'Paint';
  /** How far the stroke has got. */
  #reached: { place: Point; cell: Point } | undefined;

  constructor(client: Client, scene: Scene, banners: Banners) {
    this.#client = client;
    this.#scene = scene;
    this.#banners = banners;
    this.#strokes = new Strokes(({ canvas, cells, gid }) => {
      void client.paint(canvas, cells, gid).then((result) => banners.report(result));
    });
    scene.overlay.addChild(this.#cursor);
    this.#brush.append(...BRUSH_SIDES.map((side) => new Option(`${side} × ${side}`, `${side}`)));
    const row = (name: string, choice: HTMLElement): HTMLElement => el('label', 'row', el('small', '', name), choice);
    this.element.append(el('h2', '', 'Edit tiles'), el('div', 'row', ...this.#buttons.values()),
      row('Layer', this.#layer), row('Brush', this.#brush), row('Tileset', this.#palette.choice), this.#palette.element);
    this.element.hidden = true;
    client.on('reset', () => this.#listLayers());
    this.#listLayers();
  }

  get open(): boolean {
    return !this.element.hidden;
  }

  /** Starts a stroke, or picks. */
  begin(place: Point, picking: boolean): void {
    const cell = this.#scene.cellAt(place);
    this.#reached = undefined;
    if (picking || this.#tool === 'Pick') {
      void this.#pick(cell);
    } else {
      this.#dab(cell);
      this.#reached = { place, cell };
    }
  }

  drag(to: Point): void {
    const reached = this.#reached;
    if (!reached) return;
    const from = reached.place;
    const samples = Math.ceil(distance(from, to) / SAMPLE_PIXELS);
    for (let sample = 1; sample <= samples; sample++) {
      const share = sample / samples;
      const cell = this.#scene.cellAt({ x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share });
      if (distance(cell, reached.cell) > 0) this.#dab(cell);
      reached.cell = cell;
    }
    reached.place = to;
  }

  update(): void {
    this.#cursor.visible = this.open && this.pointer !== undefined;
    if (!this.open) return;
    this.#palette.fill(this.#client, this.#scene.art);
    for (const [tool, each] of this.#buttons) setPressed(each, tool === this.#tool);
    if (this.pointer) this.#drawCursor(this.#cellsAround(this.#scene.cellAt(this.pointer)));
  }

  /** What was yet to be sent is dropped, since it may have been meant for another map. */
  #listLayers(): void {
    const chosen = this.#layer.value;
    this.#strokes.clear();
    this.#layer.replaceChildren(...this.#client.rights.canvases.map(({ name, layer, solid }) => {
      const notes = [solid && 'solid', layer < 0 && 'private'].filter(Boolean).join(', ');
      return new Option(notes ? `${name} (${notes})` : name, name, false, name === chosen);
    }));
  }

  /** Those under the brush that are on the map. */
  #cellsAround({ x, y }: Point): Rect {
    const side = this.#tool === 'Pick' ? 1 : Number(this.#brush.value);
    const cells = { x: x - (side - 1) / 2, y: y - (side - 1) / 2, width: side, height: side };
    return intersection(cells, this.#client.world.map.cells ?? cells);
  }

  #dab(cell: Point): void {
    const erasing = this.#tool === 'Erase';
    const gid = erasing ? 0 : this.#palette.gid;
    if (gid || erasing) this.#strokes.add({ canvas: this.#layer.selectedIndex, gid, cells: this.#cellsAround(cell) });
  }

  async #pick(cell: Point): Promise<void> {
    const result = await this.#client.pick(this.#layer.selectedIndex, { ...cell, width: 1, height: 1 });
    const [gid] = result.gids;
    this.#banners.report(result);
    if (gid === 0) this.#banners.refuse('That cell is empty on this layer.');
    if (!gid) return;
    this.#palette.choose(gid);
    this.#tool = 'Paint';
  }

  #drawCursor(cells: Rect): void {
    const cursor = this.#cursor.clear();
    for (let y = cells.y; y < cells.y + cells.height; y++) {
      for (let x = cells.x; x < cells.x + cells.width; x++) cursor.poly(this.#client.world.grid.outline({ x, y }));
    }
    cursor.fill({ color: this.#tool === 'Erase' ? 0xf2695e : 0xffffff, alpha: 0.25 }).stroke({ color: 0xffffff, pixelLine: true });
  }
}
