import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { it } from 'node:test';
import { promisify } from 'node:util';

import { connect, ConnectionError, Outcome, Reason, Role } from '../src/node.js';
import type { TerrainStore } from '../src/node.js';
import { assertExact, bodyOf, record, Server, ticket, until } from './harness.js';

export function connection(): void {
  it('runs the example on the built package, over both transports', () =>
    Server.run({}, async (server) => {
      await Promise.all(
        [server.ws, server.tcp].map(async (address) => {
          const { stdout } = await promisify(execFile)(process.execPath, [
            'examples/walk.js',
            address,
          ]);
          assert.match(
            stdout,
            /^joined test[^]*(Walker|guest-\d): Hello![^]*walked [1-9][\d.]* tiles east\n$/,
          );
        }),
      );
      await until(async () => (await server.call<unknown[]>('player.list')).length === 0);
    }));

  it('says why it could not join', () =>
    Server.run({ tickets: true }, async (server) => {
      await assert.rejects(server.join({ ticket: `${ticket('admin')}x` }), {
        name: 'ConnectionError',
        reason: Reason.UNAUTHORIZED,
      });
      await assert.rejects(server.join({ map: 'moon' }), { reason: Reason.REFUSED });
      await assert.rejects(
        server.join({ marginMs: -1 }),
        /marginMs must be a whole number from 0 to 500, not -1/,
      );
      await assert.rejects(
        connect('127.0.0.1:7401'),
        /must start with ws:\/\/ or wss:\/\/ or tcp:\/\//,
      );
      await assert.rejects(server.join({}, server.ws.replace('ws:', 'tcp:')), /HTTP port/);
      await assert.rejects(server.join({}, server.tcp.replace('tcp:', 'ws:')), ConnectionError);
      for (const address of [server.ws, server.tcp]) {
        const relay = await server.relay(0, address);
        relay.refuses = true;
        await assert.rejects(server.join({}, relay.address), { reason: Reason.UNSPECIFIED });
      }
    }));

  for (const transport of ['ws', 'tcp'] as const) {
    it(`resumes over ${transport} as the same player, with its terrain and its heading`, () =>
      Server.run({ tickets: true }, async (server) => {
        const relay = await server.relay(0, server[transport]);
        const client = await server.join({ ticket: ticket('admin') }, relay.address);
        await server.place(client, 2, 2);
        const { id } = bodyOf(client);
        const { terrainsSent } = client.stats;
        const [drops, resumes] = [record(client, 'drop'), record(client, 'resume')];

        relay.hold();
        const unanswered = client.say('lost');
        relay.refuses = true;
        relay.cut();
        assert.equal((await unanswered).outcome, Outcome.CANCELLED);
        assert.equal(client.state, 'resuming');
        assert.equal(client.send('anything'), false);
        client.steer({ x: 0, y: 127 });
        await server.call('tile.set', { layer: 'ground', x: 9, y: 9, gid: 4 });
        relay.refuses = false;

        await until(() => bodyOf(client).position.y > 3 * 256);
        assert.deepEqual(
          [client.state, client.role, bodyOf(client).id],
          ['joined', Role.ADMIN, id],
        );
        assert.deepEqual([drops.length, resumes.length, client.stats.resumes], [1, 1, 1]);
        assert.equal(client.world.tile(0, { x: 9, y: 9 }), 4);
        assert(client.stats.terrainsSent <= terrainsSent + 1);
        await assertExact(client);
      }));
  }

  it('takes silence for a lost connection', () =>
    Server.run({}, async (server) => {
      const relay = await server.relay();
      const client = await server.join({ timeoutMs: 3000 }, relay.address);
      const drops = record(client, 'drop');
      relay.hold();
      await until(() => client.stats.resumes);
      assert.match(drops[0]?.[0].text ?? '', /silent for 3000 ms/);
    }));

  it('gives up when the grace period is over, and does not resume when kicked', () =>
    Server.run({ settings: ['auth.grace_ms=300'] }, async (server) => {
      const relay = await server.relay();
      const [cut, kicked] = await Promise.all([server.join({}, relay.address), server.join()]);
      const [drops, closes] = [record(kicked, 'drop'), record(kicked, 'close')];
      relay.refuses = true;
      relay.cut();
      await server.call('player.kick', { id: kicked.player.id, reason: 'Be nice' });
      await until(() => cut.state === 'closed' && kicked.state === 'closed');
      assert.deepEqual([drops, closes], [[], [[{ reason: Reason.KICKED, text: 'Be nice' }]]]);
      assert.equal(await cut.overview(), undefined);
    }));

  it('keeps terrain in a store, up to the size of the cache', () =>
    Server.run({ settings: ['chunk.size=8'] }, async (server) => {
      const kept = new Map<bigint, Uint8Array>();
      const terrainStore: TerrainStore = {
        load: () => Promise.resolve(kept),
        put: (hash, data) => kept.set(hash, data),
        delete: (hash) => kept.delete(hash),
      };
      const visit = async (terrainCacheSize: number) => {
        const client = await server.join({ terrainStore, terrainCacheSize });
        await assertExact(client);
        client.close();
        return client.stats.terrainsSent;
      };
      const all = await visit(64);
      assert(all > 2);
      assert.deepEqual([kept.size, await visit(64)], [all, 0]);
      assert((await visit(2)) >= all - 2);
      assert.equal(kept.size, 2);
    }));

  it('finds a wrong mirror by its checksum, and mends it', () =>
    Server.run({}, async (server) => {
      const relay = await server.relay(0, server.tcp);
      const client = await server.join({}, relay.address);
      const mismatches = record(client, 'mismatch');
      relay.spoil = (bytes) => {
        if (!bytes.includes('Right')) return;
        bytes.write('Wrong', bytes.indexOf('Right'));
        relay.spoil = () => undefined;
      };
      const id = await server.call<number>('entity.spawn', {
        kind: 'sign',
        name: 'Right',
        x: 2,
        y: 2,
      });
      await until(() => client.world.entities.get(id)?.name === 'Right');
      assert.match(mismatches.join(), /^the entities of channel \d+ differ$/);
    }));
}
