/** Shades the collision masks, so that walls show where there is no art to say what they are. */
import { BufferImageSource, Container, Sprite, Texture } from 'pixi.js';
import { BLOCK_UNITS, type Chunk, EMPTY_MASK } from 'tileward';

import { type Box, matrixOf, overlaps, project } from './geometry.js';
import type { Setting } from './layer.js';

const BLOCK_BITS = 16;
const [SOLID, SIGHT, ONE_WAY] = [0, BLOCK_BITS, 2 * BLOCK_BITS];

/** 0xRRGGBBAA, with the colour already multiplied by the alpha. */
const WALL = 0x14161fc4;
const CLEAR_WALL = 0x14366299;
const LEDGE = 0xd9962be6;

function paint({ masks }: Chunk, blocks: number): Texture {
  const side = blocks * BLOCK_BITS;
  const resource = new Uint8Array(4 * side * side);
  const pixels = new DataView(resource.buffer);
  for (const [block, mask] of masks.entries()) {
    if (mask === EMPTY_MASK) continue;
    const corner = BLOCK_BITS * (Math.floor(block / blocks) * side + (block % blocks));
    for (let y = 0; y < BLOCK_BITS; y++) {
      const [solid = 0, sight = 0, oneWay = 0] = [mask[SOLID + y], mask[SIGHT + y], mask[ONE_WAY + y]];
      for (let x = 0; x < BLOCK_BITS; x++) {
        const at = 4 * (corner + y * side + x);
        if ((solid >> x) & 1) pixels.setUint32(at, (sight >> x) & 1 ? WALL : CLEAR_WALL);
        else if ((oneWay >> x) & 1) pixels.setUint32(at, LEDGE);
      }
    }
  }
  return new Texture({
    source: new BufferImageSource({
      resource, width: side, height: side, format: 'rgba8unorm', alphaMode: 'premultiplied-alpha',
      magFilter: 'nearest',
    }),
  });
}

export class Walls {
  readonly container = new Container();
  readonly #setting: Setting;
  /** Only chunks that have walls. Each is painted when it is first to be seen. */
  readonly #chunks = new Map<Chunk, { box: Box; sprite?: Sprite }>();

  constructor(setting: Setting) {
    this.#setting = setting;
    this.container.setFromMatrix(matrixOf(setting.grid));
  }

  load(chunk: Chunk): void {
    this.unload(chunk);
    if (chunk.masks.every((mask) => mask === EMPTY_MASK)) return;
    this.#chunks.set(chunk, { box: project(this.#setting.grid, this.#areaOf(chunk)) });
  }

  unload(chunk: Chunk): void {
    this.#chunks.get(chunk)?.sprite?.destroy({ texture: true, textureSource: true });
    this.#chunks.delete(chunk);
  }

  draw(view: Box, isWanted: (chunk: Chunk) => boolean): void {
    for (const [chunk, entry] of this.#chunks) {
      const visible = overlaps(entry.box, view) && isWanted(chunk);
      if (visible && !entry.sprite) {
        const texture = paint(chunk, this.#setting.map.chunkSize);
        entry.sprite = this.container.addChild(new Sprite({ texture, ...this.#areaOf(chunk) }));
      }
      if (entry.sprite) entry.sprite.visible = visible;
    }
  }

  destroy(): void {
    for (const chunk of this.#chunks.keys()) this.unload(chunk);
  }

  #areaOf({ x, y }: Chunk) {
    const side = this.#setting.map.chunkSize * BLOCK_UNITS;
    return { x: x * side, y: y * side, width: side, height: side };
  }
}
