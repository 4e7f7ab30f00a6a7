/** Names and health bars. They are in screen pixels, so that they can be read at any zoom. */
import { Container, Text } from 'pixi.js';
import type { Point } from 'tileward';

import type { Camera } from './camera.js';
import type { Figure } from './figure.js';
import { type Box, clamp, overlaps } from './geometry.js';
import { LETTERING } from './lettering.js';
import { SpritePool } from './pool.js';
import type { Shapes } from './shapes.js';

/** Each name is a texture, and in a crowd no more than this can be read anyway. */
const MOST_NAMES = 40;
/** Choosing them on every frame would make them flicker. */
const CHOICE_MS = 400;
const BAR_HEIGHT = 3;
const LETTER = { width: 7, height: 15 };

/** The top of its head, on screen. */
function crownOf(camera: Camera, box: Box): Point {
  const { x, y } = camera.toScreen({ x: (box.left + box.right) / 2, y: box.top });
  return { x: camera.snap(x), y: camera.snap(y) };
}

function healthColor(share: number): number {
  if (share > 0.5) return 0x62d96b;
  return share > 0.25 ? 0xf2c14e : 0xf25c54;
}

export class Plates {
  readonly #bars = new SpritePool();
  readonly #labels = new Container();
  readonly container = new Container({ children: [this.#bars.container, this.#labels] });
  readonly #shapes: Shapes;
  readonly #names = new Map<Figure, Text>();
  #chosenMs = -Infinity;

  constructor(shapes: Shapes) {
    this.#shapes = shapes;
  }

  /** `figures` are those on screen. The `notable` are always named, and have a bar even if unhurt. */
  draw(camera: Camera, figures: readonly Figure[], notable: readonly Figure[], nowMs: number): void {
    if (nowMs - this.#chosenMs >= CHOICE_MS) {
      this.#chosenMs = nowMs;
      this.#name(this.#choose(camera, figures, notable));
    }
    for (const [{ box, color, isDead }, label] of this.#names) {
      label.visible = box !== undefined;
      if (!box) continue;
      const { x, y } = crownOf(camera, box);
      label.position.set(camera.snap(x - label.width / 2), camera.snap(y - label.height - 2 * BAR_HEIGHT));
      label.tint = color;
      label.alpha = isDead ? 0.5 : 1;
    }
    this.#drawBars(camera, figures, notable);
  }

  forget(figure: Figure): void {
    this.#names.get(figure)?.destroy();
    this.#names.delete(figure);
  }

  /** Those nearest the middle whose names do not cover one another. */
  #choose(camera: Camera, figures: readonly Figure[], notable: readonly Figure[]): Set<Figure> {
    const candidates = figures.flatMap((figure) => {
      const { box, entity, isDead } = figure;
      const isNotable = notable.includes(figure);
      if (!box || !(isNotable || (entity.name && !isDead))) return [];
      const distance = Math.hypot(box.left - camera.centre.x, box.top - camera.centre.y);
      // One that is named already keeps its name against a rival that is only a little nearer.
      return [{ figure, box, rank: isNotable ? -1 : distance * (this.#names.has(figure) ? 0.6 : 1) }];
    });
    const chosen = new Set<Figure>();
    const taken: Box[] = [];
    for (const { figure, box, rank } of candidates.sort((a, b) => a.rank - b.rank)) {
      const { x, y } = crownOf(camera, box);
      const half = (figure.entity.name.length * LETTER.width) / 2;
      const room = { left: x - half, top: y - LETTER.height, right: x + half, bottom: y };
      if (rank >= 0 && taken.some((other) => overlaps(room, other))) continue;
      taken.push(room);
      if (chosen.add(figure).size === MOST_NAMES) break;
    }
    return chosen;
  }

  #name(chosen: ReadonlySet<Figure>): void {
    for (const figure of this.#names.keys()) if (!chosen.has(figure)) this.forget(figure);
    for (const figure of chosen) {
      if (this.#names.has(figure)) continue;
      const text = figure.entity.name || figure.entity.kind;
      this.#names.set(figure, this.#labels.addChild(new Text({ text, style: LETTERING })));
    }
  }

  #drawBars(camera: Camera, figures: readonly Figure[], notable: readonly Figure[]): void {
    const fill = (x: number, y: number, width: number, height: number, tint: number) =>
      this.#bars.put(this.#shapes.block, x + width / 2, y + height / 2, width, height, tint);
    for (const figure of figures) {
      const { box, entity: { health, maxHealth } } = figure;
      if (!box || maxHealth === 0 || figure.isDead) continue;
      if (health >= maxHealth && !notable.includes(figure)) continue;
      const share = Math.min(health / maxHealth, 1);
      const half = Math.round(clamp(((box.right - box.left) * camera.zoom) / 2, 8, 40));
      const { x, y } = crownOf(camera, box);
      fill(x - half - 1, y - 2 * BAR_HEIGHT - 1, 2 * half + 2, BAR_HEIGHT + 2, 0x15131c);
      fill(x - half, y - 2 * BAR_HEIGHT, Math.ceil(2 * half * share), BAR_HEIGHT, healthColor(share));
    }
    this.#bars.finish();
  }
}
