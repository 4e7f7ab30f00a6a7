/** The keyboard. Keys are known by their place, so that W A S D are together on every layout. */
import type { Point } from 'tileward';

const WAYS = {
  left: ['KeyA', 'ArrowLeft'], right: ['KeyD', 'ArrowRight'], up: ['KeyW', 'ArrowUp'], down: ['KeyS', 'ArrowDown'],
};
const STEERING = new Set(Object.values(WAYS).flat());

/** Whether the key is meant for the browser, or for a control that has the focus. */
function isTaken({ target, code, ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
  if (ctrlKey || metaKey || altKey) return true;
  if (!(target instanceof Element)) return false;
  if (target.closest('dialog[open], input[type="text"], select')) return true;
  return target.matches('button, input') && (code === 'Space' || code === 'Enter');
}

export class Keys {
  /** Called when `way` may have changed. */
  onTurn: (() => void) | undefined;
  readonly #held = new Set<string>();
  readonly #bindings = new Map<string, (repeat: boolean) => void>();

  constructor() {
    addEventListener('keydown', (event) => this.#press(event));
    addEventListener('keyup', ({ code }) => {
      if (this.#held.delete(code)) this.onTurn?.();
    });
    // A key that is let go elsewhere is never heard of.
    addEventListener('blur', () => {
      if (this.#held.size === 0) return;
      this.#held.clear();
      this.onTurn?.();
    });
  }

  /** Where the held keys point on screen: each part is -1, 0 or 1. */
  get way(): Point {
    const held = (codes: string[]): number => Number(codes.some((code) => this.#held.has(code)));
    return { x: held(WAYS.right) - held(WAYS.left), y: held(WAYS.down) - held(WAYS.up) };
  }

  bind(code: string, press: () => void): void {
    this.bindRepeating(code, (repeat) => {
      if (!repeat) press();
    });
  }

  bindRepeating(code: string, press: (repeat: boolean) => void): void {
    this.#bindings.set(code, press);
  }

  #press(event: KeyboardEvent): void {
    const { code, repeat, target } = event;
    if (isTaken(event)) {
      if (code === 'Escape' && target instanceof HTMLElement) target.blur();
      return;
    }
    const binding = this.#bindings.get(code);
    if (binding || STEERING.has(code)) event.preventDefault();
    binding?.(repeat);
    if (STEERING.has(code) && !this.#held.has(code)) {
      this.#held.add(code);
      this.onTurn?.();
    }
  }
}
