// Each channel shows its own part of a march. This keeps those parts, and joins them.
import { marchChecksum } from './checksum.js';
import type { Post } from './emitter.js';
import { expect } from './errors.js';
import type { Look, March } from './generated/tileward_pb.js';
import { HeldPiece } from './piece.js';
import { readSteps } from './steps.js';
import type { Step, World } from './types.js';

interface Part {
  look: Look;
  steps: Step[];
}

export class Marches {
  readonly joined = new Map<number, HeldPiece>();
  /** By entity, and then by channel, with the latest to be sent last. */
  readonly #parts = new Map<number, Map<number, Part>>();
  readonly #changed = new Set<number>();

  constructor(
    private readonly world: World,
    private readonly post: Post,
  ) {}

  take(channel: number, marches: readonly March[]): void {
    for (const march of marches) {
      const id = Number(march.entity);
      const look = march.look ?? this.#parts.get(id)?.get(channel)?.look;
      this.#drop(id, channel);
      if (!march.stretches.length) continue;
      expect(look, 'a march has no look');
      const steps = march.stretches.flatMap((stretch) => readSteps(this.world.grid, stretch));
      this.#parts.set(id, (this.#parts.get(id) ?? new Map<number, Part>()).set(channel, { look, steps }));
      this.#changed.add(id);
    }
  }

  unload(channel: number): void {
    for (const id of this.#parts.keys()) this.#drop(id, channel);
  }

  /** Ends a message. The server does not say when a part is past: those that end by `tick` go. */
  settle(tick: number): void {
    for (const [id, parts] of this.#parts) {
      // What is past of a march that has arrived would be a second figure.
      const limit = this.world.entities.has(id) ? this.world.tick : tick;
      for (const [channel, { steps }] of parts)
        if ((steps.at(-1)?.end ?? 0) <= limit) this.#drop(id, channel);
    }
    for (const id of this.#changed) this.#join(id);
    this.#changed.clear();
  }

  checksum(channel: number): number {
    let sum = 0;
    for (const parts of this.#parts.values()) {
      const part = parts.get(channel);
      if (part) sum = (sum + marchChecksum(part.look, part.steps, this.world.tick)) >>> 0;
    }
    return sum;
  }

  #drop(id: number, channel: number): void {
    const parts = this.#parts.get(id);
    if (!parts?.delete(channel)) return;
    if (!parts.size) this.#parts.delete(id);
    this.#changed.add(id);
  }

  #join(id: number): void {
    const parts = [...(this.#parts.get(id)?.values() ?? [])];
    const look = parts.at(-1)?.look;
    if (!look) {
      if (this.joined.delete(id)) this.post('march', id);
      return;
    }
    const piece = this.joined.get(id) ?? new HeldPiece(this.world, look);
    piece.wear(look);
    piece.steps = parts.flatMap(({ steps }) => steps).sort((a, b) => a.start - b.start);
    if (!this.joined.has(id)) piece.draw(this.world.tick);
    this.joined.set(id, piece);
    this.post('march', id);
  }
}
