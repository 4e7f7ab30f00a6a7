/** Draws a client's mirror from one reset to the next, and keeps up with its events. */
import { Container } from 'pixi.js';
import { type Client, type Deed, type Entity, type Point, Trait } from 'tileward';

import type { Camera } from './camera.js';
import { Effects } from './effects.js';
import { Figure, type Stage } from './figure.js';
import { contains, grow } from './geometry.js';
import type { Setting } from './layer.js';
import { MapView } from './map-view.js';
import { Plates } from './plates.js';
import type { Shapes } from './shapes.js';
import { Weather } from './weather.js';

/** How far beside a figure a click still picks it, in screen pixels. */
const PICK_MARGIN = 4;

export class WorldView {
  /** In the map's pixels. */
  readonly onMap = new Container();
  /** Above that, in screen pixels. */
  readonly onScreen = new Container();
  readonly #client: Client;
  readonly #camera: Camera;
  readonly #stage: Stage;
  readonly #map: MapView;
  readonly #plates: Plates;
  readonly #effects: Effects;
  readonly #weather: Weather;
  readonly #figures = new Map<number, Figure>();
  readonly #listeners: (() => void)[];
  #nowMs = 0;

  /** `setting` is that of the client's present map. */
  constructor(client: Client, camera: Camera, setting: Setting, shapes: Shapes) {
    const map = new MapView(setting);
    this.#client = client;
    this.#camera = camera;
    this.#map = map;
    this.#stage = { ...setting, shapes, ground: map.ground, crowd: map.crowd };
    this.#plates = new Plates(shapes);
    this.#effects = new Effects(setting.grid, shapes);
    this.#weather = new Weather(setting.grid, shapes);
    this.onMap.addChild(map.container, this.#effects.deeds);
    this.onScreen.addChild(this.#weather.container, this.#plates.container, this.#effects.numbers);

    for (const chunk of client.world.chunks()) map.load(chunk);
    for (const entity of client.world.entities.values()) this.#enter(entity);
    this.#weather.set(client.weather);
    this.#listeners = [
      client.on('load', (chunk) => map.load(chunk)),
      client.on('patch', (chunk, layers, walls) => map.patch(chunk, layers, walls)),
      client.on('unload', (chunk) => map.unload(chunk)),
      client.on('enter', (entity) => this.#enter(entity)),
      client.on('change', (entity, trait) => this.#change(entity, trait)),
      client.on('leave', (entity) => this.#leave(entity)),
      client.on('deed', (deed) => this.#show(deed)),
      client.on('weather', (fronts) => this.#weather.set(fronts)),
    ];
  }

  draw(nowMs: number, target: number | undefined, allWalls: boolean): void {
    const camera = this.#camera;
    const { view } = camera;
    this.#nowMs = nowMs;
    this.#map.draw(camera, nowMs, allWalls);
    const shown = [];
    for (const [id, figure] of this.#figures) {
      figure.draw(camera, view, nowMs, id === target);
      if (figure.box) shown.push(figure);
    }
    const notable = shown.filter(({ entity }) => entity.id === target || entity === this.#client.self);
    this.#plates.draw(camera, shown, notable, nowMs);
    this.#effects.draw(camera, nowMs);
    this.#weather.draw(camera, nowMs);
  }

  /** The frontmost at a pixel of the map, with the living before the dead. */
  entityAt(pixel: Point): number | undefined {
    const margin = PICK_MARGIN / this.#camera.zoom;
    const hits = [...this.#figures.values()].flatMap(({ box, entity, isDead }) =>
      box && contains(grow(box, margin), pixel) ? [{ id: entity.id, dead: Number(isDead), y: box.bottom }] : [],
    );
    return hits.sort((a, b) => a.dead - b.dead || b.y - a.y)[0]?.id;
  }

  destroy(): void {
    for (const stop of this.#listeners) stop();
    this.#map.destroy();
    this.#weather.destroy();
    this.onMap.destroy({ children: true });
    this.onScreen.destroy({ children: true });
  }

  #enter(entity: Entity): void {
    this.#figures.set(entity.id, new Figure(this.#stage, entity));
  }

  #change(entity: Entity, trait: Trait): void {
    const figure = this.#figures.get(entity.id);
    if (trait === Trait.GUILD) figure?.restyle();
    if (trait !== Trait.HEALTH || !figure) return;
    const gain = figure.takeHealth(this.#nowMs);
    const { box } = figure;
    // Coming back to life is not healing.
    if (!box || gain === 0 || gain === entity.health) return;
    const at = { x: (box.left + box.right) / 2, y: box.top };
    this.#effects.addNumber(gain, at, entity === this.#client.self, this.#nowMs);
  }

  #leave({ id }: Entity): void {
    const figure = this.#figures.get(id);
    if (!figure) return;
    this.#plates.forget(figure);
    this.#figures.delete(id);
    figure.destroy();
  }

  #show(deed: Deed): void {
    const { abilities, world, tickRate } = this.#client;
    const ability = abilities[deed.ability];
    if (!ability) return;
    const { grid } = this.#stage;
    const reach = ((ability.range + ability.radius) / grid.tileUnits) * grid.cellPixels.x;
    if (contains(grow(this.#camera.view, reach), grid.toScreen(deed.at)))
      this.#effects.addDeed(deed, ability, world.entities.get(deed.actor), tickRate, this.#nowMs);
  }
}
