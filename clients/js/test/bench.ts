// The CPU time of joining, of a message and of a frame, with every entity walking and one in ten
// turning each tick. Prints a Markdown table.
import { create, fromBinary, toBinary } from '@bufbuild/protobuf';

import { draw, fadeOver } from '../src/drawing.js';
import { ServerMessageSchema } from '../src/generated/tileward_pb.js';
import type { Mirror } from '../src/mirror.js';
import { arrival, crowd, type Message } from './crowd.js';
import { seeded } from './harness.js';

const TICKS = 400;
const FRAMES_A_TICK = 3;

function cpuMs(work: () => void): number {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

/** The time to decode a message and apply it. */
function receive(mirror: Mirror, message: Message): number {
  const bytes = toBinary(ServerMessageSchema, create(ServerMessageSchema, message));
  return cpuMs(() => mirror.apply(fromBinary(ServerMessageSchema, bytes)));
}

function printRow(title: string, ...milliseconds: number[]): void {
  console.log(`| ${title} | ${milliseconds.map((ms) => ms.toFixed(2)).join(' | ')} |`);
}

console.log('| In view | TypeScript: joining, ms | A message | `frame()` |\n| --- | --- | --- | --- |');
for (const count of [100, 1000, 10_000]) {
  const random = seeded(1);
  const mirror = await crowd([]);
  const places = Array.from({ length: count }, (): [number, number] => [8000 + random(9000), 8000 + random(16_000)]);
  const joinMs = receive(mirror, arrival(places));
  let [messageMs, frameMs, shown] = [0, 0, mirror.tick];
  for (let tick = 0; tick < TICKS; tick++) {
    const moves = Array.from(
      { length: count / 10 },
      (_, n) => ((n ? 9 : tick % 10) << 4) | (1 + random(8)),
    );
    messageMs += receive(mirror, { advance: 1, deltas: [{ moves }] });
    // It draws ahead of the mirror, against the walls, which is the dearer case.
    for (let frame = 0; frame < FRAMES_A_TICK; frame++, shown += 1 / FRAMES_A_TICK) {
      frameMs += cpuMs(() => {
        const fade = fadeOver(16);
        for (const entity of mirror.entities.values())
          draw(entity, entity, shown + 2, shown + 2 + 1 / FRAMES_A_TICK, fade);
      });
    }
  }
  printRow(`${count.toLocaleString('en')} entities`, joinMs, messageMs / TICKS, frameMs / TICKS / FRAMES_A_TICK);
}

// Marches of 100 steps, of which ten are replaced on each tick.
const MARCHES = 1000;
const EAST = 13;
const mirror = await crowd([]);
const marchOf = (number: number) => {
  const entity = BigInt(1 + (number % MARCHES));
  const steps = [32 + 5 * 256, ...new Array<number>(100).fill(EAST)];
  return { entity, look: { entity }, stretches: [{ start: BigInt(256 * mirror.tick), steps }] };
};
const joinMs = receive(mirror, { deltas: [{ marches: Array.from({ length: MARCHES }, (_, n) => marchOf(n)) }] });
let [messageMs, frameMs] = [0, 0];
for (let tick = 0; tick < TICKS; tick++) {
  const marches = Array.from({ length: 10 }, (_, n) => marchOf(10 * tick + n));
  messageMs += receive(mirror, { advance: 1, deltas: [{ marches }] });
  frameMs += cpuMs(() => mirror.marches.forEach((march) => march.draw(mirror.tick - 0.5)));
}
printRow(`${MARCHES.toLocaleString('en')} marches`, joinMs, messageMs / TICKS, frameMs / TICKS);
console.log();
