// The connection: greets the server, keeps it from falling silent, and makes the next when it ends.
import { create, fromBinary } from '@bufbuild/protobuf';
import type { MessageInitShape } from '@bufbuild/protobuf';
import { sizeDelimitedEncode } from '@bufbuild/protobuf/wire';

import { describe } from './errors.js';
import {
  ClientMessageSchema,
  Reason,
  Request,
  ServerMessageSchema,
  Version,
} from './generated/tileward_pb.js';
import type { ServerMessage, Welcome } from './generated/tileward_pb.js';
import type { Settings } from './options.js';
import { Splitter } from './splitter.js';
import type { TerrainCache } from './terrain_cache.js';
import type { Tether } from './tether.js';
import type { Dial, Transport } from './transport.js';
import type { Ending, Stats } from './types.js';

const POLL_MS = 50;

export type Body = NonNullable<MessageInitShape<typeof ClientMessageSchema>['body']>;

export function encode(body: Body): Uint8Array {
  return sizeDelimitedEncode(ClientMessageSchema, create(ClientMessageSchema, { body }));
}

export interface LinkEvents {
  message(message: ServerMessage): void;
  /** Comes often while the server has welcomed the connection. */
  poll(nowMs: number): void;
  drop(ending: Ending): void;
  close(ending: Ending): void;
}

export class Link {
  #transport: Transport | undefined;
  #welcome: Welcome | undefined;
  #state: 'dialling' | 'welcomed' | 'waiting' | 'closed' = 'waiting';
  #heardMs = 0;
  #spokeMs = 0;
  #polledMs = 0;
  #retryAtMs = 0;
  readonly #timer: ReturnType<typeof setInterval>;

  constructor(
    private readonly dial: Dial,
    private readonly tether: Tether,
    private readonly settings: Settings,
    private readonly terrains: TerrainCache,
    private readonly stats: Stats,
    private readonly events: LinkEvents,
  ) {
    this.#open();
    this.#timer = setInterval(() => this.#poll(), POLL_MS);
  }

  send(bytes: Uint8Array): void {
    this.stats.bytesOut += bytes.length;
    this.#spokeMs = performance.now();
    this.#transport?.send(bytes);
  }

  leave(text: string): void {
    if (this.#state === 'welcomed') this.send(encode({ case: 'request', value: Request.LEAVE }));
    this.#close({ reason: Reason.UNSPECIFIED, text });
  }

  #open(): void {
    const splitter = new Splitter();
    const isCurrent = () => this.#transport === transport;
    const transport: Transport = this.dial(this.tether.address, {
      open: () => {
        if (isCurrent()) this.#greet();
      },
      data: (bytes) => {
        if (isCurrent()) this.#receive(splitter, bytes, isCurrent);
      },
      close: (text) => {
        if (isCurrent()) this.#lose({ reason: Reason.UNSPECIFIED, text });
      },
    });
    this.#transport = transport;
    this.#state = 'dialling';
    this.#heardMs = performance.now();
  }

  #greet(): void {
    const who = this.tether.paper;
    const cache = { terrainCacheSize: this.terrains.size, cachedTerrain: this.terrains.hashes() };
    this.send(encode({ case: 'hello', value: { version: Version.CURRENT, ...who, ...cache } }));
  }

  #receive(splitter: Splitter, bytes: Uint8Array, isCurrent: () => boolean): void {
    this.stats.bytesIn += bytes.length;
    this.#heardMs = performance.now();
    try {
      for (const message of splitter.feed(bytes))
        if (isCurrent()) this.#take(fromBinary(ServerMessageSchema, message));
    } catch (error) {
      const text =
        String.fromCharCode(...bytes.subarray(0, 5)) === 'HTTP/'
          ? "this is the server's HTTP port, which takes ws:// and not tcp://"
          : `the server broke the protocol: ${describe(error)}`;
      this.#close({ reason: Reason.UNSPECIFIED, text });
    }
    this.#poll(); // A hidden tab's timers hardly run, but its sockets do.
  }

  #take(message: ServerMessage): void {
    this.stats.messagesIn++;
    if (message.welcome) {
      this.#welcome = message.welcome;
      this.#state = 'welcomed';
      this.tether.takeWelcome(message.welcome);
    }
    if (message.reset) this.tether.takeReset();
    this.events.message(message);
    if (message.goodbye) this.#lose(this.tether.takeGoodbye(message.goodbye, performance.now()));
  }

  #poll(): void {
    const now = performance.now();
    const timeoutMs = this.settings[this.tether.hasChoice ? 'nodeTimeoutMs' : 'timeoutMs'];
    // If this program was held up, what the server said meanwhile has yet to be read.
    const wasHeldUp = now - this.#polledMs > timeoutMs / 2;
    if (wasHeldUp) this.#heardMs = now;
    this.#polledMs = now;
    if (this.#state === 'closed') return;
    if (this.#state === 'waiting') {
      if (now >= this.#retryAtMs) this.#open();
    } else if (now - this.#heardMs > timeoutMs) {
      this.tether.takeSilence(now);
      this.#lose({ reason: Reason.UNSPECIFIED, text: `the server was silent for ${timeoutMs} ms` });
    } else if (this.#state === 'welcomed') {
      this.events.poll(now);
      if (now - this.#spokeMs >= (this.#welcome?.silenceMs ?? 0) / 2)
        this.send(encode({ case: undefined }));
    }
  }

  #hangUp(next: 'waiting' | 'closed'): void {
    const transport = this.#transport;
    this.#transport = undefined;
    this.#state = next;
    transport?.close();
  }

  #lose(ending: Ending): void {
    if (this.#state === 'closed') return;
    const now = performance.now();
    const wasInside = this.tether.isInside;
    const waitMs = this.tether.retry(now);
    if (waitMs === undefined) {
      this.#close(ending);
      return;
    }
    this.#retryAtMs = now + waitMs;
    this.#hangUp('waiting');
    if (!waitMs) this.#open();
    if (wasInside) this.events.drop(ending);
  }

  #close(ending: Ending): void {
    if (this.#state === 'closed') return;
    clearInterval(this.#timer);
    this.#hangUp('closed');
    this.events.close(ending);
  }
}
