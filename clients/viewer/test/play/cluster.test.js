// Run by tests/e2e/test_viewer.py. The page's node runs one map, and another node the other.
import assert from 'node:assert/strict';
import { it } from 'node:test';

import { call, startBrowser } from './rig.js';

const { VIEWER_HTTP, NEAR_MAP, FAR_MAP, FAR_HTTP, FAR_CONTROL } = process.env;

/** Waits until the page shows that map from that node, with its image, and returns the player's id. */
async function playing(page, map, host) {
  await page.waitForFunction(([name, address]) => {
    const { client, scene } = window.tileward ?? {};
    return client?.state === 'joined' && client.address === address && client.world.map.name === name &&
      scene.art?.imageOf(client.world.map.tilesets[0].image);
  }, [map, `ws://${host}/`]);
  return page.evaluate(() => window.tileward.client.player.id);
}

it('follows its player from node to node, and outlives the node that served it', async (test) => {
  const browser = await startBrowser();
  test.after(() => browser.close());
  const page = await browser.open(`/?map=${FAR_MAP}`);
  const id = await playing(page, FAR_MAP, FAR_HTTP);

  call('player.move', { id, to: NEAR_MAP }, FAR_CONTROL);
  assert.equal(await playing(page, NEAR_MAP, VIEWER_HTTP), id);
  assert.deepEqual(browser.errors, []);

  call('drain');
  assert.equal(await playing(page, NEAR_MAP, FAR_HTTP), id);
  assert.equal(await page.evaluate(() => window.tileward.client.stats.mismatches), 0);
});
