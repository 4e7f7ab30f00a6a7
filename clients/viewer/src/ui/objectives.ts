/** What the rules say there is to do, in the custom messages `briefing` and `objectives`. */
import { BLOCK_UNITS, type Client, type Grid, type Json, type Point } from 'tileward';

import { recordsOf } from '../play/records.js';
import { distance } from '../play/targets.js';
import { button, el, labelled, setText } from './dom.js';
import { icon } from './icons.js';
import { capitalised } from './words.js';

export const OBJECTIVE_COLOR = 0xf0c05a;
const MOST_OBJECTIVES = 16;

export interface Objective {
  text: string;
  /** In units. */
  place: Point;
  radius: number;
  target: number | undefined;
}

/** The rules give a cell and a fraction. Where cells are not square, this is a place near that. */
function fromTiles(grid: Grid, x: number, y: number): Point {
  const cell = { x: Math.floor(x), y: Math.floor(y) };
  const centre = grid.centre(cell);
  return { x: centre.x + (x - cell.x - 0.5) * BLOCK_UNITS, y: centre.y + (y - cell.y - 0.5) * BLOCK_UNITS };
}

/** Leaves out whatever is not an objective. */
function readObjectives(grid: Grid, data: Json | undefined): Objective[] {
  return recordsOf(data).flatMap(({ x, y, radius, target, text, name }) => {
    if (typeof x !== 'number' || typeof y !== 'number') return [];
    return {
      text: capitalised([text, name].find((each) => typeof each === 'string') ?? 'Go here'),
      place: fromTiles(grid, x, y),
      radius: typeof radius === 'number' ? radius * grid.tileUnits : 0,
      target: typeof target === 'number' ? target : undefined,
    };
  }).slice(0, MOST_OBJECTIVES);
}

interface Row {
  objective: Objective;
  button: HTMLElement;
  arrow: SVGElement;
  text: HTMLElement;
  way: HTMLElement;
}

export class Objectives {
  readonly #briefing = el('p');
  readonly #list = el('div');
  readonly element = labelled(el('section', 'panel objectives', el('h2', '', 'Objectives'), this.#briefing, this.#list), 'Objectives');
  readonly #client: Client;
  readonly #pursue: (objective: Objective) => void;
  #rows: Row[] = [];

  constructor(client: Client, pursue: (objective: Objective) => void) {
    this.#client = client;
    this.#pursue = pursue;
    client.on('custom', (name, data) => {
      if (name === 'objectives') this.#fill(readObjectives(client.world.grid, data));
      if (name === 'briefing') this.#briefing.textContent = typeof data === 'string' ? data : '';
    });
    // Custom messages are not kept for a client that is away, so the rules are told of each return.
    const start = (): void => {
      this.#fill([]);
      this.#briefing.textContent = '';
      client.send('ready');
    };
    client.on('reset', start);
    start();
  }

  get all(): Objective[] {
    return this.#rows.map(({ objective }) => objective);
  }

  /** Points the way from `from`. */
  update(from: Point): void {
    const { grid } = this.#client.world;
    const here = grid.toScreen(from);
    this.element.hidden = this.#rows.length === 0 && !this.#briefing.textContent;
    for (const { objective: { place, radius }, arrow, way } of this.#rows) {
      const there = grid.toScreen(place);
      const units = distance(from, place);
      const arrived = units <= radius + grid.tileUnits;
      arrow.style.rotate = `${Math.atan2(there.y - here.y, there.x - here.x).toFixed(1)}rad`;
      setText(way, arrived ? 'here' : `${Math.round(units / grid.tileUnits)}`);
    }
  }

  /** Rows are used again, so that one whose place has shifted is not swapped under a click. */
  #fill(objectives: Objective[]): void {
    for (const row of this.#rows.splice(objectives.length)) row.button.remove();
    objectives.forEach((objective, index) => {
      const row = this.#rows[index] ??= this.#addRow(objective);
      row.objective = objective;
      setText(row.text, objective.text);
    });
  }

  #addRow(objective: Objective): Row {
    const [arrow, text, way] = [icon('pointer'), el('span'), el('small')];
    const row: Row = { objective, arrow, text, way, button: button('row', () => this.#pursue(row.objective), arrow, text, way) };
    row.button.title = 'Go there';
    this.#list.append(row.button);
    return row;
  }
}
