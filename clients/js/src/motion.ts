// The bridge to wasm/motion.c.
import { base64Decode } from '@bufbuild/protobuf/wire';

import { expect } from './errors.js';
import { motionWasm } from './generated/motion_wasm.js';
import type { MapInfo } from './generated/tileward_pb.js';
import { EMPTY_MASK, FULL_MASK, MASK_ROWS } from './masks.js';
import type { Point } from './types.js';

/** As wasm/motion.c has them. A C bool comes back as 0 or 1. */
interface Exports {
  memory: WebAssembly.Memory;
  __heap_base: { value: number };
  answer(): number;
  setGrid(
    orientation: number,
    width: number,
    height: number,
    hexSide: number,
    staggerX: boolean,
    staggerEven: boolean,
  ): number;
  setPhysics(
    chunkSize: number,
    gait: number,
    diagonals: boolean,
    pull: number,
    terminal: number,
    jumpSpeed: number,
  ): void;
  tileUnits(): number;
  cellPixels(): void;
  screenAxes(): void;
  centre(x: number, y: number): void;
  cellAt(x: number, y: number): void;
  outline(x: number, y: number): number;
  neighbours(x: number, y: number): number;
  extent(left: number, top: number, right: number, bottom: number): void;
  sheetBytes(): number;
  setSheet(
    sheet: number,
    x: number,
    y: number,
    masks: number,
    palette: number,
    count: number,
  ): void;
  overlaps(left: number, top: number, right: number, bottom: number): number;
  setTrack(x: number, y: number, stepX: number, stepY: number, falls: boolean): void;
  trackPosition(age: number): void;
  moveValues(code: number): number;
  trackMove(age: number, speed: number, code: number, a: number, b: number, c: number): number;
  trackGlide(age: number, x: number, y: number, width: number, height: number): void;
  body(): number;
  bodyBytes(): number;
  setBody(
    x: number,
    y: number,
    width: number,
    height: number,
    speed: number,
    legX: number,
    legY: number,
    fall: number,
    jumpTicks: number,
  ): void;
  hinder(
    stunTicks: number,
    slowTicks: number,
    slowPercent: number,
    pushTicks: number,
    pushX: number,
    pushY: number,
  ): void;
  steer(x: number, y: number): void;
  jump(): void;
  step(): void;
  hasArrived(x: number, y: number): number;
}

const PAGE_BYTES = 1 << 16;
const MAX_CHUNK_SIZE = 128;

let compiled: Promise<WebAssembly.Module> | undefined;

export function compileMotion(): Promise<WebAssembly.Module> {
  return (compiled ??= WebAssembly.compile(Uint8Array.from(base64Decode(motionWasm))));
}

export function chunkKey(x: number, y: number): number {
  return y * 2 ** 24 + x;
}

/** The movement code, set up for one map and holding its walls. */
export class Motion {
  readonly c: Exports;
  #words: Int32Array;
  readonly #answer: number;
  #top: number;
  readonly #sheets = new Map<number, { address: number; bytes: number }>();
  /** Freed addresses by size. Sizes are powers of two, so that they are used again. */
  readonly #spare = new Map<number, number[]>();

  constructor(module: WebAssembly.Module, map: MapInfo) {
    const findSheet = (x: number, y: number) => this.#sheets.get(chunkKey(x, y))?.address ?? 0;
    const c = new WebAssembly.Instance(module, { client: { findSheet } })
      .exports as unknown as Exports;
    this.c = c;
    this.#words = new Int32Array(c.memory.buffer);
    this.#answer = c.answer() / 4;
    this.#top = c.__heap_base.value;
    expect(
      c.setGrid(
        map.orientation,
        map.tileWidth,
        map.tileHeight,
        map.hexSide,
        map.staggerX,
        map.staggerEven,
      ),
      'the map has an impossible grid',
    );
    expect(map.chunkSize <= MAX_CHUNK_SIZE, 'the map has an impossible chunk size');
    if (!map.physics) return;
    const { gait, diagonals, gravity, terminalSpeed, jumpSpeed } = map.physics;
    c.setPhysics(map.chunkSize, gait, diagonals, gravity, terminalSpeed, jumpSpeed);
  }

  /** One number of the last call's answer. */
  answer(index: number): number {
    return this.#words[this.#answer + index] ?? 0;
  }

  point(index = 0): Point {
    return { x: this.answer(2 * index), y: this.answer(2 * index + 1) };
  }

  doubles(count: number): number[] {
    return [...new Float64Array(this.c.memory.buffer, 4 * this.#answer, count)];
  }

  /** The body that `step` moves: x, y, and then what only the C code reads. Not to be kept. */
  body(): Int32Array {
    return new Int32Array(this.c.memory.buffer, this.c.body(), this.c.bodyBytes() / 4);
  }

  setWalls(x: number, y: number, masks: readonly Uint16Array[]): void {
    const numbers = new Map([
      [EMPTY_MASK, 0],
      [FULL_MASK, 1],
    ]);
    for (const mask of masks) if (!numbers.has(mask)) numbers.set(mask, numbers.size);
    const palette = [...numbers.keys()].slice(2);

    this.dropWalls(x, y);
    const head = this.c.sheetBytes();
    const length = masks.length + palette.length * MASK_ROWS;
    const bytes = 2 ** Math.ceil(Math.log2(head + 2 * length));
    const address = this.#spare.get(bytes)?.pop() ?? this.#grow(bytes);
    const rows = new Uint16Array(this.c.memory.buffer, address + head, length);
    masks.forEach((mask, block) => (rows[block] = numbers.get(mask) ?? 0));
    palette.forEach((mask, number) => rows.set(mask, masks.length + number * MASK_ROWS));
    this.c.setSheet(
      address,
      x,
      y,
      rows.byteOffset,
      rows.byteOffset + 2 * masks.length,
      palette.length,
    );
    this.#sheets.set(chunkKey(x, y), { address, bytes });
  }

  dropWalls(x: number, y: number): void {
    const sheet = this.#sheets.get(chunkKey(x, y));
    if (!sheet) return;
    this.#sheets.delete(chunkKey(x, y));
    this.#spare.set(sheet.bytes, [...(this.#spare.get(sheet.bytes) ?? []), sheet.address]);
  }

  #grow(bytes: number): number {
    const { memory } = this.c;
    this.#top += bytes;
    if (this.#top > memory.buffer.byteLength) {
      memory.grow(Math.ceil((this.#top - memory.buffer.byteLength) / PAGE_BYTES));
      this.#words = new Int32Array(memory.buffer);
    }
    return this.#top - bytes;
  }
}
