import type { Events } from './types.js';

export type Post = <Name extends keyof Events>(name: Name, ...values: Events[Name]) => void;

/** Events wait for `flush`, so that no listener sees a message half applied. */
export class Emitter {
  readonly #listeners = new Map<keyof Events, Set<unknown>>();
  #queue: [keyof Events, unknown[]][] = [];

  on<Name extends keyof Events>(
    name: Name,
    listener: (...values: Events[Name]) => void,
  ): () => void {
    const listeners = this.#listeners.get(name) ?? new Set();
    this.#listeners.set(name, listeners.add(listener));
    return () => void listeners.delete(listener);
  }

  readonly post: Post = (name, ...values) => {
    this.#queue.push([name, values]);
  };

  /** Forgets the waiting events but for these. */
  keepOnly(names: (keyof Events)[]): void {
    this.#queue = this.#queue.filter(([name]) => names.includes(name));
  }

  flush(): void {
    for (const [name, values] of this.#queue.splice(0)) {
      for (const listener of [...(this.#listeners.get(name) ?? [])]) {
        try {
          (listener as (...values: unknown[]) => void)(...values);
        } catch (error) {
          // As with an EventTarget, it is reported as uncaught and the others still run.
          queueMicrotask(() => {
            throw error;
          });
        }
      }
    }
  }
}
