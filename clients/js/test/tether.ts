// How the client follows a cluster, with no sockets. The viewer's tests do it on a real one.
import assert from 'node:assert/strict';
import { it } from 'node:test';

import { create } from '@bufbuild/protobuf';

import { GoodbyeSchema, Reason, WelcomeSchema } from '../src/generated/tileward_pb.js';
import { Tether } from '../src/tether.js';
import { parseAddresses } from '../src/transport.js';

const GRACE_MS = 20_000;
const NODES = [
  { address: 'a:1', websocket: 'wss://a' },
  { address: 'b:1', websocket: 'wss://b' },
  { address: 'c:1', websocket: 'ws://c' },
  { address: '', websocket: 'https://d' },
];

class Trip {
  readonly tether: Tether;
  nowMs = 0;
  text = '';

  constructor(...addresses: string[]) {
    this.tether = new Tether(parseAddresses(addresses, ['tcp', 'wss']), { name: 'Ada' });
  }

  get at(): string {
    const { address, paper } = this.tether;
    return `${address.href} ${Object.values(paper ?? {}).join('')}`;
  }

  welcome(resumeKey: string, nodes = NODES): this {
    this.tether.takeWelcome(create(WelcomeSchema, { resumeKey, nodes, graceMs: GRACE_MS }));
    return this;
  }

  letIn(nodes = NODES): this {
    this.welcome('key', nodes).tether.takeReset();
    return this;
  }

  /** False if the client gives up. */
  reconnect(): boolean {
    const waitMs = this.tether.retry(this.nowMs);
    this.nowMs += waitMs ?? 0;
    return waitMs !== undefined;
  }

  dismiss(reason: Reason, node?: number): boolean {
    const redirect = node === undefined ? undefined : { node: NODES[node], ticket: 'pass' };
    const goodbye = create(GoodbyeSchema, { reason, redirect });
    this.text = this.tether.takeGoodbye(goodbye, this.nowMs).text;
    return this.reconnect();
  }
}

export function tether(): void {
  it('follows a redirect at once, and falls back on its key', () => {
    const trip = new Trip('tcp://a:1').letIn();
    assert(trip.dismiss(Reason.REDIRECTED, 1));
    assert.deepEqual([trip.at, trip.nowMs, trip.tether.isHandingOff], ['tcp://b:1 pass', 0, true]);
    assert(trip.dismiss(Reason.UNAUTHORIZED));
    assert.equal(trip.at, 'tcp://b:1 key');
    assert(!trip.dismiss(Reason.UNAUTHORIZED));
  });

  it('counts a key only if its login may have been made', () => {
    const trip = new Trip('tcp://a:1');
    assert(trip.welcome('void', []).dismiss(Reason.UNAVAILABLE));
    assert.equal(trip.at, 'tcp://a:1 Ada');
    assert(trip.welcome('perhaps', []).reconnect());
    assert.equal(trip.at, 'tcp://a:1 perhaps');
    assert(trip.dismiss(Reason.UNAUTHORIZED));
    assert.equal(trip.at, 'tcp://a:1 Ada');
  });

  it('tries each given address once', () => {
    const trip = new Trip('tcp://a:1', 'tcp://b:1');
    assert.deepEqual([trip.reconnect(), trip.at, trip.reconnect()], [true, 'tcp://b:1 Ada', false]);
  });

  it('tries the other nodes in turn, and spares the one that failed', () => {
    const trip = new Trip('tcp://a:1').letIn();
    assert(trip.reconnect());
    const tried = [trip.at];
    while (tried.length < 6 && trip.dismiss(Reason.UNAVAILABLE)) tried.push(trip.at);
    assert.deepEqual([...new Set(tried)].sort(), ['tcp://b:1 key', 'tcp://c:1 key']);
    assert(tried.length === 6 && trip.nowMs <= 2500);
  });

  it('slows a loop of redirects, and ends it', () => {
    const trip = new Trip('tcp://a:1').letIn();
    for (let hops = 0; trip.dismiss(Reason.REDIRECTED, hops % 2); hops++) assert(hops < 120);
    assert(trip.nowMs >= GRACE_MS + 29_000 && trip.nowMs < GRACE_MS + 30_000);
  });

  it('waits out a shutdown only in a cluster, and a replacement only by its own Hello', () => {
    assert(new Trip('tcp://a:1').letIn().dismiss(Reason.SHUTDOWN));
    assert(!new Trip('tcp://a:1').letIn([]).dismiss(Reason.SHUTDOWN));
    assert(!new Trip('tcp://a:1').letIn().dismiss(Reason.REPLACED));
    const trip = new Trip('tcp://a:1', 'tcp://b:1');
    trip.tether.takeSilence(0);
    assert(trip.reconnect() && trip.letIn().dismiss(Reason.REPLACED));
  });

  it('does not send without TLS what has gone over it', () => {
    const trip = new Trip('wss://a').letIn();
    for (let i = 0; i < 6 && trip.reconnect(); i++) assert.match(trip.at, /^wss:\/\/[ab]\/ key$/);
    assert(!trip.dismiss(Reason.REDIRECTED, 2));
    assert.equal(trip.text, 'redirected to a node that has no wss:// address');
  });
}
