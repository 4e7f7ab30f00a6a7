// Applies the server's messages as docs/protocol.md says. Whatever does not fit throws.
import { entitiesChecksum, notesChecksum } from './checksum.js';
import { HeldChunk } from './chunk.js';
import type { Post } from './emitter.js';
import { HeldEntity, parseFields } from './entity.js';
import { expect } from './errors.js';
import { Trait } from './generated/tileward_pb.js';
import type {
  Banner,
  Check,
  Delta,
  Land,
  Look,
  MapInfo,
  Note,
  Patch,
  ServerMessage,
  Snapshot,
  Summaries,
} from './generated/tileward_pb.js';
import { MapGrid } from './grid.js';
import { Holdings } from './holdings.js';
import { HeldLand } from './land.js';
import { Marches } from './marches.js';
import { BLOCK_UNITS } from './masks.js';
import { chunkKey, Motion } from './motion.js';
import type { HeldPiece } from './piece.js';
import { takeSummaries } from './summaries.js';
import type { TerrainCache } from './terrain_cache.js';
import type { Entity, Fields, Point, Rect, Summary, World } from './types.js';

const MAX_SLOTS = 1 << 24;
const ARRIVAL_VALUES = 6;
const DEED_VALUES = 4;
const TRAIT_BITS = 3;
const TRAITS = [
  Trait.HEALTH,
  Trait.MAX_HEALTH,
  Trait.SPEED,
  Trait.STATUS,
  Trait.GUILD,
  Trait.FIELDS,
];
const MOVE_CODE_BITS = 4;

interface Channel {
  /** Its chunk's. */
  key: number;
  /** The chunk's top left, in units. */
  corner: Point;
  slots: (HeldEntity | undefined)[];
  notes: Map<number, string>;
  /** Only for the audience of everyone. */
  chunk: HeldChunk | undefined;
  land: HeldLand;
}

function unzigzag(value = 0): number {
  return (value >>> 1) ^ -(value & 1);
}

function* rows(values: bigint[], length: number): Iterable<number[]> {
  expect(values.length % length === 0, 'a list ends in the middle of a row');
  for (let at = 0; at < values.length; at += length)
    yield values.slice(at, at + length).map(Number);
}

function occupant(channel: Channel, slot: number): HeldEntity {
  const entity = channel.slots[slot];
  expect(entity, 'a slot is empty');
  return entity;
}

export class Mirror implements World {
  tick = 0;
  historyTicks = 0;
  // The first reset sets these three, before the mirror is shown to anyone.
  map!: MapInfo;
  grid!: MapGrid;
  motion!: Motion;
  readonly entities = new Map<number, HeldEntity>();
  readonly guildNames = new Map<number, string>();

  readonly #channels = new Map<number, Channel>();
  readonly #chunks = new Map<number, HeldChunk>();
  /** By chunk: that of whichever of its channels has any. */
  readonly #lands = new Map<number, HeldLand>();
  readonly #summaries = new Map<number, Summary>();
  readonly #marches: Marches;
  readonly #holdings: Holdings;
  readonly #owned = new Map<number, string>();
  /** Entities that this message may have added or orphaned. */
  readonly #unsettled = new Set<HeldEntity>();

  constructor(
    private readonly module: WebAssembly.Module,
    private readonly terrains: TerrainCache,
    private readonly post: Post,
  ) {
    this.#marches = new Marches(this, post);
    this.#holdings = new Holdings(this, post);
  }

  get marches(): ReadonlyMap<number, HeldPiece> {
    return this.#marches.joined;
  }

  get holdings(): ReadonlyMap<number, HeldPiece> {
    return this.#holdings.all;
  }

  find(id: number): Entity | undefined {
    return this.entities.get(id) ?? this.holdings.get(id) ?? this.marches.get(id);
  }

  summaries(): Iterable<Summary> {
    return this.#summaries.values();
  }

  chunks(): Iterable<HeldChunk> {
    return this.#chunks.values();
  }

  tile(layer: number, cell: Point): number {
    const chunk = this.#chunks.get(this.#keyOf(cell));
    return chunk?.read(chunk.layers[layer], cell) ?? 0;
  }

  owner(cell: Point): number {
    const key = this.#keyOf(cell);
    return this.#chunks.get(key)?.read(this.#lands.get(key)?.owners, cell) ?? 0;
  }

  sees(cell: Point): boolean {
    const key = this.#keyOf(cell);
    const chunk = this.#chunks.get(key);
    if (!chunk) return false;
    return !this.map.fog || chunk.read(this.#lands.get(key)?.seen, cell) !== 0;
  }

  isBlocked({ x, y, width, height }: Rect): boolean {
    const { floor, ceil } = Math;
    return this.motion.c.overlaps(floor(x), floor(y), ceil(x + width), ceil(y + height)) !== 0;
  }

  fieldsOf(entity: number): Fields {
    const guilds = [...this.#channels.values()].find(({ notes }) => notes.has(entity));
    return {
      ...this.find(entity)?.fields,
      ...parseFields(guilds?.notes.get(entity)),
      ...parseFields(this.#owned.get(entity)),
    };
  }

  /** Its terrains must be in the cache. After a throw, the mirror is wrong until a reset. */
  apply(message: ServerMessage): void {
    this.tick += message.advance;
    try {
      if (message.reset) this.#reset(Number(message.reset.tick), message.map);
      for (const layer of message.toggledLayers) this.#toggle(layer);
      for (const look of message.looks) this.#takeLook(look);
      for (const delta of message.deltas) this.#takeDelta(delta);
      for (const number of message.unloads) this.#unload(number);
      for (const snapshot of message.snapshots) this.#takeSnapshot(snapshot);
      this.#takeNotes(this.#owned, message.owned);
      this.#holdings.take(message.holdings);
      if (message.summaries) this.#takeSummaries(message.summaries);
    } finally {
      this.#settle();
    }
  }

  verify(check: Check): void {
    expect(check.channels.length === this.#channels.size, 'the channels differ');
    for (const sums of check.channels) {
      const { slots, notes, chunk, land } = this.#channel(sums.channel);
      expect(
        entitiesChecksum(slots) === sums.entities,
        `the entities of channel ${sums.channel} differ`,
      );
      expect(notesChecksum(notes) === sums.notes, `the notes of channel ${sums.channel} differ`);
      expect(
        (chunk?.checksum ?? 0) === sums.terrain,
        `the terrain of channel ${sums.channel} differs`,
      );
      expect(
        this.#marches.checksum(sums.channel) === sums.marches,
        `the marches of channel ${sums.channel} differ`,
      );
      expect(land.checksum === sums.land, `the land of channel ${sums.channel} differs`);
    }
    expect(this.#holdings.checksum === check.holdings, 'the holdings differ');
    expect(notesChecksum(this.#owned) === check.owned, "the owner's fields differ");
  }

  get #side(): number {
    return this.map.chunkSize * BLOCK_UNITS;
  }

  /** That of the chunk which holds a cell's centre. */
  #keyOf(cell: Point): number {
    const { x, y } = this.grid.centre(cell);
    return chunkKey(Math.floor(x / this.#side), Math.floor(y / this.#side));
  }

  #channel(number: number): Channel {
    const channel = this.#channels.get(number);
    expect(channel, `channel ${number} is not held`);
    return channel;
  }

  #reset(tick: number, map: MapInfo | undefined): void {
    expect(map?.physics && map.chunkSize, 'a reset has no map');
    const motion = new Motion(this.module, map);
    for (const number of this.#channels.keys()) this.#unload(number);
    this.#settle();
    this.#owned.clear();
    this.#holdings.clear();
    this.#summaries.clear();
    this.guildNames.clear();
    this.tick = tick;
    this.map = map;
    this.motion = motion;
    this.grid = new MapGrid(motion, map);
    this.post('reset', map);
  }

  #toggle(number: number): void {
    const layer = this.map.layers[number];
    expect(layer, 'a toggled layer is unknown');
    layer.hidden = !layer.hidden;
    this.post('layer', number);
  }

  /** An entity may cross a border in either order, so only at the end has one come or gone. */
  #settle(): void {
    for (const entity of this.#unsettled) {
      const held = entity.references > 0;
      if (!held) this.entities.delete(entity.id);
      if (held === entity.announced) continue;
      if (held) Object.assign(entity, entity.position);
      entity.announced = held;
      this.post(held ? 'enter' : 'leave', entity);
    }
    this.#unsettled.clear();
    this.#marches.settle(this.tick - this.historyTicks);
  }

  #vacate(channel: Channel, slot: number): void {
    const entity = occupant(channel, slot);
    channel.slots[slot] = undefined;
    if (--entity.references === 0) this.#unsettled.add(entity);
  }

  #unload(number: number): void {
    const channel = this.#channel(number);
    channel.slots.forEach((entity, slot) => {
      if (entity) this.#vacate(channel, slot);
    });
    for (const entity of channel.notes.keys()) this.post('note', entity);
    this.#channels.delete(number);
    this.#marches.unload(number);
    const { key, chunk, land } = channel;
    if (this.#lands.get(key) === land) {
      this.#lands.delete(key);
      this.#postLand(key);
    }
    if (!chunk) return;
    this.#chunks.delete(key);
    this.motion.dropWalls(chunk.x, chunk.y);
    this.post('unload', chunk);
  }

  #setTrait(entity: HeldEntity, trait: Trait, value: number, text = ''): void {
    if (entity.setTrait(trait, value, text) && entity.announced) this.post('change', entity, trait);
  }

  #takeLook(look: Look): void {
    let entity = this.entities.get(Number(look.entity));
    if (!entity) {
      entity = new HeldEntity(this, look);
      this.entities.set(entity.id, entity);
      this.#unsettled.add(entity);
    }
    this.#setTrait(entity, Trait.HEALTH, look.health);
    this.#setTrait(entity, Trait.MAX_HEALTH, look.maxHealth);
    this.#setTrait(entity, Trait.SPEED, look.speed);
    this.#setTrait(entity, Trait.STATUS, look.status);
    this.#setTrait(entity, Trait.GUILD, look.guild, look.guildName);
    this.#setTrait(entity, Trait.FIELDS, 0, look.fields);
  }

  #takeNotes(notes: Map<number, string>, changes: Note[]): void {
    for (const { entity, fields } of changes) {
      if (fields) notes.set(Number(entity), fields);
      else notes.delete(Number(entity));
      this.post('note', Number(entity));
    }
  }

  #takeArrivals({ slots, corner }: Channel, values: bigint[]): void {
    for (const [head = 0, id = 0, x = 0, y = 0, stepX = 0, stepY = 0] of rows(
      values,
      ARRIVAL_VALUES,
    )) {
      const slot = Math.floor(head / 2);
      const entity = this.entities.get(id);
      expect(entity, 'an entity arrived with no look');
      expect(
        slot >= 0 && slot < MAX_SLOTS && !slots[slot],
        'an entity arrived in a slot that is not free',
      );
      slots[slot] = entity;
      entity.references++;
      entity.follow({
        tick: this.tick,
        x: corner.x + x,
        y: corner.y + y,
        stepX,
        stepY,
        falls: head % 2 === 1,
      });
    }
  }

  #takeTraits(channel: Channel, { traits, texts }: Delta): void {
    expect(traits.length % 2 === 0, 'a trait has no value');
    for (let at = 0, slot = 0, used = 0; at < traits.length; at += 2) {
      const head = traits[at] ?? 0;
      const trait = TRAITS[head & ((1 << TRAIT_BITS) - 1)];
      expect(trait !== undefined, 'a trait is unknown');
      const text = trait >= Trait.GUILD ? texts[used++] : '';
      expect(text !== undefined, 'a trait has no text');
      slot += head >>> TRAIT_BITS;
      this.#setTrait(occupant(channel, slot), trait, traits[at + 1] ?? 0, text);
    }
  }

  #takeMoves(channel: Channel, moves: number[]): void {
    for (let at = 0, slot = 0; at < moves.length; slot++) {
      const head = moves[at++] ?? 0;
      const code = head & ((1 << MOVE_CODE_BITS) - 1);
      slot += head >>> MOVE_CODE_BITS;
      occupant(channel, slot).move(
        code,
        unzigzag(moves[at]),
        unzigzag(moves[at + 1]),
        unzigzag(moves[at + 2]),
      );
      at += this.motion.c.moveValues(code);
      expect(at <= moves.length, 'a move lacks its values');
    }
  }

  #takePatch({ chunk }: Channel, patch: Patch): void {
    expect(chunk, 'a patch is for a channel with no terrain');
    chunk.patch(patch);
    const walls = patch.masks.length > 0;
    if (walls) this.motion.setWalls(chunk.x, chunk.y, chunk.masks);
    this.post(
      'patch',
      chunk,
      patch.layers.map(({ layer }) => layer),
      walls,
    );
  }

  #takeDeeds({ corner }: Channel, values: bigint[]): void {
    const half = this.#side / 2;
    for (const [head = 0, actor = 0, x = 0, y = 0] of rows(values, DEED_VALUES)) {
      const at = { x: corner.x + half + x, y: corner.y + half + y };
      this.post('deed', { ability: head >>> 1, impact: head % 2 === 1, actor, at });
    }
  }

  #postLand(key: number): void {
    const chunk = this.#chunks.get(key);
    if (chunk) this.post('land', chunk);
  }

  #takeBanners(banners: readonly Banner[]): void {
    for (const { guild, name } of banners) this.guildNames.set(guild, name);
  }

  #takeLand({ key, land }: Channel, changes: Land | undefined): void {
    if (!changes) return;
    land.take(changes);
    this.#lands.set(key, land);
    this.#takeBanners(changes.banners);
    this.#postLand(key);
  }

  #takeSummaries(summaries: Summaries): void {
    takeSummaries(this.#summaries, summaries, this.#side);
    this.#takeBanners(summaries.banners);
    this.post('summaries');
  }

  #takeDelta(delta: Delta): void {
    const channel = this.#channel(delta.channel);
    for (const slot of delta.departures) this.#vacate(channel, slot);
    this.#takeArrivals(channel, delta.arrivals);
    this.#takeTraits(channel, delta);
    this.#takeMoves(channel, delta.moves);
    this.#takeNotes(channel.notes, delta.notes);
    if (delta.patch) this.#takePatch(channel, delta.patch);
    this.#takeDeeds(channel, delta.deeds);
    this.#marches.take(delta.channel, delta.marches);
    this.#takeLand(channel, delta.land);
  }

  #load({ chunkX: x, chunkY: y, terrain, patches }: Snapshot): HeldChunk {
    const compressed = this.terrains.get(terrain);
    expect(compressed, 'a terrain was neither sent nor cached');
    const chunk = new HeldChunk(x, y, this.map, compressed);
    for (const patch of patches) chunk.patch(patch);
    this.#chunks.set(chunkKey(x, y), chunk);
    this.motion.setWalls(x, y, chunk.masks);
    this.post('load', chunk);
    return chunk;
  }

  #takeSnapshot(snapshot: Snapshot): void {
    expect(!this.#channels.has(snapshot.channel), `channel ${snapshot.channel} is already held`);
    const channel: Channel = {
      key: chunkKey(snapshot.chunkX, snapshot.chunkY),
      corner: { x: snapshot.chunkX * this.#side, y: snapshot.chunkY * this.#side },
      slots: [],
      notes: new Map(),
      chunk: snapshot.audience ? undefined : this.#load(snapshot),
      land: new HeldLand(),
    };
    this.#channels.set(snapshot.channel, channel);
    for (const look of snapshot.looks) this.#takeLook(look);
    this.#takeArrivals(channel, snapshot.entities);
    this.#takeNotes(channel.notes, snapshot.notes);
    this.#marches.take(snapshot.channel, snapshot.marches);
    this.#takeLand(channel, snapshot.land);
  }
}
