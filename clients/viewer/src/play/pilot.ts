/** Moves the body, or the camera when that is free. */
import { type Client, Gait, type Point, Role } from 'tileward';

import type { Scene } from '../scene/index.js';
import type { Banners } from '../ui/banners.js';
import type { Keys } from './keys.js';

const PAN_PIXELS_PER_MS = 0.7;
const STILL = { x: 0, y: 0 };

export class Pilot {
  /** Where the server is steering the body. */
  destination: Point | undefined;
  readonly #client: Client;
  readonly #scene: Scene;
  readonly #keys: Keys;
  readonly #banners: Banners;
  #freed = false;

  constructor(client: Client, scene: Scene, keys: Keys, banners: Banners) {
    this.#client = client;
    this.#scene = scene;
    this.#keys = keys;
    this.#banners = banners;
    keys.onTurn = () => this.#steer();
    for (const code of ['Space', 'KeyW', 'ArrowUp']) keys.bind(code, () => this.#jump());

    let map: string | undefined;
    const arrive = (): void => {
      if (client.world.map.name === map) return;
      map = client.world.map.name;
      this.#freed = false;
      if (client.view) scene.lookAt(client.view);
    };
    client.on('reset', arrive);
    arrive();
  }

  get free(): boolean {
    return this.#freed || this.#client.role === Role.WATCHER;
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
    this.#banners.report(result);
  }

  update(elapsedMs: number): void {
    const { camera } = this.#scene;
    if (!this.free) {
      camera.follow(this.#client.self?.id);
      return;
    }
    const { x, y } = this.#keys.way;
    if (x || y) camera.pan(x * elapsedMs * PAN_PIXELS_PER_MS, y * elapsedMs * PAN_PIXELS_PER_MS);
    this.#client.look(this.focus);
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
