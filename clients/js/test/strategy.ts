// Commanders: cameras, orders, marches, land and fog.
import assert from 'node:assert/strict';
import { it } from 'node:test';

import { Command, Outcome, SUMMARY_SIDE } from '../src/node.js';
import type { Client, Piece, Point } from '../src/node.js';
import { assertExact, record, seeded, Server, TILE, until } from './harness.js';
import type { Setup } from './harness.js';

const RULES = `
tw.prefab.define("army", {speed = 8, sight = 2})
tw.prefab.define("tower", {fixed = true, landmark = true, sight = 3})
function tw.on.order(e) tw.message.send("heard", {player = e.player, data = e.purpose}) end
`;
const SIZE = 32;
const CHUNK = 8;
const HEXAGONS =
  'orientation="hexagonal" tilewidth="32" tileheight="32" hexsidelength="16" staggeraxis="y" staggerindex="odd"';

function setup(fog: boolean, shape?: string): Setup {
  const settings = ['player.body=false', `chunk.size=${CHUNK}`, 'view.radius=2', 'tick.rate=60'];
  return { size: SIZE, shape, rules: RULES, settings: [...settings, `fog.enabled=${String(fog)}`] };
}

async function enlist(server: Server, guild: string): Promise<Client> {
  const client = await server.join();
  await server.call('guild.create', { guild });
  await server.call('guild.join', { player: client.player.id, guild });
  await until(() => client.player.guild);
  return client;
}

async function raise(server: Server, client: Client, kind: string, { x, y }: Point): Promise<Piece> {
  const owner = client.player.id;
  const id = await server.call<number>('entity.spawn', { kind, x: x + 0.5, y: y + 0.5, owner });
  await until(() => client.world.holdings.has(id));
  return client.world.holdings.get(id) ?? assert.fail();
}

async function lookAt(client: Client, cell: Point): Promise<void> {
  const at = client.world.grid.centre(cell);
  client.look(at);
  await until(() => client.view?.x === at.x && client.view.y === at.y && !client.isZoomedOut);
}

export function strategy(): void {
  it('orders a march, and knows where it is on every tick', () =>
    Server.run(setup(false), async (server) => {
      const [red, blue] = [await enlist(server, 'Reds'), await enlist(server, 'Blues')];
      const army = await raise(server, red, 'army', { x: 4, y: 12 });
      await lookAt(blue, { x: 16, y: 16 });
      assert.equal((await blue.order(army.id, { to: { x: 1, y: 1 } })).outcome, Outcome.NOT_YOURS);

      const [heard, places] = [record(red, 'custom'), new Map<number, Point>()];
      blue.on('tick', (tick) => {
        const march = blue.world.marches.get(army.id);
        if (march) places.set(tick, march.position);
      });
      let steps = army.steps;
      red.on('holding', () => (steps = army.steps.length ? army.steps : steps));
      const { outcome } = await red.order(army.id, { to: { x: 28, y: 12 }, purpose: 'scout' });
      assert.deepEqual([outcome, heard], [Outcome.DONE, [['heard', 'scout']]]);
      const { start } = steps[0] ?? assert.fail();
      const { end, to } = steps.at(-1) ?? assert.fail();
      assert.deepEqual([steps.length, to], [24, { x: 28, y: 12 }]);
      await until(() => blue.world.entities.get(army.id)?.position.x === 28.5 * TILE && !army.steps.length);
      assert(places.size > 0 && !blue.world.marches.has(army.id));
      for (const [tick, { x, y }] of places) {
        const expected = (4.5 + (24 * (tick - start)) / (end - start)) * TILE;
        assert(Math.abs(x - expected) <= 1 && y === 12.5 * TILE, `${x},${y} on tick ${tick}`);
      }

      await server.call('march.start', { id: army.id, x: 4, y: 12, speed: 0.01 });
      await until(() => army.steps.length);
      assert.equal((await red.order(army.id, { command: Command.RECALL })).outcome, Outcome.DONE);
      assert.deepEqual(army.steps.at(-1)?.to, { x: 28, y: 12 });
      await Promise.all([assertExact(red), assertExact(blue)]);
      await server.call('entity.remove', { id: army.id });
      await until(() => !red.world.find(army.id) && !blue.world.find(army.id));
    }));

  for (const fog of [false, true]) {
    it(`mirrors marches and land on hexagons as its camera roams, ${fog ? 'under' : 'with no'} fog`, () =>
      Server.run(setup(fog, HEXAGONS), async (server) => {
        const sides = [await enlist(server, 'Reds'), await enlist(server, 'Blues')];
        const random = seeded(8);
        const cell = () => ({ x: random(SIZE), y: random(SIZE) });
        for (let round = 0; round < 8; round++) {
          for (const client of sides) {
            const { id } = await raise(server, client, 'army', cell());
            client.look(client.world.grid.centre(cell()), { span: 1 + 2 * random(3) });
            await server.call('march.start', { id, ...cell(), speed: 1 + random(8) });
            await server.call('territory.claim', { guild: client.player.guildName, ...cell(), radius: 3, force: true });
          }
        }
        for (const client of sides) {
          const { world, player } = client;
          await lookAt(client, { x: 16, y: 16 });
          await assertExact(client);
          let own = 0;
          for (let y = 0; y < SIZE; y++)
            for (let x = 0; x < SIZE; x++) if (world.owner({ x, y }) === player.guild && world.sees({ x, y })) own++;
          assert.equal(own, await server.call('territory.count', { guild: player.guildName }));
          assert.equal(world.guildNames.get(player.guild), player.guildName);
        }
      }));
  }

  it('is shown only the stretch of a march that its guild sees', () =>
    Server.run(setup(true), async (server) => {
      const [red, blue] = [await enlist(server, 'Reds'), await enlist(server, 'Blues')];
      const { id } = await raise(server, red, 'army', { x: 2, y: 12 });
      await raise(server, blue, 'tower', { x: 16, y: 13 });
      await lookAt(blue, { x: 16, y: 16 });
      await server.call('march.start', { id, x: 30, y: 12, speed: 0.01 });
      await until(() => blue.world.marches.has(id));
      const march = blue.world.marches.get(id) ?? assert.fail();
      blue.frame();
      assert.deepEqual([march.steps[0]?.from.x, march.steps.at(-1)?.to.x, march.isPlaced], [13, 19, false]);
      assert.deepEqual([12, 13].map((x) => blue.world.sees({ x, y: 12 })), [false, true]);
      await assertExact(blue);
    }));

  it('zooms out to summaries, and back in where the rules put it', () =>
    Server.run(setup(true), async (server) => {
      const red = await enlist(server, 'Reds');
      const { world, player } = red;
      const { id, position } = await raise(server, red, 'tower', { x: 27, y: 19 });
      await raise(server, red, 'army', { x: 26, y: 19 });
      await server.call('territory.claim', { guild: 'Reds', x: 27, y: 19, radius: 1 });
      assert.throws(() => red.look(position, { span: 2 }), RangeError);
      red.look(position, { zoomedOut: true });
      await until(() => [...world.summaries()].length === (SIZE / CHUNK) ** 2);
      assert.deepEqual([red.isZoomedOut, [...world.chunks()]], [true, []]);
      const at = (x: number, y: number) => [...world.summaries()].find((each) => each.x === x && each.y === y) ?? assert.fail();
      const { owners, seen, terrain, landmarks, crowds } = at(3, 2);
      const part = SUMMARY_SIDE + 1;
      assert.deepEqual([owners[part], seen[part], [...crowds.keys()]], [player.guild, true, [player.guild]]);
      assert.deepEqual(landmarks.map((each) => [each.id, each.kind, each.position]), [[id, 'tower', position]]);
      assert(terrain.every((gid) => gid >= 1 && gid <= 3) && !at(0, 0).seen.includes(true));

      const moves = record(red, 'camera');
      await server.call('camera.move', { player: player.id, x: 2.5, y: 2.5 });
      await until(() => moves.length && world.tile(0, { x: 2, y: 2 }));
      assert.deepEqual([moves, red.isZoomedOut], [[[{ x: 2.5 * TILE, y: 2.5 * TILE }]], false]);
      await assertExact(red);
    }));
}
