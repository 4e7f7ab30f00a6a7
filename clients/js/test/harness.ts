// Runs the real server, which TILEWARD names. Every wait is for a condition, with a deadline.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { createHmac, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createConnection } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

import { connect } from '../src/node.js';
import type { Client, Events, Json, Options } from '../src/node.js';
import { Relay } from './relay.js';

export const TILE = 256;
export const PATIENCE_MS = 60_000;
const SECRET = 's3cret-'.repeat(5);

export async function until(condition: () => unknown): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  while (!(await condition())) {
    assert(Date.now() < deadline, `gave up waiting for ${condition.toString()}`);
    await sleep(5);
  }
}

/** Collects one kind of event, from now on. */
export function record<Name extends keyof Events>(client: Client, name: Name): Events[Name][] {
  const seen: Events[Name][] = [];
  client.on(name, (...values) => seen.push(values));
  return seen;
}

/** Waits for a checksum that was asked for after now, and fails if any has differed. */
export async function assertExact(client: Client): Promise<void> {
  const { checks } = client.stats;
  await until(() => client.stats.checks >= checks + 2 || client.stats.mismatches);
  assert.equal(client.stats.mismatches, 0);
}

export function ticket(role: string): string {
  const claims = {
    sub: randomUUID(),
    name: role,
    role,
    aud: 'tileward',
    exp: Date.now() / 1000 + 600,
  };
  const text = [{ alg: 'HS256', typ: 'JWT' }, claims]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  return `${text}.${createHmac('sha256', SECRET).update(text).digest('base64url')}`;
}

export function seeded(seed: number): (below: number) => number {
  return (below) => (seed = (seed * 48271) % 0x7fffffff) % below;
}

export interface Setup {
  size?: number;
  /** Attributes of the TMX map, in place of those of a plain orthogonal one. */
  shape?: string;
  isWall?: (x: number, y: number) => boolean;
  settings?: string[];
  rules?: string;
  /** A server that takes tickets does not let guests choose their names. */
  tickets?: boolean;
}

function mapText({ size = 24, shape = 'tilewidth="16" tileheight="16"', isWall }: Setup): string {
  const layer = (name: string, gid: (x: number, y: number) => number) => {
    const gids = Array.from({ length: size * size }, (_, cell) =>
      gid(cell % size, Math.floor(cell / size)),
    );
    return `<layer name="${name}"><data encoding="csv">${gids.join()}</data></layer>`;
  };
  return `<map width="${size}" height="${size}" ${shape}>
    <tileset firstgid="1" name="t" tilecount="4"><image source="t.png"/></tileset>
    ${layer('ground', (x, y) => 1 + ((x + 2 * y) % 3))}${layer('walls', (x, y) => (isWall?.(x, y) ? 4 : 0))}
    <objectgroup><object name="spawn" x="120" y="120"/></objectgroup></map>`;
}

export class Server {
  readonly folder = mkdtempSync(join(tmpdir(), 'tileward-'));
  tcp = '';
  ws = '';
  readonly #cleanups: (() => void)[] = [];

  /** Fails unless the server then exits cleanly, which it does not after a sanitizer's report. */
  static async run(setup: Setup, body: (server: Server) => Promise<void>): Promise<void> {
    const server = new Server();
    const { folder } = server;
    writeFileSync(join(folder, 'test.tmx'), mapText(setup));
    if (setup.rules) writeFileSync(join(folder, 'test.lua'), setup.rules);
    const settings = [
      'io.threads=1',
      'limits.shed_load=false',
      `limits.silence_ms=${PATIENCE_MS}`,
      'auth.guests=true',
      'data=none',
      ...(setup.settings ?? []),
    ];
    const child = spawn(
      process.env.TILEWARD ?? '../../build/tileward',
      [
        'serve',
        join(folder, 'test.tmx'),
        '--control',
        join(folder, 'control'),
        '--listen',
        '127.0.0.1:0',
        '--http',
        '127.0.0.1:0',
        '--metrics',
        'none',
        ...settings.flatMap((setting) => ['--set', setting]),
      ],
      {
        env: { ...process.env, TILEWARD_SECRET: setup.tickets ? SECRET : undefined },
        stdio: ['ignore', 'ignore', 'pipe'],
      },
    );
    const exit = once(child, 'close');
    let log = '';
    child.stderr.on('data', (text: Buffer) => (log += text.toString()));
    try {
      await until(() => log.includes('listening on') || child.exitCode !== null);
      assert.equal(child.exitCode, null, log);
      const { listen, http } = await server.call<{ listen: string; http: string }>('status');
      for (const address of [listen, http]) assert.match(address, /^127\.0\.0\.1:\d+$/);
      server.tcp = `tcp://${listen}`;
      server.ws = `ws://${http}`;
      await body(server);
    } finally {
      for (const cleanup of server.#cleanups.reverse()) cleanup();
      child.kill();
      await exit;
      rmSync(folder, { recursive: true });
    }
    assert.equal(child.exitCode, 0, log);
  }

  async call<Answer = unknown>(method: string, params: Record<string, Json> = {}): Promise<Answer> {
    const socket = createConnection(join(this.folder, 'control'));
    socket.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method, params })}\n`);
    const [line] = (await once(createInterface(socket), 'line')) as [string];
    socket.destroy();
    const { result, error } = JSON.parse(line) as { result: Answer; error?: { message: string } };
    assert(!error, `${method}: ${error?.message ?? ''}`);
    return result;
  }

  async join(options: Options = {}, address = this.ws): Promise<Client> {
    const client = await connect(address, { checkMs: 1, timeoutMs: PATIENCE_MS, ...options });
    this.#cleanups.push(() => client.close());
    return client;
  }

  async relay(delayMs = 0, address = this.ws): Promise<Relay> {
    const relay = await Relay.start(address, delayMs);
    this.#cleanups.push(() => relay.stop());
    return relay;
  }

  /** Puts a client's body in the middle of a cell, and waits until it knows. */
  async place(client: Client, x: number, y: number): Promise<void> {
    await this.call('entity.teleport', { id: bodyOf(client).id, x: x + 0.5, y: y + 0.5 });
    const centre = client.world.grid.centre({ x, y });
    await until(() => client.self?.position.x === centre.x && client.self.position.y === centre.y);
  }
}

export function bodyOf({ self }: Client): NonNullable<Client['self']> {
  assert(self);
  return self;
}
