import assert from 'node:assert/strict';
import { it } from 'node:test';

import { EMPTY_MASK, FULL_MASK, Outcome, Relation, Role, Scope, Trait } from '../src/node.js';
import { assertExact, bodyOf, record, seeded, Server, ticket, TILE, until } from './harness.js';

const RULES = `
tw.ability.define("slash", {damage = 30, range = 2, cooldown = 600})
tw.prefab.define("player", {health = 100, abilities = {"slash"}})
tw.field.define("title", "everyone")
tw.field.define("plan", "guild")
tw.field.define("gold", "owner")
function tw.on.join(e) tw.chat.announce("Welcome", {player = e.player}) end
function tw.messages.echo(e) tw.message.send("echo", {data = e.data, player = e.player}) end
`;

const SHAPES = [
  'tilewidth="16" tileheight="24"',
  'orientation="isometric" tilewidth="64" tileheight="32"',
  'orientation="staggered" tilewidth="64" tileheight="32" staggeraxis="y" staggerindex="odd"',
  'orientation="hexagonal" tilewidth="32" tileheight="28" hexsidelength="16" staggeraxis="x" staggerindex="odd"',
];
/** Where Tiled draws the centre of cell 5,3 on each of those, when the map is 24 cells a side. */
const CENTRES = [
  [88, 84],
  [832, 144],
  [384, 64],
  [136, 112],
];

export function world(): void {
  it('mirrors a crowd that comes, goes, hides and is walled in', () =>
    Server.run(
      { size: 32, settings: ['chunk.size=4', 'view.radius=2', 'tick.rate=60'] },
      async (server) => {
        const client = await server.join({ terrainCacheSize: 4 });
        const present = new Set(client.world.entities.values());
        const loaded = new Set(client.world.chunks());
        client.on('enter', (entity) => present.add(entity));
        client.on('leave', (entity) => assert(present.delete(entity)));
        client.on('load', (chunk) => loaded.add(chunk));
        client.on('unload', (chunk) => assert(loaded.delete(chunk)));
        const random = seeded(3);
        const place = () => ({ x: random(32), y: random(32) });
        const heading = () => ({ dx: random(21) / 10 - 1, dy: random(21) / 10 - 1 });
        const ids: number[] = [];
        for (let round = 0; round < 30; round++) {
          ids.push(
            await server.call<number>('entity.spawn', {
              kind: 'cart',
              name: `\uFEFFçart 🛒${round}`,
              ...place(),
              ...heading(),
              near: true,
              with: { speed: 20 },
            }),
          );
          const anyone = () => ids[random(ids.length)] ?? 0;
          await Promise.all([
            server.call('entity.steer', { id: anyone(), ...heading() }),
            server.call('entity.set', {
              id: anyone(),
              hidden: random(4) === 0,
              speed: 1 + random(30),
            }),
            server.call('tile.set', { layer: 'walls', ...place(), gid: 4 }),
            round % 6 ||
              server.call('entity.teleport', { id: bodyOf(client).id, ...place(), near: true }),
          ]);
          client.frame();
        }
        await assertExact(client);
        assert.deepEqual(
          [present, loaded],
          [new Set(client.world.entities.values()), new Set(client.world.chunks())],
        );
      },
    ));

  SHAPES.forEach((shape, index) => {
    it(`has the cells, walls and projection of a map with ${shape}`, () =>
      Server.run({ shape, isWall: (x, y) => x === 5 && y === 3 }, async (server) => {
        const client = await server.join();
        await server.place(client, 6, 6);
        const { world } = client;
        const { grid } = world;
        const centre = grid.centre({ x: 5, y: 3 });
        const pixel = grid.toScreen(centre);
        assert.deepEqual([pixel.x, pixel.y].map(Math.round), CENTRES[index]);
        assert.deepEqual(grid.cellAt(grid.fromScreen(pixel)), { x: 5, y: 3 });
        assert.deepEqual(
          [
            world.tile(1, { x: 5, y: 3 }),
            world.tile(0, { x: 5, y: 3 }),
            world.tile(0, { x: -1, y: 3 }),
          ],
          [4, 3, 0],
        );
        assert(world.isBlocked({ ...centre, width: 1, height: 1 }));
        const around = grid.neighbours({ x: 5, y: 3 });
        assert.equal(around.length, grid.outline({ x: 5, y: 3 }).length);
        for (const cell of around)
          assert(!world.isBlocked({ ...grid.centre(cell), width: 1, height: 1 }));

        const heading = grid.heading({ x: 1, y: 0 });
        const ahead = grid.toScreen({ x: centre.x + heading.x, y: centre.y + heading.y });
        assert(ahead.x > pixel.x && Math.abs(ahead.y - pixel.y) < 1e-9);
        await assertExact(client);
      }));
  });

  it('fights, talks and hears of guilds, fields and weather', () =>
    Server.run({ rules: RULES }, async (server) => {
      const red = await server.join({ name: 'Red' });
      const chats = record(red, 'chat');
      const blue = await server.join({ name: 'Blue' }, server.tcp);
      for (const [client, guild] of [
        [red, 'Reds'],
        [blue, 'Blues'],
      ] as const) {
        await server.call('guild.create', { guild });
        await server.call('guild.join', { player: client.player.id, guild });
      }
      const [weather, notices, customs] = [
        record(red, 'weather'),
        record(red, 'notice'),
        record(red, 'custom'),
      ];
      const { id } = bodyOf(blue);
      await server.call('guild.relate', { guild: 'Reds', other: 'Blues', relation: 'enemy' });
      await server.call('entity.set', { id, fields: { title: '<b>', plan: [1], gold: 5 } });
      await server.call('weather.set', { name: 'rain', intensity: 0.5 });
      await server.call('broadcast', { text: 'Soon' });
      await Promise.all([server.place(red, 2, 2), server.place(blue, 3, 2)]);
      await until(() => notices.length && red.world.entities.get(id)?.position.x === 3.5 * TILE);
      assert.deepEqual(
        [red.relation(blue.player.guild), red.relation(red.player.guild)],
        [Relation.ENEMY, Relation.ALLY],
      );
      assert.deepEqual(
        [red.world.fieldsOf(id), blue.world.fieldsOf(id)],
        [{ title: '<b>' }, { title: '<b>', plan: [1], gold: 5 }],
      );
      assert.deepEqual([weather.at(-1)?.[0], notices], [red.weather, [['Soon']]]);
      assert.deepEqual(
        red.weather.map(({ name, percent }) => [name, percent]),
        [['rain', 50]],
      );

      const [changes, deeds] = [record(blue, 'change'), record(blue, 'deed')];
      const blow = await red.act('slash', id);
      assert.deepEqual([blow.outcome, blow.hits, blow.damage], [Outcome.DONE, 1, 30]);
      assert.equal((await red.act(0, { x: 0.5, y: 0 })).outcome, Outcome.COOLING_DOWN);
      await until(() => changes.length && deeds.length);
      assert.deepEqual([changes, bodyOf(blue).health], [[[blue.self, Trait.HEALTH]], 70]);
      assert.deepEqual(deeds, [
        [{ ability: 0, impact: false, actor: bodyOf(red).id, at: bodyOf(blue).position }],
      ]);

      const refusals = record(red, 'refused');
      await blue.say('Ouch', Scope.MAP);
      assert.equal((await red.say('x'.repeat(513))).outcome, Outcome.INVALID);
      assert.equal((await red.say('x'.repeat(20_000))).outcome, Outcome.INVALID);
      assert(red.send('', 1) && red.send('echo', { list: [1, 'two'] }));
      await until(() => customs.length && refusals.length && chats.length === 2);
      assert.deepEqual(customs, [['echo', { list: [1, 'two'] }]]);
      assert.deepEqual(
        chats.map(([{ name, text }]) => [name, text]),
        [
          ['', 'Welcome'],
          ['Blue', 'Ouch'],
        ],
      );
      await Promise.all([assertExact(red), assertExact(blue)]);
    }));

  it('lets a watcher look around and an admin paint, and a player do neither', () =>
    Server.run({ size: 48, tickets: true, settings: ['chunk.size=8'] }, async (server) => {
      const relay = await server.relay();
      const [player, watcher, admin] = await Promise.all([
        server.join(),
        server.join({ ticket: ticket('watcher') }, relay.address),
        server.join({ ticket: ticket('admin') }),
      ]);
      assert.deepEqual([watcher.role, watcher.self], [Role.WATCHER, undefined]);
      const cell = { x: 44, y: 44 };
      const far = watcher.world.grid.centre(cell);
      watcher.look(far);
      await until(() => watcher.view?.x === far.x && watcher.world.tile(0, cell));
      watcher.frame();

      const patches = record(watcher, 'patch');
      const walls = admin.rights.canvases.findIndex(({ name }) => name === 'walls');
      const cells = { ...cell, width: 2, height: 1 };
      assert.equal((await player.paint(walls, cells, 4)).outcome, Outcome.VETOED);
      assert.equal((await admin.paint(walls, cells, 4 | (1 << 31))).outcome, Outcome.DONE);
      assert.deepEqual((await admin.pick(walls, { ...cells, width: 3 })).gids, [
        2 ** 31 + 4,
        2 ** 31 + 4,
        0,
      ]);
      await until(() => patches.length);
      const [chunk, ...changed] = patches[0] ?? assert.fail();
      assert.deepEqual(changed, [[1], true]);
      assert.deepEqual(chunk.masks.slice(4 * 8 + 3, 4 * 8 + 5), [EMPTY_MASK, FULL_MASK]);

      const refusals = record(player, 'refused');
      player.look(far);
      relay.cut();
      await until(() => refusals.length && watcher.stats.resumes && watcher.view?.y === far.y);
      const [overview, figures, secret] = await Promise.all([
        player.overview(),
        watcher.figures(),
        player.figures(),
      ]);
      assert.deepEqual(
        [overview?.step, overview?.width, overview?.layers.get(0)?.[48 + 1]],
        [1, 48, 1],
      );
      assert.deepEqual([typeof figures?.tickUs, secret], ['number', undefined]);
      await assertExact(watcher);
    }));
}
