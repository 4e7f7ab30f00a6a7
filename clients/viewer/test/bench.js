// bench.js HOST:PORT SECONDS: opens the viewer at that address, and prints what it costs as JSON.
// Times are the CPU's, in the page's scripts. A frame's includes the messages that came before it.
import { setTimeout as sleep } from 'node:timers/promises';

import { joined, launch } from './play/rig.js';

const JOINING_MS = 2000;

const [host, seconds] = process.argv.slice(2);
const browser = await launch();
const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
const session = await page.context().newCDPSession(page);
await session.send('Performance.enable', { timeDomain: 'threadTicks' });

async function sample() {
  const frames = await page.evaluate(() => window.framesDrawn);
  const { metrics } = await session.send('Performance.getMetrics');
  return { frames, scriptMs: 1000 * metrics.find(({ name }) => name === 'ScriptDuration').value, atMs: performance.now() };
}

await page.addInitScript(() => {
  window.framesDrawn = 0;
  const count = () => requestAnimationFrame(() => count(window.framesDrawn++));
  count();
});
await page.goto(`http://${host}/`);
await joined(page);
await sleep(JOINING_MS);
const first = await sample();
await sleep(1000 * Number(seconds));
const last = await sample();
await browser.close();

const frames = last.frames - first.frames;
console.log(JSON.stringify({
  frameMs: (last.scriptMs - first.scriptMs) / frames,
  framesPerSecond: (1000 * frames) / (last.atMs - first.atMs),
}));
