// Run by tests/e2e/test_viewer.py, with so many players that the bottom of the map waits its turn.
import assert from 'node:assert/strict';
import { after, before, it } from 'node:test';

import { call, colorAt, joined, onScreen, startBrowser, until } from './rig.js';

const GRASS = '40,120,40';

let browser;
before(async () => (browser = await startBrowser()));
after(() => browser.close());

it('keeps its last frame while it waits for a reloaded map, and then follows the body', async () => {
  const page = await joined(await browser.open('/'));
  const self = () => page.evaluate(() => {
    const { x, y } = window.tileward.client.self ?? {};
    return { x: x / 256, y: y / 256 };
  });
  call('player.teleport', { id: await page.evaluate(() => window.tileward.client.player.id), x: 2.5, y: 36.5 });
  await until(async () => (await self()).y === 36.5);
  await page.evaluate(() => {
    const { client, scene } = window.tileward;
    client.on('reset', () => {
      window.seen = { waited: !client.self };
      client.on('load', () => (window.seen.drewNothing ??= scene.art !== undefined));
    });
  });

  await page.keyboard.down('d');
  call('map.reload', { discard_edits: true });
  await page.waitForFunction(() => window.seen && window.tileward.scene.art && window.tileward.client.self);
  assert.deepEqual(await page.evaluate(() => window.seen), { waited: true, drewNothing: false });

  await until(async () => (await self()).x > 12);
  await page.keyboard.up('d');
  await until(async () => {
    const { x, y } = await self();
    const place = await onScreen(page, x, y);
    return Math.hypot(place.x - 480, place.y - 300) < 3;
  });
  assert.equal(await colorAt(page, 12.5, 33.5), GRASS);
  assert.equal(await page.evaluate(() => window.tileward.client.stats.mismatches), 0);
  assert.deepEqual(browser.errors, []);
});
