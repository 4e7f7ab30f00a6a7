// Works out, from pings, which tick the server is on. Ticks here have fractions.

const SAMPLES = 8;
/** The first pings come quickly, at an interval that lands on different parts of a tick. */
const FIRST_PINGS_MS = 137;
const PINGS_MS = 1011;
/** How much faster or slower than real time a picture may run while its clock is put right. */
const SLEW = 0.1;
const JUMP_MS = 500;

interface Sample {
  /** Add the time in ticks, for the tick that an input sent at that time can first apply on. */
  lead: number;
  roundTripMs: number;
}

export class Clock {
  tickRate = 1;
  #samples: Sample[] = [];
  #isStale = false;

  get isSet(): boolean {
    return this.#samples.length > 0 && !this.#isStale;
  }

  get pingIntervalMs(): number {
    return this.#samples.length < SAMPLES ? FIRST_PINGS_MS : PINGS_MS;
  }

  get roundTripMs(): number {
    return Math.min(...this.#samples.map(({ roundTripMs }) => roundTripMs));
  }

  /** How much slower than the quickest a recent ping was, beyond its wait for a tick. */
  get jitterMs(): number {
    const spreadMs =
      Math.max(...this.#samples.map(({ roundTripMs }) => roundTripMs)) - this.roundTripMs;
    return Math.max(spreadMs - 1000 / this.tickRate, 0);
  }

  ticks(ms: number): number {
    return (ms * this.tickRate) / 1000;
  }

  /** The connection is another. What is known serves only until its first pong. */
  doubt(): void {
    this.#isStale = true;
  }

  /** A ping sent at `sentMs` was answered at `nowMs` with `tick`. */
  add(sentMs: number, nowMs: number, tick: number): void {
    const sample = { lead: tick - this.ticks(sentMs), roundTripMs: nowMs - sentMs };
    if (this.#isStale) this.#samples = [];
    this.#isStale = false;
    // More than their trips can explain: this machine's clock stood still, as it does in sleep.
    this.#samples = this.#samples.filter(
      ({ lead, roundTripMs }) =>
        sample.lead - lead <= this.ticks(sample.roundTripMs + roundTripMs) + 2,
    );
    this.#samples = [...this.#samples, sample].slice(-SAMPLES);
  }

  /**
   * The tick that an input sent now is just in time for. A ping may have waited up to a tick at the
   * server, so each sample gives an upper bound, and the least is the tightest. Slow ones are left
   * out: a server that was held up answers with an old tick, and then catches up.
   */
  sending(nowMs: number): number {
    const quickestMs = this.roundTripMs;
    const quick = this.#samples.filter(
      ({ roundTripMs }) => this.ticks(roundTripMs - quickestMs) <= 0.5,
    );
    return Math.min(...quick.map(({ lead }) => lead)) + this.ticks(nowMs);
  }

  /** The tick whose message is arriving now. */
  arriving(nowMs: number): number {
    return this.sending(nowMs - this.roundTripMs);
  }
}

/** Follows a clock that each pong may shift, and yet runs smoothly. */
export class SmoothClock {
  #tick = -Infinity;
  #atMs = 0;

  constructor(private readonly clock: Clock) {}

  read(nowMs: number, target: number): number {
    const passed = this.clock.ticks(nowMs - this.#atMs);
    const error = target - (this.#tick + passed);
    const limit = SLEW * passed;
    if (Math.abs(error) > this.clock.ticks(JUMP_MS)) this.#tick = target;
    else this.#tick += passed + Math.min(Math.max(error, -limit), limit);
    this.#atMs = nowMs;
    return this.#tick;
  }
}
