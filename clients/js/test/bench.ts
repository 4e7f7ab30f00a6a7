// The CPU time of a frame and of a message, with every entity walking and one in ten turning each tick.
import { create, fromBinary, toBinary } from '@bufbuild/protobuf';

import { draw, fadeOver } from '../src/drawing.js';
import { ServerMessageSchema } from '../src/generated/tileward_pb.js';
import { apply, crowd } from './crowd.js';
import { seeded } from './harness.js';

const TICKS = 1000;
const FRAMES_A_TICK = 3;

function cpuMs(work: () => void): number {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

for (const count of [1000, 5000]) {
  const random = seeded(1);
  const mirror = await crowd(
    Array.from({ length: count }, () => [8000 + random(9000), 8000 + random(16_000)]),
  );
  let [messageMs, frameMs, shown] = [0, 0, mirror.tick];
  for (let tick = 0; tick < TICKS; tick++) {
    const moves = Array.from(
      { length: count / 10 },
      (_, n) => ((n ? 9 : tick % 10) << 4) | (1 + random(8)),
    );
    const bytes = toBinary(
      ServerMessageSchema,
      create(ServerMessageSchema, { advance: 1, deltas: [{ moves }] }),
    );
    messageMs += cpuMs(() => mirror.apply(fromBinary(ServerMessageSchema, bytes)));
    // It draws ahead of the mirror, against the walls, which is the dearer case.
    for (let frame = 0; frame < FRAMES_A_TICK; frame++, shown += 1 / FRAMES_A_TICK) {
      frameMs += cpuMs(() => {
        const fade = fadeOver(16);
        for (const entity of mirror.entities.values())
          draw(entity, entity, shown + 2, shown + 2 + 1 / FRAMES_A_TICK, fade);
      });
    }
  }
  console.log(
    `${count} entities: ${(frameMs / TICKS / FRAMES_A_TICK).toFixed(2)} ms a frame, ${(messageMs / TICKS).toFixed(2)} ms a message`,
  );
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
apply(mirror, { deltas: [{ marches: Array.from({ length: MARCHES }, (_, n) => marchOf(n)) }] });
let [messageMs, frameMs] = [0, 0];
for (let tick = 0; tick < TICKS; tick++) {
  const marches = Array.from({ length: 10 }, (_, n) => marchOf(10 * tick + n));
  const message = create(ServerMessageSchema, { advance: 1, deltas: [{ marches }] });
  const bytes = toBinary(ServerMessageSchema, message);
  messageMs += cpuMs(() => mirror.apply(fromBinary(ServerMessageSchema, bytes)));
  frameMs += cpuMs(() => mirror.marches.forEach((march) => march.draw(mirror.tick - 0.5)));
}
console.log(
  `${MARCHES} marches: ${(frameMs / TICKS).toFixed(2)} ms a frame, ${(messageMs / TICKS).toFixed(2)} ms a message`,
);
