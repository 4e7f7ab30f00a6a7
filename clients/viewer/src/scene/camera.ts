/** Which part of the map is on screen. "Pixels" are the map's, and the screen is in CSS pixels. */
import type { Point } from 'tileward';

import { type Box, clamp } from './geometry.js';

const LEAST_ZOOM = 1 / 8;
const MOST_ZOOM = 16;
/** In this time the camera makes up about two thirds of its way to a new subject. */
const GLIDE_MS = 90;

export class Camera {
  /** The map pixel in the middle of the screen. */
  centre: Point = { x: 0, y: 0 };
  #zoom = 1;
  #leastZoom = LEAST_ZOOM;
  #screen = { width: 1, height: 1, density: 1 };
  #following: number | undefined;
  /** From the subject to the centre; unknown until a new subject has been seen. */
  #lag: Point | undefined;

  /** Screen pixels to a map pixel. */
  get zoom(): number {
    return this.#zoom;
  }

  set zoom(zoom: number) {
    this.#zoom = clamp(zoom, this.#leastZoom, MOST_ZOOM);
  }

  get following(): number | undefined {
    return this.#following;
  }

  /** The map pixels that are on screen. */
  get view(): Box {
    const first = this.toPixels({ x: 0, y: 0 });
    const last = this.toPixels({ x: this.#screen.width, y: this.#screen.height });
    return { left: first.x, top: first.y, right: last.x, bottom: last.y };
  }

  /** Where the map's pixel 0, 0 is on screen. */
  get origin(): Point {
    return {
      x: this.snap(this.#screen.width / 2 - this.centre.x * this.#zoom),
      y: this.snap(this.#screen.height / 2 - this.centre.y * this.#zoom),
    };
  }

  /** Lets it zoom out until so many of the map's pixels fit the screen; or with none, only as far as usual. */
  allow(size: Point | undefined): void {
    this.#leastZoom = size ? Math.min(this.#screen.width / size.x, this.#screen.height / size.y, LEAST_ZOOM) : LEAST_ZOOM;
    this.zoom = this.#zoom;
  }

  /** Keeps an entity in the middle, whenever it is in the mirror. */
  follow(entity: number | undefined): void {
    if (entity !== this.#following) this.#lag = undefined;
    this.#following = entity;
  }

  /** Moves the view by so many screen pixels, and stops following. */
  pan(x: number, y: number): void {
    this.follow(undefined);
    this.centre = { x: this.centre.x + x / this.#zoom, y: this.centre.y + y / this.#zoom };
  }

  /** What is under `about` stays there, unless the camera is following. */
  zoomBy(factor: number, about?: Point): void {
    const before = this.#zoom;
    this.zoom = before * factor;
    if (!about || this.#following !== undefined) return;
    const shrink = 1 / before - 1 / this.#zoom;
    this.centre = {
      x: this.centre.x + (about.x - this.#screen.width / 2) * shrink,
      y: this.centre.y + (about.y - this.#screen.height / 2) * shrink,
    };
  }

  toScreen(pixels: Point): Point {
    const { x, y } = this.origin;
    return { x: x + pixels.x * this.#zoom, y: y + pixels.y * this.#zoom };
  }

  toPixels(screen: Point): Point {
    const { x, y } = this.origin;
    return { x: (screen.x - x) / this.#zoom, y: (screen.y - y) / this.#zoom };
  }

  /** Rounds a length on screen to the display's own pixels. Art that moves by less shimmers. */
  snap(length: number): number {
    return Math.round(length * this.#screen.density) / this.#screen.density;
  }

  /** The same for a place on the map. */
  snapPixels({ x, y }: Point): Point {
    return { x: this.snap(x * this.#zoom) / this.#zoom, y: this.snap(y * this.#zoom) / this.#zoom };
  }

  /** For the scene. `density` is the display's pixels to one of the screen's. False if nothing changed. */
  resize(width: number, height: number, density: number): boolean {
    const old = this.#screen;
    this.#screen = { width, height, density };
    return width !== old.width || height !== old.height || density !== old.density;
  }

  /** For the scene: says where the subject now is. One that is on screen is glided to. */
  track(subject: Point, elapsedMs: number): void {
    let lag = this.#lag ?? { x: this.centre.x - subject.x, y: this.centre.y - subject.y };
    const distance = Math.hypot(lag.x, lag.y) * this.#zoom;
    const left = distance < 1 || distance > this.#screen.width ? 0 : Math.exp(-elapsedMs / GLIDE_MS);
    this.#lag = lag = { x: lag.x * left, y: lag.y * left };
    const { x, y } = this.snapPixels(subject);
    this.centre = { x: x + lag.x, y: y + lag.y };
  }
}
