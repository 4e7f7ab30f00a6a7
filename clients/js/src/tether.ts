// A client's hold on a server, or on a cluster of them: where, when and with what papers to make
// the next connection. docs/protocol.md gives the rules.
import { Reason } from './generated/tileward_pb.js';
import type { Goodbye, Node, Redirect, Welcome } from './generated/tileward_pb.js';
import type { Ending, Options } from './types.js';

const FIRST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 1000;
const SHUN_MS = 5000;
const STRAYS_MS = 10_000;
/** A body's grace begins only when its map runs again. */
const TAKEOVER_MS = 30_000;
const PROMPT_HOPS = 3;

/** Something to show in a Hello. */
type Paper = Pick<Options, 'name' | 'map' | 'ticket'> & { resumeKey?: string };

export class Tether {
  /** Of this connection. */
  address: URL;
  isInside = false;
  /** Since it was last in, it has been redirected and has lost no connection. */
  isHandingOff = false;

  /** The last is shown, until it is refused. With none, all is over. */
  #papers: Paper[];
  /** From a Welcome that no Reset has followed yet. */
  #offeredKey = '';
  /** Those that were given, and then the cluster's. */
  #addresses: URL[];
  #turn = 0;
  #shunned = { href: '', untilMs: 0 };
  #straysUntilMs = 0;
  #ending: 'broken' | 'sent away' | 'redirected' | 'refused' = 'broken';
  #isClustered = false;
  #hasBeenIn = false;
  #graceMs = 0;
  /** When it was last in, while it is away. */
  #lostMs: number | undefined;
  #tries = 0;
  /** Redirects in a row. */
  #hops = 0;

  constructor(
    private readonly given: readonly [URL, ...URL[]],
    { name, map, ticket }: Options,
  ) {
    this.#papers = [{ name, map, ticket }];
    this.#addresses = [...given];
    this.address = given[0];
  }

  get paper(): Paper | undefined {
    return this.#papers.at(-1);
  }

  get hasChoice(): boolean {
    return this.#addresses.length > 1;
  }

  takeWelcome({ resumeKey, graceMs, nodes }: Welcome): void {
    this.#offeredKey = resumeKey;
    this.#graceMs = graceMs;
    if (this.isInside) this.#papers = [{ resumeKey }];
    if (!nodes.length) return;
    this.#isClustered = true;
    const all = [...this.given, ...nodes.flatMap((node) => this.#addressOf(node) ?? [])];
    this.#addresses = [...new Map(all.map((url) => [url.href, url])).values()];
  }

  takeReset(): void {
    this.#papers = [{ resumeKey: this.#offeredKey }];
    this.isInside = this.#hasBeenIn = true;
    this.#lostMs = undefined;
    this.#tries = this.#hops = 0;
    // So that the clients of a lost node turn to different ones.
    this.#turn = Math.floor(Math.random() * this.#addresses.length);
  }

  /** Returns what to tell the game. */
  takeGoodbye({ reason, text, redirect }: Goodbye, nowMs: number): Ending {
    if (reason !== Reason.TIMEOUT && reason !== Reason.TOO_SLOW) this.#offeredKey = '';
    this.#isClustered ||= reason === Reason.UNAVAILABLE;
    if (reason === Reason.REDIRECTED) return { reason, text: this.#follow(redirect) ?? text };
    if (reason === Reason.UNAUTHORIZED) {
      this.#ending = 'refused';
      this.#papers.pop();
    } else if (this.#willPass(reason, nowMs)) {
      this.#ending = 'sent away';
    } else {
      this.#papers = [];
    }
    return { reason, text };
  }

  takeSilence(nowMs: number): void {
    if (!this.isInside) this.#straysUntilMs = nowMs + STRAYS_MS;
  }

  /** The connection is over. Returns how long to wait before the next, or undefined if all is. */
  retry(nowMs: number): number | undefined {
    const ending = this.#ending;
    if (!this.paper) return undefined;
    // The login may have been made, though the client was not told.
    if (this.#offeredKey && this.#offeredKey !== this.paper.resumeKey)
      this.#add('resumeKey', this.#offeredKey);
    if (this.#lostMs === undefined) this.isHandingOff = ending === 'redirected';
    this.#lostMs ??= nowMs;
    if (ending === 'broken') {
      this.isHandingOff = false;
      this.#shunned = { href: this.address.href, untilMs: nowMs + SHUN_MS };
    }
    const isDirected = ending === 'redirected' || ending === 'refused';
    this.#hops = isDirected ? this.#hops + 1 : 0;
    const waitMs = isDirected && this.#hops <= PROMPT_HOPS ? 0 : this.#backOff();
    if (!this.#hasHope(nowMs + waitMs - this.#lostMs)) return undefined;
    if (!isDirected) this.#turnToNext(nowMs);
    this.isInside = false;
    this.#offeredKey = '';
    this.#ending = 'broken'; // Unless it is told otherwise.
    return waitMs;
  }

  /** Takes the place of any other of its kind, but for the one at the bottom. */
  #add(kind: 'ticket' | 'resumeKey', text: string): void {
    this.#papers = this.#papers.filter((paper, place) => !place || !(kind in paper));
    this.#papers.push({ [kind]: text });
  }

  /** Papers that have gone over TLS are never sent without it. */
  #addressOf(node: Node): URL | undefined {
    const { protocol } = this.given[0];
    try {
      const url = new URL(protocol === 'tcp:' ? `tcp://${node.address}` : node.websocket);
      return url.hostname && [protocol, 'wss:'].includes(url.protocol) ? url : undefined;
    } catch {
      return undefined;
    }
  }

  /** Returns why it cannot, if so. */
  #follow(redirect: Redirect | undefined): string | undefined {
    const address = redirect?.node && this.#addressOf(redirect.node);
    if (!address) {
      this.#papers = [];
      return `redirected to a node that has no ${this.given[0].protocol}// address`;
    }
    this.#isClustered = true;
    this.#ending = 'redirected';
    this.address = address;
    if (redirect.ticket) this.#add('ticket', redirect.ticket);
    return undefined;
  }

  #willPass(reason: Reason, nowMs: number): boolean {
    if (reason === Reason.SHUTDOWN)
      return this.hasChoice && (this.#isClustered || !this.#hasBeenIn);
    // It may yet have room within the grace period.
    if (reason === Reason.FULL) return this.#hasBeenIn && !this.isInside;
    // A node that thaws may read a Hello that was given up on, after the one that got in. If it was
    // another login, the key is refused.
    if (reason === Reason.REPLACED) return nowMs < this.#straysUntilMs;
    return [Reason.UNAVAILABLE, Reason.TIMEOUT, Reason.TOO_SLOW].includes(reason);
  }

  /** None at first, and then from half to all of a span that doubles. */
  #backOff(): number {
    const tries = this.#tries++;
    const spanMs = tries && Math.min(FIRST_RETRY_MS * 2 ** (tries - 1), LONGEST_RETRY_MS);
    return spanMs * (1 - Math.random() / 2);
  }

  #hasHope(awayMs: number): boolean {
    const key = this.paper?.resumeKey;
    if (key === '') return false;
    if (this.#isClustered) return awayMs < this.#graceMs + TAKEOVER_MS;
    if (key) return awayMs < this.#graceMs;
    return this.#ending === 'refused' || this.#tries < this.given.length;
  }

  #turnToNext(nowMs: number): void {
    const next = () => this.#addresses[++this.#turn % this.#addresses.length] ?? this.given[0];
    this.address = next();
    if (nowMs < this.#shunned.untilMs && this.address.href === this.#shunned.href)
      this.address = next();
  }
}
