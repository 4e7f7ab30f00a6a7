/** Whom a player may want to fight. The server has the last word. */
import { type Client, type Entity, type Point, Relation, Status } from 'tileward';

export function distance(a: Point, b: Point): number {
  return Math.hypot(a.x - b.x, a.y - b.y);
}

/** To the nearest point of the entity's box, which is how ranges are measured. */
export function gap(from: Point, { x, y, width, height }: Entity): number {
  return Math.hypot(Math.max(Math.abs(from.x - x) - width / 2, 0), Math.max(Math.abs(from.y - y) - height / 2, 0));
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
    .sort((a, b) => gap(place, a) - gap(place, b));
}
