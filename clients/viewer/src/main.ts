/** Joins the server that the page came from, and stays until the connection ends for good. */
import { browserTerrainStore, connect, ConnectionError, Reason } from 'tileward';

import { socketAddress, takeVisit } from './address.js';
import { Scene } from './scene/index.js';
import { el } from './ui/dom.js';
import { Door } from './ui/door.js';
import { runViewer } from './viewer.js';

const visit = takeVisit();
const door = new Door(visit);

// An address that differs only in its ticket does not load the page again by itself.
addEventListener('hashchange', () => location.reload());

async function join(): Promise<void> {
  const client = await connect(socketAddress(), { ...visit, terrainStore: browserTerrainStore() });
  client.on('close', ({ reason, text }) => door.showEnding(reason, text));
  addEventListener('pagehide', () => client.close());

  const stage = document.body.appendChild(el('main', 'stage'));
  const scene = await Scene.create(stage, client).catch((error: unknown) => {
    client.close();
    throw error;
  });
  if (client.state === 'closed') return;
  door.close();
  runViewer(client, scene, stage, door);
  Object.assign(window, { tileward: { client, scene } }); // For the browser's console.
}

join().catch((error: unknown) => {
  if (error instanceof ConnectionError) {
    door.showEnding(error.reason, error.message);
  } else {
    door.showEnding(Reason.UNSPECIFIED, String(error), 'The viewer could not start');
    reportError(error);
  }
});
