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

export type Dial = (events: TransportEvents) => Transport;

export function dialWebSocket(url: URL, Socket: typeof WebSocket): Dial {
  return (events) => {
    const socket = new Socket(url);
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

/** Throws unless `address` has one of these schemes. */
export function parseAddress(address: string | URL, schemes: string[]): URL {
  if (schemes.some((scheme) => String(address).startsWith(`${scheme}://`))) return new URL(address);
  const starts = schemes.map((scheme) => `${scheme}://`).join(' or ');
  throw new TypeError(`the address "${String(address)}" must start with ${starts}`);
}
