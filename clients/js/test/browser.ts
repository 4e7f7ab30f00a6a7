import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { it } from 'node:test';

import { build } from 'esbuild';
import { chromium } from 'playwright-core';

import { PATIENCE_MS, Server } from './harness.js';

export function browser(): void {
  it('joins from a browser, which keeps its terrain between visits', async () => {
    const site = mkdtempSync(join(tmpdir(), 'tileward-'));
    writeFileSync(join(site, 'index.html'), '<!doctype html><title>Test</title>');
    await build({
      stdin: { contents: "export * from 'tileward'", resolveDir: '.' },
      bundle: true,
      format: 'esm',
      outfile: join(site, 'tileward.js'),
      tsconfigRaw: {},
    });
    const program = await chromium.launch({
      executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium',
    });
    try {
      await Server.run({ settings: [`http.viewer=${site}`] }, async (server) => {
        const page = await program.newPage();
        const visit = async () => {
          await page.goto(server.ws.replace('ws:', 'http:'), { timeout: PATIENCE_MS });
          return page.evaluate(
            async ([path, timeoutMs]) => {
              const { connect, browserTerrainStore } = (await import(
                path
              )) as typeof import('../src/browser.js');
              const client = await connect(`ws://${location.host}`, {
                terrainStore: browserTerrainStore(),
                timeoutMs,
              });
              client.close();
              await browserTerrainStore().load(); // It waits for the writes before it.
              return [client.stats.terrainsSent, client.world.tile(0, { x: 1, y: 0 })];
            },
            ['/tileward.js', PATIENCE_MS] as const,
          );
        };
        assert.deepEqual(
          [await visit(), await visit()],
          [
            [1, 2],
            [0, 2],
          ],
        );
      });
    } finally {
      await program.close();
      rmSync(site, { recursive: true });
    }
  });
}
