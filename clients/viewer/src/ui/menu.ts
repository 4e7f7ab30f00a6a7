/** The orders that fit a place or a target, beside it on the map. */
import type { Client } from 'tileward';

import { MARCH } from '../play/actions.js';
import type { Orders, Spot } from '../play/orders.js';
import { clamp } from '../scene/geometry.js';
import { guildColor, type Scene } from '../scene/index.js';
import { button, cssColor, el, labelled } from './dom.js';
import { nameOf } from './words.js';

/** From the middle of the cell, and from the window's edge. */
const GAP_PIXELS = 22;
const MARGIN_PIXELS = 6;

export class Menu {
  readonly element = Object.assign(labelled(el('section', 'panel menu'), 'Orders'), { hidden: true });
  /** What it is open on. */
  spot: Spot | undefined;
  readonly #client: Client;
  readonly #scene: Scene;
  readonly #orders: Orders;

  constructor(client: Client, scene: Scene, orders: Orders) {
    this.#client = client;
    this.#scene = scene;
    this.#orders = orders;
    client.on('reset', () => this.close());
  }

  /** A chosen holding that could only march there does so at once. */
  open(spot: Spot): void {
    const orders = this.#orders;
    const actions = orders.actionsAt(spot);
    if (actions.length === 0) return;
    if (actions.length === 1 && orders.chosen) {
      void orders.send(MARCH, spot);
      return;
    }
    this.element.replaceChildren(...this.#heading(spot), ...actions.map((action) => button('', () => {
      this.close();
      void orders.send(action, spot);
    }, action.text, el('small', '', action.hint))));
    this.spot = spot;
    this.element.hidden = false;
    this.update();
  }

  close(): void {
    this.spot = undefined;
    this.element.hidden = true;
  }

  /** Keeps it beside its cell. */
  update(): void {
    if (!this.spot) return;
    const { offsetWidth: width, offsetHeight: height, style } = this.element;
    const { x, y } = this.#scene.toScreen(this.#client.world.grid.centre(this.spot.cell));
    const left = x + GAP_PIXELS + width < innerWidth ? x + GAP_PIXELS : x - GAP_PIXELS - width;
    const hold = (at: number, most: number): string => `${Math.round(clamp(at, MARGIN_PIXELS, most - MARGIN_PIXELS))}px`;
    Object.assign(style, { left: hold(left, innerWidth - width), top: hold(y - height / 2, innerHeight - height) });
  }

  #heading({ cell, target }: Spot): HTMLElement[] {
    const { world } = this.#client;
    const guild = target?.guild ?? world.owner(cell);
    const guildName = world.find(target?.id ?? 0)?.guildName ?? world.guildNames.get(guild) ?? '';
    const title = target ? nameOf(target) : guild ? 'Land' : world.sees(cell) ? 'Free land' : 'Out of sight';
    this.element.style.setProperty('--color', cssColor(guildColor(guild)));
    return [
      el('div', 'row', el('strong', 'clip', title), el('span', 'guild clip', guildName), el('small', '', `${cell.x}, ${cell.y}`)),
    ];
  }
}
