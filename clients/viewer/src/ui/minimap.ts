/** The map from afar, with everyone in view, the objectives, and the state of the connection. */
import type { Client, Entity, Point } from 'tileward';

import type { Pilot } from '../play/pilot.js';
import { isDead, isFoe } from '../play/targets.js';
import { clamp, extentOf, project } from '../scene/geometry.js';
import { guildColor, type Scene } from '../scene/index.js';
import { contextOf, cssColor, el, labelled, setText } from './dom.js';
import { OBJECTIVE_COLOR, type Objective } from './objectives.js';

/** Of the canvas, which is shown at about half that. */
const SIDE = 400;
/** Of a larger map, this many cells around the camera are shown. */
const MOST_CELLS = 256;

export class Minimap {
  readonly #canvas = labelled(el('canvas'), 'Minimap');
  readonly #context = contextOf(this.#canvas, SIDE, SIDE);
  readonly #place = el('small', 'clip');
  readonly #link = Object.assign(el('small', 'link'), { title: 'Round trip to the server' });
  readonly element = el('section', 'panel minimap', this.#canvas, el('div', 'row', this.#place, this.#link));
  readonly #client: Client;
  readonly #scene: Scene;
  /** From the map's pixels to the canvas's. */
  #matrix = new DOMMatrix();

  constructor(client: Client, scene: Scene, pilot: Pilot) {
    this.#client = client;
    this.#scene = scene;
    this.#canvas.addEventListener('click', ({ offsetX, offsetY }) => {
      const scale = SIDE / this.#canvas.clientWidth;
      const pixel = this.#matrix.inverse().transformPoint({ x: offsetX * scale, y: offsetY * scale });
      void pilot.go(client.world.grid.fromScreen(pixel));
    });
  }

  update(focus: Point, objectives: Objective[]): void {
    const { world, state, roundTripMs } = this.#client;
    const cell = world.grid.cellAt(focus);
    setText(this.#place, `${world.map.name} · ${cell.x}, ${cell.y}`);
    setText(this.#link, state === 'joined' ? `${Math.round(roundTripMs)} ms` : state);
    this.#link.dataset.state = state;

    const context = this.#context;
    this.#matrix = this.#fit();
    context.clearRect(0, 0, SIDE, SIDE);
    context.setTransform(this.#matrix);
    this.#scene.relief?.draw(context);
    const { left, top, right, bottom } = this.#scene.camera.view;
    Object.assign(context, { strokeStyle: '#fffb', lineWidth: 2 / this.#matrix.a });
    context.strokeRect(left, top, right - left, bottom - top);
    context.resetTransform();
    this.#drawMarks(objectives);
  }

  #fit(): DOMMatrix {
    const { map, grid } = this.#client.world;
    const { left, top, right, bottom } = project(grid, extentOf(grid, map));
    const span = Math.min(Math.max(right - left, bottom - top), MOST_CELLS * grid.cellPixels.x);
    const middle = (wanted: number, least: number, most: number): number =>
      (most - least <= span ? (least + most) / 2 : clamp(wanted, least + span / 2, most - span / 2));
    const { centre } = this.#scene.camera;
    return new DOMMatrix().translate(SIDE / 2, SIDE / 2).scale(SIDE / span)
      .translate(-middle(centre.x, left, right), -middle(centre.y, top, bottom));
  }

  #crowdsByColor(): [string, Entity[]][] {
    const client = this.#client;
    const foes: Entity[] = [];
    const guilds = new Map<number, Entity[]>();
    const add = (entity: Entity): void => {
      const { guild } = entity;
      if (isDead(entity) || (entity.kind && !entity.maxHealth && !guild)) return;
      const crowd = !guild && isFoe(client, entity) ? foes : guilds.get(guild);
      if (crowd) crowd.push(entity);
      else guilds.set(guild, [entity]);
    };
    client.world.entities.forEach(add);
    for (const march of client.world.marches.values()) if (march.isPlaced) add(march);
    return [['#e33', foes], ...[...guilds].map(([guild, crowd]): [string, Entity[]] => [guild ? cssColor(guildColor(guild)) : '#ddd', crowd])];
  }

  #drawMarks(objectives: Objective[]): void {
    const client = this.#client;
    const context = this.#context;
    const { a: scale, e: left, f: top } = this.#matrix; // Its own method is too slow for a crowd.
    const onCanvas = (place: Point): Point => {
      const { x, y } = client.world.grid.toScreen(place);
      return { x: left + scale * x, y: top + scale * y };
    };
    const dot = (place: Point, radius: number, color: string): void => {
      const { x, y } = onCanvas(place);
      Object.assign(context, { fillStyle: color, strokeStyle: '#000', lineWidth: 2 });
      context.beginPath();
      context.arc(clamp(x, 0, SIDE), clamp(y, 0, SIDE), radius, 0, 2 * Math.PI);
      context.fill();
      context.stroke();
    };
    for (const [color, crowd] of this.#crowdsByColor()) {
      context.fillStyle = color;
      for (const entity of crowd) {
        const { x, y } = onCanvas(entity);
        context.fillRect(x - 2, y - 2, 4, 4);
      }
    }
    for (const { place } of objectives) dot(place, 7, cssColor(OBJECTIVE_COLOR));
    for (const holding of client.world.holdings.values()) dot(holding, 4, '#fff');
    if (client.self) dot(client.self, 6, '#fff');
  }
}
