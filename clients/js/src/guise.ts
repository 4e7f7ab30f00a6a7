import type { Look } from './generated/tileward_pb.js';

/** What a `Look` tells of an entity. Its traits start empty, for a subclass to set. */
export class Guise {
  readonly id: number;
  readonly name: string;
  readonly kind: string;
  readonly width: number;
  readonly height: number;
  speed = 0;
  health = 0;
  maxHealth = 0;
  status = 0;
  guild = 0;
  guildName = '';
  fieldsText = '';

  constructor(look: Look) {
    this.id = Number(look.entity);
    this.name = look.name;
    this.kind = look.kind;
    this.width = look.width;
    this.height = look.height;
  }
}
