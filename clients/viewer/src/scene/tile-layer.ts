/**
 * A layer of tiles. A chunk's cells are placed when it loads or changes. The tiles in and around the
 * view are then drawn as one mesh, which is remade only when they change or the view leaves them: with
 * a mesh for each chunk, tiles that reach over a border could not overlap in Tiled's order.
 */
import { Container, Mesh, MeshGeometry, Texture } from 'pixi.js';
import { type Chunk, Orientation, type Point } from 'tileward';

import type { Reel, Stamp } from './art.js';
import { type Box, boxAround, contains, cornersOf, grow, overlaps } from './geometry.js';
import type { LayerView, Setting } from './layer.js';

/** How far the mesh reaches beyond the view, as a share of the view's height. */
const MARGIN = 0.2;

/** A tile, at the bottom left of its cell. */
interface Placed extends Point {
  readonly reel: Reel<Stamp>;
}

interface Part {
  readonly tiles: readonly Placed[];
  /** How far the picture of any of them is from its place, and the box that holds them all. */
  readonly reach: number;
  readonly box: Box;
  readonly hasPlainTiles: boolean;
}

/** Two for each quadrilateral, whose corners are in order around it. */
function trianglesOf(count: number): Uint32Array {
  const indices = new Uint32Array(6 * count);
  for (let i = 0, v = 0; i < count; i++, v += 4) indices.set([v, v + 1, v + 2, v, v + 2, v + 3], 6 * i);
  return indices;
}

/** Tiles that follow one another in the order of drawing, and are on one page of the atlas. */
class Run {
  readonly mesh: Mesh;
  readonly #animated: { index: number; tile: Placed; shown: Stamp }[] = [];

  constructor(tiles: readonly Placed[], first: Placed, nowMs: number) {
    const geometry = new MeshGeometry({
      positions: new Float32Array(8 * tiles.length),
      uvs: new Float32Array(8 * tiles.length),
      indices: trianglesOf(tiles.length),
    });
    geometry.batchMode = 'no-batch';
    // Vertices are counted from a tile, since far from the map's origin 32 bits would be too coarse.
    const texture = new Texture({ source: first.reel.at(nowMs).texture.source });
    this.mesh = new Mesh({ geometry, texture, x: first.x, y: first.y });
    for (const [index, tile] of tiles.entries()) {
      const shown = tile.reel.at(nowMs);
      this.#write(index, tile, shown);
      if (tile.reel.isAnimated) this.#animated.push({ index, tile, shown });
    }
  }

  /** False if a tile's next frame is on another page, so that it no longer belongs in this run. */
  animate(nowMs: number): boolean {
    let changed = false;
    for (const each of this.#animated) {
      const stamp = each.tile.reel.at(nowMs);
      if (stamp === each.shown) continue;
      if (stamp.texture.source !== each.shown.texture.source) return false;
      this.#write(each.index, each.tile, (each.shown = stamp));
      changed = true;
    }
    if (changed) for (const name of ['aPosition', 'aUV']) this.mesh.geometry.getBuffer(name).update();
    return true;
  }

  destroy(): void {
    const { geometry } = this.mesh;
    this.mesh.destroy({ texture: true });
    geometry.destroy(true);
  }

  #write(index: number, tile: Placed, { corners, texture }: Stamp): void {
    const { positions, uvs } = this.mesh.geometry;
    const { x0, y0, x1, y1, x2, y2, x3, y3 } = texture.uvs;
    let at = 8 * index;
    uvs.set([x0, y0, x1, y1, x2, y2, x3, y3], at);
    for (const { x, y } of corners) {
      positions[at++] = tile.x - this.mesh.x + x;
      positions[at++] = tile.y - this.mesh.y + y;
    }
  }
}

export class TileLayer implements LayerView {
  readonly container = new Container();
  readonly #setting: Setting;
  readonly #number: number;
  readonly #parts = new Map<Chunk, Part>();
  #window: Box | undefined;
  #shown: Part[] = [];
  #runs: Run[] = [];

  constructor(setting: Setting, number: number) {
    this.#setting = setting;
    this.#number = number;
  }

  load(chunk: Chunk): void {
    const { grid, art } = this.#setting;
    const { cells } = chunk;
    const tiles: Placed[] = [];
    chunk.layers[this.#number]?.forEach((gid, i) => {
      if (gid === 0) return;
      const cell = { x: cells.x + (i % cells.width), y: cells.y + Math.floor(i / cells.width) };
      const { x, y } = grid.toScreen(grid.centre(cell));
      tiles.push({
        x: Math.round(x - grid.cellPixels.x / 2),
        y: Math.round(y + grid.cellPixels.y / 2),
        reel: art.stampOf(gid),
      });
    });
    const stamps = [...new Set(tiles.map(({ reel }) => reel.at(0)))];
    const { left, top, right, bottom } = boxAround(stamps.flatMap(({ corners }) => corners));
    const reach = Math.max(-left, -top, right, bottom);
    const box = grow(boxAround(tiles), reach);
    if (tiles.length === 0) this.unload(chunk);
    else this.#parts.set(chunk, { tiles, reach, box, hasPlainTiles: stamps.some(({ tileset }) => !tileset) });
  }

  unload(chunk: Chunk): void {
    this.#parts.delete(chunk);
  }

  hasPlainTiles(chunk: Chunk): boolean {
    return this.#parts.get(chunk)?.hasPlainTiles ?? false;
  }

  /** As of the last `draw`. */
  get showsPlainTiles(): boolean {
    return this.#shown.some(({ hasPlainTiles }) => hasPlainTiles);
  }

  draw(view: Box | undefined, nowMs: number): void {
    if (!view) return;
    const old = this.#window;
    const isKept = old && cornersOf(view).every((corner) => contains(old, corner));
    const window = isKept ? old : grow(view, MARGIN * (view.bottom - view.top));
    const parts = [...this.#parts.values()].filter(({ box }) => overlaps(box, window));
    const same = parts.length === this.#shown.length && parts.every((part, i) => part === this.#shown[i]);
    if (isKept && same && this.#runs.every((run) => run.animate(nowMs))) return;
    this.destroy();
    this.#shown = parts;
    this.#window = window;
    const near = parts.flatMap(({ tiles, reach }) => {
      const box = grow(window, reach);
      return tiles.filter((tile) => contains(box, tile));
    });
    this.#assemble(near, nowMs);
  }

  destroy(): void {
    for (const run of this.#runs) run.destroy();
    this.#runs = [];
  }

  #assemble(tiles: Placed[], nowMs: number): void {
    const { orientation, renderOrder } = this.#setting.map;
    const order = orientation === Orientation.ORTHOGONAL ? renderOrder : '';
    const [across, down] = [order.startsWith('left') ? -1 : 1, order.endsWith('up') ? -1 : 1];
    tiles.sort((a, b) => down * (a.y - b.y) || across * (a.x - b.x));

    const pageAt = (index: number) => tiles[index]?.reel.at(nowMs).texture.source;
    for (let start = 0, end = 0, first; (first = tiles[start]); start = end) {
      const page = pageAt(start);
      while (pageAt(end) === page) end++;
      const run = new Run(tiles.slice(start, end), first, nowMs);
      this.#runs.push(run);
      this.container.addChild(run.mesh);
    }
  }
}
