/** The chat log, and the line to speak on. */
import { type Chat, type Client, Role, Scope } from 'tileward';

import { el, labelled, textInput } from './dom.js';
import { refusalOf } from './words.js';

const KEPT_LINES = 200;
const MOST_BYTES = 512;
const SCOPES = [Scope.LOCAL, Scope.GUILD, Scope.MAP];
const NAMES = { [Scope.LOCAL]: 'Near', [Scope.GUILD]: 'Guild', [Scope.MAP]: 'Map' };

export class ChatPanel {
  readonly #client: Client;
  readonly #log = Object.assign(labelled(el('ol'), 'Chat'), { role: 'log' });
  readonly #scope = labelled(el('select'), 'Who hears');
  readonly #input = Object.assign(textInput('Say'), { placeholder: 'Enter to chat' });
  readonly element = el('section', 'panel chat', this.#log);

  constructor(client: Client) {
    this.#client = client;
    client.on('chat', (chat) => this.#hear(chat));
    client.on('notice', (text) => this.#add('notice', text));
    this.element.hidden = client.role === Role.WATCHER;
    if (client.role === Role.WATCHER) return;

    this.#scope.append(...SCOPES.map((scope) => new Option(NAMES[scope])));
    // Nobody is near a player who has no body.
    const fit = (): void => {
      const [near] = this.#scope.options;
      if (near) near.disabled = client.player.commander !== 0n;
      if (near?.disabled && near.selected) this.#scope.selectedIndex = SCOPES.indexOf(Scope.GUILD);
    };
    client.on('player', fit);
    fit();
    this.#scope.addEventListener('change', () => this.focus());
    const form = this.element.appendChild(el('form', 'row', this.#scope, this.#input));
    form.addEventListener('submit', (event) => {
      event.preventDefault();
      void this.#say();
    });
  }

  focus(): void {
    this.#input.focus();
  }

  async #say(): Promise<void> {
    const text = this.#input.value.trim();
    if (new TextEncoder().encode(text).length > MOST_BYTES) {
      this.#add('refusal', `A line is at most ${MOST_BYTES} bytes.`);
      return;
    }
    this.#input.value = '';
    this.#input.blur();
    if (!text) return;
    const result = await this.#client.say(text, SCOPES[this.#scope.selectedIndex]);
    const refusal = this.#client.state === 'joined' ? refusalOf(result) : 'There is no connection.';
    if (!refusal) return;
    this.#add('refusal', refusal);
    this.#input.value ||= text;
  }

  #hear({ scope, name, text }: Chat): void {
    if (!name) {
      this.#add('notice', text);
      return;
    }
    // Each is isolated, so that right-to-left text cannot reorder the rest of the line.
    const prefix = scope === Scope.LOCAL ? '' : `[${NAMES[scope]}] `;
    this.#add(NAMES[scope].toLowerCase(), prefix, el('bdi', 'speaker', name), ': ', el('bdi', '', text));
  }

  #add(kind: string, ...content: (Node | string)[]): void {
    const log = this.#log;
    const atEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 8;
    this.element.hidden = false;
    log.append(el('li', kind, ...content));
    if (log.childElementCount > KEPT_LINES) log.firstElementChild?.remove();
    if (atEnd) log.scrollTop = log.scrollHeight;
  }
}
