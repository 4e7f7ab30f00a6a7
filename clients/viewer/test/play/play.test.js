// Run by tests/e2e/test_viewer.py, which describes the maps. Each test goes on from the one before.
import assert from 'node:assert/strict';
import { after, afterEach, before, describe, it } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';

import { call, colorAt, joined, onScreen, startBrowser, startWire, ticket, until } from './rig.js';

const DELAY_MS = 150;
const MARKUP = '<img src=x onerror=alert(1)>';
const [GRASS, PAINT] = ['40,120,40', '250,0,250'];

const selfOf = (page) => page.evaluate(() => {
  const { self, player, stats } = window.tileward.client;
  const { id, x, y, width, position } = self;
  return { id, x, y, width, position, player: player.id, ...stats };
});
const tileAt = (x, y) => call('tile.get', { map: 'field', layer: 'ground', x, y }).gid;
const shown = (page, text) => page.getByText(text).filter({ visible: true }).first().waitFor();

/** Waits for the camera too. */
async function put(page, x, y) {
  call('player.teleport', { id: (await selfOf(page)).player, x, y });
  await until(async () => {
    const place = await onScreen(page, x, y);
    return Math.hypot(place.x - 480, place.y - 300) < 3;
  });
}

async function hold(page, key, wait) {
  await page.keyboard.down(key);
  await wait();
  await page.keyboard.up(key);
}

async function click(page, x, y) {
  const place = await onScreen(page, x, y);
  await page.mouse.click(place.x, place.y);
}

describe('the viewer', () => {
  let browser, wire, guest, admin;

  before(async () => {
    [browser, wire] = await Promise.all([startBrowser(), startWire(DELAY_MS)]);
    guest = await joined(await browser.open('/', wire.address));
  });
  afterEach(() => assert.deepEqual(browser.errors.splice(0), []));
  after(() => browser.close());

  it('joins, and shows what the rules say there is to do', async () => {
    await guest.getByLabel('You').getByText(/^guest-\d+$/).waitFor();
    await shown(guest, '<u>Brief</u>');
    await guest.getByRole('button', { name: '<u>Stand</u> there' }).click();
    await until(async () => (await selfOf(guest)).position.y === 14.5 * 256);
    assert.equal(await guest.getByLabel('Objectives').getByRole('button').count(), 1);
  });

  it('is never corrected in plain walking, with delay', async () => {
    // A stall of the machine makes an input late, which is rightly corrected. So a walk may be
    // tried again; but one of them must be clean from end to end, which a wrong prediction never is.
    const counts = [];
    while (counts.at(-1) !== 0) {
      assert.ok(counts.length < 12, `corrections in each walk: ${counts}`);
      await put(guest, 10.5, 10.5);
      const before = await selfOf(guest);
      for (const key of 'dsawdsds') await hold(guest, key, () => sleep(200));
      await until(async () => {
        const { x, y, position } = await selfOf(guest);
        return x === position.x && y === position.y;
      });
      const after = await selfOf(guest);
      assert.ok(after.x > before.x || after.y > before.y);
      counts.push(after.corrections - before.corrections);
    }
    assert.ok(await guest.evaluate(() => window.tileward.client.roundTripMs) >= DELAY_MS - 2);
  });

  it('walks into a wall and is stopped', async () => {
    await put(guest, 18.5, 10.5);
    const { id, width } = await selfOf(guest);
    const stop = 20 * 256 - Math.floor(width / 2);
    await hold(guest, 'ArrowRight', async () => {
      await until(async () => (await selfOf(guest)).position.x === stop);
      await sleep(400);
      assert.equal((await selfOf(guest)).x, stop);
    });
    assert.equal(call('entity.get', { map: 'field', id }).x * 256, stop);
  });

  it('sees a second player move, who goes where it clicks', async () => {
    admin = await joined(await browser.open(`/#ticket=${ticket('ada', '--role', 'admin', '--name', MARKUP)}`));
    assert.equal(new URL(admin.url()).hash, '');
    await Promise.all([put(guest, 10.5, 10.5), put(admin, 12.5, 10.5)]);
    await until(async () => await colorAt(guest, 12.5, 10.5) !== GRASS);
    assert.equal(await colorAt(guest, 7.5, 10.5), GRASS);
    await click(admin, 7.5, 10.5);
    await until(async () => await colorAt(guest, 7.5, 10.5) !== GRASS && await colorAt(guest, 12.5, 10.5) === GRASS);
  });

  it('keeps names and chat as text', async () => {
    await admin.keyboard.press('Enter');
    await admin.keyboard.insertText('<u>wasd</u> &amp;');
    await admin.keyboard.press('Enter');
    await shown(guest, `${MARKUP}: <u>wasd</u> &amp;`);
    for (const [scope, heard] of [['Guild', 'You are in no guild.'], ['Map', '[Map] guest-']]) {
      await guest.getByLabel('Who hears').selectOption(scope);
      await guest.keyboard.insertText('hello');
      await guest.keyboard.press('Enter');
      await shown(guest, heard);
    }
    await click(guest, 7.5, 10.5);
    await guest.getByLabel('Target').getByText(MARKUP).waitFor();
    call('broadcast', { text: '<u>Notice</u>' });
    await shown(guest, '<u>Notice</u>');
    for (const page of [guest, admin]) assert.equal(await page.locator('.hud :is(img, u)').count(), 0);
  });

  it('sees a painted tile arrive, which an admin may pick and erase', async () => {
    await put(admin, 8.5, 10.5);
    await admin.keyboard.press('e');
    await admin.getByLabel('Tile 3').click();
    await click(admin, 10.5, 12.5);
    await until(async () => await colorAt(guest, 10.5, 12.5) === PAINT);

    await admin.getByRole('button', { name: 'Pick' }).click();
    await click(admin, 11.5, 12.5);
    await admin.getByRole('button', { name: 'Tile 1', pressed: true }).waitFor();

    await admin.getByRole('button', { name: 'Erase' }).click();
    const [from, to] = [await onScreen(admin, 9.5, 8.5), await onScreen(admin, 12.5, 8.5)];
    await admin.mouse.move(from.x, from.y);
    await admin.mouse.down();
    await admin.mouse.move(to.x, to.y);
    await admin.mouse.up();
    await until(() => tileAt(12, 8) === 0);
    assert.deepEqual([8, 9, 10, 11, 13].map((x) => tileAt(x, 8)), [1, 0, 0, 0, 1]);
  });

  it('draws its overlays, and gives the tick time', async () => {
    await admin.keyboard.press('e');
    await admin.keyboard.press('o');
    for (const box of await admin.getByRole('checkbox').all()) await box.dispatchEvent('click');
    await shown(admin, 'Mean tick');
    await admin.close();
  });

  it('lets nobody else paint', async () => {
    assert.equal(await guest.getByRole('button', { name: 'Edit tiles' }).count(), 0);
    const { reason } = await guest.evaluate(() => window.tileward.client.paint(0, { x: 5, y: 5, width: 1, height: 1 }, 3));
    assert.match(reason, /admin/);
    assert.equal(tileAt(5, 5), 1);
  });

  it('resumes after a cut connection', async () => {
    const before = await selfOf(guest);
    const mend = wire.cut();
    await shown(guest, 'Resuming…');
    call('tile.set', { map: 'field', layer: 'ground', x: 11, y: 12, gid: 3 });
    mend();
    await until(async () => await colorAt(guest, 11.5, 12.5) === PAINT);
    await shown(guest, '<u>Stand</u> there');
    await hold(guest, 'w', () => until(async () => (await selfOf(guest)).position.y < before.y));
    const after = await selfOf(guest);
    assert.deepEqual([after.id, after.resumes, after.mismatches], [before.id, before.resumes + 1, 0]);
  });

  it('fights, says why it cannot, dies and comes back', async () => {
    await put(guest, 10.5, 10.5);
    call('entity.spawn', { map: 'field', kind: 'dummy', x: 16.5, y: 10.5 });
    await until(async () => {
      await guest.keyboard.press('t');
      return guest.getByLabel('Target').getByText('Dummy').isVisible();
    });
    const refused = (text) => guest.locator('.banner.refusal', { hasText: text }).waitFor({ state: 'attached' });
    await guest.keyboard.press('1');
    await refused('too far away');
    await put(guest, 15.5, 10.5);
    await guest.keyboard.press('1');
    await shown(guest, '45 / 50');
    await guest.locator('.wait', { hasText: /^[56]\d\d$/ }).waitFor();

    const { id } = await selfOf(guest);
    call('combat.kill', { map: 'field', id });
    await shown(guest, 'You have fallen');
    call('combat.revive', { map: 'field', id });
    await guest.getByText('You have fallen').waitFor({ state: 'hidden' });
  });

  const moveTo = async (map) => {
    call('player.move', { id: (await selfOf(guest)).player, to: map });
    await shown(guest, `${map} ·`);
  };

  it('walks the way that the key points on an isometric map', async () => {
    await moveTo('diamond');
    const before = (await selfOf(guest)).position;
    await hold(guest, 'w', () => until(async () => (await selfOf(guest)).position.y < before.y));
    const after = (await selfOf(guest)).position;
    assert.equal(after.x - before.x, after.y - before.y); // Up the screen is back along both axes.
  });

  it('jumps in side view', async () => {
    await moveTo('cliff');
    const height = async () => 30 - (await selfOf(guest)).position.y / 256;
    call('player.teleport', { id: (await selfOf(guest)).player, x: 10.5, y: 29.5 });
    await until(async () => await height() < 1);
    await until(async () => {
      await guest.keyboard.press('Space');
      return await height() > 1.5;
    });
  });

  it('says why it was sent away, and takes a ticket to watch with', async () => {
    call('player.kick', { id: (await selfOf(guest)).player, reason: '<u>Out</u>' });
    await shown(guest, '<u>Out</u>');
    await guest.getByLabel('Ticket').fill(ticket('eve', '--role', 'watcher'));
    await Promise.all([guest.waitForEvent('load'), guest.keyboard.press('Enter')]);
    await joined(guest);
    assert.ok(await guest.getByLabel('You').isHidden());
    const view = () => guest.evaluate(() => window.tileward.client.view.x);
    const before = await view();
    await hold(guest, 'd', () => until(async () => await view() > before + 512));
  });
});
