// Run by tests/e2e/test_viewer.py, against maps/conquest. Each test goes on from the one before.
import assert from 'node:assert/strict';
import { after, afterEach, before, describe, it } from 'node:test';

import { call, colorAt, joined, onScreen, startBrowser, until } from './rig.js';

const MIDDLE = { x: 480, y: 300 };

describe('the viewer, as a commander', () => {
  let browser, page, player, city, army;

  /** In the blocks of 256 units that the rig takes. */
  const placeOf = (cell) => page.evaluate((at) => {
    const { x, y } = window.tileward.client.world.grid.centre(at);
    return [x / 256, y / 256];
  }, cell);
  /** Brings it to the middle of the screen, clear of the panels. */
  const lookAt = (cell) => page.evaluate((at) => window.tileward.scene.lookAt(window.tileward.client.world.grid.centre(at)), cell);
  const click = async (cell, options) => {
    await lookAt(cell);
    await page.mouse.click(MIDDLE.x, MIDDLE.y, options);
  };
  const colorOf = async (cell) => (await colorAt(page, ...await placeOf(cell))).split(',').map(Number);
  const brightnessOf = async (cell) => (await colorOf(cell)).reduce((sum, part) => sum + part);
  const camera = () => call('camera.get', { player });
  const offered = () => page.getByLabel('Orders').getByRole('button').evaluateAll((all) => all.map((each) => each.firstChild.textContent));

  /** A cell with room around it, which can be marched to and is over so many columns from the city. */
  function siteAt(columns) {
    for (let x = city.x + columns; ; x += Math.sign(columns)) {
      const site = call('building.find_site', { kind: 'fortress', x, y: city.y, within: 1, spacing: 3 });
      if (site && call('march.plan', { ...city, to_x: site.x, to_y: site.y })) return site;
      assert.ok(Math.abs(x - city.x) < 24, `no site near ${city.x},${city.y}`);
    }
  }

  before(async () => {
    browser = await startBrowser();
    page = await joined(await browser.open('/'));
    player = call('player.list')[0].id;
  });
  afterEach(() => assert.deepEqual(browser.errors.splice(0), []));
  after(() => browser.close());

  it('lists what the player owns, and starts where the rules put the camera', async () => {
    await until(async () => await page.getByLabel('Holdings').getByRole('listitem').count() === 4);
    const [{ x, y }] = call('entity.list', { kind: 'city' });
    city = { x: Math.floor(x), y: Math.floor(y) };
    army = call('entity.list', { kind: 'army' }).find(({ name }) => name === 'Army 1').id;
    const place = await onScreen(page, ...await placeOf(city));
    assert.ok(Math.hypot(place.x - MIDDLE.x, place.y - MIDDLE.y) < 32);
  });

  it('marches where it is told, lifts the fog there, and is recalled', async () => {
    const goal = siteAt(7);
    const beside = { x: goal.x + 2, y: goal.y };
    await page.keyboard.press('1');
    await lookAt(goal);
    await page.waitForFunction((cell) => window.tileward.client.world.tile(0, cell), beside);
    const fogged = await brightnessOf(beside);
    await click(goal, { button: 'right' });
    await until(async () => await brightnessOf(beside) > 1.3 * fogged && !call('march.get', { id: army }));

    call('march.start', { id: army, ...siteAt(-4), speed: 0.1 });
    await page.getByLabel('Holdings').getByRole('button', { name: /^Army.*\d:\d\d$/ }).click();
    await page.getByRole('button', { name: 'Recall' }).click();
    await page.waitForFunction(([id, { x, y }]) => {
      const { position, steps } = window.tileward.client.world.holdings.get(id);
      const end = steps.at(-1)?.to ?? window.tileward.client.world.grid.cellAt(position);
      return end.x === x && end.y === y;
    }, [army, goal]);
    await page.keyboard.press('Escape');
  });

  it("offers the rules' orders, and colours the land that they win", async () => {
    const site = siteAt(-4);
    await click(site);
    assert.deepEqual(await offered(), ['Found the fortress', 'March here']);
    const beside = { x: site.x - 3, y: site.y };
    await page.getByRole('button', { name: 'Found the fortress' }).click();
    const owned = (expected) => page.waitForFunction(([cell, is]) => Boolean(window.tileward.client.world.owner(cell)) === is, [beside, expected]);
    await owned(true);
    call('territory.release', beside);
    await owned(false);
    await page.evaluate(() => [1, 2, 3].forEach(() => window.tileward.scene.draw(performance.now()))); // Chunks are painted a few at a time.
    const [, , blue] = await colorOf(beside);
    call('territory.claim', { guild: 'Ember', ...beside });
    await until(async () => (await colorOf(beside))[2] > blue + 5); // The first guild is blue.
  });

  it('pans with a drag', async () => {
    await lookAt(city);
    await until(() => Math.floor(camera().x) === city.x);
    const before = camera();
    await page.mouse.move(600, 400);
    await page.mouse.down();
    await page.mouse.move(400, 400);
    await page.mouse.up();
    await until(() => camera().x > before.x + 4);
    assert.ok(await page.getByLabel('Orders').isHidden());
  });

  it('zooms out to the political map, where a landmark can be attacked', async () => {
    await page.mouse.move(MIDDLE.x, MIDDLE.y);
    await page.mouse.wheel(0, 2000);
    await until(() => camera().zoomed_out);
    const [{ id, x, y }] = call('entity.list', { kind: 'shrine' });
    const shrine = { x: Math.floor(x), y: Math.floor(y) };
    await page.getByRole('button', { name: 'Take the shrine' }).click();
    await page.waitForFunction(([entity, middle]) => window.tileward.scene.entityAt(middle) === entity, [id, MIDDLE]);
    await click(shrine);
    assert.deepEqual(await offered(), ['Attack', 'Rally', 'March here']);
    await page.getByRole('button', { name: 'Attack' }).click();
    await page.locator('.banner.refusal', { hasText: /land|way/ }).waitFor({ state: 'attached' });
  });

  it('zooms back in with two fingers', async () => {
    const session = await page.context().newCDPSession(page);
    const touch = (type, ...spreads) => session.send('Input.dispatchTouchEvent', {
      type, touchPoints: spreads.map((spread, id) => ({ id, x: MIDDLE.x + spread, y: MIDDLE.y })),
    });
    await touch('touchStart', -20, 20);
    await touch('touchMove', -200, 200);
    await touch('touchEnd');
    await until(() => !camera().zoomed_out);
    const { checks } = await page.evaluate(() => window.tileward.client.stats);
    await page.waitForFunction((least) => window.tileward.client.stats.checks > least, checks);
    assert.equal(await page.evaluate(() => window.tileward.client.stats.mismatches), 0);
  });
});
