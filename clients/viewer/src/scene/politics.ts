/** The political map: what summaries tell of the ground, the guilds' land and the fog, in the map's pixels. */
import { Container, type Mesh, Sprite, Texture } from 'pixi.js';
import { BLOCK_UNITS, type Point, SUMMARY_SIDE, type Summary, type World } from 'tileward';

import { guildColor } from './colors.js';
import { boxAround, cornersOf, matrixOf } from './geometry.js';
import { discard, type Setting } from './layer.js';
import { paintGids } from './pictures.js';
import { remember } from './remember.js';
import { addFog, addLand, FOG_COLOR } from './tint.js';
import { discardMesh, Wash } from './wash.js';

const LAND_OPACITY = 0.5;
const BORDER_SHARE = 0.14;
/** Over the sides of a square, in the order of its corners. */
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
  /** Its coordinates are parts, from the first that is known. */
  readonly #parts = new Container();
  #ground: Sprite | undefined;
  #meshes: Mesh[] = [];

  constructor(setting: Setting, ramp: Texture) {
    this.#setting = setting;
    this.#ramp = ramp;
    this.container.setFromMatrix(matrixOf(setting.grid));
    this.container.addChild(this.#parts);
  }

  get isEmpty(): boolean {
    return this.#meshes.length === 0;
  }

  /** Without `withGround`, something finer is expected beneath. */
  paint(world: World, withGround: boolean): void {
    this.clear();
    const parts = [...world.summaries()].flatMap(partsOf);
    if (parts.length === 0) return;
    const { left, top, right, bottom } = boxAround(parts);
    const [width, height] = [right - left + 1, bottom - top + 1];
    const side = (this.#setting.map.chunkSize * BLOCK_UNITS) / SUMMARY_SIDE;
    const table = new Array<Part | undefined>(width * height).fill(undefined);
    const at = (x: number, y: number) => (x < left || x > right ? undefined : table[(y - top) * width + x - left]);
    for (const part of parts) table[(part.y - top) * width + part.x - left] = part;
    this.#parts.position.set(left * side, top * side);
    this.#parts.scale = side;

    if (withGround) {
      const picture = paintGids(width, height, [table.map((part) => part?.gid ?? 0)], (gid) => this.#setting.art.colorOf(gid));
      this.#ground = this.#parts.addChild(new Sprite(Texture.from(picture, true)));
    }
    this.#shade(parts, { x: left, y: top }, ({ x, y }) => BEYOND.map(([dx, dy]) => at(x + dx, y + dy)));
    this.seats = seatsOf(parts, side);
  }

  clear(): void {
    discard(this.#ground);
    this.#meshes.forEach(discardMesh);
    [this.#ground, this.#meshes, this.seats] = [undefined, [], []];
  }

  #shade(parts: readonly Part[], first: Point, around: (part: Part) => (Part | undefined)[]): void {
    const square = cornersOf({ left: -0.5, top: -0.5, right: 0.5, bottom: 0.5 });
    const [fog, lands] = [new Wash(), new Map<number, Wash>()];
    for (const part of parts) {
      const { owner, isSeen } = part;
      const centre = { x: part.x - first.x + 0.5, y: part.y - first.y + 0.5 };
      if (owner) {
        const isOuter = around(part).map((other) => other?.owner !== owner);
        addLand(remember(lands, owner, () => new Wash()), centre, square, isOuter, BORDER_SHARE, LAND_OPACITY);
      } else if (!isSeen) {
        addFog(fog, centre, square, around(part).map((other) => other?.isSeen ?? false));
      }
    }
    this.#meshes = [fog.toMesh(this.#ramp, FOG_COLOR), ...[...lands].map(([guild, wash]) => wash.toMesh(this.#ramp, guildColor(guild)))];
    this.#parts.addChild(...this.#meshes);
  }
}

function seatsOf(parts: readonly Part[], side: number): Politics['seats'] {
  const lands = new Map<number, Part[]>();
  for (const part of parts) if (part.owner) remember(lands, part.owner, () => []).push(part);
  return [...lands].sort(([, a], [, b]) => b.length - a.length).map(([guild, land]) => {
    const mean = (axis: keyof Point) => land.reduce((sum, part) => sum + part[axis], 0) / land.length;
    const middle = { x: mean('x'), y: mean('y') };
    const away = ({ x, y }: Point) => Math.hypot(x - middle.x, y - middle.y);
    const nearest = land.reduce((best, part) => (away(part) < away(best) ? part : best));
    const { x, y } = away(nearest) < 1 ? middle : nearest;
    return { guild, place: { x: (x + 0.5) * side, y: (y + 0.5) * side } };
  });
}
