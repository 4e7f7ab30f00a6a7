/** A page with nothing but a scene, which draws only when it is asked to. */
import { type Client, connect, type Options, type Point } from 'tileward';

import { Scene } from '../../src/scene/index.js';

class Rig {
  constructor(
    readonly client: Client,
    readonly scene: Scene,
  ) {}

  /** Returns a PNG, in base64, whose top left is at this pixel of the map. */
  shoot(size: Point, corner: Point, zoom: number, nowMs: number): string | undefined {
    const { camera } = this.scene;
    Object.assign(document.body.style, { width: `${size.x}px`, height: `${size.y}px` });
    camera.zoom = zoom;
    camera.centre = { x: corner.x + size.x / 2 / zoom, y: corner.y + size.y / 2 / zoom };
    this.client.frame();
    this.scene.draw(nowMs);
    return document.querySelector('canvas')?.toDataURL().split(',')[1];
  }
}

let rig: Rig | undefined;

async function join(options: Options): Promise<void> {
  rig?.scene.destroy();
  rig?.client.close();
  const client = await connect(`ws://${location.host}/`, { ...options, timeoutMs: 120_000 });
  rig = new Rig(client, await Scene.create(document.body, client));
  Object.assign(globalThis, { rig });
}

Object.assign(globalThis, { join });
