import { create } from '@bufbuild/protobuf';

import { Camera } from './camera.js';
import { Clock } from './clock.js';
import { Emitter } from './emitter.js';
import type { HeldEntity } from './entity.js';
import { ConnectionError, describe } from './errors.js';
import {
  Command,
  Outcome,
  PlayerSchema,
  Relation,
  Request,
  RightsSchema,
  Role,
  Scope,
  StandingSchema,
} from './generated/tileward_pb.js';
import type { Ability, Figures, Front, ServerMessage } from './generated/tileward_pb.js';
import { FULL_HEADING } from './grid.js';
import { encode, Link } from './link.js';
import type { Body } from './link.js';
import { Mirror } from './mirror.js';
import { compileMotion } from './motion.js';
import { settle } from './options.js';
import type { Settings } from './options.js';
import { readOverview } from './overview.js';
import { Predictor, same } from './predictor.js';
import { Question } from './question.js';
import { refusal, Requests } from './requests.js';
import { TerrainCache } from './terrain_cache.js';
import { Tether } from './tether.js';
import { Timeline } from './timeline.js';
import type { Dial } from './transport.js';
import type {
  Client,
  Ending,
  Events,
  Json,
  Lens,
  Options,
  Order,
  Overview,
  Point,
  Rect,
  Result,
  Stats,
} from './types.js';

/** The least time between requests of each kind, which is within the server's limits. */
const PACE_MS = {
  [Request.CHECKSUM]: 300,
  [Request.RESYNC]: 1100,
  [Request.FIGURES]: 600,
  [Request.OVERVIEW]: 1100,
};
const CAMERA_MS = 100;
/** The server drops a client for a message over this, where it only refuses a shorter one. */
const MAX_MESSAGE_BYTES = 16_000;
const WORLD_UNITS = 2 ** 30;
const STILL: Point = { x: 0, y: 0 };

/** Rounds a point, and holds each part within `limit`. */
function whole(point: Point, limit: number, what: string): Point {
  if (!Number.isFinite(point.x) || !Number.isFinite(point.y))
    throw new RangeError(`${what} must have a finite x and y, not ${point.x} and ${point.y}`);
  const hold = (value: number) => Math.min(Math.max(Math.round(value), -limit), limit) | 0;
  return { x: hold(point.x), y: hold(point.y) };
}

class Session implements Client {
  state: Client['state'] = 'joined';
  role = Role.PLAYER;
  rights = create(RightsSchema);
  player = create(PlayerSchema);
  abilities: Ability[] = [];
  standing = create(StandingSchema);
  weather: Front[] = [];
  readonly world: Mirror;
  readonly stats: Stats = {
    bytesIn: 0,
    bytesOut: 0,
    messagesIn: 0,
    corrections: 0,
    checks: 0,
    mismatches: 0,
    resumes: 0,
    handoffs: 0,
    terrainsSent: 0,
  };

  readonly #events = new Emitter();
  readonly #requests = new Requests((result) => this.#events.post('refused', result));
  readonly #clock = new Clock();
  readonly #timeline: Timeline;
  readonly #camera = new Camera();
  readonly #predictor: Predictor;
  readonly #link: Link;
  #entity = 0;
  #health: 'sound' | 'wrong' | 'mending' = 'mending';
  /** What `steer` was last given. */
  #heading = STILL;
  #isHandedOver = false;
  #hasFigures = false;
  readonly #figures = new Question<Figures>();
  readonly #overview = new Question<Overview>();
  readonly #dueMs = new Map<string | Request, number>();

  constructor(
    dial: Dial,
    private readonly tether: Tether,
    private readonly settings: Settings,
    module: WebAssembly.Module,
    private readonly terrains: TerrainCache,
    private joining: { resolve(client: Client): void; reject(error: Error): void } | undefined,
  ) {
    this.world = new Mirror(module, terrains, this.#events.post);
    this.#predictor = new Predictor(this.world);
    this.#timeline = new Timeline(this.#clock, settings, this.world, this.#predictor);
    this.#link = new Link(dial, tether, settings, terrains, this.stats, {
      message: (message) => this.#take(message),
      poll: (nowMs) => this.#poll(nowMs),
      drop: (ending) => this.#end('drop', ending),
      close: (ending) => this.#end('close', ending),
    });
  }

  get address(): string {
    return this.tether.address.href;
  }

  get tickRate(): number {
    return this.#clock.tickRate;
  }

  get roundTripMs(): number {
    return this.#clock.roundTripMs;
  }

  get shownTick(): number {
    return this.#timeline.shownTick;
  }

  get view(): Point | undefined {
    return this.#camera.view;
  }

  get isZoomedOut(): boolean {
    return this.#camera.isZoomedOut;
  }

  get self(): HeldEntity | undefined {
    return this.world.entities.get(this.#entity);
  }

  on<Name extends keyof Events>(
    name: Name,
    listener: (...values: Events[Name]) => void,
  ): () => void {
    return this.#events.on(name, listener);
  }

  relation(guild: number): Relation {
    if (guild && guild === this.player.guild) return Relation.ALLY;
    return (
      this.standing.bonds.find((bond) => bond.guild === guild)?.relation ?? this.standing.strangers
    );
  }

  close(): void {
    this.#link.leave('the client left');
  }

  frame(): void {
    this.#timeline.frame(performance.now(), this.self);
  }

  // ---- To the server ----

  steer(heading: Point): void {
    const wanted = whole(heading, FULL_HEADING, 'a heading');
    const { isDead, isRouted, heading: expected } = this.#predictor;
    const isNeedless =
      same(wanted, this.#heading) && (isDead || isRouted || same(wanted, expected));
    this.#heading = wanted;
    if (!isNeedless) this.#input(false);
  }

  jump(): void {
    this.#input(true);
  }

  go(destination: Point): Promise<Result> {
    const point = whole(destination, WORLD_UNITS, 'a destination');
    this.#heading = STILL;
    return this.#resultOf(this.#input(false, point));
  }

  act(ability: string | number, target: number | Point): Promise<Result> {
    return this.#resultOf(
      this.#send((sequence) => ({
        case: 'action',
        value: {
          sequence,
          epoch: this.#predictor.ack?.epoch,
          ability:
            typeof ability === 'string'
              ? { case: 'name', value: ability }
              : { case: 'number', value: ability },
          ...(typeof target === 'number'
            ? { target: BigInt(target) }
            : { aim: whole(target, WORLD_UNITS, 'an aim') }),
          seenTick: BigInt(this.#timeline.seenTick(performance.now())),
        },
      })),
    );
  }

  say(text: string, scope = Scope.LOCAL): Promise<Result> {
    return this.#resultOf(
      this.#send((sequence) => ({ case: 'say', value: { sequence, scope, text } })),
    );
  }

  send(name: string, data?: Json): boolean {
    const json = data === undefined ? '' : JSON.stringify(data);
    const sent = this.#send((sequence) => ({ case: 'custom', value: { sequence, name, json } }));
    return typeof sent === 'number';
  }

  order(entity: number, { to, purpose, command }: Order): Promise<Result> {
    return this.#resultOf(
      this.#send((sequence) => ({
        case: 'order',
        value: {
          sequence,
          entity: BigInt(entity),
          command: command ?? (to === undefined ? Command.RULES : Command.MARCH),
          purpose,
          ...(typeof to === 'number'
            ? { target: BigInt(to) }
            : { cell: to && whole(to, WORLD_UNITS, 'a cell') }),
        },
      })),
    );
  }

  look(at?: Point, lens: Lens = {}): void {
    const { span = 0 } = lens;
    if (span !== 0 && !(span % 2 === 1 && span < 2 ** 32))
      throw new RangeError(`a span must be 0 or an odd number of chunks, not ${span}`);
    this.#camera.aim(at && whole(at, WORLD_UNITS, 'a camera'), lens);
  }

  paint(layer: number, cells: Rect, gid: number): Promise<Result> {
    return this.#resultOf(
      this.#send((sequence) => ({
        case: 'paint',
        value: { sequence, layer, cells, gid: gid >>> 0 },
      })),
    );
  }

  pick(layer: number, cells: Rect): Promise<Result> {
    return this.#resultOf(
      this.#send((sequence) => ({ case: 'pick', value: { sequence, layer, cells } })),
    );
  }

  async figures(): Promise<Figures | undefined> {
    return this.#hasFigures && this.state !== 'closed' ? this.#figures.ask() : undefined;
  }

  async overview(): Promise<Overview | undefined> {
    return this.state !== 'closed' ? this.#overview.ask() : undefined;
  }

  /** Returns the message's sequence number, or why it was not sent. */
  #send(body: (sequence: number) => Body): number | Result {
    if (this.state !== 'joined') return refusal(Outcome.CANCELLED, `the client is ${this.state}`);
    const sequence = this.#requests.next();
    const bytes = encode(body(sequence));
    if (bytes.length > MAX_MESSAGE_BYTES)
      return refusal(Outcome.INVALID, `the message is over ${MAX_MESSAGE_BYTES} bytes`);
    this.#link.send(bytes);
    return sequence;
  }

  #resultOf(sent: number | Result): Promise<Result> {
    return typeof sent === 'number' ? this.#requests.resultOf(sent) : Promise.resolve(sent);
  }

  #input(jump: boolean, destination?: Point): number | Result {
    const { ack, pending } = this.#predictor;
    if (!ack) return refusal(Outcome.INVALID, 'the client has no body to move');
    const heading = this.#heading;
    // A route is not predicted until it has begun, so it need not wait.
    const soonest = destination ? 0 : this.#timeline.inputTick(performance.now());
    const tick = Math.max(soonest, pending.at(-1)?.tick ?? 0);
    const sent = this.#send((sequence) => ({
      case: 'input',
      value: { sequence, tick: BigInt(tick), epoch: ack.epoch, ...heading, jump, destination },
    }));
    if (typeof sent === 'number')
      pending.push({ sequence: sent, tick, heading, jump, destination });
    return sent;
  }

  #poll(nowMs: number): void {
    const isDue = (what: string | Request, intervalMs: number) => {
      if (nowMs < (this.#dueMs.get(what) ?? 0)) return false;
      this.#dueMs.set(what, nowMs + intervalMs);
      return true;
    };
    const request = (what: keyof typeof PACE_MS, intervalMs = 0) => {
      if (!isDue(what, Math.max(PACE_MS[what], intervalMs))) return false;
      this.#link.send(encode({ case: 'request', value: what }));
      return true;
    };
    if (isDue('ping', this.#clock.pingIntervalMs))
      this.#link.send(
        encode({ case: 'ping', value: { clientTime: BigInt(Math.floor(nowMs * 1000)) } }),
      );
    if (this.#health === 'wrong' && request(Request.RESYNC)) this.#health = 'mending';
    if (this.#health !== 'sound') return;
    if (this.settings.checkMs) request(Request.CHECKSUM, this.settings.checkMs);
    if (this.#figures.isOpen) request(Request.FIGURES);
    if (this.#overview.isOpen) request(Request.OVERVIEW);
    if (this.#camera.isNews && isDue('camera', CAMERA_MS)) {
      this.#camera.isNews = false;
      const { at, span, zoomedOut } = this.#camera;
      this.#send((sequence) => ({ case: 'camera', value: { sequence, at, span, zoomedOut } }));
    }
  }

  // ---- From the server ----

  #take(message: ServerMessage): void {
    const { welcome, reset, ack, pong } = message;
    if (welcome) {
      if (!this.tether.isInside) {
        this.#clock.doubt();
        this.#dueMs.delete('ping');
      }
      this.role = welcome.role;
      this.#hasFigures = welcome.figures;
      this.#clock.tickRate = welcome.tickRate;
      this.world.historyTicks = this.#timeline.historyTicks;
    }
    if (pong) this.#clock.add(Number(pong.clientTime) / 1000, performance.now(), Number(pong.tick));
    const resumes = reset !== undefined && this.state === 'resuming';
    const teleports = ack !== undefined && ack.epoch !== (this.#predictor.ack ?? ack).epoch;
    const wasDead = this.#predictor.isDead;
    const returns = resumes && message.map?.name === this.world.map.name;
    this.#takeWorld(message, teleports);
    this.#takeBriefing(message);
    this.#camera.take(message, returns);
    if (message.view?.put) this.#events.post('camera', this.view);
    this.#takePosts(message);
    if (resumes) {
      this.state = 'joined';
      this.stats[this.tether.isHandingOff ? 'handoffs' : 'resumes']++;
      this.#events.post('resume');
    }
    // Each of these may have voided an input, but the player is still holding the key.
    if (resumes || teleports || wasDead !== this.#predictor.isDead) this.steer(this.#heading);
    this.#events.post('tick', this.world.tick);
    if (this.joining && this.#clock.isSet && this.#health === 'sound') this.#handOver();
    if (this.#isHandedOver) this.#events.flush();
  }

  /** What was said while joining waits until the caller has had a turn to listen. */
  #handOver(): void {
    this.#events.keepOnly(['chat', 'custom', 'notice']);
    this.joining?.resolve(this);
    this.joining = undefined;
    setTimeout(() => {
      this.#isHandedOver = true;
      this.#events.flush();
    });
  }

  #takeWorld(message: ServerMessage, teleports: boolean): void {
    const { reset, ack, check, advance } = message;
    const predictor = this.#predictor;
    const isForeseen =
      this.#health === 'sound' && this.self && !reset && !teleports && !predictor.ack?.routed;
    const predicted =
      isForeseen && advance ? predictor.predict(this.world.tick + advance) : undefined;

    for (const { hash, data } of message.terrains) this.terrains.add(hash, data);
    this.stats.terrainsSent += message.terrains.length;
    if (ack) predictor.acknowledge(ack);
    if (reset) {
      this.#entity = Number(reset.entity);
      this.#health = 'sound';
    }
    try {
      if (this.#health !== 'sound') return;
      predictor.follow(message, this.#entity);
      if (check) {
        this.stats.checks++;
        this.world.verify(check);
      }
      const confirmed = this.self?.position;
      if (predicted && confirmed && !ack?.routed && !same(predicted, confirmed)) {
        this.stats.corrections++;
        this.#events.post('correction', predicted, confirmed);
      }
    } catch (error) {
      if (this.joining) throw error;
      this.#health = 'wrong';
      this.stats.mismatches++;
      this.#events.post('mismatch', describe(error));
    } finally {
      this.terrains.trim();
    }
  }

  #takeBriefing({ reset, rights, abilities, player, standing, weather }: ServerMessage): void {
    const { post } = this.#events;
    if (reset ?? rights) this.rights = rights ?? create(RightsSchema);
    if (abilities) post('abilities', (this.abilities = abilities.list));
    if (player) post('player', (this.player = player));
    if (standing) post('standing', (this.standing = standing));
    if (weather) post('weather', (this.weather = weather.fronts));
  }

  #takePosts(message: ServerMessage): void {
    const { reset, pong, results, figures, overview, chats, customs, notices } = message;
    const { post } = this.#events;
    const { ack } = this.#predictor;
    for (const result of results) this.#requests.take(result);
    if (reset) this.#requests.doubt(performance.now());
    if (pong)
      this.#requests.expire(Number(pong.clientTime) / 1000, ack?.routed ? ack.sequence : undefined);
    if (figures) this.#figures.answer(figures);
    if (overview) this.#overview.answer(readOverview(overview));
    for (const { scope, speaker, name, text } of chats)
      post('chat', { scope, speaker: Number(speaker), name, text });
    for (const { name, json } of customs)
      post('custom', name, json ? (JSON.parse(json) as Json) : undefined);
    for (const notice of notices) post('notice', notice);
  }

  #end(how: 'drop' | 'close', ending: Ending): void {
    this.state = how === 'drop' ? 'resuming' : 'closed';
    if (how === 'drop') this.#health = 'mending';
    this.#predictor.pending = [];
    this.#requests.cancel(ending.text);
    if (how === 'close') {
      this.#figures.answer(undefined);
      this.#overview.answer(undefined);
      this.joining?.reject(new ConnectionError(ending));
    }
    this.#events.post(how, ending);
    if (this.#isHandedOver) this.#events.flush();
  }
}

/** Resolves once the player is in, the mirror is filled and the clock is set. */
export async function join(
  dial: Dial,
  addresses: [URL, ...URL[]],
  options: Options,
): Promise<Client> {
  const settings = settle(options);
  const terrains = new TerrainCache(settings.terrainCacheSize, settings.terrainStore);
  const [module] = await Promise.all([compileMotion(), terrains.restore()]);
  const tether = new Tether(addresses, settings);
  return new Promise(
    (resolve, reject) => new Session(dial, tether, settings, module, terrains, { resolve, reject }),
  );
}
