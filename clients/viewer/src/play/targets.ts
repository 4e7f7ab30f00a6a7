/** Whom a player may want to fight. The server has the last word. */
import { type Client, type Entity, type Point, Relation, Status } from 'tileward';

export function distance(a: Point, b: Point): number {
  return Math.hypot(a.x - b.x, a.y - b.y);
}

export function isDead({ status }: Entity): boolean {
  return (status & Status.DEAD) !== 0;
}

export function isFoe(client: Client, entity: Entity): boolean {
  if (!client.self || entity === client.self || entity.maxHealth === 0) return false;
  const wild = entity.kind !== '' && entity.guild === 0;
  return wild || client.relation(entity.guild) === Relation.ENEMY;
}

/** The living ones, nearest first. */
export function foesNear(client: Client, place: Point): Entity[] {
  return [...client.world.entities.values()]
    .filter((entity) => isFoe(client, entity) && !isDead(entity))
    .sort((a, b) => distance(a, place) - distance(b, place));
}
