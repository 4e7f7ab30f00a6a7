import { describe } from './errors.js';

/** A stream of bytes to the server. Nothing may be sent until it has opened. */
export interface Transport {
  send(bytes: Uint8Array): void;
  close(): void;
}

export interface TransportEvents {
  open(): void;
  data(bytes: Uint8Array): void;
  /** It broke or could not be opened. This may come more than once. */
  close(cause: string): void;
}

export type Dial = (address: URL, events: TransportEvents) => Transport;

export function dialWebSocket(Socket: typeof WebSocket): Dial {
  return (address, events) => {
    let socket: WebSocket;
    try {
      socket = new Socket(address);
    } catch (error) {
      // As when the page is not allowed to go there.
      queueMicrotask(() => events.close(describe(error)));
      return { send: () => undefined, close: () => undefined };
    }
    socket.binaryType = 'arraybuffer';
    socket.onopen = () => events.open();
    socket.onmessage = ({ data }: MessageEvent<unknown>) => {
      if (data instanceof ArrayBuffer) events.data(new Uint8Array(data));
      else events.close('the server sent text');
    };
    // Only Node says why.
    socket.onerror = (event) =>
      events.close('message' in event ? String(event.message) : 'the connection failed');
    socket.onclose = () => events.close('the connection was closed');
    return socket;
  };
}

function parseAddress(address: string | URL, schemes: string[]): URL {
  if (schemes.some((scheme) => String(address).startsWith(`${scheme}://`))) return new URL(address);
  const starts = schemes.map((scheme) => `${scheme}://`).join(' or ');
  throw new TypeError(`the address "${String(address)}" must start with ${starts}`);
}

export type Addresses = string | URL | readonly (string | URL)[];

/** Throws unless there is at least one, and each has one of these schemes. */
export function parseAddresses(addresses: Addresses, schemes: string[]): [URL, ...URL[]] {
  const [first, ...rest] = [addresses].flat().map((address) => parseAddress(address, schemes));
  if (!first) throw new TypeError('there is no address to connect to');
  return [first, ...rest];
}
