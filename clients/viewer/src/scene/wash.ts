/** A film of one colour, whose opacity varies from point to point. However large, it is one draw. */
import { CanvasSource, Mesh, MeshGeometry, Texture } from 'pixi.js';
import type { Point } from 'tileward';

import { createCanvas } from './pictures.js';

const LEVELS = 256;

/** White, from clear on the left to opaque on the right. A vertex's place on it is its opacity. */
export function createRamp(): Texture {
  const context = createCanvas(LEVELS, 1);
  const image = new ImageData(LEVELS, 1);
  image.data.set(image.data.map((_, at) => (at % 4 === 3 ? at >> 2 : 255)));
  context.putImageData(image, 0, 0);
  return new Texture({ source: new CanvasSource({ resource: context.canvas, scaleMode: 'nearest' }) });
}

export class Wash {
  readonly #positions: number[] = [];
  readonly #uvs: number[] = [];
  readonly #indices: number[] = [];

  /** Adds a fan of triangles about the first of `points`, each of which has an opacity. */
  fan(origin: Point, points: readonly Point[], opacityOf: (index: number) => number): void {
    const first = this.#positions.length / 2;
    points.forEach(({ x, y }, index) => {
      this.#positions.push(origin.x + x, origin.y + y);
      this.#uvs.push(opacityOf(index), 0.5);
      if (index >= 2) this.#indices.push(first, first + index - 1, first + index);
    });
  }

  /** Free it with `discardMesh`. */
  toMesh(ramp: Texture, tint: number): Mesh {
    const geometry = new MeshGeometry({
      positions: new Float32Array(this.#positions),
      uvs: new Float32Array(this.#uvs),
      indices: new Uint32Array(this.#indices),
    });
    geometry.batchMode = 'no-batch';
    return new Mesh({ geometry, texture: ramp, tint });
  }
}

export function discardMesh(mesh: Mesh): void {
  const { geometry } = mesh;
  mesh.destroy();
  geometry.destroy(true);
}
