/**
 * Draws the world that a client sees. It takes no input and runs no loop.
 *
 * There are three kinds of coordinates: the world's units; the pixels of Tiled's picture of the map;
 * and the screen, which is CSS pixels from the canvas's top left.
 */
// Despite its name, this is what lets PixiJS run where a page may not call eval.
import 'pixi.js/unsafe-eval';

import { Container, WebGLRenderer } from 'pixi.js';
import type { Client, Point } from 'tileward';

import { Art } from './art.js';
import { Camera } from './camera.js';
import { parseColor, rgbOf } from './colors.js';
import { extentOf, matrixOf } from './geometry.js';
import type { Relief } from './relief.js';
import { createShapes } from './shapes.js';
import { fogged } from './tint.js';
import { createRamp } from './wash.js';
import { WorldView } from './world-view.js';

export type { Art } from './art.js';
export type { Camera } from './camera.js';
export { guildColor } from './colors.js';
export type { Box } from './geometry.js';
export type { Picture } from './pictures.js';

const BACKGROUND = 0x11131a;
/** A map starts at the whole zoom that shows nearest to this many cells from top to bottom. */
const CELLS_HIGH = 22;

/** Resolves once there is ground to draw. After a reload, a client may have to wait its turn for any. */
function firstGround(client: Client): Promise<void> {
  return new Promise((resolve) => {
    const stop = client.on('tick', look);
    function look(): void {
      if (!client.isZoomedOut && ![...client.world.chunks()].length) return;
      stop();
      resolve();
    }
    look();
  });
}

export class Scene {
  /** It starts on the client's own body, and follows nobody until it is told to. */
  readonly camera = new Camera();
  /** Above the map, in units. On an isometric map a square drawn here is a diamond. */
  readonly overlay = new Container();
  /** Above everything, in screen pixels. */
  readonly screenOverlay = new Container();
  /** These entities are ringed and named: what the player aims at, and which holding is to go. */
  target: number | undefined;
  chosen: number | undefined;
  /** Whether to shade the collision masks everywhere, and not only where art is missing. */
  showWalls = false;

  readonly #element: HTMLElement;
  readonly #client: Client;
  readonly #renderer: WebGLRenderer;
  readonly #shapes = createShapes();
  readonly #ramp = createRamp();
  readonly #onMap = new Container({ children: [this.overlay] });
  readonly #stage = new Container({ children: [this.#onMap, this.screenOverlay] });
  readonly #stopListening: () => void;
  #shown: { art: Art; view: WorldView } | undefined;
  #mapName: string | undefined;
  #loads = 0;
  #drawnMs = 0;

  /**
   * Adds a canvas that fills `element` and follows its size. Resolves once the map's images are in,
   * and rejects if the browser has no WebGL.
   */
  static async create(element: HTMLElement, client: Client): Promise<Scene> {
    const renderer = new WebGLRenderer();
    await renderer.init({ autoDensity: true, background: BACKGROUND, eventFeatures: { move: false, click: false, wheel: false } });
    const scene = new Scene(element, client, renderer);
    await scene.#load();
    return scene;
  }

  private constructor(element: HTMLElement, client: Client, renderer: WebGLRenderer) {
    this.#element = element;
    this.#client = client;
    this.#renderer = renderer;
    this.#stopListening = client.on('reset', () => void this.#load());
    renderer.canvas.style.position = 'absolute';
    element.prepend(renderer.canvas);
    this.#fit();
  }

  /** Undefined from each reset until the map's images and first chunk are in. */
  get art(): Art | undefined {
    return this.#shown?.art;
  }

  /** Likewise. */
  get relief(): Relief | undefined {
    return this.#shown?.view.relief;
  }

  /** Call on each frame, after `Client.frame`. While there is no `art`, the last frame stays. */
  draw(nowMs: number): void {
    const { camera } = this;
    const { world } = this.#client;
    const elapsedMs = nowMs - this.#drawnMs;
    this.#drawnMs = nowMs;
    if (!this.#shown) return;

    this.#fit();
    const subject = camera.following === undefined ? undefined : world.find(camera.following);
    if (subject) camera.track(world.grid.toScreen(subject), elapsedMs);
    this.#onMap.position = camera.origin;
    this.#onMap.scale = camera.zoom;
    this.#shown.view.draw(nowMs, (id) => id === this.target || id === this.chosen, this.showWalls);
    this.#shown.art.upload(camera.zoom * devicePixelRatio < 1);
    this.#renderer.render(this.#stage);
  }

  /** Moves the camera to a position, and stops following. */
  lookAt(position: Point): void {
    this.camera.follow(undefined);
    this.camera.centre = this.#client.world.grid.toScreen(position);
  }

  /** Goes back to the zoom that a map starts at. */
  resetZoom(): void {
    const { x, y } = this.#client.world.grid.cellPixels;
    const zoom = this.#element.clientHeight / CELLS_HIGH / Math.sqrt(x * y);
    this.camera.zoom = zoom >= 1 ? Math.round(zoom) : 1 / Math.round(1 / zoom);
  }

  toScreen(position: Point): Point {
    return this.camera.toScreen(this.#client.world.grid.toScreen(position));
  }

  toWorld(screen: Point): Point {
    return this.#client.world.grid.fromScreen(this.camera.toPixels(screen));
  }

  cellAt(screen: Point): Point {
    return this.#client.world.grid.cellAt(this.toWorld(screen));
  }

  /** The id of the frontmost entity that is drawn there. */
  entityAt(screen: Point): number | undefined {
    return this.#shown?.view.entityAt(this.camera.toPixels(screen));
  }

  /** Removes the canvas, and destroys what is on the overlays. */
  destroy(): void {
    this.#stopListening();
    this.#clear();
    this.#stage.destroy({ children: true });
    this.#renderer.destroy({ removeView: true });
  }

  #fit(): void {
    const renderer = this.#renderer;
    const [width, height] = [this.#element.clientWidth || 1, this.#element.clientHeight || 1];
    if (this.camera.resize(width, height, devicePixelRatio)) renderer.resize(width, height, devicePixelRatio);
  }

  /** Drops the map that is shown, and disowns any that is loading. */
  #clear(): void {
    this.#loads++;
    this.#shown?.view.destroy();
    this.#shown?.art.destroy();
    this.#shown = undefined;
  }

  async #load(): Promise<void> {
    this.#clear();
    const load = this.#loads;
    const { map, grid } = this.#client.world;
    if (map.name !== this.#mapName) this.#aim();
    const [art] = await Promise.all([Art.load(this.#client.address, map, grid), firstGround(this.#client)]);
    if (load !== this.#loads) return;

    const view = new WorldView(this.#client, this.camera, { map, grid, art }, this.#shapes, this.#ramp);
    this.#shown = { art, view };
    this.#onMap.addChildAt(view.onMap, 0);
    this.#stage.addChildAt(view.onScreen, 1);
    this.overlay.setFromMatrix(matrixOf(grid));
    const background = rgbOf(parseColor(map.backgroundColor) ?? BACKGROUND);
    this.#renderer.background.color = map.fog ? fogged(background) : background;
  }

  /** Sets the camera for a map that is new. */
  #aim(): void {
    const { self, world: { map, grid } } = this.#client;
    const { x, y, width, height } = extentOf(grid, map);
    this.#mapName = map.name;
    this.camera.centre = grid.toScreen(self?.position ?? { x: x + width / 2, y: y + height / 2 });
    this.resetZoom();
  }
}
