/** The buttons that open panels and change modes, each with its key. */
import type { Keys } from '../play/keys.js';
import { button, el, labelled, setPressed } from './dom.js';
import { icon, type IconName } from './icons.js';

export interface Tool {
  label: string;
  icon: IconName;
  letter: string;
  press: () => void;
  /** For one that stays on. */
  isOn?: () => boolean;
  /** For one that the player may gain or lose. */
  isOffered?: () => boolean;
}

export class Toolbar {
  readonly element = el('nav', 'panel toolbar');
  readonly #keys: Keys;
  readonly #refreshes: (() => void)[] = [];

  constructor(keys: Keys) {
    this.#keys = keys;
  }

  add({ label, icon: name, letter, press, isOn, isOffered = () => true }: Tool): void {
    const made = this.element.appendChild(labelled(button('', press, icon(name)), label));
    made.title = `${label} (${letter})`;
    this.#keys.bind(`Key${letter}`, () => {
      if (isOffered()) press();
    });
    this.#refreshes.push(() => (made.hidden = !isOffered()));
    if (isOn) this.#refreshes.push(() => setPressed(made, isOn()));
  }

  update(): void {
    for (const refresh of this.#refreshes) refresh();
  }
}
