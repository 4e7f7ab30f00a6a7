// Stands between a client and the server, to delay, hold, cut or spoil what passes.
import { once } from 'node:events';
import { createConnection, createServer } from 'node:net';
import type { AddressInfo, Socket } from 'node:net';

export class Relay {
  address = '';
  /** While this is set, a new connection is cut at once. */
  refuses = false;
  /** May change what the server sends. */
  spoil: (bytes: Buffer) => void = () => undefined;
  readonly #sockets = new Set<Socket>();
  readonly #listener = createServer({ noDelay: true });

  /** Half of `delayMs` is added in each direction. */
  static async start(target: string, delayMs: number): Promise<Relay> {
    const { protocol, hostname: host, port } = new URL(target);
    const relay = new Relay();
    relay.#listener.listen(0, '127.0.0.1').on('connection', (client) => {
      const server = createConnection({ host, port: Number(port), noDelay: true });
      server.on('data', (bytes) => relay.spoil(bytes));
      relay.#pipe(client, server, delayMs / 2);
      relay.#pipe(server, client, delayMs / 2);
      if (relay.refuses) relay.cut();
    });
    await once(relay.#listener, 'listening');
    relay.address = `${protocol}//127.0.0.1:${(relay.#listener.address() as AddressInfo).port}`;
    return relay;
  }

  hold(): void {
    for (const socket of this.#sockets) socket.pause();
  }

  release(): void {
    for (const socket of this.#sockets) socket.resume();
  }

  cut(): void {
    for (const socket of this.#sockets) socket.destroy();
    this.#sockets.clear();
  }

  stop(): void {
    this.cut();
    this.#listener.close();
  }

  /** Timers of one length fire in the order that they were set. */
  #pipe(from: Socket, to: Socket, delayMs: number): void {
    this.#sockets.add(from);
    from.on('data', (bytes) => setTimeout(() => to.write(bytes), delayMs));
    from.on('close', () => setTimeout(() => to.end(), delayMs));
    from.on('error', () => undefined); // It closes next.
  }
}
