/** Whose each cell is, and which are under fog. A chunk is painted when it is next to be seen. */
import { Container, type Mesh, type Texture } from 'pixi.js';
import type { Chunk, Point, World } from 'tileward';

import { guildColor } from './colors.js';
import { areaOf, type Box, contains, grow, matrixOf, overlaps, project } from './geometry.js';
import { remember } from './remember.js';
import { addFog, addLand, FOG_COLOR, type Shape } from './tint.js';
import { discardMesh, Wash } from './wash.js';

const BORDER_SHARE = 0.16;
/** Painting takes a few milliseconds a chunk, and many may change at once. */
const CHUNKS_A_FRAME = 3;

interface Entry {
  readonly box: Box;
  meshes: Mesh[];
}

export class Lands {
  /** To go under the entities, */
  readonly owners = new Container();
  /** and over every layer. */
  readonly fog = new Container();
  readonly #world: World;
  readonly #ramp: Texture;
  readonly #shape: Shape;
  readonly #chunks = new Map<Chunk, Entry>();
  /** The longest to wait is first. */
  readonly #stale = new Set<Chunk>();

  constructor(world: World, ramp: Texture) {
    const { grid } = world;
    const centre = grid.centre({ x: 0, y: 0 });
    this.#world = world;
    this.#ramp = ramp;
    this.#shape = grid.outline({ x: 0, y: 0 }).map(({ x, y }) => ({ x: x - centre.x, y: y - centre.y }));
    for (const container of [this.owners, this.fog]) container.setFromMatrix(matrixOf(grid));
  }

  /** Takes in a chunk that is new or has changed. The edges of those beside it may have too. */
  load(chunk: Chunk): void {
    const { map, grid } = this.#world;
    remember(this.#chunks, chunk, () => ({ box: grow(project(grid, areaOf(map, chunk)), grid.cellPixels.x), meshes: [] }));
    if (!map.fog && this.#world.guildNames.size === 0) return;
    for (const other of this.#chunks.keys())
      if (Math.abs(other.x - chunk.x) <= 1 && Math.abs(other.y - chunk.y) <= 1) this.#stale.add(other);
  }

  unload(chunk: Chunk): void {
    this.#chunks.get(chunk)?.meshes.forEach(discardMesh);
    this.#chunks.delete(chunk);
    this.#stale.delete(chunk);
  }

  draw(view: Box): void {
    let painted = 0;
    for (const chunk of this.#stale) {
      const entry = this.#chunks.get(chunk);
      // One that has no fog yet cannot wait: it would flash.
      if (!entry || !overlaps(entry.box, view) || (painted++ >= CHUNKS_A_FRAME && entry.meshes.length > 0)) continue;
      entry.meshes.forEach(discardMesh);
      entry.meshes = this.#paint(chunk);
      this.#stale.delete(chunk);
    }
    for (const { box, meshes } of this.#chunks.values()) for (const mesh of meshes) mesh.visible = overlaps(box, view);
  }

  destroy(): void {
    for (const chunk of this.#chunks.keys()) this.unload(chunk);
  }

  #paint(chunk: Chunk): Mesh[] {
    const world = this.#world;
    const shape = this.#shape;
    const { x, y, width, height } = areaOf(world.map, chunk);
    const area = { left: x, top: y, right: x + width, bottom: y + height };
    const [fog, lands] = [new Wash(), new Map<number, Wash>()];
    for (const cell of this.#cellsOf(chunk)) {
      const centre = world.grid.centre(cell);
      const [owner, isSeen] = [world.owner(cell), world.sees(cell)];
      if (!contains(area, centre) || (isSeen && !owner)) continue;
      const beyond = this.#beyond(centre);
      const at = { x: centre.x - x, y: centre.y - y };
      if (owner) {
        const isOuter = beyond.map((other) => world.owner(other) !== owner && world.sees(other));
        addLand(remember(lands, owner, () => new Wash()), at, shape, isOuter, BORDER_SHARE);
      } else {
        addFog(fog, at, shape, beyond.map((other) => world.sees(other)));
      }
    }
    const meshes = [...lands].map(([guild, wash]) => this.owners.addChild(wash.toMesh(this.#ramp, guildColor(guild))));
    if (world.map.fog) meshes.push(this.fog.addChild(fog.toMesh(this.#ramp, FOG_COLOR)));
    for (const mesh of meshes) mesh.position.set(x, y);
    return meshes;
  }

  *#cellsOf({ cells }: Chunk): Iterable<Point> {
    for (let y = cells.y; y < cells.y + cells.height; y++)
      for (let x = cells.x; x < cells.x + cells.width; x++) yield { x, y };
  }

  /** The cell over each side: its centre is this one's, mirrored in the middle of that side. */
  #beyond(centre: Point): Point[] {
    return this.#shape.map((from, side, shape) => {
      const to = shape[(side + 1) % shape.length] ?? from;
      return this.#world.grid.cellAt({ x: centre.x + from.x + to.x, y: centre.y + from.y + to.y });
    });
  }
}
