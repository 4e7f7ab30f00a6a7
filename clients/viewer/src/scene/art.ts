/** What each of a map's gids looks like: its own image, or a plain colour if that is missing. */
import { Matrix, type Texture } from 'pixi.js';
import { type Grid, type Image, type MapInfo, Orientation, type Point, type Tile, type Tileset } from 'tileward';

import { Atlas } from './atlas.js';
import { fromHsl, hueOf, opaque } from './colors.js';
import { boxAround, cellMatrixOf, clamp, cornersOf, scatter } from './geometry.js';
import { averageColor, loadImage, type Picture, plainPicture, trim, whole } from './pictures.js';
import { remember } from './remember.js';

const FLIP_X = 1 << 31;
const FLIP_Y = 1 << 30;
const FLIP_DIAGONAL = 1 << 29;
const TURN_HEX = 1 << 28;
const TILE_BITS = TURN_HEX - 1;

const ALIGNMENTS = [
  'topleft', 'top', 'topright', 'left', 'center', 'right', 'bottomleft', 'bottom', 'bottomright',
];

/** One frame of a tile. */
export interface Face {
  readonly texture: Texture;
  /** Absent for a plain colour, which is neither offset nor flipped. */
  readonly tileset: Tileset | undefined;
}

/** A face as a cell shows it. */
export interface Stamp extends Face {
  /** Where the texture's corners go, clockwise from its top left, from the cell's bottom left. */
  readonly corners: readonly Point[];
}

/** Something that may be animated. */
export class Reel<Frame> {
  readonly #frames: readonly [frame: Frame, ms: number][];
  readonly #first: Frame;
  readonly #periodMs: number;

  constructor(first: Frame, frames: readonly [frame: Frame, ms: number][]) {
    this.#first = frames[0]?.[0] ?? first;
    this.#frames = frames;
    this.#periodMs = frames.reduce((sum, [, ms]) => sum + ms, 0);
  }

  get isAnimated(): boolean {
    return this.#periodMs > 0;
  }

  at(nowMs: number): Frame {
    if (!this.isAnimated) return this.#first;
    let leftMs = nowMs % this.#periodMs;
    for (const [frame, ms] of this.#frames) if ((leftMs -= ms) < 0) return frame;
    return this.#first;
  }
}

function keyOf(image: Image): string {
  return `${image.transparentColor} ${image.path}`;
}

/** How many whole tiles lie along one side of a tileset's image. */
function tilesAlong(tileset: Tileset, imageSide: number, tileSide: number): number {
  const count = Math.floor((imageSide - tileset.margin + tileset.spacing) / (tileSide + tileset.spacing));
  return tileSide > 0 ? Math.max(count, 0) : 0;
}

export class Art {
  readonly #map: MapInfo;
  readonly #grid: Grid;
  readonly #images: ReadonlyMap<string, HTMLCanvasElement | undefined>;
  readonly #atlas: Atlas;
  readonly #tiles = new Map<number, Tile>();
  readonly #classes = new Map<string, number>();
  readonly #faces = new Map<number, Face>();
  readonly #stamps = new Map<number, Reel<Stamp>>();
  readonly #figures = new Map<number, Reel<Texture>>();
  readonly #colors = new Map<number, number>();

  /** Resolves when each of the map's images has come or failed. */
  static async load(server: string, map: MapInfo, grid: Grid): Promise<Art> {
    const holders = [...map.layers, ...map.tilesets, ...map.tilesets.flatMap(({ tiles }) => tiles)];
    const named = new Map(holders.flatMap(({ image }) => (image ? [[keyOf(image), image]] : [])));
    const loads = [...named].map(async ([key, image]) => [key, await loadImage(server, map.name, image)] as const);
    return new Art(map, grid, new Map(await Promise.all(loads)));
  }

  private constructor(map: MapInfo, grid: Grid, images: Map<string, HTMLCanvasElement | undefined>) {
    this.#map = map;
    this.#grid = grid;
    this.#images = images;
    // A page is uploaded whole whenever it gains a tile, so small tiles get small pages.
    this.#atlas = new Atlas(clamp(64 * Math.max(map.tileWidth, map.tileHeight), 1024, 2048));
    for (const { firstGid, tiles } of map.tilesets)
      for (const tile of tiles) {
        this.#tiles.set(firstGid + tile.id, tile);
        remember(this.#classes, tile.className.toLowerCase(), () => firstGid + tile.id);
      }
  }

  /** Undefined if it is missing. */
  imageOf(image: Image | undefined): HTMLCanvasElement | undefined {
    return image && this.#images.get(keyOf(image));
  }

  /** The gids of all of a tileset's tiles. */
  gidsOf(tileset: Tileset): number[] {
    const ids = [...new Set([...Array(tileset.tileCount).keys(), ...tileset.tiles.map(({ id }) => id)])];
    return ids.map((id) => tileset.firstGid + id).filter((gid) => this.#tilesetOf(gid) === tileset);
  }

  /** With no flips. */
  pictureOf(gid: number): Picture {
    return this.#ownPicture(gid & TILE_BITS) ?? this.#plainPicture(gid & TILE_BITS);
  }

  /** Its average, as ARGB. */
  colorOf(gid: number): number {
    return remember(this.#colors, gid & TILE_BITS, () => {
      const picture = this.#ownPicture(gid & TILE_BITS);
      return picture ? averageColor(picture, this.#cellArea) : this.#plainColor(gid & TILE_BITS);
    });
  }

  stampOf(gid: number): Reel<Stamp> {
    return remember(this.#stamps, gid, () =>
      this.#reel(gid & TILE_BITS, (frame) => {
        const face = remember(this.#faces, frame, () => ({
          texture: this.#atlas.add(this.pictureOf(frame)),
          tileset: this.#ownPicture(frame) && this.#tilesetOf(frame),
        }));
        const { width, height } = face.texture;
        const size = face.tileset?.fitsGrid
          ? { x: this.#map.tileWidth, y: this.#map.tileHeight }
          : { x: width, y: height };
        const placement = this.place(face, gid, size);
        const corners = cornersOf({ left: 0, top: 0, right: width, bottom: height });
        return { ...face, corners: corners.map((corner) => placement.apply(corner)) };
      }),
    );
  }

  /** The first tile of this class, in any letter case, without its empty margin. */
  figureOf(className: string): Reel<Texture> | undefined {
    const gid = this.#classes.get(className.toLowerCase());
    const picture = gid === undefined ? undefined : this.#ownPicture(gid);
    if (gid === undefined || !picture) return undefined;
    // Frames that were trimmed apart would not line up.
    const cut = this.#tiles.get(gid)?.animation.length ? (each: Picture) => each : trim;
    return remember(this.#figures, gid, () =>
      this.#reel(gid, (frame) => this.#atlas.add(cut(this.pictureOf(frame)))),
    );
  }

  /** The same, standing still, for a page. */
  portraitOf(className: string): Picture | undefined {
    const gid = this.#classes.get(className.toLowerCase());
    const picture = gid === undefined ? undefined : this.#ownPicture(gid);
    return picture && trim(picture);
  }

  /** Takes a face's pixels into a box whose bottom left is 0, 0, flipped and turned as `gid` says. */
  place({ texture, tileset }: Face, gid: number, size: Point): Matrix {
    let [scaleX, scaleY] = [size.x / texture.width, size.y / texture.height];
    if (!tileset) return new Matrix(scaleX, 0, 0, scaleY, 0, -size.y);
    if (tileset.keepsAspect) scaleX = scaleY = Math.min(scaleX, scaleY);
    const matrix = new Matrix().translate(-texture.width / 2, -texture.height / 2).scale(scaleX, scaleY);
    const isHexagonal = this.#map.orientation === Orientation.HEXAGONAL;
    const swapsAxes = !isHexagonal && (gid & FLIP_DIAGONAL) !== 0;
    if (swapsAxes) matrix.prepend(new Matrix(0, 1, 1, 0));
    matrix.scale(gid & FLIP_X ? -1 : 1, gid & FLIP_Y ? -1 : 1);
    if (isHexagonal) matrix.rotate((((gid & FLIP_DIAGONAL ? 1 : 0) + (gid & TURN_HEX ? 2 : 0)) * Math.PI) / 3);
    const [width, height] = swapsAxes ? [size.y, size.x] : [size.x, size.y];
    return matrix.translate(width / 2 + tileset.offsetX * scaleX, -height / 2 + tileset.offsetY * scaleY);
  }

  /** Where a tile object's anchor is in its box, as a fraction of each side. */
  alignmentOf(gid: number): Point {
    const index = ALIGNMENTS.indexOf(this.#tilesetOf(gid & TILE_BITS)?.objectAlignment ?? '');
    if (index >= 0) return { x: (index % 3) / 2, y: Math.floor(index / 3) / 2 };
    return { x: this.#map.orientation === Orientation.ISOMETRIC ? 0.5 : 0, y: 1 };
  }

  /** Call before rendering, with whether the map is shown smaller than it is. */
  upload(isShrunk: boolean): void {
    this.#atlas.upload(isShrunk);
  }

  destroy(): void {
    this.#atlas.destroy();
  }

  /** In pixels. */
  get #cellArea(): number {
    const { a, b, c, d } = cellMatrixOf(this.#grid);
    return Math.abs(a * d - b * c);
  }

  #tilesetOf(gid: number): Tileset | undefined {
    return this.#map.tilesets.filter(({ firstGid }) => firstGid <= gid).at(-1);
  }

  #reel<Frame>(gid: number, make: (gid: number) => Frame): Reel<Frame> {
    const { id = 0, animation = [] } = this.#tiles.get(gid) ?? {};
    const frames = animation.flatMap((frame, i): [Frame, number][] =>
      i % 2 ? [] : [[make(gid - id + frame), animation[i + 1] ?? 0]],
    );
    return new Reel(make(gid), frames);
  }

  #ownPicture(gid: number): Picture | undefined {
    const tile = this.#tiles.get(gid);
    const own = this.imageOf(tile?.image);
    if (own) return { ...whole(own), ...tile?.imagePart };

    const tileset = this.#tilesetOf(gid);
    const image = this.imageOf(tileset?.image);
    if (!tileset || !image) return undefined;
    const { tileWidth: width, tileHeight: height, margin, spacing } = tileset;
    const id = gid - tileset.firstGid;
    const columns = tilesAlong(tileset, image.width, width);
    if (id >= columns * tilesAlong(tileset, image.height, height)) return undefined;
    const x = margin + (id % columns) * (width + spacing);
    const y = margin + Math.floor(id / columns) * (height + spacing);
    return { image, x, y, width, height };
  }

  /** Unless the map gives one, a tileset's tiles are muted shades, with like hues for near numbers. */
  #plainColor(gid: number): number {
    const given = this.#tiles.get(gid)?.color;
    if (given) return given;
    const drift = Math.sin(hueOf(this.#tilesetOf(gid)?.name ?? '') + gid * 0.03);
    return opaque(fromHsl(125 + 90 * drift, 22, 52 + 12 * scatter(gid, 0)));
  }

  #plainPicture(gid: number): Picture {
    const grid = this.#grid;
    const tileset = this.#tilesetOf(gid);
    if (this.#map.orientation === Orientation.ORTHOGONAL && tileset && this.#tiles.get(gid)?.color) {
      // Tiles that are meant to be plain, as LDtk's values are, may be larger than a cell.
      const size = { x: tileset.tileWidth || grid.cellPixels.x, y: tileset.tileHeight || grid.cellPixels.y };
      const square = cornersOf({ left: 0, top: 0, right: size.x, bottom: size.y });
      return plainPicture(size, square, this.#plainColor(gid));
    }
    const corners = grid.outline({ x: 0, y: 0 }).map((corner) => grid.toScreen(corner));
    const { left, top } = boxAround(corners);
    const outline = corners.map(({ x, y }) => ({ x: x - left, y: y - top }));
    return plainPicture(grid.cellPixels, outline, this.#plainColor(gid));
  }
}
