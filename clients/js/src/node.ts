import { createConnection } from 'node:net';

import NodeWebSocket from 'ws';

import { join } from './client.js';
import { dialWebSocket, parseAddresses } from './transport.js';
import type { Addresses, Dial } from './transport.js';
import type { Client, Options } from './types.js';

export * from './common.js';

const GAME_PORT = 7400;

const dialTcp: Dial = ({ hostname, port }, events) => {
  const host = hostname.replace(/^\[|\]$/g, '');
  const socket = createConnection({ host, port: Number(port || GAME_PORT), noDelay: true })
    .on('connect', () => events.open())
    .on('data', (bytes) => events.data(bytes))
    .on('error', (error: NodeJS.ErrnoException) =>
      events.close(error.message || String(error.code)),
    )
    .on('close', () => events.close('the connection was closed'));
  return {
    send: (bytes) => socket.write(bytes),
    // Ending lets the last words out, but must not keep the program alive.
    close: () => (socket.connecting ? socket.destroy() : socket.end().unref()),
  };
};

const dialUrl = dialWebSocket(NodeWebSocket as unknown as typeof WebSocket);
const dial: Dial = (address, events) =>
  (address.protocol === 'tcp:' ? dialTcp : dialUrl)(address, events);

/**
 * Joins the server at a ws://, wss:// or tcp:// address, or at any of several. Rejects with a
 * `ConnectionError`.
 */
export async function connect(addresses: Addresses, options: Options = {}): Promise<Client> {
  return join(dial, parseAddresses(addresses, ['ws', 'wss', 'tcp']), options);
}
