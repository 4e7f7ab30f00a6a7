import assert from 'node:assert/strict';
import { it } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';

import { Outcome } from '../src/node.js';
import { assertExact, bodyOf, record, seeded, Server, TILE, until } from './harness.js';
import type { Setup } from './harness.js';

/** A test machine may hold the relay up for far longer than a network would. */
const marginMs = 500;
const pillars = (x: number, y: number) => x % 3 === 0 && y % 3 === 0;

const WALKS: Record<string, Setup> = {
  freely: { isWall: pillars },
  'among hexagons, cell by cell': {
    shape:
      'orientation="hexagonal" tilewidth="28" tileheight="32" hexsidelength="16" staggeraxis="y" staggerindex="odd"',
    isWall: pillars,
    settings: ['movement.mode=cells'],
  },
  'in side view': {
    isWall: (x, y) => y > 12 || (y === 12 && x % 4 === 0),
    settings: ['movement.mode=side'],
  },
};

export function movement(): void {
  for (const [how, setup] of Object.entries(WALKS)) {
    const settings = ['chunk.size=8', 'view.radius=2', ...(setup.settings ?? [])];
    it(`is never corrected with 150 ms of delay, walking ${how}`, () =>
      Server.run({ ...setup, settings }, async (server) => {
        const client = await server.join({ marginMs }, (await server.relay(150)).address);
        const random = seeded(7);
        const visited = new Set<string>();
        client.on('tick', () => visited.add(JSON.stringify(bodyOf(client).position)));
        for (let turn = 0; turn < 25; turn++) {
          client.steer({ x: random(255) - 127, y: random(255) - 127 });
          if (random(3) === 0) client.jump();
          client.frame();
          await sleep(random(160));
        }
        client.steer({ x: 0, y: 0 });
        await assertExact(client);
        await until(() => {
          client.frame();
          const { x, y, position } = bodyOf(client);
          return x === position.x && y === position.y;
        });
        assert(client.roundTripMs >= 148);
        assert(visited.size > 10);
        assert.equal(client.stats.corrections, 0);
      }));
  }

  it('draws its own steps, up to a wall, before the server hears of them; and is corrected if they come late', () =>
    Server.run({ isWall: (x) => x === 4 }, async (server) => {
      const relay = await server.relay();
      const client = await server.join({}, relay.address);
      await server.place(client, 3, 2);
      const body = bodyOf(client);
      const start = body.position;
      const stop = 4 * TILE - Math.ceil(body.width / 2);
      const { tick } = client.world;
      await until(() => client.world.tick > tick); // It foresees only so far past the last message.

      relay.hold();
      client.steer({ x: 127, y: 0 });
      await until(() => {
        client.frame();
        return body.x === stop;
      });
      assert.deepEqual(body.position, start);
      const late = client.shownTick + client.tickRate;
      await until(async () => (await server.call<{ tick: number }>('status')).tick > late);
      relay.release();
      await until(() => body.position.x === stop);
      assert(client.stats.corrections > 0);
    }));

  it('counts a correction when the server interferes, and none for a teleport or a route', () =>
    Server.run({ isWall: (x, y) => x === 5 && y < 4 }, async (server) => {
      const client = await server.join();
      const corrections = record(client, 'correction');
      await server.place(client, 4, 3);
      const replaced = client.go({ x: 20 * TILE, y: 20 * TILE });
      const goal = client.world.grid.centre({ x: 6, y: 3 });
      const route = client.go(goal);
      client.steer({ x: 0, y: 0 }); // As a game does on every frame.
      assert.deepEqual(
        [(await replaced).outcome, (await route).outcome],
        [Outcome.CANCELLED, Outcome.DONE],
      );
      assert.deepEqual(client.world.grid.cellAt(bodyOf(client).position), { x: 6, y: 3 });
      assert.equal(corrections.length, 0);

      await server.call('entity.steer', { id: bodyOf(client).id, dx: 1, dy: 0 });
      await until(() => corrections.length);
      const [predicted, confirmed] = corrections[0] ?? assert.fail();
      assert.deepEqual(confirmed, { x: predicted.x + bodyOf(client).speed, y: predicted.y });
      assert.throws(() => client.steer({ x: NaN, y: 0 }), /a heading must have a finite x and y/);
    }));

  it('draws another entity between ticks, and up to a wall', () =>
    Server.run({ isWall: (x) => x === 8 }, async (server) => {
      const client = await server.join();
      const id = await server.call<number>('entity.spawn', {
        kind: 'cart',
        x: 2.5,
        y: 2.5,
        dx: 1,
        with: { speed: 5 },
      });
      await until(() => client.world.entities.has(id));
      const cart = client.world.entities.get(id) ?? assert.fail();
      const stop = 8 * TILE - Math.ceil(cart.width / 2);
      const drawn: number[] = [];
      await until(() => {
        client.frame();
        drawn.push(cart.x);
        return cart.x === stop && cart.position.x === stop;
      });
      assert(drawn.every((x) => x >= 2.5 * TILE && x <= stop));
      assert(drawn.some((x) => !Number.isInteger(x)));
    }));
}
