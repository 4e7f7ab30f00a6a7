/** What shows for a moment: swings, projectiles, blasts, and the numbers of health lost or gained. */
import { BitmapText, Container, Matrix, Sprite, type Texture } from 'pixi.js';
import { type Ability, AbilityKind, type Deed, type Grid, type Point } from 'tileward';

import type { Camera } from './camera.js';
import { fromHsl, hueOf } from './colors.js';
import { flatOf, scatter } from './geometry.js';
import { LETTERING } from './lettering.js';
import type { Shapes } from './shapes.js';

/** Past these, a new one is not drawn. They also bound what gathers while the page is hidden. */
const MOST_DEEDS = 256;
const MOST_NUMBERS = 48;

const SWING_MS = 220;
const BLAST_MS = 420;
const NUMBER_MS = 900;

interface Effect {
  readonly node: Container;
  readonly startMs: number;
  readonly lengthMs: number;
  /** `progress` goes from 0 to 1. */
  readonly pose: (progress: number, camera: Camera) => void;
  /** A projectile's launch, by which its impact finds it. */
  readonly deed?: Deed;
}

function easeOut(progress: number): number {
  return 1 - (1 - progress) ** 3;
}

/** Hues of flame, told apart by the ability's name. */
function colorOf({ name }: Ability): number {
  return fromHsl(12 + hueOf(name) / 9, 100, 66);
}

export class Effects {
  /** In the map's pixels. */
  readonly deeds = new Container();
  /** In screen pixels. */
  readonly numbers = new Container();
  readonly #grid: Grid;
  readonly #shapes: Shapes;
  readonly #effects = new Set<Effect>();

  constructor(grid: Grid, shapes: Shapes) {
    this.#grid = grid;
    this.#shapes = shapes;
  }

  /** `actor` is where the actor is, if it is in view. */
  addDeed(deed: Deed, ability: Ability, actor: Point | undefined, tickRate: number, nowMs: number): void {
    if (deed.impact) this.#land(deed);
    if (this.deeds.children.length >= MOST_DEEDS) return;
    if (deed.impact || ability.kind === AbilityKind.AREA || !actor) this.#blast(deed.at, ability, nowMs);
    else if (ability.kind === AbilityKind.MELEE) this.#swing(actor, deed.at, ability, nowMs);
    else this.#launch(deed, { x: actor.x, y: actor.y }, ability, tickRate, nowMs);
  }

  /** `at` is in the map's pixels. The player's own numbers are never left out. */
  addNumber(gain: number, at: Point, isOwn: boolean, nowMs: number): void {
    if (this.numbers.children.length >= MOST_NUMBERS * (isOwn ? 2 : 1)) return;
    const loss = isOwn ? 0xff5d52 : 0xfff0c2;
    const text = gain > 0 ? `+${gain}` : `${-gain}`;
    const node = new BitmapText({ text, style: LETTERING, anchor: 0.5, tint: gain > 0 ? 0x7df08a : loss });
    const drift = 36 * (scatter(nowMs, at.x) - 0.5);
    const pose = (progress: number, camera: Camera) => {
      const { x, y } = camera.toScreen(at);
      node.position.set(x + drift * progress, y - 10 - 30 * easeOut(progress));
      node.scale.set((isOwn ? 1.4 : 1.15) * (1.5 - 0.5 * easeOut(Math.min(5 * progress, 1))));
      node.alpha = Math.min(3 * (1 - progress), 1);
    };
    this.#effects.add({ node: this.numbers.addChild(node), startMs: nowMs, lengthMs: NUMBER_MS, pose });
  }

  draw(camera: Camera, nowMs: number): void {
    for (const effect of this.#effects) {
      const progress = (nowMs - effect.startMs) / effect.lengthMs;
      if (progress < 1) effect.pose(Math.max(progress, 0), camera);
      else this.#end(effect);
    }
  }

  #end(effect: Effect): void {
    effect.node.destroy();
    this.#effects.delete(effect);
  }

  #sprite(texture: Texture, tint: number): Sprite {
    return this.deeds.addChild(new Sprite({ texture, tint, anchor: 0.5 }));
  }

  /** Lays a sprite flat on the ground. Its place and its size are in units. */
  #lay(sprite: Sprite, at: Point, length: number, breadth: number, angle: number): void {
    const { x, y } = this.#grid.toScreen(at);
    const matrix = new Matrix().scale(length / sprite.texture.width, breadth / sprite.texture.height);
    sprite.setFromMatrix(matrix.rotate(angle).prepend(flatOf(this.#grid)).translate(x, y));
  }

  #blast(at: Point, ability: Ability, startMs: number): void {
    const node = this.#sprite(ability.radius ? this.#shapes.blast : this.#shapes.glow, colorOf(ability));
    const width = 2 * ability.radius || 0.7 * this.#grid.tileUnits;
    const pose = (progress: number) => {
      const size = width * (0.3 + 0.7 * easeOut(progress));
      this.#lay(node, at, size, size, 0);
      node.alpha = 0.8 * (1 - progress ** 2);
    };
    this.#effects.add({ node, startMs, lengthMs: ability.radius ? BLAST_MS : SWING_MS, pose });
  }

  #swing(actor: Point, at: Point, ability: Ability, startMs: number): void {
    const node = this.#sprite(this.#shapes.swing, 0xffffff);
    const angle = Math.atan2(at.y - actor.y, at.x - actor.x);
    const reach = Math.min(Math.hypot(at.x - actor.x, at.y - actor.y), ability.range);
    const size = 2 * Math.max(reach, 0.7 * this.#grid.tileUnits);
    const pose = (progress: number) => {
      this.#lay(node, actor, size, size * 0.8, angle + 1.2 * (easeOut(progress) - 0.6));
      node.alpha = 0.85 * (1 - progress ** 2);
    };
    this.#effects.add({ node, startMs, lengthMs: SWING_MS, pose });
  }

  #launch(deed: Deed, from: Point, ability: Ability, tickRate: number, startMs: number): void {
    const node = this.#sprite(this.#shapes.streak, ability.radius ? colorOf(ability) : 0xfff6dc);
    const angle = Math.atan2(deed.at.y - from.y, deed.at.x - from.x);
    const { tileUnits } = this.#grid;
    const pose = (progress: number) => {
      const flown = progress * ability.range;
      const at = { x: from.x + flown * Math.cos(angle), y: from.y + flown * Math.sin(angle) };
      this.#lay(node, at, 1.1 * tileUnits, (ability.radius ? 0.45 : 0.16) * tileUnits, angle);
    };
    this.#effects.add({ node, startMs, lengthMs: (1000 * ability.range) / ability.speed / tickRate, pose, deed });
  }

  /** Ends the earliest projectile that this could be the impact of. */
  #land({ actor, ability }: Deed): void {
    const flight = [...this.#effects].find(({ deed }) => deed?.actor === actor && deed.ability === ability);
    if (flight) this.#end(flight);
  }
}
