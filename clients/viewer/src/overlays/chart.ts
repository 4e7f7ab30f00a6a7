/** A bar for each of the latest readings, scaled to the largest. */
import { contextOf, el, labelled } from '../ui/dom.js';

const READINGS = 60;
const BAR = 8;
const HEIGHT = 60;

export class Chart {
  readonly element: HTMLCanvasElement;
  readonly #context: CanvasRenderingContext2D;
  #readings: number[] = [];

  constructor(label: string, color: string) {
    this.element = labelled(el('canvas'), label);
    this.#context = contextOf(this.element, READINGS * BAR, HEIGHT);
    this.#context.fillStyle = color;
  }

  add(reading: number): void {
    const readings = this.#readings = [reading, ...this.#readings].slice(0, READINGS);
    const scale = 0.9 * HEIGHT / (Math.max(...readings) || 1);
    this.#context.clearRect(0, 0, READINGS * BAR, HEIGHT);
    readings.forEach((each, age) => this.#context.fillRect((READINGS - 1 - age) * BAR, HEIGHT, BAR - 2, -each * scale));
  }
}
