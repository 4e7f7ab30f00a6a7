import { holdingsChecksum } from './checksum.js';
import type { Post } from './emitter.js';
import type { Holding } from './generated/tileward_pb.js';
import { HeldPiece } from './piece.js';
import { readSteps } from './steps.js';
import type { World } from './types.js';

/** What the player owns, wherever it is. */
export class Holdings {
  readonly all = new Map<number, HeldPiece>();

  constructor(
    private readonly world: World,
    private readonly post: Post,
  ) {}

  get checksum(): number {
    return holdingsChecksum(this.all.values(), this.world.tick);
  }

  take(holdings: readonly Holding[]): void {
    const { grid, tick } = this.world;
    for (const { entity, look, at, velocity, march } of holdings) {
      const id = Number(entity);
      this.post('holding', id);
      if (!look) {
        this.all.delete(id);
        continue;
      }
      const piece = this.all.get(id) ?? new HeldPiece(this.world, look);
      piece.wear(look);
      piece.steps = march ? readSteps(grid, march) : [];
      piece.drift = { tick, at: at ?? { x: 0, y: 0 }, velocity: velocity ?? { x: 0, y: 0 } };
      if (!this.all.has(id)) piece.draw(tick);
      this.all.set(id, piece);
    }
  }

  clear(): void {
    for (const id of this.all.keys()) this.post('holding', id);
    this.all.clear();
  }
}
