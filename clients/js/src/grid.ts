import type { MapInfo } from './generated/tileward_pb.js';
import { compileMotion, Motion } from './motion.js';
import type { Grid, Point, Rect } from './types.js';

export const FULL_HEADING = 127;

export class MapGrid implements Grid {
  readonly tileUnits: number;
  readonly cellPixels: Point;
  readonly matrix: Grid['matrix'];
  readonly #motion: Motion;

  constructor(motion: Motion, map: MapInfo) {
    this.#motion = motion;
    this.tileUnits = motion.c.tileUnits();
    motion.c.cellPixels();
    this.cellPixels = motion.point();
    motion.c.screenAxes();
    const [a = 0, b = 0, c = 0, d = 0] = motion.doubles(4);
    const { x, y } = this.centre({ x: 0, y: 0 });
    this.matrix = {
      a,
      b,
      c,
      d,
      tx: map.firstCellX - a * x - c * y,
      ty: map.firstCellY - b * x - d * y,
    };
  }

  toScreen({ x, y }: Point, out: Point = { x: 0, y: 0 }): Point {
    const { a, b, c, d, tx, ty } = this.matrix;
    out.x = a * x + c * y + tx;
    out.y = b * x + d * y + ty;
    return out;
  }

  fromScreen(pixel: Point): Point {
    return this.#unproject(pixel.x - this.matrix.tx, pixel.y - this.matrix.ty);
  }

  heading(way: Point): Point {
    const { x, y } = this.#unproject(way.x, way.y);
    const scale = FULL_HEADING / (Math.max(Math.abs(x), Math.abs(y)) || 1);
    return { x: Math.round(x * scale) | 0, y: Math.round(y * scale) | 0 };
  }

  centre(cell: Point): Point {
    this.#motion.c.centre(cell.x, cell.y);
    return this.#motion.point();
  }

  cellAt(position: Point): Point {
    this.#motion.c.cellAt(Math.floor(position.x), Math.floor(position.y));
    return this.#motion.point();
  }

  outline(cell: Point): Point[] {
    return this.#points(this.#motion.c.outline(cell.x, cell.y));
  }

  neighbours(cell: Point): Point[] {
    return this.#points(this.#motion.c.neighbours(cell.x, cell.y));
  }

  extent(cells: Rect): Rect {
    this.#motion.c.extent(cells.x, cells.y, cells.x + cells.width, cells.y + cells.height);
    const { x, y } = this.#motion.point(0);
    const end = this.#motion.point(1);
    return { x, y, width: end.x - x, height: end.y - y };
  }

  #points(length: number): Point[] {
    return Array.from({ length }, (_, index) => this.#motion.point(index));
  }

  #unproject(across: number, down: number): Point {
    const { a, b, c, d } = this.matrix;
    const area = a * d - b * c;
    return { x: (d * across - c * down) / area, y: (a * down - b * across) / area };
  }
}

/** The grid of a map, with no connection. */
export async function createGrid(map: MapInfo): Promise<Grid> {
  return new MapGrid(new Motion(await compileMotion(), map), map);
}
