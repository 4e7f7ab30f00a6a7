/** White shapes, to be tinted and stretched. They share a texture, so any number are one draw. */
import { CanvasSource, Rectangle, Texture } from 'pixi.js';

import { createCanvas } from './pictures.js';

const SIDE = 128;
/** Room around each, so that none bleeds into the next when it is drawn small. */
const PITCH = SIDE + 32;
const TURN = 2 * Math.PI;
const OUTLINE = '#1c1a24';

type Painter = (context: CanvasRenderingContext2D) => void;

function fade(gradient: CanvasGradient, ...stops: [at: number, alpha: number][]): CanvasGradient {
  for (const [at, alpha] of stops) gradient.addColorStop(at, `rgb(255 255 255 / ${alpha})`);
  return gradient;
}

function round(...stops: [at: number, alpha: number][]): Painter {
  return (context) => {
    context.fillStyle = fade(context.createRadialGradient(0, 0, 0, 0, 0, 1), ...stops);
    context.fillRect(-1, -1, 2, 2);
  };
}

/** A game piece, lit from above, with eyes that look to the right. */
function piece(path: string, eyes: boolean): Painter {
  return (context) => {
    const light = context.createLinearGradient(0, -1, 0, 1);
    light.addColorStop(0.2, '#fff');
    light.addColorStop(1, '#a8a8b4');
    Object.assign(context, { fillStyle: light, strokeStyle: OUTLINE, lineWidth: 0.16, lineJoin: 'round' });
    context.fill(new Path2D(path));
    context.stroke(new Path2D(path));
    context.fillStyle = OUTLINE;
    for (const x of eyes ? [-0.05, 0.42] : []) {
      context.beginPath();
      context.ellipse(x, -0.08, 0.11, 0.19, 0, 0, TURN);
      context.fill();
    }
  };
}

/** Each paints within -1 to 1. */
const PAINTERS = {
  block: (context) => context.fillRect(-1.1, -1.1, 2.2, 2.2),
  glow: round([0, 1], [0.35, 0.85], [1, 0]),
  ring: round([0, 0.2], [0.68, 0.3], [0.76, 1], [0.94, 1], [1, 0]),
  blast: round([0, 0.15], [0.8, 0.45], [0.95, 1], [1, 0]),
  swing: (context) => context.fill(new Path2D('M.35-.9A.97.97 0 0 1 .35.9A1.3 1.3 0 0 0 .35-.9')),
  streak: (context) => {
    context.fillStyle = fade(context.createLinearGradient(-1, 0, 1, 0), [0, 0], [0.8, 1]);
    context.fill(new Path2D('M-1 0L.7-1L1 0L.7 1Z'));
  },
  stars: (context) => {
    for (let i = 0; i < 3; i++) {
      context.rotate(TURN / 3);
      context.fill(new Path2D('M1 0Q.62 0 .62.38Q.62 0 .24 0Q.62 0 .62-.38Q.62 0 1 0'));
    }
  },
  player: piece('M-.9 0A.9.9 0 1 1 .9 0A.9.9 0 1 1-.9 0', true),
  creature: piece('M-.9.9V-.1L-.75-.9L-.35-.6H.35L.75-.9L.9-.1V.9L.45.65L0 .9L-.45.65Z', true),
  thing: piece('M0-.9L.75-.2L0 .9L-.75-.2Z', false),
  dot: piece('M-.9 0A.9.9 0 1 1 .9 0A.9.9 0 1 1-.9 0', false),
  dart: (context) => {
    const path = new Path2D('M-.75-.8L.85 0L-.75.8L-.45 0Z');
    Object.assign(context, { strokeStyle: '#1c1a24b0', lineWidth: 0.3, lineJoin: 'round' }).stroke(path);
    context.fill(path);
  },
  gate: piece('M-.92-.92H.92V.92H-.92ZM-.3-.92V.92M.3-.92V.92', false),
} satisfies Record<string, Painter>;

export type Shapes = Readonly<Record<keyof typeof PAINTERS, Texture>>;

export function createShapes(): Shapes {
  const painters = Object.entries<Painter>(PAINTERS);
  const context = createCanvas(painters.length * PITCH, PITCH);
  const source = new CanvasSource({ resource: context.canvas, autoGenerateMipmaps: true, mipmapFilter: 'nearest' });
  const shapes = painters.map(([name, paint], i) => {
    context.setTransform(SIDE / 2, 0, 0, SIDE / 2, (i + 0.5) * PITCH, PITCH / 2);
    context.fillStyle = '#fff';
    paint(context);
    const frame = new Rectangle(i * PITCH, 0, PITCH, PITCH).pad((SIDE - PITCH) / 2);
    // A block has no edge of its own, and must keep clear of the blurred one around it.
    return [name, new Texture({ source, frame: name === 'block' ? frame.pad(2 - SIDE / 2) : frame })];
  });
  return Object.fromEntries(shapes) as Shapes;
}
