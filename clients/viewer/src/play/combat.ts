/** The target, and using abilities on it. */
import { type Ability, AbilityKind, type Client, type Entity, Outcome, type Point, Role } from 'tileward';

import type { Scene } from '../scene/index.js';
import type { Feedback } from './feedback.js';
import { foesNear, gap, isDead } from './targets.js';

/** How many of the nearest foes `targetNext` goes round. */
const ROUND = 8;

export class Combat {
  /** Where the pointer is on screen, while it is over the map. */
  pointer: Point | undefined;
  readonly #client: Client;
  readonly #scene: Scene;
  readonly #feedback: Feedback;
  /** By name, since numbers change with the map. */
  readonly #readyMs = new Map<string, number>();
  readonly #unanswered = new Set<string>();
  /** The target is the player's own choice, and so is kept when another foe is nearer. */
  #chosen = false;

  constructor(client: Client, scene: Scene, feedback: Feedback) {
    this.#client = client;
    this.#scene = scene;
    this.#feedback = feedback;
    client.on('leave', ({ id }) => {
      if (id === scene.target) this.choose(undefined);
    });
  }

  /** The player's own, in the order of their slots. */
  get abilities(): Ability[] {
    const { role, player, abilities } = this.#client;
    return role === Role.WATCHER || player.commander ? [] : player.abilities.flatMap((number) => abilities[number] ?? []);
  }

  get target(): Entity | undefined {
    return this.#client.world.find(this.#scene.target ?? 0);
  }

  choose(entity: number | undefined): void {
    this.#scene.target = entity;
    this.#chosen = true;
  }

  targetNext(): void {
    const { self } = this.#client;
    const foes = self ? foesNear(this.#client, self).slice(0, ROUND) : [];
    this.choose(foes[(foes.findIndex(({ id }) => id === this.#scene.target) + 1) % foes.length]?.id);
  }

  waitMs({ name }: Ability): number {
    return Math.max(0, (this.#readyMs.get(name) ?? 0) - performance.now());
  }

  /** `held` is for a key that repeats, which waits for the cooldown without complaint. */
  async use(slot: number, held = false): Promise<void> {
    const client = this.#client;
    const ability = this.abilities[slot];
    if (!ability || !client.self || this.#unanswered.has(ability.name)) return;
    if (held && this.waitMs(ability) > 0) return;
    const aim = this.#aim(ability, client.self);
    if (aim === undefined) {
      this.#feedback.refuse('There is no target.');
      return;
    }
    this.#unanswered.add(ability.name);
    const result = await client.act(ability.name, aim);
    this.#unanswered.delete(ability.name);
    this.#feedback.report(result);
    // In a crowd it is easy to click on a friend, which must not spoil every blow from then on.
    if (result.outcome === Outcome.WRONG_RELATION && aim === this.#scene.target) this.choose(undefined);
    const ticks = result.readyTick - client.world.tick;
    if (ticks > 0) this.#readyMs.set(ability.name, performance.now() + 1000 * ticks / client.tickRate);
  }

  #aim({ kind, range }: Ability, self: Entity): number | Point | undefined {
    if (kind === AbilityKind.AREA && range === 0) return self.position;
    const { target } = this;
    if (target && !isDead(target) && (this.#chosen || gap(self, target) <= range)) return target.id;

    const [foe] = foesNear(this.#client, self);
    // With no foe in reach, the player may mean a wall or the ground.
    if (!(foe && gap(self, foe) <= range) && this.pointer) return this.#scene.toWorld(this.pointer);
    this.#scene.target = foe?.id;
    this.#chosen = false;
    return foe?.id;
  }
}
