import { fromBinary } from '@bufbuild/protobuf';
import { unzlibSync } from 'fflate';

import { terrainChecksum } from './checksum.js';
import { expect } from './errors.js';
import { TerrainDataSchema } from './generated/tileward_pb.js';
import type { Decoration, LayerPatch, MapInfo, Patch } from './generated/tileward_pb.js';
import { EMPTY_MASK, FULL_MASK, MASK_ROWS } from './masks.js';
import type { Chunk, Point, Rect } from './types.js';

export const MAX_CELLS = 4 * 128 * 128;

export function readTerrain(compressed: Uint8Array): {
  cells: Rect;
  content: Patch;
  decorations: Decoration[];
} {
  const { cells, content, decorations } = fromBinary(TerrainDataSchema, unzlibSync(compressed));
  expect(cells && content && cells.width * cells.height <= MAX_CELLS, 'a terrain is malformed');
  return { cells, content, decorations };
}

export function readMask(bytes: Uint8Array): Uint16Array {
  expect(bytes.length === 2 * MASK_ROWS, 'a mask has the wrong size');
  return new Uint16Array(Uint8Array.from(bytes).buffer);
}

/** Sets the places that are listed, or all of them if none is. Each may start a run. */
function assign<T>(
  target: { length: number; [place: number]: T },
  places: number[],
  values: T[],
  lengths: number[] = [],
): void {
  expect(!lengths.length || lengths.length === places.length, 'a patch has the wrong length');
  expect(values.length === (places.length || target.length), 'a patch has the wrong length');
  values.forEach((value, index) => {
    const place = places[index] ?? index;
    const end = place + (lengths[index] ?? 1);
    expect(end <= target.length, 'a patch reaches past its chunk');
    for (let at = place; at < end; at++) target[at] = value;
  });
}

export class HeldChunk implements Chunk {
  readonly cells: Rect;
  readonly layers: (Uint32Array | undefined)[];
  readonly decorations: Decoration[];
  readonly masks: Uint16Array[];
  #checksum: number | undefined;

  constructor(
    readonly x: number,
    readonly y: number,
    map: MapInfo,
    compressed: Uint8Array,
  ) {
    const { cells, content, decorations } = readTerrain(compressed);
    this.cells = { x: cells.x, y: cells.y, width: cells.width, height: cells.height };
    this.layers = map.layers.map(() => undefined);
    this.decorations = decorations;
    this.masks = new Array<Uint16Array>(map.chunkSize ** 2).fill(EMPTY_MASK);
    this.patch(content);
  }

  get checksum(): number {
    return (this.#checksum ??= terrainChecksum(this));
  }

  /** What a list that counts through `cells` has for one of them. */
  read(values: Uint32Array | undefined, cell: Point): number {
    const { x, y, width } = this.cells;
    if (cell.x < x || cell.x >= x + width) return 0;
    return values?.[(cell.y - y) * width + cell.x - x] ?? 0;
  }

  patch({ layers, blocks, masks, palette }: Patch): void {
    this.#checksum = undefined;
    for (const layer of layers) this.#patchLayer(layer);
    if (!masks.length) return;
    const known = [EMPTY_MASK, FULL_MASK, ...palette.map(readMask)];
    assign(
      this.masks,
      blocks,
      masks.map((number) => {
        const mask = known[number];
        expect(mask, 'a patch names a mask that it does not have');
        return mask;
      }),
    );
  }

  #patchLayer({ layer, cells, gids, lengths }: LayerPatch): void {
    expect(layer < this.layers.length, 'a patch names a layer that the map does not have');
    assign(
      (this.layers[layer] ??= new Uint32Array(this.cells.width * this.cells.height)),
      cells,
      gids,
      lengths,
    );
  }
}
