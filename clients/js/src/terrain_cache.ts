import type { TerrainStore } from './types.js';

/** The last `size` terrains that the server sent, which it will not send again. */
export class TerrainCache {
  #terrains = new Map<bigint, Uint8Array>();

  constructor(
    readonly size: number,
    private readonly store?: TerrainStore,
  ) {}

  /** A store that cannot be read only costs a download, and so does not stop the client. */
  async restore(): Promise<void> {
    this.#terrains = new Map(await this.store?.load().catch(() => []));
    this.trim();
  }

  /** Oldest first. */
  hashes(): bigint[] {
    return [...this.#terrains.keys()];
  }

  get(hash: bigint): Uint8Array | undefined {
    return this.#terrains.get(hash);
  }

  add(hash: bigint, data: Uint8Array): void {
    const copy = new Uint8Array(data); // A view would keep its whole message alive.
    this.#terrains.delete(hash);
    this.#terrains.set(hash, copy);
    this.store?.put(hash, copy);
  }

  /** Only between messages: one may bring more terrains than the cache keeps. */
  trim(): void {
    for (const hash of this.#terrains.keys()) {
      if (this.#terrains.size <= this.size) return;
      this.#terrains.delete(hash);
      this.store?.delete(hash);
    }
  }
}
