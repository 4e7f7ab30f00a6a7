// The browser, the daemon that tests/e2e/test_viewer.py has started, and the wire between them.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createConnection, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

import { chromium } from 'playwright-core';

const PATIENCE_MS = 60_000;
const { TILEWARD, VIEWER_CONTROL, VIEWER_HTTP, CHROMIUM = 'chromium' } = process.env;

const run = (program, ...words) => execFileSync(program, words, { encoding: 'utf8' }).trim();

export function call(method, params = {}, control = VIEWER_CONTROL) {
  const words = Object.entries(params).map(([name, value]) => `${name}=${value}`);
  return JSON.parse(run(TILEWARD, 'ctl', '--control', control, '--json', method, ...words));
}

export function ticket(account, ...options) {
  return run(TILEWARD, 'token', account, ...options);
}

export async function until(condition) {
  const deadline = Date.now() + PATIENCE_MS;
  while (!await condition()) {
    assert.ok(Date.now() < deadline, `gave up waiting for ${condition}`);
    await sleep(30);
  }
}

/** Passes connections on to the daemon, late, until they are cut. */
export async function startWire(roundTripMs) {
  const { hostname, port } = new URL(`http://${VIEWER_HTTP}`);
  const sockets = new Set();
  const later = (action) => setTimeout(action, roundTripMs / 2);
  let mended = Promise.resolve();
  const server = createServer(async (near) => {
    near.on('error', () => near.destroy());
    await mended;
    const far = createConnection(Number(port), hostname).on('error', () => far.destroy());
    for (const [from, to] of [[near, far], [far, near]]) {
      sockets.add(from.setNoDelay());
      from.on('data', (bytes) => later(() => to.write(bytes)));
      from.on('close', () => later(() => to.end()));
    }
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return {
    address: `127.0.0.1:${server.address().port}`,
    /** New connections wait until the function that this returns is called. */
    cut() {
      let mend;
      mended = new Promise((resolve) => (mend = resolve));
      for (const socket of sockets) socket.destroy();
      return mend;
    },
  };
}

export function launch() {
  return chromium.launch({
    executablePath: run('sh', '-c', 'command -v "$0"', CHROMIUM),
    args: ['--enable-unsafe-swiftshader'],
  });
}

export async function startBrowser() {
  const browser = await launch();
  const errors = [];
  return {
    errors,
    close: () => browser.close(),
    async open(path, host = VIEWER_HTTP) {
      const page = await browser.newPage({ viewport: { width: 960, height: 600 }, deviceScaleFactor: 0.5 });
      page.setDefaultTimeout(PATIENCE_MS);
      page.on('pageerror', (error) => errors.push(error.stack));
      page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
      // Frames are drawn in software, and would take all the time that the daemon needs.
      await page.addInitScript(() => {
        const request = window.requestAnimationFrame;
        window.requestAnimationFrame = (draw) => setTimeout(() => request(draw), 120);
      });
      await page.goto(`http://${host}${path}`);
      return page;
    },
  };
}

export async function joined(page) {
  await page.waitForFunction(() => window.tileward?.scene.art);
  return page;
}

/** Where a position in tiles is on screen. */
export function onScreen(page, x, y) {
  return page.evaluate((place) => window.tileward.scene.toScreen(place), { x: 256 * x, y: 256 * y });
}

/** The red, green and blue that are drawn at a position in tiles. */
export function colorAt(page, x, y) {
  return page.evaluate((place) => {
    const { scene } = window.tileward;
    const context = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
    scene.draw(performance.now()); // A WebGL canvas can be read only in the task that drew it.
    const { x, y } = scene.toScreen(place);
    context.drawImage(document.querySelector('.stage canvas'), -Math.round(x * devicePixelRatio), -Math.round(y * devicePixelRatio));
    return context.getImageData(0, 0, 1, 1).data.slice(0, 3).join();
  }, { x: 256 * x, y: 256 * y });
}
