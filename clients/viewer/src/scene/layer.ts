/** What the layers of a map have in common. */
import type { Container, Sprite, TilingSprite } from 'pixi.js';
import type { Chunk, Grid, MapInfo } from 'tileward';

import type { Art } from './art.js';
import type { Box } from './geometry.js';

/** A map, and what is needed to draw it. */
export interface Setting {
  readonly map: MapInfo;
  readonly grid: Grid;
  readonly art: Art;
}

/** Frees a sprite and its own texture. As in the atlas, the source is unloaded and not destroyed. */
export function discard(sprite: Sprite | TilingSprite | undefined): void {
  sprite?.texture.source.unload();
  sprite?.destroy({ texture: true });
}

/** Whether an entity is to be ringed and named. */
export type Marking = (entity: number) => boolean;

export interface LayerView {
  /** Its owner places it, tints it and destroys it. */
  readonly container: Container;
  /** Takes in a chunk that is new or has changed. */
  load?(chunk: Chunk): void;
  unload?(chunk: Chunk): void;
  /** `view` is in the layer's own pixels, and undefined while the layer is hidden. */
  draw(view: Box | undefined, nowMs: number): void;
  destroy(): void;
}
