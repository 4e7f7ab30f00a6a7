import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';

import { buildSync } from 'esbuild';

const { outputFiles: [{ text }] } = buildSync({
  entryPoints: [fileURLToPath(new URL('../../src/editor/strokes.ts', import.meta.url))], write: false,
});
const { Strokes } = await import(`data:text/javascript,${encodeURIComponent(text)}`);

function paint(dabs) {
  const gids = new Map();
  for (const { canvas, gid, cells: { x, y, width, height } } of dabs) {
    for (let i = 0; i < width * height; i++) gids.set(`${canvas}:${x + i % width},${y + Math.floor(i / width)}`, gid);
  }
  return gids;
}

test('what is sent paints the same as the dabs one by one, in fewer messages', (t) => {
  const timers = [];
  t.mock.method(globalThis, 'setTimeout', (action) => timers.push(action));
  for (let seed = 1; seed <= 50; seed++) {
    let state = seed;
    const below = (limit) => (state = state * 48271 % 0x7fffffff) % limit;
    const [dabs, sent] = [[], []];
    const strokes = new Strokes((dab) => sent.push(structuredClone(dab)));
    let [x, y, canvas, gid, side] = [0, 0, 0, 1, 5];
    for (let step = 0; step < 400; step++) {
      if (step > 80 && below(15) === 0) [canvas, gid, side] = [below(2), below(3), 1 + 2 * below(3)];
      // It starts with a straight run that is too long for one message.
      [x, y] = step < 80 ? [x + 1, y] : [x + below(3) - 1, y + below(3) - 1];
      dabs.push({ canvas, gid, cells: { x, y, width: side, height: side } });
      strokes.add(dabs.at(-1));
      if (step > 80 && below(4) === 0) timers.shift()();
    }
    while (timers.length > 0) timers.shift()();
    assert.deepEqual(paint(sent), paint(dabs), `seed ${seed}`);
    assert.ok(sent.length < dabs.length - 70, `seed ${seed}`);
    assert.ok(sent.every(({ cells }) => cells.width * cells.height < 256), `seed ${seed}`);
  }
});
