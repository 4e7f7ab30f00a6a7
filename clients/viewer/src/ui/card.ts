/** An entity's name, guild, health, status and fields. */
import { type Client, type Entity, Status } from 'tileward';

import { isFoe } from '../play/targets.js';
import { guildColor } from '../scene/index.js';
import { cssColor, el, labelled, setText } from './dom.js';
import { nameOf, wordsOf } from './words.js';

const STATUSES = [
  [Status.DEAD, 'Dead'], [Status.STUNNED, 'Stunned'], [Status.SLOWED, 'Slowed'], [Status.HIDDEN, 'Hidden'],
] as const;

export class Card {
  readonly #client: Client;
  readonly #name = el('strong', 'clip');
  readonly #guild = el('span', 'guild clip');
  readonly #health = el('div', 'health');
  readonly #details = el('small', 'clip');
  readonly element = el('section', 'panel card', el('div', 'row', this.#name, this.#guild), this.#health, this.#details);

  constructor(client: Client, label: string) {
    this.#client = client;
    labelled(this.element, label);
  }

  show(entity: Entity | undefined): void {
    this.element.hidden = !entity;
    if (!entity) return;
    const { health, maxHealth, guild } = entity;
    setText(this.#name, nameOf(entity));
    setText(this.#guild, entity.guildName);
    setText(this.#health, `${health.toLocaleString()} / ${maxHealth.toLocaleString()}`);
    setText(this.#details, this.#detailsOf(entity).join(' · '));
    this.#health.hidden = maxHealth === 0;
    this.#health.style.setProperty('--share', `${100 * health / (maxHealth || 1)}%`);
    this.element.style.setProperty('--color', guild ? cssColor(guildColor(guild)) : 'gray');
    this.element.classList.toggle('foe', isFoe(this.#client, entity));
  }

  #detailsOf({ id, status }: Entity): string[] {
    const fields = wordsOf(this.#client.world.fieldsOf(id));
    return [...STATUSES.filter(([bit]) => status & bit).map(([, word]) => word), ...fields];
  }
}
