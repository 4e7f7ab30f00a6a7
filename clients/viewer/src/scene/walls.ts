/** Shades the collision masks, so that walls show where there is no art to say what they are. */
import { BufferImageSource, Container, Sprite, Texture } from 'pixi.js';
import { type Chunk, EMPTY_MASK } from 'tileward';

import { areaOf, type Box, matrixOf, overlaps, project } from './geometry.js';
import { discard, type Setting } from './layer.js';

const BLOCK_BITS = 16;
const [SOLID, SIGHT, ONE_WAY] = [0, BLOCK_BITS, 2 * BLOCK_BITS];

/** 0xRRGGBBAA, with the colour already multiplied by the alpha. */
const WALL = 0x14161fc4;
const CLEAR_WALL = 0x14366299;
/** It shows a wall against a floor that is just as dark. */
const RIM = 0x9aa0b4d9;
const LEDGE = 0xd9962be6;

/** The colour of each bit of a chunk, row by row. */
function colorsOf({ masks }: Chunk, blocks: number): Uint32Array {
  const side = blocks * BLOCK_BITS;
  const colors = new Uint32Array(side * side);
  for (const [block, mask] of masks.entries()) {
    if (mask === EMPTY_MASK) continue;
    const corner = BLOCK_BITS * (Math.floor(block / blocks) * side + (block % blocks));
    for (let y = 0; y < BLOCK_BITS; y++) {
      const [solid = 0, sight = 0, oneWay = 0] = [mask[SOLID + y], mask[SIGHT + y], mask[ONE_WAY + y]];
      for (let x = 0; x < BLOCK_BITS; x++) {
        if ((solid >> x) & 1) colors[corner + y * side + x] = (sight >> x) & 1 ? WALL : CLEAR_WALL;
        else if ((oneWay >> x) & 1) colors[corner + y * side + x] = LEDGE;
      }
    }
  }
  return colors;
}

function paint(chunk: Chunk, blocks: number): Texture {
  const side = blocks * BLOCK_BITS;
  const colors = colorsOf(chunk, blocks);
  const resource = new Uint8Array(colors.byteLength);
  const pixels = new DataView(resource.buffer);
  colors.forEach((color, i) => {
    if (color === 0) return;
    const x = i % side;
    const isBesideFloor = (x > 0 && colors[i - 1] === 0) || (x < side - 1 && colors[i + 1] === 0);
    const isRim = isBesideFloor || colors[i - side] === 0 || colors[i + side] === 0;
    pixels.setUint32(4 * i, isRim && color !== LEDGE ? RIM : color);
  });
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
    this.#chunks.set(chunk, { box: project(this.#setting.grid, areaOf(this.#setting.map, chunk)) });
  }

  unload(chunk: Chunk): void {
    discard(this.#chunks.get(chunk)?.sprite);
    this.#chunks.delete(chunk);
  }

  draw(view: Box, isWanted: (chunk: Chunk) => boolean): void {
    for (const [chunk, entry] of this.#chunks) {
      const visible = overlaps(entry.box, view) && isWanted(chunk);
      if (visible && !entry.sprite) {
        const texture = paint(chunk, this.#setting.map.chunkSize);
        entry.sprite = this.container.addChild(new Sprite({ texture, ...areaOf(this.#setting.map, chunk) }));
      }
      if (entry.sprite) entry.sprite.visible = visible;
    }
  }

  destroy(): void {
    for (const chunk of this.#chunks.keys()) this.unload(chunk);
  }
}
