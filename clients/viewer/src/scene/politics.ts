/** The political map: what summaries tell of the ground, the guilds' land and the fog, in the map's pixels. */
import { CanvasSource, Container, type Mesh, Rectangle, Sprite, Texture } from 'pixi.js';
import { BLOCK_UNITS, type Point, type Rect, SUMMARY_SIDE, type Summary, type World } from 'tileward';

import { guildColor } from './colors.js';
import { boxAround, cornersOf, extentOf, matrixOf } from './geometry.js';
import { discard, type Setting } from './layer.js';
import { paintGids } from './pictures.js';
import { remember } from './remember.js';
import { addLand, FOG_COLOR, FOG_OPACITY } from './tint.js';
import { discardMesh, Wash } from './wash.js';

const LAND_OPACITY = 0.5;
const BORDER_SHARE = 0.14;
const SQUARE = cornersOf({ left: -0.5, top: -0.5, right: 0.5, bottom: 0.5 });
/** Over each of its sides. */
const BEYOND = [[0, -1], [1, 0], [0, 1], [-1, 0]] as const;

/** A sixteenth of a chunk. Its place is counted in parts. */
interface Part extends Point {
  gid: number;
  owner: number;
  isSeen: boolean;
}

function partsOf({ x, y, terrain, owners, seen }: Summary): Part[] {
  return terrain.map((gid, i) => ({
    x: x * SUMMARY_SIDE + (i % SUMMARY_SIDE),
    y: y * SUMMARY_SIDE + Math.floor(i / SUMMARY_SIDE),
    gid,
    owner: owners[i] ?? 0,
    isSeen: seen[i] ?? false,
  }));
}

export class Politics {
  readonly container = new Container();
  /** Where to write each guild's name, in units: on its land, near the middle. The largest is first. */
  seats: { guild: number; place: Point }[] = [];
  readonly #setting: Setting;
  readonly #ramp: Texture;
  #sprites: Sprite[] = [];
  #meshes: Mesh[] = [];

  constructor(setting: Setting, ramp: Texture) {
    this.#setting = setting;
    this.#ramp = ramp;
    this.container.setFromMatrix(matrixOf(setting.grid));
  }

  get isEmpty(): boolean {
    return this.container.children.length === 0;
  }

  /** Without `withGround`, something finer is expected beneath. */
  paint(world: World, withGround: boolean): void {
    const { map, art } = this.#setting;
    this.clear();
    const parts = [...world.summaries()].flatMap(partsOf);
    if (parts.length === 0) return;
    const { left, top, right, bottom } = boxAround(parts);
    const [width, height] = [right - left + 1, bottom - top + 1];
    const side = (map.chunkSize * BLOCK_UNITS) / SUMMARY_SIDE;
    const table = new Array<Part | undefined>(width * height).fill(undefined);
    const at = (x: number, y: number) => (x < left || x > right ? undefined : table[(y - top) * width + x - left]);
    for (const part of parts) table[(part.y - top) * width + part.x - left] = part;

    const area = { x: left * side, y: top * side, width: width * side, height: height * side };
    const lay = (values: number[], colorOf: (value: number) => number) => this.#lay(paintGids(width, height, [values], colorOf), area, side);
    if (withGround) lay(table.map((part) => part?.gid ?? 0), (gid) => art.colorOf(gid));
    if (map.fog) lay(table.map((part) => Number(!part?.isSeen)), () => (Math.round(255 * FOG_OPACITY) << 24) | FOG_COLOR);

    const lands = new Map<number, Part[]>();
    for (const part of parts) if (part.owner) remember(lands, part.owner, () => []).push(part);
    for (const [guild, land] of [...lands].sort(([, a], [, b]) => b.length - a.length)) {
      const wash = new Wash();
      for (const { x, y } of land) {
        const isOuter = BEYOND.map(([dx, dy]) => at(x + dx, y + dy)?.owner !== guild);
        addLand(wash, { x: x - left + 0.5, y: y - top + 0.5 }, SQUARE, isOuter, BORDER_SHARE, LAND_OPACITY);
      }
      this.#meshes.push(this.container.addChild(Object.assign(wash.toMesh(this.#ramp, guildColor(guild)), { x: area.x, y: area.y, scale: side })));
      const { x, y } = seatOf(land);
      this.seats.push({ guild, place: { x: (x + 0.5) * side, y: (y + 0.5) * side } });
    }
  }

  clear(): void {
    this.#sprites.forEach(discard);
    this.#meshes.forEach(discardMesh);
    [this.#sprites, this.#meshes, this.seats] = [[], [], []];
  }

  /** Stretches a picture with a pixel for each part over `area`, but no further than the map goes. */
  #lay(picture: HTMLCanvasElement, area: Rect, side: number): void {
    const { x, y, width, height } = extentOf(this.#setting.grid, this.#setting.map);
    const frame = new Rectangle((x - area.x) / side, (y - area.y) / side, width / side, height / side)
      .fit(new Rectangle(0, 0, picture.width, picture.height));
    const texture = new Texture({ source: new CanvasSource({ resource: picture }), frame });
    this.#sprites.push(this.container.addChild(new Sprite({ texture, x: area.x + frame.x * side, y: area.y + frame.y * side, scale: side })));
  }
}

/** The middle of some land; or if that is not on it, the nearest part that is. */
function seatOf(land: readonly Part[]): Point {
  const mean = (axis: keyof Point) => land.reduce((sum, part) => sum + part[axis], 0) / land.length;
  const middle = { x: mean('x'), y: mean('y') };
  const away = ({ x, y }: Point) => Math.hypot(x - middle.x, y - middle.y);
  const nearest = land.reduce((best, part) => (away(part) < away(best) ? part : best));
  return away(nearest) < 1 ? middle : nearest;
}
