/** A list of what the player owns, with the orders that need no place. */
import { type Client, Command, type Piece } from 'tileward';

import type { Action } from '../play/actions.js';
import { canMarch, type Orders } from '../play/orders.js';
import { guildColor, type Scene } from '../scene/index.js';
import { button, contextOf, cssColor, el, labelled, setPressed, setText } from './dom.js';
import { clockOf, nameOf, wordsOf } from './words.js';

const MOST_ROWS = 50;
const PORTRAIT_PIXELS = 64;

interface Row {
  element: HTMLElement;
  button: HTMLElement;
  details: HTMLElement;
  time: HTMLElement;
  commands: HTMLElement;
  /** Which commands it has. */
  offered: string;
}

export class Roster {
  readonly #title = el('h2', 'clip');
  readonly #fields = el('small');
  readonly #list = el('ul');
  readonly element = labelled(el('section', 'panel roster', this.#title, this.#fields, this.#list), 'Holdings');
  readonly #client: Client;
  readonly #scene: Scene;
  readonly #orders: Orders;
  readonly #show: (piece: Piece) => void;
  #rows = new Map<Piece, Row>();

  /** `show` takes the camera to one. */
  constructor(client: Client, scene: Scene, orders: Orders, show: (piece: Piece) => void) {
    this.#client = client;
    this.#scene = scene;
    this.#orders = orders;
    this.#show = show;
  }

  /** Chooses the holding in this row; or shows it, if it is chosen already or cannot march. */
  press(index: number): void {
    const piece = this.#orders.holdings[index];
    if (!piece) return;
    if (piece === this.#orders.chosen || !canMarch(piece)) this.#show(piece);
    this.#orders.choose(piece.id);
  }

  update(): void {
    const { player, world } = this.#client;
    // Portraits are drawn once, and so must wait for the art.
    const pieces = this.#scene.art ? this.#orders.holdings.slice(0, MOST_ROWS) : [];
    this.element.hidden = pieces.length === 0;
    this.element.style.setProperty('--color', cssColor(guildColor(player.guild)));
    setText(this.#title, player.guildName || 'Yours');
    setText(this.#fields, wordsOf(world.fieldsOf(Number(player.commander))).join(' · '));
    const listed = [...this.#rows.keys()];
    if (pieces.length !== listed.length || pieces.some((piece, i) => piece !== listed[i])) {
      this.#rows = new Map(pieces.map((piece) => [piece, this.#rows.get(piece) ?? this.#createRow(piece)]));
      this.#list.replaceChildren(...[...this.#rows.values()].map(({ element }) => element));
    }
    for (const [piece, row] of this.#rows) this.#updateRow(piece, row);
  }

  #createRow(piece: Piece): Row {
    const [details, time, commands] = [el('small', 'clip'), el('small'), el('div', 'row commands')];
    const made = button('row', () => this.press(this.#orders.holdings.indexOf(piece)),
      this.#portraitOf(piece), el('span', 'words', el('span', 'clip', nameOf(piece)), details), time);
    return { element: el('li', '', made, commands), button: made, details, time, commands, offered: '' };
  }

  #portraitOf({ kind }: Piece): HTMLElement {
    const canvas = el('canvas');
    const context = contextOf(canvas, PORTRAIT_PIXELS, PORTRAIT_PIXELS);
    const picture = this.#scene.art?.portraitOf(kind);
    if (!picture) return Object.assign(canvas, { hidden: true });
    const { image, x, y, width, height } = picture;
    const scale = PORTRAIT_PIXELS / Math.max(width, height);
    context.setTransform(scale, 0, 0, scale, PORTRAIT_PIXELS / 2, PORTRAIT_PIXELS / 2);
    context.drawImage(image, x, y, width, height, -width / 2, -height / 2, width, height);
    return canvas;
  }

  #updateRow(piece: Piece, row: Row): void {
    const { world, shownTick, tickRate } = this.#client;
    const orders = this.#orders;
    const [first, last] = [piece.steps[0], piece.steps.at(-1)];
    const isChosen = piece === orders.chosen;
    setPressed(row.button, isChosen);
    setText(row.details, wordsOf(world.fieldsOf(piece.id)).join(' · '));
    setText(row.time, last ? clockOf((last.end - shownTick) / tickRate) : '');
    const done = first && last ? (shownTick - first.start) / (last.end - first.start) : 0;
    row.button.style.setProperty('--share', `${Math.round(100 * done)}%`);

    const actions = isChosen ? orders.actionsOf(piece) : [];
    const offered = JSON.stringify([isChosen && last !== undefined, actions]);
    if (offered === row.offered) return;
    row.offered = offered;
    const command = (text: string, command: Command) => button('', () => void orders.give(piece, { command }), text);
    const act = ({ text, hint, purpose }: Action) => Object.assign(button('', () => void orders.give(piece, { purpose }), text), { title: hint });
    row.commands.replaceChildren(
      ...(isChosen && last ? [command('Recall', Command.RECALL), command('Halt', Command.HALT)] : []), ...actions.map(act));
  }
}
