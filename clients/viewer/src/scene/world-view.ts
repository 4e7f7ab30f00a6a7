/** Draws a client's mirror from one reset to the next, and keeps up with its events. */
import { Container, type Texture } from 'pixi.js';
import { type Client, type Deed, type Entity, type Point, Trait } from 'tileward';

import type { Camera } from './camera.js';
import { Effects } from './effects.js';
import { FarView } from './far-view.js';
import { createStage, Figure, type Stage } from './figure.js';
import { contains, grow } from './geometry.js';
import { Lands } from './lands.js';
import type { Marking, Setting } from './layer.js';
import { MapView } from './map-view.js';
import { Plates } from './plates.js';
import { Relief } from './relief.js';
import type { Shapes } from './shapes.js';
import { Trails } from './trails.js';
import { Weather } from './weather.js';

/** How far beside a figure a click still picks it, in screen pixels. */
const PICK_MARGIN = 4;

export class WorldView {
  /** In the map's pixels. */
  readonly onMap = new Container();
  /** Above that, in screen pixels. */
  readonly onScreen = new Container();
  readonly relief: Relief;
  readonly #client: Client;
  readonly #camera: Camera;
  readonly #stage: Stage;
  readonly #map: MapView;
  readonly #far: FarView;
  readonly #lands: Lands;
  readonly #trails: Trails;
  readonly #plates: Plates;
  readonly #effects: Effects;
  readonly #weather: Weather;
  readonly #figures = new Map<number, Figure>();
  readonly #listeners: (() => void)[];
  #nowMs = 0;

  /** `setting` is that of the client's present map. */
  constructor(client: Client, camera: Camera, setting: Setting, shapes: Shapes, ramp: Texture) {
    const map = new MapView(setting);
    const lands = new Lands(client.world, ramp);
    const relief = new Relief(client, setting);
    this.relief = relief;
    this.#client = client;
    this.#camera = camera;
    this.#map = map;
    map.ground.addChild(lands.owners);
    this.#stage = createStage(setting, shapes, map.ground, map.crowd);
    this.#far = new FarView(client, camera, setting, relief, shapes, ramp);
    this.#lands = lands;
    this.#trails = new Trails(client, camera, shapes);
    this.#plates = new Plates(shapes);
    this.#effects = new Effects(setting.grid, shapes);
    this.#weather = new Weather(setting.grid, shapes);
    this.onMap.addChild(this.#far.container, map.container, lands.fog, this.#effects.deeds);
    this.onScreen.addChild(
      this.#weather.container, this.#trails.container, this.#far.pins.container, this.#plates.container, this.#effects.numbers);

    const { world } = client;
    for (const chunk of world.chunks()) for (const part of [map, lands]) part.load(chunk);
    for (const id of [...world.entities.keys(), ...world.marches.keys()]) this.#review(id);
    this.#weather.set(client.weather);
    this.#listeners = [
      ...[map, lands].flatMap((part) => [client.on('load', (chunk) => part.load(chunk)), client.on('unload', (chunk) => part.unload(chunk))]),
      client.on('patch', (chunk, layers, walls) => map.patch(chunk, layers, walls)),
      client.on('patch', (chunk) => relief.forget(chunk)),
      client.on('layer', () => relief.forget()),
      client.on('land', (chunk) => lands.load(chunk)),
      client.on('summaries', () => this.#far.refresh()),
      client.on('march', (id) => this.#review(id)),
      client.on('enter', ({ id }) => this.#review(id)),
      client.on('change', (entity, trait) => this.#change(entity, trait)),
      client.on('leave', ({ id }) => this.#review(id)),
      client.on('deed', (deed) => this.#show(deed)),
      client.on('weather', (fronts) => this.#weather.set(fronts)),
    ];
  }

  draw(nowMs: number, isMarked: Marking, allWalls: boolean): void {
    const camera = this.#camera;
    const { view } = camera;
    this.#nowMs = nowMs;
    this.#map.draw(camera, nowMs, allWalls);
    this.#far.draw(isMarked);
    this.#lands.draw(view);
    this.#trails.draw(isMarked);
    const shown = [];
    for (const [id, figure] of this.#figures) {
      figure.draw(camera, view, nowMs, isMarked(id));
      if (figure.box) shown.push(figure);
    }
    const notable = shown.filter(({ entity }) => isMarked(entity.id) || entity === this.#client.self);
    this.#plates.draw(camera, shown, notable, nowMs);
    this.#effects.draw(camera, nowMs);
    this.#weather.draw(camera, nowMs);
  }

  /** The frontmost at a pixel of the map, with the living before the dead. */
  entityAt(pixel: Point): number | undefined {
    if (this.#client.isZoomedOut) return this.#far.pins.at(this.#camera.toScreen(pixel));
    const margin = PICK_MARGIN / this.#camera.zoom;
    const hits = [...this.#figures.values()].flatMap(({ box, entity, isDead }) =>
      box && contains(grow(box, margin), pixel) ? [{ id: entity.id, dead: Number(isDead), y: box.bottom }] : [],
    );
    return hits.sort((a, b) => a.dead - b.dead || b.y - a.y)[0]?.id;
  }

  destroy(): void {
    for (const stop of this.#listeners) stop();
    this.#map.destroy();
    for (const part of [this.#far, this.#lands, this.#weather]) part.destroy();
    this.onMap.destroy({ children: true });
    this.onScreen.destroy({ children: true });
  }

  /** Gives an entity the figure that it should have: a standing one, a marching one, or none. */
  #review(id: number): void {
    const { entities, marches } = this.#client.world;
    const entity = entities.get(id) ?? marches.get(id);
    const figure = this.#figures.get(id);
    if (figure?.entity === entity) {
      figure?.restyle();
      return;
    }
    if (figure) this.#plates.forget(figure);
    figure?.hide();
    if (entity) this.#figures.set(id, new Figure(this.#stage, entity));
    else this.#figures.delete(id);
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
