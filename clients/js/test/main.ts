// Most of these tests wait for ticks, so they run side by side.
import { describe } from 'node:test';

import { browser } from './browser.js';
import { connection } from './connection.js';
import { movement } from './movement.js';
import { parts } from './parts.js';
import { strategy } from './strategy.js';
import { tether } from './tether.js';
import { vectors } from './vectors.js';
import { world } from './world.js';

describe('the client', { concurrency: 8 }, () => {
  for (const add of [parts, vectors, browser, tether, connection, world, movement, strategy]) add();
});
