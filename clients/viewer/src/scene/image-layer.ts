/** A layer that is one image, which may repeat. */
import { CanvasSource, Container, Texture, TilingSprite } from 'pixi.js';
import type { Layer } from 'tileward';

import { type Box, wrap } from './geometry.js';
import { discard, type LayerView, type Setting } from './layer.js';

/** The start and length of as many whole copies as cover from `low` to `high`. */
function cover(low: number, high: number, size: number): [number, number] {
  const start = low - wrap(low, size);
  return [start, Math.ceil((high - start) / size) * size];
}

export class ImageLayer implements LayerView {
  readonly container = new Container();
  readonly #layer: Layer;
  readonly #sprite: TilingSprite | undefined;

  constructor({ art }: Setting, layer: Layer) {
    this.#layer = layer;
    const resource = art.imageOf(layer.image);
    if (!resource) return;
    const texture = new Texture({ source: new CanvasSource({ resource, magFilter: 'nearest' }) });
    this.#sprite = this.container.addChild(new TilingSprite({ texture }));
  }

  draw(view: Box | undefined): void {
    const sprite = this.#sprite;
    if (!sprite || !view) return;
    if (this.#layer.repeatX) [sprite.x, sprite.width] = cover(view.left, view.right, sprite.texture.width);
    if (this.#layer.repeatY) [sprite.y, sprite.height] = cover(view.top, view.bottom, sprite.texture.height);
  }

  destroy(): void {
    discard(this.#sprite);
  }
}
