// browser.js FOLDER URL: builds page.ts into the folder that the server at URL serves, and opens it.
// Each line of input is an expression in JSON, and is answered with its value and the page's errors.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

import { build } from 'esbuild';
import { chromium } from 'playwright-core';

const [folder, url] = process.argv.slice(2);
await build({ entryPoints: [fileURLToPath(new URL('page.ts', import.meta.url))], outdir: folder, bundle: true });
writeFileSync(
  join(folder, 'index.html'),
  '<!doctype html><link rel="icon" href="data:,"><body style="margin: 0"><script src="page.js"></script>',
);

const found = execFileSync('sh', ['-c', 'command -v "$0"', process.env.CHROMIUM ?? 'chromium'], { encoding: 'utf8' });
const browser = await chromium.launch({ executablePath: found.trim(), args: ['--enable-unsafe-swiftshader'] });
const page = await browser.newPage();
const errors = [];
page.on('pageerror', (error) => errors.push(error.stack));
page.on('console', (message) => {
  // An image may be missing on purpose, and reading the canvas back is slow on purpose.
  const isExpected = /status of 404|ReadPixels/.test(message.text());
  if (['error', 'warning'].includes(message.type()) && !isExpected) errors.push(message.text());
});
await page.goto(url, { timeout: 120_000 });

for await (const line of createInterface({ input: process.stdin })) {
  const value = await page.evaluate(JSON.parse(line)).catch((error) => void errors.push(error.stack));
  console.log(JSON.stringify({ value: value ?? null, errors: errors.splice(0) }));
}
await browser.close();
