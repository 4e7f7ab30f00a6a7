// The package's contract. Positions and sizes are in units, 256 to the shorter side of a cell, with
// y pointing down. Time is in ticks, unless a name ends in Ms.
import type {
  Ability,
  Command,
  Decoration,
  Figures,
  Front,
  MapInfo,
  Outcome,
  Player,
  Reason,
  Relation,
  Rights,
  Role,
  Scope,
  Standing,
  Trait,
} from './generated/tileward_pb.js';

export interface Point {
  x: number;
  y: number;
}

export interface Rect {
  x: number;
  y: number;
  width: number;
  height: number;
}

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };
export type Fields = Readonly<Record<string, Json>>;

/** Where a map's cells lie. Screen pixels are those of Tiled's picture of the map. */
export interface Grid {
  /** What people mean by a distance of one tile. */
  readonly tileUnits: number;
  /** The size of a cell on screen. */
  readonly cellPixels: Readonly<Point>;
  /** Units to screen pixels: x' = a x + c y + tx, and y' = b x + d y + ty. */
  readonly matrix: Readonly<Record<'a' | 'b' | 'c' | 'd' | 'tx' | 'ty', number>>;
  /** Writes to `out`, if that is given. */
  toScreen(position: Readonly<Point>, out?: Point): Point;
  fromScreen(pixel: Readonly<Point>): Point;
  /** The heading at full speed that looks like `way` on screen, for `Client.steer`. */
  heading(way: Readonly<Point>): Point;
  centre(cell: Readonly<Point>): Point;
  cellAt(position: Readonly<Point>): Point;
  /** The corners of a cell in units, in order around it. */
  outline(cell: Readonly<Point>): Point[];
  /** The cells that share an edge with `cell`. */
  neighbours(cell: Readonly<Point>): Point[];
  /** The smallest box that holds all of `cells`. */
  extent(cells: Readonly<Rect>): Rect;
}

/** One object stands for an entity for as long as it is in view, and is changed in place. */
export interface Entity {
  readonly id: number;
  readonly name: string;
  /** Empty for a player. */
  readonly kind: string;
  readonly width: number;
  readonly height: number;
  /** Units a tick. */
  readonly speed: number;
  readonly health: number;
  /** 0 if it cannot be hurt. */
  readonly maxHealth: number;
  /** Bits of `Status`. */
  readonly status: number;
  /** 0 for none. */
  readonly guild: number;
  readonly guildName: string;
  /** Those that everyone is shown. See also `World.fieldsOf`. */
  readonly fields: Fields;
  /** Its centre at the end of `World.tick`, exactly as the server has it. */
  readonly position: Point;
  /** Where to draw its centre, as of the last `Client.frame`. The client's own is predicted. */
  readonly x: number;
  readonly y: number;
  /** The step that it is being drawn taking, in units a tick. */
  readonly stepX: number;
  readonly stepY: number;
}

/** Of a march: a straight line between two cells' centres. If they are the same, it is a wait. */
export interface Step {
  readonly from: Readonly<Point>;
  readonly to: Readonly<Point>;
  /** Those cells' centres, in units. */
  readonly fromCentre: Readonly<Point>;
  readonly toCentre: Readonly<Point>;
  /** Ticks, with their fractions. */
  readonly start: number;
  readonly end: number;
}

/** An entity that is known by its march, or because the player owns it. It is changed in place. */
export interface Piece extends Entity {
  /** In order of time, and some may be past. Empty if it is not on the march. */
  readonly steps: readonly Step[];
  /**
   * False if, as of the last `Client.frame`, it is on a part of its way that the client is not
   * shown. Its position is then the start of the next step that is, or else the end of the last.
   */
  readonly isPlaced: boolean;
}

export interface Landmark {
  readonly id: number;
  readonly kind: string;
  readonly name: string;
  readonly guild: number;
  readonly position: Readonly<Point>;
}

/** A chunk from afar. Three of the lists count through its parts, `SUMMARY_SIDE` to a row. */
export interface Summary {
  /** As for a `Chunk`. */
  readonly x: number;
  readonly y: number;
  /** A gid that stands for each part. */
  readonly terrain: readonly number[];
  /** The guild with the most land that is seen there, or 0. */
  readonly owners: readonly number[];
  /** Whether any of it is seen. */
  readonly seen: readonly boolean[];
  /** About how many entities each guild has in the chunk. 0 stands for those in none. */
  readonly crowds: ReadonlyMap<number, number>;
  readonly landmarks: readonly Landmark[];
}

/** The tiles and walls of one chunk. It is changed in place. */
export interface Chunk {
  /** Its top left is at (x, y) times `MapInfo.chunkSize` times 256 units. */
  readonly x: number;
  readonly y: number;
  /** The cells that `layers` count through, row by row. Those of other chunks among them are 0. */
  readonly cells: Readonly<Rect>;
  /** Gids, as in Tiled, for each of `MapInfo.layers`; undefined where there are none. */
  readonly layers: readonly (Uint32Array | undefined)[];
  readonly decorations: readonly Decoration[];
  /**
   * A mask for each block of 256 units, row by row: 16 rows of 16 bits for each of the solid, sight
   * and one-way planes, with bit 0 on the left. Most are `EMPTY_MASK` or `FULL_MASK` themselves.
   */
  readonly masks: readonly Uint16Array[];
}

/** The client's exact copy of what it may see. */
export interface World {
  /** The last that the server has sent. */
  readonly tick: number;
  /** These two are replaced with each `reset`. */
  readonly map: MapInfo;
  readonly grid: Grid;
  /** Those that are in view and not on the march. */
  readonly entities: ReadonlyMap<number, Entity>;
  /** The marches that cross the chunks in view, each with the steps that those show. */
  readonly marches: ReadonlyMap<number, Piece>;
  /** All that the player owns but its body, wherever it is. A march here has its whole way. */
  readonly holdings: ReadonlyMap<number, Piece>;
  /** From the first of `entities`, `holdings` and `marches` that has it. */
  find(id: number): Entity | undefined;
  /** Of each guild whose land the client has been shown. */
  readonly guildNames: ReadonlyMap<number, string>;
  chunks(): Iterable<Chunk>;
  /** They are kept up to date only while the client is zoomed out. */
  summaries(): Iterable<Summary>;
  /** The guild whose land a cell is. 0 if it is nobody's, or not seen. */
  owner(cell: Readonly<Point>): number;
  /** False if the cell is under fog, or not held. */
  sees(cell: Readonly<Point>): boolean;
  /** 0 if the cell is empty or not held. `layer` counts through `map.layers`. */
  tile(layer: number, cell: Readonly<Point>): number;
  /** Whether `box` overlaps a wall. Chunks that are not held count as solid. */
  isBlocked(box: Readonly<Rect>): boolean;
  /** All that the client is shown of an entity's fields: everyone's, the guild's and the owner's. */
  fieldsOf(entity: number): Fields;
}

/** An ability was used, or its projectile struck. One flies from its actor towards `at`. */
export interface Deed {
  /** Its place in `Client.abilities`. */
  ability: number;
  impact: boolean;
  /** May be 0, or an entity that is out of view. */
  actor: number;
  at: Point;
}

export interface Order {
  /** A cell, or the id of an entity that the player can see. */
  to?: Readonly<Point> | number;
  /** The default is `Command.MARCH` if there is a `to`, and otherwise `Command.RULES`. */
  command?: Command;
  /** For the rules: up to 64 bytes. */
  purpose?: string;
}

/** How much a free camera takes in. */
export interface Lens {
  /** Chunks across: odd, and held to `rights.cameraSpan`. The default, 0, is that many. */
  span?: number;
  /** Be sent summaries in place of chunks. */
  zoomedOut?: boolean;
}

export interface Chat {
  scope: Scope;
  /** An entity, or 0. */
  speaker: number;
  name: string;
  text: string;
}

/** What came of a request. One whose answer was lost, as with the connection, is `Outcome.CANCELLED`. */
export interface Result {
  outcome: Outcome;
  /** For a person. May be empty. */
  reason: string;
  hits: number;
  damage: number;
  /** When the ability can next be used. */
  readyTick: number;
  /** Of a `pick`, row by row. */
  gids: number[];
}

/** The whole map as its file has it, for a minimap: up to 128 samples a side. */
export interface Overview {
  cells: Rect;
  /** One sample stands for a square of this many cells a side. */
  step: number;
  /** In samples. */
  width: number;
  height: number;
  /** A gid for each sample, row by row, by the layer's place in `MapInfo.layers`. */
  layers: ReadonlyMap<number, Uint32Array>;
}

/** Why a connection ended. The reason is `Reason.UNSPECIFIED` unless the server said goodbye. */
export interface Ending {
  reason: Reason;
  text: string;
}

/** Each comes once its message has been applied whole. */
export interface Events {
  /** The map may be another. Before it all entities left and all chunks were unloaded. */
  reset: [map: MapInfo];
  enter: [entity: Entity];
  leave: [entity: Entity];
  change: [entity: Entity, trait: Trait];
  /** The guild's or the owner's fields of this entity have changed. */
  note: [entity: number];
  /** That entry of `World.marches` has come, changed or gone. */
  march: [entity: number];
  /** Likewise for `World.holdings`. */
  holding: [entity: number];
  load: [chunk: Chunk];
  /** Some of its cells have another owner, or have come into sight or gone out of it. */
  land: [chunk: Chunk];
  /** Some have come, changed or gone. */
  summaries: [];
  /** The tiles of these layers have changed, or the walls, or both. */
  patch: [chunk: Chunk, layers: number[], walls: boolean];
  unload: [chunk: Chunk];
  /** `map.layers[layer].hidden` has changed. */
  layer: [layer: number];
  /** The rules have put the camera there, zoomed in; or with no place, back with the body. */
  camera: [at: Readonly<Point> | undefined];
  deed: [deed: Deed];
  chat: [chat: Chat];
  custom: [name: string, data: Json | undefined];
  /** From the operator. */
  notice: [text: string];
  /** The server refused a custom message, or a move of the camera. */
  refused: [result: Result];
  abilities: [abilities: readonly Ability[]];
  player: [player: Player];
  standing: [standing: Standing];
  weather: [fronts: readonly Front[]];
  /** The server has the client's own body somewhere other than was predicted. */
  correction: [predicted: Point, confirmed: Point];
  /** The mirror was found to be wrong, and a `reset` has been asked for. */
  mismatch: [cause: string];
  /** A message has been applied. */
  tick: [tick: number];
  /** The connection is lost or redirected, and another is being made. `resume` or `close` follows. */
  drop: [ending: Ending];
  resume: [];
  close: [ending: Ending];
}

/** Counts since `connect`. */
export interface Stats {
  bytesIn: number;
  bytesOut: number;
  messagesIn: number;
  corrections: number;
  /** Checksums compared. */
  checks: number;
  mismatches: number;
  resumes: number;
  /** Times that the player was passed from node to node, with no connection lost. */
  handoffs: number;
  /** Terrains that the server had to send. */
  terrainsSent: number;
}

/** Compressed terrains by hash, which outlast a connection. */
export interface TerrainStore {
  /** All that it holds, oldest first. */
  load(): Promise<Iterable<[bigint, Uint8Array]>>;
  put(hash: bigint, data: Uint8Array): void;
  delete(hash: bigint): void;
}

export interface Options {
  name?: string;
  map?: string;
  /** From the game's backend. It overrules `name` and `map`. */
  ticket?: string;
  /** How many terrains to keep, up to 1,024. The default is 256. */
  terrainCacheSize?: number;
  /** Keeps them between visits. In a browser, pass `browserTerrainStore()`. */
  terrainStore?: TerrainStore;
  /** How much later than usual a message may come and still be interpolated. The default is 50. */
  delayMs?: number;
  /** How much slower than usual an input may travel, beyond measured jitter. The default is 50. */
  marginMs?: number;
  /** How often to compare checksums with the server: 0 for never. The default is 5,000. */
  checkMs?: number;
  /** How long the server may be silent before the connection counts as lost. The default is 10,000. */
  timeoutMs?: number;
  /** The same where there is another server to turn to, as in a cluster. The default is 3,000. */
  nodeTimeoutMs?: number;
}

export interface Client {
  readonly state: 'joined' | 'resuming' | 'closed';
  /** The URL of the server that it is on, or is trying. In a cluster it changes. */
  readonly address: string;
  readonly role: Role;
  /** What it may do on this map besides playing. It may change at any time. */
  readonly rights: Rights;
  /** Where the server last said that the camera is; undefined while it is with the body. */
  readonly view: Readonly<Point> | undefined;
  /** Whether the server is sending summaries in place of chunks. */
  readonly isZoomedOut: boolean;
  readonly tickRate: number;
  readonly world: World;
  /**
   * The client's own body. Watchers and commanders have none, a free camera may lose it, and after
   * a `reset` it comes with the first chunk.
   */
  readonly self: Entity | undefined;
  readonly player: Player;
  readonly abilities: readonly Ability[];
  readonly standing: Standing;
  /** A later front prevails where two overlap. */
  readonly weather: readonly Front[];
  readonly stats: Readonly<Stats>;
  readonly roundTripMs: number;
  /** The tick, with its fraction, at which the last `frame` placed other entities. */
  readonly shownTick: number;

  /** Returns a function that stops listening. */
  on<Name extends keyof Events>(
    name: Name,
    listener: (...values: Events[Name]) => void,
  ): () => void;

  /** Call before drawing. It sets `x` and `y` of every entity, march and holding. */
  frame(): void;

  /**
   * Sets the heading, which holds until the next. Each part is from -127 to 127, and a length of
   * 127 or more is full speed. It may be called on every frame: only changes are sent. It outlasts a
   * teleport, a death and a lost connection.
   */
  steer(heading: Readonly<Point>): void;
  /** In side view. */
  jump(): void;
  /** Has the server steer the body to `destination`. Resolves when the route ends. */
  go(destination: Readonly<Point>): Promise<Result>;
  /** Uses an ability, by name or number, on an entity's id or at a place. */
  act(ability: string | number, target: number | Readonly<Point>): Promise<Result>;
  /** To one of `world.holdings`. An order that is obeyed resolves once the server has saved it. */
  order(entity: number, order: Readonly<Order>): Promise<Result>;
  say(text: string, scope?: Scope): Promise<Result>;
  /** Sends a custom message to the rules. False if the client is not joined. */
  send(name: string, data?: Json): boolean;

  /**
   * Has the client see a place, or with none go back to its body. It may be called on every
   * frame. It needs a `rights.cameraSpeed`.
   */
  look(at?: Readonly<Point>, lens?: Readonly<Lens>): void;
  /** Sets up to 4,096 cells of one of `rights.canvases`, by its place there. A gid of 0 erases. */
  paint(canvas: number, cells: Readonly<Rect>, gid: number): Promise<Result>;
  /** Reads such cells, into the result's `gids`. */
  pick(canvas: number, cells: Readonly<Rect>): Promise<Result>;
  /** The server's tick time and player count. Undefined if it does not tell, or the client closes. */
  figures(): Promise<Figures | undefined>;
  /** Undefined if the client closes first. */
  overview(): Promise<Overview | undefined>;

  /** How the player's guild stands to another, or to those in none if `guild` is 0. */
  relation(guild: number): Relation;
  /** Leaves on purpose, so that the body need not wait. */
  close(): void;
}
