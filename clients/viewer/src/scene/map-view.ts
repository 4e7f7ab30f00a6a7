/** The map's layers, stacked as Tiled stacks them, with a place among them for the entities. */
import { Color, Container } from 'pixi.js';
import { type Chunk, type Layer, LayerKind, type MapInfo, type Point } from 'tileward';

import type { Camera } from './camera.js';
import { alphaOf, opaque, parseColor, rgbOf } from './colors.js';
import { move } from './geometry.js';
import { ImageLayer } from './image-layer.js';
import type { LayerView, Setting } from './layer.js';
import { ObjectLayer } from './object-layer.js';
import { TileLayer } from './tile-layer.js';
import { Walls } from './walls.js';

/** The words by which maps name what is to be drawn over the entities. */
const OVERHEAD = /(?<![a-z])(above|over|overhead|foreground|roofs?|canopy)(?![a-z])/i;

/** For such a layer while it lacks art. A plain tile fills its cell, and would hide whoever is there. */
const PLAIN_OVERHEAD_ALPHA = 0.3;

/** A layer's settings, combined with those of its groups. */
interface Style {
  /** The layer, and then its groups. */
  readonly line: readonly Layer[];
  readonly tint: number;
  readonly alpha: number;
  readonly offset: Point;
  readonly parallax: Point;
}

function styleOf(map: MapInfo, layer: Layer): Style {
  const line = [];
  const tint = new Color(0xffffff);
  const parallax = { x: 1, y: 1 };
  let alpha = 1;
  for (let each: Layer | undefined = layer; each; each = map.layers[each.group]) {
    const argb = parseColor(each.tintColor) ?? opaque(0xffffff);
    line.push(each);
    tint.multiply(rgbOf(argb));
    alpha *= each.opacity * alphaOf(argb);
    parallax.x *= each.parallaxX;
    parallax.y *= each.parallaxY;
  }
  return { line, tint: tint.toNumber(), alpha, offset: { x: layer.offsetX, y: layer.offsetY }, parallax };
}

/** Whether objects in this style can be sorted among the entities, and look no different. */
function canMingle({ line, tint, alpha, offset, parallax }: Style): boolean {
  const isStill = offset.x === 0 && offset.y === 0 && parallax.x === 1 && parallax.y === 1;
  return isStill && tint === 0xffffff && alpha === 1 && !line[0]?.objectsInOrder;
}

export class MapView {
  readonly container = new Container();
  /** For what lies on the ground, under every entity. */
  readonly ground = new Container();
  /** For what stands, sorted by a `zIndex` that is the y of its foot. */
  readonly crowd = new Container({ sortableChildren: true });
  readonly #map: MapInfo;
  readonly #walls: Walls;
  /** By their numbers. Groups have none. */
  readonly #layers = new Map<number, { view: LayerView; style: Style; isOverhead: boolean }>();

  constructor(setting: Setting) {
    const { map } = setting;
    this.#map = map;
    this.#walls = new Walls(setting);
    const drawn = [...map.layers.entries()]
      .filter(([, layer]) => layer.kind !== LayerKind.GROUP)
      .map(([number, layer]) => ({ number, layer, style: styleOf(map, layer) }));
    const overhead = drawn.findIndex(({ style }, i) => i > 0 && style.line.some(({ name }) => OVERHEAD.test(name)));
    const below = overhead < 0 ? drawn.length : overhead;

    for (const [i, { number, layer, style }] of drawn.entries()) {
      const crowd = i === below - 1 && canMingle(style) ? this.crowd : undefined;
      let view: LayerView;
      if (layer.kind === LayerKind.TILES) view = new TileLayer(setting, number);
      else if (layer.kind === LayerKind.IMAGE) view = new ImageLayer(setting, layer);
      else view = new ObjectLayer(setting, layer, number, crowd);
      view.container.tint = style.tint;
      this.container.addChild(view.container);
      this.#layers.set(number, { view, style, isOverhead: i >= below });
    }
    this.container.addChildAt(new Container({ children: [this.#walls.container, this.ground, this.crowd] }), below);
  }

  load(chunk: Chunk): void {
    this.patch(chunk, this.#layers.keys(), true);
  }

  patch(chunk: Chunk, layers: Iterable<number>, walls: boolean): void {
    for (const number of layers) this.#layers.get(number)?.view.load?.(chunk);
    if (walls) this.#walls.load(chunk);
  }

  unload(chunk: Chunk): void {
    for (const { view } of this.#layers.values()) view.unload?.(chunk);
    this.#walls.unload(chunk);
  }

  /** Without `allWalls`, walls are shaded only in the chunks that lack art. */
  draw(camera: Camera, nowMs: number, allWalls: boolean): void {
    const seen = camera.view;
    const away = { x: camera.centre.x - this.#map.parallaxOriginX, y: camera.centre.y - this.#map.parallaxOriginY };
    for (const { view, isOverhead, style: { line, alpha, offset, parallax } } of this.#layers.values()) {
      const { x, y } = camera.snapPixels({
        x: offset.x + (1 - parallax.x) * away.x,
        y: offset.y + (1 - parallax.y) * away.y,
      });
      view.container.position.set(x, y);
      view.container.visible = !line.some(({ hidden }) => hidden);
      view.draw(view.container.visible ? move(seen, -x, -y) : undefined, nowMs);
      const isFaint = isOverhead && view instanceof TileLayer && view.showsPlainTiles;
      view.container.alpha = isFaint ? alpha * PLAIN_OVERHEAD_ALPHA : alpha;
    }
    this.#walls.draw(seen, (chunk) => allWalls || this.#lacksArt(chunk));
  }

  destroy(): void {
    for (const { view } of this.#layers.values()) view.destroy();
    this.#walls.destroy();
    this.container.destroy({ children: true });
  }

  /** A map with no tileset at all has only its walls to show. */
  #lacksArt(chunk: Chunk): boolean {
    for (const { view } of this.#layers.values())
      if (view instanceof TileLayer && view.container.visible && view.hasPlainTiles(chunk)) return true;
    return this.#map.tilesets.length === 0;
  }
}
