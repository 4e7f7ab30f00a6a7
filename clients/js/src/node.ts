import { createConnection } from 'node:net';

import NodeWebSocket from 'ws';

import { join } from './client.js';
import { dialWebSocket, parseAddress } from './transport.js';
import type { Dial } from './transport.js';
import type { Client, Options } from './types.js';

export * from './common.js';

const GAME_PORT = 7400;

function dialTcp({ hostname, port }: URL): Dial {
  return (events) => {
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
}

/** Joins the server at a ws://, wss:// or tcp:// address. Rejects with a `ConnectionError`. */
export async function connect(address: string | URL, options: Options = {}): Promise<Client> {
  const url = parseAddress(address, ['ws', 'wss', 'tcp']);
  const Socket = NodeWebSocket as unknown as typeof WebSocket;
  return join(url.protocol === 'tcp:' ? dialTcp(url) : dialWebSocket(url, Socket), options);
}
