/** What stands on the political map, at a size that can be read: landmarks, crowds, holdings and names. */
import { Container } from 'pixi.js';
import { BLOCK_UNITS, type Client, type Landmark, type Point, Status } from 'tileward';

import type { Art } from './art.js';
import type { Camera } from './camera.js';
import { guildColor, TARGET_COLOR } from './colors.js';
import { type Box, clamp, contains, grow, overlaps } from './geometry.js';
import type { Marking } from './layer.js';
import type { Politics } from './politics.js';
import { LabelPool, SpritePool } from './pool.js';
import type { Shapes } from './shapes.js';

const PIN_PIXELS = { least: 14, most: 34 };
const MOST_LABELS = 40;
/** Crowds are shown once a chunk is this large on screen. */
const CROWD_PIXELS = 48;

type Pinned = Omit<Landmark, 'position'>;

export class Pins {
  readonly #sprites = new SpritePool();
  readonly #labels = new LabelPool();
  readonly container = new Container({ children: [this.#sprites.container, this.#labels.container] });
  readonly #client: Client;
  readonly #camera: Camera;
  readonly #art: Art;
  readonly #shapes: Shapes;
  /** As of the last frame, from the back to the front. */
  #pins: { pinned: Pinned; box: Box }[] = [];
  #written: Box[] = [];

  constructor(client: Client, camera: Camera, art: Art, shapes: Shapes) {
    this.#client = client;
    this.#camera = camera;
    this.#art = art;
    this.#shapes = shapes;
  }

  /** With no `seats`, the political map is not shown. */
  draw(seats: Politics['seats'] | undefined, isMarked: Marking): void {
    [this.#pins, this.#written] = [[], []];
    if (seats) this.#drawAll(seats, isMarked);
    this.#sprites.finish();
    this.#labels.finish();
  }

  /** The frontmost at a place on screen. */
  at(screen: Point): number | undefined {
    return this.#pins.filter(({ box }) => contains(box, screen)).at(-1)?.pinned.id;
  }

  #drawAll(seats: Politics['seats'], isMarked: Marking): void {
    const { world } = this.#client;
    const { map, grid } = world;
    const side = map.chunkSize * BLOCK_UNITS;
    const chunkPixels = (side / grid.tileUnits) * grid.cellPixels.x * this.#camera.zoom;
    const size = clamp(chunkPixels / 3, PIN_PIXELS.least, PIN_PIXELS.most);
    const summaries = [...world.summaries()];
    for (const { x, y, crowds } of chunkPixels < CROWD_PIXELS ? [] : summaries)
      this.#drawCrowds({ x: (x + 0.5) * side, y: (y + 0.5) * side }, crowds);
    for (const landmark of summaries.flatMap(({ landmarks }) => landmarks))
      if (!world.holdings.has(landmark.id)) this.#pin(landmark, landmark.position, size, isMarked(landmark.id));
    // What can move is pinned last, so that it can be picked from in front of what cannot.
    const holdings = [...world.holdings.values()].sort((a, b) => (b.status & Status.FIXED) - (a.status & Status.FIXED));
    for (const holding of holdings) this.#pin(holding, holding, 0.75 * size, isMarked(holding.id));

    for (const { guild, place } of seats) {
      const at = this.#onScreen(place);
      if (at) this.#write(`guild ${guild}`, world.guildNames.get(guild) ?? '', { x: at.x, y: at.y - size }, guildColor(guild), 18);
    }
    for (const { pinned: { id, name }, box } of this.#pins)
      if (!world.holdings.has(id)) this.#write(`entity ${id}`, name, { x: (box.left + box.right) / 2, y: box.bottom + 7 }, 0xffffff, 11);
  }

  #onScreen(place: Point): Point | undefined {
    const camera = this.#camera;
    const pixel = this.#client.world.grid.toScreen(place);
    return contains(grow(camera.view, PIN_PIXELS.most / camera.zoom), pixel) ? camera.toScreen(pixel) : undefined;
  }

  /** A row of dots, one for each guild, that grow with its numbers. */
  #drawCrowds(place: Point, crowds: ReadonlyMap<number, number>): void {
    const at = this.#onScreen(place);
    if (!at) return;
    const dots = [...crowds].filter(([guild]) => guild).map(([guild, count]) => ({ guild, size: Math.min(5 + 1.5 * Math.log2(count), 16) }));
    let x = at.x - dots.reduce((sum, { size }) => sum + size, 0) / 2;
    for (const { guild, size } of dots) {
      this.#sprites.put(this.#shapes.dot, x + size / 2, at.y, size, size, guildColor(guild));
      x += size;
    }
  }

  #pin(pinned: Pinned, place: Point, size: number, isTarget: boolean): void {
    const at = this.#onScreen(place);
    if (!at) return;
    const { x, y } = at;
    const color = guildColor(pinned.guild);
    const picture = this.#art.figureOf(pinned.kind)?.at(0);
    const texture = picture ?? this.#shapes.thing;
    const scale = size / Math.max(texture.width, texture.height);
    if (isTarget || pinned.guild) this.#sprites.put(this.#shapes.ring, x, y + size / 4, 1.3 * size, 0.8 * size, isTarget ? TARGET_COLOR : color);
    this.#sprites.put(texture, x, y, texture.width * scale, texture.height * scale, picture ? 0xffffff : color);
    this.#pins.push({ pinned, box: grow({ left: x, top: y, right: x, bottom: y }, size / 2) });
  }

  /** Unless it would cover what has been written already. */
  #write(key: string, text: string, { x, y }: Point, tint: number, fontSize: number): void {
    const half = 0.3 * fontSize * text.length;
    const room = { left: x - half, top: y - fontSize / 2, right: x + half, bottom: y + fontSize / 2 };
    if (!text || this.#written.length === MOST_LABELS || this.#written.some((other) => overlaps(room, other))) return;
    this.#written.push(room);
    this.#labels.put(key, text, x, y, tint, fontSize);
  }
}
