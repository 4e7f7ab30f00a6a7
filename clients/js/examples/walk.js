// Joins a server, says hello, and walks east for two tiles or until a wall stops it.
//   node walk.js ws://127.0.0.1:7401 [TICKET]
import { setTimeout as sleep } from 'node:timers/promises';

import { connect } from 'tileward';

const [address, ticket] = process.argv.slice(2);
const client = await connect(address, { name: 'Walker', ticket });
const { world, self } = client;
console.log(`joined ${world.map.name}, with ${world.entities.size} in view`);

client.on('enter', (entity) => console.log(`${entity.name} comes into view`));
client.on('chat', ({ name, text }) => console.log(`${name}: ${text}`));
client.on('drop', ({ text }) => console.log(`${text}; resuming`));
await client.say('Hello!');

const start = self.position;
const goal = start.x + 2 * world.grid.tileUnits;
const lastTick = world.tick + 2 * client.tickRate;
client.steer({ x: 127, y: 0 });
while (self.position.x < goal && world.tick < lastTick && client.state !== 'closed') {
  await sleep(16); // In a browser, requestAnimationFrame.
  client.frame(); // Now draw each of world.entities at world.grid.toScreen(entity).
}
client.steer({ x: 0, y: 0 });

const tiles = (self.position.x - start.x) / world.grid.tileUnits;
console.log(`walked ${tiles.toFixed(1)} tiles east`);
client.close();
