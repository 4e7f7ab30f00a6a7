/** The dialog that is up whenever the game is not: while joining, after an ending, or to rejoin. */
import { Reason } from 'tileward';

import { revisit, type Visit } from './address.js';
import { el, textInput } from './dom.js';
import { capitalised } from './words.js';

const TITLES: Partial<Record<Reason, string>> = {
  [Reason.VERSION]: 'The server speaks another version',
  [Reason.FULL]: 'The server is full',
  [Reason.REFUSED]: 'The server did not let you in',
  [Reason.KICKED]: 'You were sent away',
  [Reason.SHUTDOWN]: 'The server has shut down',
  [Reason.UNAUTHORIZED]: 'You need a new ticket',
  [Reason.UNAVAILABLE]: 'No server runs the map just now',
  [Reason.BANNED]: 'You are banned',
  [Reason.REPLACED]: 'You have joined from somewhere else',
};

export class Door {
  readonly #dialog = el('dialog', 'panel');
  readonly #visit: Visit;
  #dismissible = false;

  constructor(visit: Visit) {
    this.#visit = visit;
    document.body.append(this.#dialog);
    // Escape must not leave a dead page with no way back in.
    this.#dialog.addEventListener('close', () => {
      if (!this.#dismissible) this.#dialog.showModal();
    });
    this.#show(false, 'Tileward', el('p', '', 'Joining…'));
  }

  close(): void {
    this.#dismissible = true;
    this.#dialog.close();
  }

  showEnding(reason: Reason, text: string, title = TITLES[reason] ?? 'No connection to the server'): void {
    this.#show(false, title, el('p', '', capitalised(text)), this.#form());
  }

  showRejoin(): void {
    const stay = el('form', '', el('button', '', 'Stay'));
    stay.method = 'dialog';
    this.#show(true, 'Join as someone else', el('p', '', 'A ticket overrules the name and the map. A server that takes tickets names its guests itself.'), this.#form(), stay);
  }

  #show(dismissible: boolean, title: string, ...content: Node[]): void {
    const logo = Object.assign(el('img'), { src: 'icon.svg', alt: '', width: 32, height: 32 });
    this.#dismissible = dismissible;
    this.#dialog.replaceChildren(el('h1', '', logo, title), ...content);
    if (!this.#dialog.open) this.#dialog.showModal();
  }

  #form(): HTMLFormElement {
    const name = Object.assign(textInput('Name', this.#visit.name), { placeholder: 'A guest' });
    const map = Object.assign(textInput('Map', this.#visit.map), { placeholder: 'The first' });
    const ticket = Object.assign(textInput('Ticket'), { placeholder: 'None' });
    const form = el('form', '', el('label', '', 'Name', name), el('label', '', 'Map', map),
      el('label', '', 'Ticket', ticket), el('button', 'primary', 'Join'));
    form.addEventListener('submit', (event) => {
      event.preventDefault();
      revisit({ name: name.value.trim(), map: map.value.trim(), ticket: ticket.value.trim() });
    });
    return form;
  }
}
