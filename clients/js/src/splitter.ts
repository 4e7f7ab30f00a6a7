const MAX_MESSAGE_BYTES = 1 << 28;
const MAX_LENGTH_BYTES = 5;

/** Cuts a stream into the messages whose lengths precede them, copying each byte once at most. */
export class Splitter {
  #length = 0;
  #lengthBytes = 0;
  #message: Uint8Array | undefined;
  #filled = 0;

  *feed(bytes: Uint8Array): Iterable<Uint8Array> {
    for (let at = 0; at < bytes.length;) {
      if (!this.#message) {
        const byte = bytes[at++] ?? 0;
        this.#length += (byte & 0x7f) * 2 ** (7 * this.#lengthBytes++);
        if (this.#length > MAX_MESSAGE_BYTES || this.#lengthBytes > MAX_LENGTH_BYTES)
          throw new Error('a length is more than any message has');
        if (byte & 0x80) continue;
        this.#message = new Uint8Array(this.#length);
        this.#length = this.#lengthBytes = this.#filled = 0;
      }
      const message = this.#message;
      const part = bytes.subarray(at, at + message.length - this.#filled);
      message.set(part, this.#filled);
      at += part.length;
      this.#filled += part.length;
      if (this.#filled < message.length) return;
      this.#message = undefined;
      yield message;
    }
  }
}
