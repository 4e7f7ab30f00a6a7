/** A button for each of the player's abilities, with what is left of its cooldown. */
import { type Ability, AbilityKind, type Client } from 'tileward';

import type { Combat } from '../play/combat.js';
import { button, el, labelled, setText } from './dom.js';
import { icon, type IconName } from './icons.js';
import { capitalised } from './words.js';

/** The slots that have a key, from 1 up. */
export const KEYED_SLOTS = 9;

function iconOf({ kind, radius }: Ability): IconName {
  if (kind === AbilityKind.PROJECTILE) return radius ? 'bomb' : 'arrow';
  return kind === AbilityKind.AREA ? 'burst' : 'sword';
}

export class AbilityBar {
  readonly element = labelled(el('section', 'panel abilities'), 'Abilities');
  readonly #client: Client;
  readonly #combat: Combat;
  #slots: { ability: Ability; wait: HTMLElement }[] = [];

  constructor(client: Client, combat: Combat) {
    this.#client = client;
    this.#combat = combat;
    client.on('abilities', () => this.#fill());
    client.on('player', () => this.#fill());
    this.#fill();
  }

  update(): void {
    for (const { ability, wait } of this.#slots) {
      const seconds = this.#combat.waitMs(ability) / 1000;
      wait.hidden = seconds === 0;
      if (wait.hidden) continue;
      setText(wait, seconds.toFixed(seconds < 10 ? 1 : 0));
      wait.style.setProperty('--left', `${seconds / this.#cooldownSeconds(ability)}turn`);
    }
  }

  #cooldownSeconds({ cooldown }: Ability): number {
    return Number(cooldown) / this.#client.tickRate;
  }

  #describe(ability: Ability): string {
    const round = (value: number): number => Number(value.toFixed(1));
    const tiles = (units: number): number => round(units / this.#client.world.grid.tileUnits);
    return [
      capitalised(ability.name),
      ability.range && `Range: ${tiles(ability.range)} tiles`,
      ability.radius && `Radius: ${tiles(ability.radius)} tiles`,
      `Cooldown: ${round(this.#cooldownSeconds(ability))} s`,
    ].filter(Boolean).join('\n');
  }

  #fill(): void {
    this.#slots = this.#combat.abilities.map((ability) => ({ ability, wait: el('span', 'wait') }));
    this.element.hidden = this.#slots.length === 0;
    this.element.replaceChildren(...this.#slots.map(({ ability, wait }, slot) => {
      const made = button('', () => void this.#combat.use(slot), icon(iconOf(ability)),
        el('span', 'clip', capitalised(ability.name)), wait, el('small', '', slot < KEYED_SLOTS ? `${slot + 1}` : ''));
      made.title = this.#describe(ability);
      made.style.setProperty('--hue', `${(215 + slot * 137) % 360}`);
      return made;
    }));
  }
}
