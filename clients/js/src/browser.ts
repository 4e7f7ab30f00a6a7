import { join } from './client.js';
import { dialWebSocket, parseAddress } from './transport.js';
import type { Client, Options } from './types.js';

export * from './common.js';

/** Joins the server at a ws:// or wss:// address. Rejects with a `ConnectionError`. */
export async function connect(address: string | URL, options: Options = {}): Promise<Client> {
  return join(dialWebSocket(parseAddress(address, ['ws', 'wss']), WebSocket), options);
}
