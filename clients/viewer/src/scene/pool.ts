/** Things on screen that are used again and again. */
import { Container, Sprite, type SpriteOptions, Text, type Texture } from 'pixi.js';

import { LETTERING } from './lettering.js';

/** Lends sprites of one kind. None is removed, since PixiJS would search all of its siblings for it. */
export class SpriteLender {
  readonly #parent: Container;
  readonly #options: SpriteOptions;
  readonly #spare: Sprite[] = [];

  constructor(parent: Container, options: SpriteOptions) {
    this.#parent = parent;
    this.#options = options;
  }

  /** It is as its last borrower left it. */
  lend(): Sprite {
    const sprite = this.#spare.pop() ?? this.#parent.addChild(new Sprite(this.#options));
    sprite.visible = true;
    return sprite;
  }

  takeBack(sprite: Sprite): void {
    sprite.visible = false;
    this.#spare.push(sprite);
  }
}

/** Deals sprites out afresh on each frame. */
export class SpritePool {
  readonly container = new Container<Sprite>();
  #used = 0;

  get used(): number {
    return this.#used;
  }

  /** With its middle at `x`, `y`. */
  put(texture: Texture, x: number, y: number, width: number, height: number, tint: number): Sprite {
    const sprite = this.container.children[this.#used++] ?? this.container.addChild(new Sprite({ anchor: 0.5 }));
    sprite.texture = texture;
    sprite.tint = tint;
    sprite.rotation = 0;
    sprite.visible = true;
    sprite.position.set(x, y);
    sprite.setSize(width, height);
    return sprite;
  }

  /** Hides those that were not put on this frame. */
  finish(): void {
    for (const spare of this.container.children.slice(this.#used)) spare.visible = false;
    this.#used = 0;
  }
}

/** Each label is a texture, so it is kept for as long as its key is put on every frame. */
export class LabelPool {
  readonly container = new Container();
  #last = new Map<string, Text>();
  #next = new Map<string, Text>();

  put(key: string, text: string, x: number, y: number, tint: number, fontSize: number): void {
    const label = this.#last.get(key) ?? this.container.addChild(new Text({ style: Object.assign(LETTERING.clone(), { fontSize }) }));
    Object.assign(label, { text, tint }).position.set(Math.round(x - label.width / 2), Math.round(y - label.height / 2));
    this.#last.delete(key);
    this.#next.set(key, label);
  }

  finish(): void {
    for (const label of this.#last.values()) label.destroy({ style: true });
    [this.#last, this.#next] = [this.#next, new Map<string, Text>()];
  }
}
