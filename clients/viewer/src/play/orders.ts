/** Choosing one of the player's holdings, and telling it what to do. */
import { type Client, type Order, Outcome, type Piece, type Point, Status } from 'tileward';

import type { Scene } from '../scene/index.js';
import { type Action, applies, MARCH, readActions, type Target } from './actions.js';
import type { Feedback } from './feedback.js';
import { distance } from './targets.js';

const NAMES = new Intl.Collator('en', { numeric: true });

/** What was clicked on. */
export interface Spot {
  cell: Point;
  target: Target | undefined;
}

export function canMarch({ speed, status }: Piece): boolean {
  return speed > 0 && !(status & Status.FIXED);
}

function suits({ unit, on }: Action, piece: Piece): boolean {
  return (unit ?? piece.kind) === piece.kind && (on === 'self' || canMarch(piece));
}

export class Orders {
  readonly #client: Client;
  readonly #scene: Scene;
  readonly #feedback: Feedback;
  #actions: Action[] = [];
  readonly #orderedMs = new WeakMap<Piece, number>();

  constructor(client: Client, scene: Scene, feedback: Feedback) {
    this.#client = client;
    this.#scene = scene;
    this.#feedback = feedback;
    client.on('custom', (name, data) => {
      if (name === 'actions') this.#actions = readActions(data);
    });
    client.on('reset', () => (this.#actions = []));
  }

  /** Those that can march are first, and then by name. */
  get holdings(): Piece[] {
    return [...this.#client.world.holdings.values()]
      .sort((a, b) => Number(canMarch(b)) - Number(canMarch(a)) || NAMES.compare(a.name, b.name) || a.id - b.id);
  }

  get chosen(): Piece | undefined {
    return this.#client.world.holdings.get(this.#scene.chosen ?? 0);
  }

  /** Whether a click on the map is for an order. */
  get isCommanding(): boolean {
    const { chosen } = this;
    return this.#client.player.commander !== 0n || (chosen !== undefined && canMarch(chosen));
  }

  choose(entity: number | undefined): void {
    this.#scene.chosen = entity;
  }

  /** What some holding could be sent there for. A plain march is last. */
  actionsAt({ target }: Spot): Action[] {
    const { holdings } = this;
    return [...this.#actions.filter((action) => applies(this.#client, action, target)), MARCH]
      .filter((action) => holdings.some((piece) => suits(action, piece)));
  }

  /** What it can be told to do where it is. */
  actionsOf(piece: Piece): Action[] {
    return this.#actions.filter((action) => action.on === 'self' && suits(action, piece));
  }

  /** Sends the chosen holding, or else one that stands idle. */
  async send(action: Action, { cell, target }: Spot): Promise<void> {
    const piece = this.#pick(action, cell);
    if (!piece) {
      this.#feedback.refuse('None of yours is free. Choose one to send it anyway.');
      return;
    }
    const isObeyed = await this.give(piece, { to: target?.id ?? cell, purpose: action.purpose });
    // Or the next click would turn it round.
    if (isObeyed && this.chosen === piece) this.choose(undefined);
  }

  /** Resolves to whether it was obeyed, and says why if not. */
  async give(piece: Piece, order: Order): Promise<boolean> {
    this.#orderedMs.set(piece, performance.now());
    const result = await this.#client.order(piece.id, order);
    this.#feedback.report(result);
    return result.outcome === Outcome.DONE;
  }

  /** They take turns, since one that stands still may yet be busy with its last order. */
  #pick(action: Action, cell: Point): Piece | undefined {
    const { chosen } = this;
    if (chosen && suits(action, chosen)) return chosen;
    const goal = this.#client.world.grid.centre(cell);
    const orderedMs = (piece: Piece): number => this.#orderedMs.get(piece) ?? 0;
    return this.holdings.filter((piece) => suits(action, piece) && piece.steps.length === 0)
      .sort((a, b) => orderedMs(a) - orderedMs(b) || distance(a, goal) - distance(b, goal))[0];
  }
}
