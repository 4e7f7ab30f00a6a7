import { join } from './client.js';
import { dialWebSocket, parseAddresses } from './transport.js';
import type { Addresses } from './transport.js';
import type { Client, Options } from './types.js';

export * from './common.js';

/** Joins the server at a ws:// or wss:// address, or at any of several. Rejects with a `ConnectionError`. */
export async function connect(addresses: Addresses, options: Options = {}): Promise<Client> {
  return join(dialWebSocket(WebSocket), parseAddresses(addresses, ['ws', 'wss']), options);
}
