/** A layer of tile and text objects. */
import { CanvasTextMetrics, Container, DEG_TO_RAD, Graphics, Sprite, Text } from 'pixi.js';
import type { Chunk, Decoration, Layer } from 'tileward';

import type { Art } from './art.js';
import { alphaOf, opaque, parseColor, rgbOf } from './colors.js';
import { type Box, clamp, overlaps } from './geometry.js';
import type { LayerView, Setting } from './layer.js';

/** Text is drawn this many times larger than it is, to stay sharp when zoomed, within a texture. */
const TEXT_RESOLUTION = 3;
const LARGEST_TEXTURE = 2048;

interface Item {
  readonly node: Container;
  readonly box: Box;
  readonly animate?: (nowMs: number) => void;
}

/** How much of the spare room goes before text that is aligned this way. */
function shareOf(alignment: string | undefined): number {
  if (alignment === 'center') return 0.5;
  return alignment === 'right' || alignment === 'bottom' ? 1 : 0;
}

function tileObject(art: Art, { gid, width, height }: Decoration): Omit<Item, 'box'> {
  const reel = art.stampOf(gid);
  const first = reel.at(0);
  const size = width && height ? { x: width, y: height } : { x: first.texture.width, y: first.texture.height };
  const anchor = art.alignmentOf(gid);
  const sprite = new Sprite();
  const animate = (nowMs: number) => {
    const face = reel.at(nowMs);
    if (sprite.texture === face.texture) return;
    sprite.texture = face.texture;
    sprite.setFromMatrix(art.place(face, gid, size).translate(-anchor.x * size.x, (1 - anchor.y) * size.y));
  };
  animate(0);
  return { node: new Container({ children: [sprite] }), animate };
}

function textObject({ text, textStyle, width, height }: Decoration): Omit<Item, 'box'> {
  const style = new Map(textStyle.map(({ name, value }) => [name, value]));
  const has = (flag: string) => ['1', 'true'].includes(style.get(flag) ?? '');
  const argb = parseColor(style.get('color') ?? '') ?? opaque(0);
  const fill = { color: rgbOf(argb), alpha: alphaOf(argb) };
  const align = (['center', 'right', 'justify'] as const).find((each) => each === style.get('halign')) ?? 'left';
  const fontSize = Number(style.get('pixelsize')) || 16;
  const label = new Text({
    text,
    style: {
      fill,
      align,
      fontSize,
      fontFamily: [style.get('fontfamily') ?? 'sans-serif', 'sans-serif'],
      fontWeight: has('bold') ? 'bold' : 'normal',
      fontStyle: has('italic') ? 'italic' : 'normal',
      wordWrap: has('wrap'),
      wordWrapWidth: width,
    },
  });
  label.resolution = clamp(LARGEST_TEXTURE / Math.max(label.width, label.height), 0.1, TEXT_RESOLUTION);
  label.position.set((width - label.width) * shareOf(align), (height - label.height) * shareOf(style.get('valign')));

  const node: Container = new Container({ children: [label] });
  const rules = [...(has('underline') ? [0.92] : []), ...(has('strikeout') ? [0.55] : [])];
  if (rules.length > 0) node.addChild(ruleLines(label, rules).fill(fill));
  return { node };
}

/** Rules each line of a text, at these fractions of its height. */
function ruleLines(label: Text, fractions: number[]): Graphics {
  const { lineWidths, lineHeight, maxLineWidth } = CanvasTextMetrics.measureText(label.text, label.style);
  const graphics = new Graphics({ position: label.position });
  for (const [line, width] of lineWidths.entries()) {
    const x = (maxLineWidth - width) * shareOf(label.style.align);
    for (const fraction of fractions) graphics.rect(x, (line + fraction) * lineHeight, width, lineHeight / 16);
  }
  return graphics;
}

export class ObjectLayer implements LayerView {
  readonly container = new Container({ sortableChildren: true });
  readonly #art: Art;
  readonly #layer: Layer;
  readonly #number: number;
  readonly #parent: Container;
  readonly #items = new Map<Chunk, Item[]>();

  /** With `crowd`, the objects go there and not in `container`, to be sorted among what it holds. */
  constructor({ art }: Setting, layer: Layer, number: number, crowd: Container | undefined) {
    this.#art = art;
    this.#layer = layer;
    this.#number = number;
    this.#parent = crowd ?? this.container;
  }

  load(chunk: Chunk): void {
    this.unload(chunk);
    const own = chunk.decorations.filter(({ layer }) => layer === this.#number);
    if (own.length > 0) this.#items.set(chunk, own.map((decoration) => this.#add(decoration)));
  }

  unload(chunk: Chunk): void {
    for (const { node } of this.#items.get(chunk) ?? []) node.destroy({ children: true });
    this.#items.delete(chunk);
  }

  draw(view: Box | undefined, nowMs: number): void {
    for (const items of this.#items.values())
      for (const { node, box, animate } of items) {
        node.visible = view !== undefined && overlaps(box, view);
        if (node.visible) animate?.(nowMs);
      }
  }

  destroy(): void {
    for (const chunk of this.#items.keys()) this.unload(chunk);
  }

  #add(decoration: Decoration): Item {
    const item = decoration.gid ? tileObject(this.#art, decoration) : textObject(decoration);
    const { node } = item;
    const { offsetX, offsetY, objectsInOrder } = this.#layer;
    node.position.set(decoration.x - offsetX, decoration.y - offsetY);
    node.rotation = decoration.rotation * DEG_TO_RAD;
    // Chunks come in any order, so ties are broken here.
    node.zIndex = objectsInOrder ? decoration.order : node.y + decoration.order * 1e-8;
    const { left, top, right, bottom } = node.getBounds();
    this.#parent.addChild(node);
    return { ...item, box: { left, top, right, bottom } };
  }
}
