import { landChecksum } from './checksum.js';
import { MAX_CELLS } from './chunk.js';
import { expect } from './errors.js';
import type { Land } from './generated/tileward_pb.js';

const RUN_VALUES = 3;

/** Returns `values`, or a longer copy: the chunk's terrain, which gives its size, may come later. */
function takeRuns(values: Uint32Array, runs: readonly number[]): Uint32Array {
  expect(runs.length % RUN_VALUES === 0, 'a run of land is cut short');
  const length = runs.reduce((sum, number, at) => (at % RUN_VALUES === 2 ? sum : sum + number), 0);
  expect(length <= MAX_CELLS, 'a run of land reaches past its chunk');
  const result = length > values.length ? new Uint32Array(length) : values;
  if (result !== values) result.set(values);
  for (let at = 0, end = 0; at < runs.length; at += RUN_VALUES) {
    const start = end + (runs[at] ?? 0);
    end = start + (runs[at + 1] ?? 0);
    result.fill(runs[at + 2] ?? 0, start, end);
  }
  return result;
}

/** One channel's land, by cell as `Chunk.cells` counts them. Past the end of a list, all is 0. */
export class HeldLand {
  owners: Uint32Array = new Uint32Array();
  seen: Uint32Array = new Uint32Array();

  get checksum(): number {
    return landChecksum(this.owners, this.seen);
  }

  take({ owners, seen }: Land): void {
    this.owners = takeRuns(this.owners, owners);
    this.seen = takeRuns(this.seen, seen);
  }
}
