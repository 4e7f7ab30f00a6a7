/** Words across the top of the screen: notices, refusals, death and a lost connection. */
import { type Client, type Result, Scope } from 'tileward';

import type { Feedback } from '../play/feedback.js';
import { isDead } from '../play/targets.js';
import { el } from './dom.js';
import { refusalOf } from './words.js';

const NOTICE_MS = 6000;
const REFUSAL_MS = 2000;
/** Passing from one node to another takes less than this, and is no trouble. */
const TROUBLE_MS = 500;

class Banner {
  readonly element: HTMLElement;
  #timer: number | undefined;

  constructor(kind: string, text = '') {
    this.element = Object.assign(el('p', `panel banner ${kind}`, text), { hidden: true, role: 'status' });
  }

  flash(text: string, ms: number): void {
    Object.assign(this.element, { textContent: text, hidden: false });
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(() => (this.element.hidden = true), ms);
  }
}

export class Banners implements Feedback {
  readonly #client: Client;
  #droppedMs = 0;
  readonly #trouble = new Banner('trouble', 'The connection is lost. Resuming…');
  readonly #notice = new Banner('notice');
  readonly #death = new Banner('death', 'You have fallen');
  readonly #refusal = new Banner('refusal');
  readonly elements = [this.#trouble, this.#notice, this.#death, this.#refusal].map(({ element }) => element);

  constructor(client: Client) {
    this.#client = client;
    client.on('drop', () => (this.#droppedMs = performance.now()));
    client.on('notice', (text) => this.#notice.flash(text, NOTICE_MS));
    client.on('chat', ({ scope, name, text }) => {
      if (!name && scope === Scope.MAP) this.#notice.flash(text, NOTICE_MS);
    });
  }

  report(result: Result): void {
    const refusal = refusalOf(result);
    if (refusal) this.refuse(refusal);
  }

  refuse(text: string): void {
    this.#refusal.flash(text, REFUSAL_MS);
  }

  update(): void {
    const { self, state } = this.#client;
    const dead = self !== undefined && isDead(self);
    document.body.classList.toggle('dead', dead);
    this.#death.element.hidden = !dead;
    this.#trouble.element.hidden = state !== 'resuming' || performance.now() < this.#droppedMs + TROUBLE_MS;
  }
}
