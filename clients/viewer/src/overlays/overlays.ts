/** The panel that turns overlays on, and gives the traffic and the server's tick time. */
import { Graphics } from 'pixi.js';
import type { Client, Stats } from 'tileward';

import type { Scene } from '../scene/index.js';
import { cssColor, el, labelled } from '../ui/dom.js';
import { Chart } from './chart.js';
import { COLORS, drawChunks, drawConfirmed, type Drawing, drawInterest, drawPredicted } from './drawings.js';

const READING_MS = 1000;

function rowsOf(figures: Record<string, string | number>): HTMLElement[] {
  return Object.entries(figures).flatMap(([name, value]) => [el('dt', '', name), el('dd', '', String(value))]);
}

export class Overlays {
  readonly element = labelled(el('section', 'panel overlays', el('h2', '', 'Overlays')), 'Overlays');
  readonly #client: Client;
  readonly #graphics = new Graphics();
  readonly #drawings = new Set<Drawing>();
  readonly #traffic = { chart: new Chart('Bytes received', '#4fd8f0'), list: el('dl') };
  readonly #ticks = { chart: new Chart('Tick time', '#f0c05a'), list: el('dl') };
  #last: Stats & { nowMs: number; frames: number };
  #frames = 0;

  constructor(client: Client, scene: Scene) {
    this.#client = client;
    this.#last = { ...client.stats, nowMs: performance.now(), frames: 0 };
    scene.overlay.addChild(this.#graphics);
    this.#addDrawing('Chunks', COLORS.chunks, drawChunks);
    this.#addDrawing('Interest set', COLORS.interest, drawInterest);
    this.#addSwitch('Collision masks', (on) => (scene.showWalls = on));
    this.#addDrawing('Predicted position', COLORS.predicted, drawPredicted);
    this.#addDrawing('Confirmed position', COLORS.confirmed, drawConfirmed);
    this.element.append(el('h2', '', 'Traffic'), this.#traffic.chart.element, this.#traffic.list,
      el('h2', '', 'Server'), this.#ticks.chart.element, this.#ticks.list);
    this.element.hidden = true;
  }

  update(nowMs: number): void {
    this.#frames++;
    if (this.#drawings.size > 0) this.#graphics.clear();
    for (const draw of this.#drawings) draw(this.#graphics, this.#client);
    if (nowMs - this.#last.nowMs < READING_MS) return;
    this.#readTraffic(nowMs);
    if (!this.element.hidden) void this.#readTicks();
  }

  #addSwitch(name: string, turn: (on: boolean) => void): HTMLElement {
    const box = Object.assign(el('input'), { type: 'checkbox' });
    box.addEventListener('change', () => turn(box.checked));
    return this.element.appendChild(el('label', '', box, name));
  }

  #addDrawing(name: string, color: number, drawing: Drawing): void {
    this.#addSwitch(name, (on) => {
      if (on) this.#drawings.add(drawing);
      else this.#drawings.delete(drawing);
      this.#graphics.clear();
    }).style.setProperty('--color', cssColor(color));
  }

  #readTraffic(nowMs: number): void {
    const { stats, world } = this.#client;
    const [before, now] = [this.#last, { ...stats, nowMs, frames: this.#frames }];
    const rate = (count: keyof typeof now): number => 1000 * (now[count] - before[count]) / (nowMs - before.nowMs);
    const kB = (bytes: number): string => (bytes / 1000).toFixed(2);
    this.#last = now;
    this.#traffic.chart.add(rate('bytesIn'));
    this.#traffic.list.replaceChildren(...rowsOf({
      'In, out': `${kB(rate('bytesIn'))}, ${kB(rate('bytesOut'))} kB/s`,
      'Entities, chunks': `${world.entities.size}, ${[...world.chunks()].length}`,
      'Corrections': stats.corrections,
      'Mismatches': `${stats.mismatches} in ${stats.checks} checks`,
      'Frames': `${Math.round(rate('frames'))}/s`,
    }));
  }

  async #readTicks(): Promise<void> {
    const figures = await this.#client.figures();
    const ms = (us: number): string => `${(us / 1000).toFixed(2)} ms`;
    this.#ticks.chart.element.hidden = !figures;
    if (figures) this.#ticks.chart.add(figures.tickUs);
    this.#ticks.list.replaceChildren(...rowsOf(figures
      ? { 'Mean tick': ms(figures.tickUs), 'Longest tick': ms(figures.longestTickUs), 'Players': figures.players }
      : { 'Tick time': 'not given' }));
  }
}
