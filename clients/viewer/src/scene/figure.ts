/** One entity on the map: its body, and the marks around it. It has sprites only while it is on screen. */
import { Container, Matrix, type Sprite, type Texture } from 'pixi.js';
import { type Entity, Gait, type Piece, type Point, Status } from 'tileward';

import type { Reel } from './art.js';
import type { Camera } from './camera.js';
import { fromHsl, guildColor, hueOf, TARGET_COLOR } from './colors.js';
import { type Box, flatOf, move, overlaps, project } from './geometry.js';
import type { Setting } from './layer.js';
import { SpriteLender } from './pool.js';
import type { Shapes } from './shapes.js';

const FLINCH_MS = 140;
const FALL_MS = 250;
const STRIDE_MS = 170;

const HURT = 0xff7060;
const SLOWED = 0x9cc8ff;
const DEAD = 0x8a8a96;
const GATE = 0xb98548;
const STARS = 0xffe45c;

type Part = 'body' | 'gate' | 'ring' | 'stars';

/** Where figures are drawn, and with what. */
export interface Stage extends Setting {
  readonly shapes: Shapes;
  readonly lenders: Readonly<Record<Part, SpriteLender>>;
}

export function createStage(setting: Setting, shapes: Shapes, ground: Container, crowd: Container): Stage {
  const foot = { x: 0.5, y: 1 };
  const lenders = {
    gate: new SpriteLender(ground.addChild(new Container()), { anchor: foot }),
    ring: new SpriteLender(ground.addChild(new Container()), { texture: shapes.ring, anchor: 0.5 }),
    body: new SpriteLender(crowd, { anchor: foot }),
    stars: new SpriteLender(crowd, { texture: shapes.stars, anchor: 0.5, tint: STARS }),
  };
  return { ...setting, shapes, lenders };
}

export class Figure {
  readonly entity: Entity | Piece;
  /** Where it was last drawn, in the map's pixels. Undefined while it is off screen. */
  box: Box | undefined;
  readonly #stage: Stage;
  readonly #reel: Reel<Texture> | undefined;
  readonly #sprites: Record<Part, Sprite | undefined> = { body: undefined, gate: undefined, ring: undefined, stars: undefined };
  /** Its size in the world, and that of its picture, about its centre on the map. */
  readonly #footprint: Box;
  readonly #extent: Box;
  #health: number;
  #color = 0;
  #facing = 1;
  #hurtMs = -Infinity;
  #aliveMs = -Infinity;

  constructor(stage: Stage, entity: Entity | Piece) {
    const { grid, art } = stage;
    const { width, height } = entity;
    this.entity = entity;
    this.#stage = stage;
    this.#health = entity.health;
    this.#reel = art.figureOf(entity.kind || 'player');
    const area = { x: -width / 2, y: -height / 2, width, height };
    this.#footprint = move(project(grid, area), -grid.matrix.tx, -grid.matrix.ty);
    this.#extent = this.#measure();
    this.restyle();
  }

  /** That of its guild; or, for what is not a player and has none, that of its kind. */
  get color(): number {
    return this.#color;
  }

  get isDead(): boolean {
    return this.#has(Status.DEAD);
  }

  /** Call when its guild has changed. */
  restyle(): void {
    const { guild, kind } = this.entity;
    if (guild !== 0 || kind === '') this.#color = guildColor(guild);
    else this.#color = this.#isGate ? GATE : fromHsl(hueOf(kind), 45, 66);
  }

  /** Returns the health that it has gained since the last call, and flinches at a loss. */
  takeHealth(nowMs: number): number {
    const gain = this.entity.health - this.#health;
    this.#health = this.entity.health;
    if (gain < 0) this.#hurtMs = nowMs;
    return gain;
  }

  draw(camera: Camera, view: Box, nowMs: number, isTarget: boolean): void {
    const { grid } = this.#stage;
    const at = camera.snapPixels(grid.toScreen(this.entity));
    const box = move(this.#extent, at.x, at.y);
    const isPlaced = !('isPlaced' in this.entity) || this.entity.isPlaced;
    if (!this.isDead) this.#aliveMs = nowMs;
    if (!isPlaced || !overlaps(box, view)) {
      this.hide();
      return;
    }

    this.box = box;
    const body = this.#borrow(this.#isGate ? 'gate' : 'body');
    body.texture = this.#reel?.at(nowMs) ?? this.#shape();
    body.tint = this.#tint(nowMs);
    body.alpha = this.#alpha();
    if (this.#isGate) this.#layGate(body, at, box);
    else this.#stand(body, camera, box, nowMs);
    this.#drawRing(at, isTarget);
    this.#drawStars(box, nowMs);
  }

  /** Until it is next drawn. */
  hide(): void {
    if (!this.box) return;
    this.box = undefined;
    for (const part of ['body', 'gate', 'ring', 'stars'] as const) this.#giveBack(part);
  }

  #borrow(part: Part): Sprite {
    return (this.#sprites[part] ??= this.#stage.lenders[part].lend());
  }

  #giveBack(part: Part): void {
    const sprite = this.#sprites[part];
    if (sprite) this.#stage.lenders[part].takeBack(sprite);
    this.#sprites[part] = undefined;
  }

  get #isGate(): boolean {
    return this.entity.kind === 'gate';
  }

  #has(status: Status): boolean {
    return (this.entity.status & status) !== 0;
  }

  #shape(): Texture {
    const { shapes } = this.#stage;
    if (this.#isGate) return shapes.gate;
    if (this.entity.kind === '') return shapes.player;
    return this.#has(Status.FIXED) ? shapes.thing : shapes.creature;
  }

  /** Art keeps its own size. A shape is as wide as the body, or nearly so if that is a diamond. */
  #measure(): Box {
    const footprint = this.#footprint;
    if (this.#isGate) return footprint;
    const { matrix, cellPixels } = this.#stage.grid;
    const isTilted = matrix.b !== 0;
    const least = 0.7 * Math.min(cellPixels.x, cellPixels.y);
    const side = Math.max(2 * footprint.right * (isTilted ? 0.6 : 1), least);
    const { width, height } = this.#reel?.at(0) ?? {
      width: side,
      height: Math.max(2 * footprint.bottom, isTilted ? side : least),
    };
    const bottom = Math.round(footprint.bottom / (isTilted ? 2 : 1));
    const left = -Math.round(width / 2);
    return { left, top: bottom - height, right: left + width, bottom };
  }

  #tint(nowMs: number): number {
    if (this.isDead) return DEAD;
    if (nowMs - this.#hurtMs < FLINCH_MS) return HURT;
    if (this.#has(Status.SLOWED)) return SLOWED;
    return this.#reel ? 0xffffff : this.#color;
  }

  #alpha(): number {
    if (this.#isGate && !this.#has(Status.SOLID)) return 0.2;
    if (this.#has(Status.HIDDEN)) return 0.4;
    return this.isDead ? 0.65 : 1;
  }

  /** A gate fills its box: upright if it has art, and otherwise flat on the ground. */
  #layGate(body: Sprite, at: Point, box: Box): void {
    const { texture } = body;
    const { width, height } = this.#reel ? { width: box.right - box.left, height: box.bottom - box.top } : this.entity;
    const matrix = new Matrix(width / texture.width, 0, 0, height / texture.height, 0, height / 2);
    if (!this.#reel) matrix.prepend(flatOf(this.#stage.grid));
    body.setFromMatrix(matrix.translate(at.x, at.y));
  }

  #stand(body: Sprite, camera: Camera, box: Box, nowMs: number): void {
    const { id, stepX, stepY } = this.entity;
    const { a, c } = this.#stage.grid.matrix;
    const sideways = a * stepX + c * stepY;
    if (Math.abs(sideways) > Math.abs(a) * this.entity.speed * 0.25) this.#facing = Math.sign(sideways);

    const [width, height] = [box.right - box.left, box.bottom - box.top];
    const isWalking = (stepX !== 0 || stepY !== 0) && !this.#reel?.isAnimated;
    const hop = isWalking ? (Math.abs(Math.sin((nowMs / STRIDE_MS) * Math.PI + id)) * Math.min(height, 24)) / 14 : 0;
    const fall = this.#has(Status.FIXED) ? 0 : Math.min((nowMs - this.#aliveMs) / FALL_MS, 1);
    body.scale.set((this.#facing * width) / body.texture.width, height / body.texture.height);
    body.rotation = (-this.#facing * fall * Math.PI) / 2;
    body.x = box.left + width / 2 + (this.#facing * fall * height) / 2;
    body.y = box.bottom - camera.snap((hop + (fall * width) / 3) * camera.zoom) / camera.zoom;
    // The fallen lie under whoever walks over them.
    body.zIndex = box.bottom - fall * height;
  }

  #drawRing(at: Point, isTarget: boolean): void {
    const isMarked = this.entity.guild !== 0 && this.#reel !== undefined && !this.isDead && !this.#isGate;
    if (!isTarget && !isMarked) {
      this.#giveBack('ring');
      return;
    }
    const ring = this.#borrow('ring');
    const width = Math.max(this.#footprint.right * 2, this.#extent.right) * this.#ringScale(isTarget);
    const isSideView = this.#stage.map.physics?.gait === Gait.SIDE;
    ring.setSize(width, width * (isSideView ? 0.25 : 0.55));
    ring.position.set(at.x, at.y + this.#extent.bottom - (isSideView ? 0 : ring.height / 5));
    ring.tint = isTarget ? TARGET_COLOR : this.#color;
    ring.alpha = this.#alpha();
  }

  /** What is several cells large would be lost in a ring of the usual proportion. */
  #ringScale(isTarget: boolean): number {
    const isLarge = this.#footprint.right > this.#stage.grid.cellPixels.x / 2;
    return (isTarget ? 1.9 : 1.45) * (isLarge ? 0.75 : 1);
  }

  #drawStars(box: Box, nowMs: number): void {
    if (!this.#has(Status.STUNNED) || this.isDead) {
      this.#giveBack('stars');
      return;
    }
    const stars = this.#borrow('stars');
    const scale = (1.3 * (box.right - box.left)) / stars.texture.width;
    const orbit = new Matrix().rotate(nowMs / 150).scale(scale, scale * 0.6);
    stars.setFromMatrix(orbit.translate((box.left + box.right) / 2, box.top));
    stars.zIndex = box.bottom + 1;
  }
}
