/** Joins the server that the page came from, and stays until the connection ends for good. */
import { browserTerrainStore, connect, ConnectionError, Reason } from 'tileward';

import { socketAddress, takeVisit } from './ui/address.js';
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

  try {
    await runViewer(client, door);
  } catch (error) {
    client.close();
    throw error;
  }
  if (client.state !== 'closed') door.close();
}

join().catch((error: unknown) => {
  if (error instanceof ConnectionError) {
    door.showEnding(error.reason, error.message);
  } else {
    door.showEnding(Reason.UNSPECIFIED, String(error), 'The viewer could not start');
    reportError(error);
  }
});
