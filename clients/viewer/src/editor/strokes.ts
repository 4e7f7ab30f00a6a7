/** Sends dabs of paint no faster than the server takes them, joining those that it can. */
import type { Rect } from 'tileward';

/** The server takes 30 a second, and counts one again for each 256 cells. */
const PAUSE_MS = 40;
const MOST_CELLS = 255;

export interface Dab {
  canvas: number;
  gid: number;
  cells: Rect;
}

function area({ width, height }: Rect): number {
  return width * height;
}

/** Its size is 0 if they do not meet. */
export function intersection(a: Rect, b: Rect): Rect {
  const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
  const [right, bottom] = [Math.min(a.x + a.width, b.x + b.width), Math.min(a.y + a.height, b.y + b.height)];
  return { x, y, width: Math.max(right - x, 0), height: Math.max(bottom - y, 0) };
}

/** The rectangle that holds the cells of both and no others, if there is one. */
function union(a: Rect, b: Rect): Rect | undefined {
  const [x, y] = [Math.min(a.x, b.x), Math.min(a.y, b.y)];
  const [right, bottom] = [Math.max(a.x + a.width, b.x + b.width), Math.max(a.y + a.height, b.y + b.height)];
  const both = { x, y, width: right - x, height: bottom - y };
  return area(both) === area(a) + area(b) - area(intersection(a, b)) ? both : undefined;
}

export class Strokes {
  readonly #send: (dab: Dab) => void;
  #waiting: Dab[] = [];
  #pausing = false;

  constructor(send: (dab: Dab) => void) {
    this.#send = send;
  }

  add(dab: Dab): void {
    if (area(dab.cells) === 0) return;
    const last = this.#waiting.at(-1);
    const joined = last?.canvas === dab.canvas && last.gid === dab.gid && union(last.cells, dab.cells);
    if (joined && area(joined) <= MOST_CELLS) last.cells = joined;
    else this.#waiting.push({ ...dab });
    if (!this.#pausing) this.#sendNext();
  }

  clear(): void {
    this.#waiting = [];
  }

  #sendNext(): void {
    const dab = this.#waiting.shift();
    this.#pausing = dab !== undefined;
    if (!dab) return;
    this.#send(dab);
    setTimeout(() => this.#sendNext(), PAUSE_MS);
  }
}
