/** Moves the body, or the camera when that is free. */
import { BLOCK_UNITS, type Client, Gait, type Point, Role } from 'tileward';

import { clamp, extentOf, project } from '../scene/geometry.js';
import type { Scene } from '../scene/index.js';
import type { Feedback } from './feedback.js';
import type { Keys } from './keys.js';
import { lensFor } from './lens.js';

const PAN_PIXELS_PER_MS = 0.7;
/** The server sums up no more chunks across than this. */
const FAR_CHUNKS = 64;
/** Zoomed right out, this much more than the map is on screen. */
const FAR_MARGIN = 1.1;
const STILL = { x: 0, y: 0 };

export class Pilot {
  /** Where the server is steering the body. */
  destination: Point | undefined;
  readonly #client: Client;
  readonly #scene: Scene;
  readonly #keys: Keys;
  readonly #feedback: Feedback;
  #freed = false;

  constructor(client: Client, scene: Scene, keys: Keys, feedback: Feedback) {
    this.#client = client;
    this.#scene = scene;
    this.#keys = keys;
    this.#feedback = feedback;
    keys.onTurn = () => this.#steer();
    for (const code of ['Space', 'KeyW', 'ArrowUp']) keys.bind(code, () => this.#jump());

    let map: string | undefined;
    const arrive = (): void => {
      if (client.world.map.name === map) return;
      map = client.world.map.name;
      this.#put(client.view);
    };
    client.on('reset', arrive);
    client.on('camera', (at) => this.#put(at));
    arrive();
  }

  get hasBody(): boolean {
    return this.#client.role !== Role.WATCHER && !this.#client.player.commander;
  }

  get free(): boolean {
    return this.#freed || !this.hasBody;
  }

  /** The middle of the screen, in units. */
  get focus(): Point {
    return this.#client.world.grid.fromScreen(this.#scene.camera.centre);
  }

  toggleFree(): void {
    this.#freed = !this.#freed;
    this.#scene.camera.follow(undefined);
    if (this.#freed) this.#client.steer(STILL);
    else this.#client.look(undefined);
  }

  /** Walks there, or looks there. */
  async go(place: Point): Promise<void> {
    if (this.free) {
      this.#scene.lookAt(place);
      return;
    }
    this.destination = place;
    const result = await this.#client.go(place);
    if (this.destination === place) this.destination = undefined;
    this.#feedback.report(result);
  }

  update(elapsedMs: number): void {
    const { camera } = this.#scene;
    if (!this.free) {
      camera.follow(this.#client.self?.id);
      camera.allow(undefined);
      return;
    }
    const { x, y } = this.#keys.way;
    if (x || y) camera.pan(x * elapsedMs * PAN_PIXELS_PER_MS, y * elapsedMs * PAN_PIXELS_PER_MS);
    this.#keepOnMap();
    if (this.#client.rights.cameraSpeed) this.#client.look(this.focus, lensFor(this.#client, this.#scene));
  }

  #put(at: Point | undefined): void {
    this.#freed = at !== undefined;
    if (!at) return;
    if (this.hasBody) this.#client.steer(STILL);
    this.#scene.lookAt(at);
    if (lensFor(this.#client, this.#scene).zoomedOut) this.#scene.resetZoom();
  }

  #keepOnMap(): void {
    const { camera } = this.#scene;
    const { map, grid } = this.#client.world;
    const { x, y, width, height } = extentOf(grid, map);
    const { focus } = this;
    const held = { x: clamp(focus.x, x, x + width), y: clamp(focus.y, y, y + height) };
    if (held.x !== focus.x || held.y !== focus.y) camera.centre = grid.toScreen(held);
    const far = FAR_CHUNKS * map.chunkSize * BLOCK_UNITS;
    const { left, top, right, bottom } = project(grid, { x, y, width: Math.min(width, far), height: Math.min(height, far) });
    camera.allow({ x: FAR_MARGIN * (right - left), y: FAR_MARGIN * (bottom - top) });
  }

  get #sideView(): boolean {
    return this.#client.world.map.physics?.gait === Gait.SIDE;
  }

  #steer(): void {
    if (this.free) return;
    const { x, y } = this.#keys.way;
    this.#client.steer(this.#client.world.grid.heading({ x, y: this.#sideView ? 0 : y }));
  }

  #jump(): void {
    if (!this.free && this.#sideView) this.#client.jump();
  }
}
