// Small requests run side by side. One that turns out to be large waits for the single turn, so that however many
// arrive together, the worker holds one large request and a bounded amount besides.
import { failure } from "../shared/failure.ts";
import { pause, type Share } from "./pace.ts";
import { StoreFailure } from "./store/store.ts";

// Sizes are in characters of JSON.
const LARGE = 300_000;
/** For all the requests that do not have the turn. One caller may fill half. */
const SHARED_ROOM = 16_000_000;

const POLL_MILLISECONDS = 25;
/** Under the three minutes for which a collector waits. */
const LONGEST_WAIT_MILLISECONDS = 120_000;
/** How long a body that is still arriving may keep another request from its turn. */
const PATIENCE_MILLISECONDS = 20_000;
/** Cloudflare drops a cancelled request where it stands, and it then never gives back what it held. */
const ABANDONED_MILLISECONDS = 600_000;

export const BUSY = failure("busy", "The worker is busy with other large requests.", "Try again in a moment.");

/** For work that is not counted. */
export const NO_SHARE: Share = { hold: async () => {}, isInTheWay: () => false };

type Claim = { caller: string; size: number; startedAt: number };

export class Workload {
  readonly #claims = new Set<Claim>();
  /** The large ones, in order of arrival. The first has the turn. */
  #queue: Claim[] = [];
  #turnTakenAt = 0;
  readonly #onGrowth: (characters: number) => void;

  /** `onGrowth` is told how much a request is about to hold. */
  constructor(onGrowth: (characters: number) => void = () => {}) {
    this.#onGrowth = onGrowth;
  }

  async run<T>(caller: string, work: (share: Share) => Promise<T>): Promise<T> {
    const claim = { caller, size: 0, startedAt: Date.now() };
    for (const old of this.#claims) if (claim.startedAt - old.startedAt > ABANDONED_MILLISECONDS) this.#release(old);
    this.#claims.add(claim);
    try {
      return await work({ hold: (more) => this.#hold(claim, more), isInTheWay: () => this.#isInTheWay(claim) });
    } finally {
      this.#release(claim);
    }
  }

  async #hold(claim: Claim, more: number): Promise<void> {
    if (claim.size + more > LARGE) await this.#awaitTurn(claim);
    else if (!this.#hasRoom(claim.caller, more)) throw new StoreFailure(BUSY);
    claim.size += more;
    this.#onGrowth(claim.size);
  }

  #hasRoom(caller: string, more: number): boolean {
    let room = SHARED_ROOM - more;
    for (const claim of this.#claims) {
      if (claim !== this.#queue[0]) room -= claim.caller === caller ? 2 * claim.size : claim.size;
    }
    return room >= 0;
  }

  async #awaitTurn(claim: Claim): Promise<void> {
    if (this.#queue[0] === claim) return;
    if (!this.#queue.includes(claim)) this.#queue.push(claim);
    // It polls, because on Cloudflare a request may not wait for a promise that another one settles.
    // The nearer its turn, the more often, or the worker would stand idle between two requests.
    const wait = (): number => Math.min(this.#queue.indexOf(claim) * 2 - 1, POLL_MILLISECONDS);
    for (const since = Date.now(); this.#queue[0] !== claim; await pause(wait())) {
      if (Date.now() - since > LONGEST_WAIT_MILLISECONDS) throw new StoreFailure(BUSY);
    }
    this.#turnTakenAt = Date.now();
  }

  #isInTheWay(claim: Claim): boolean {
    return this.#queue[0] === claim && this.#queue.length > 1 && Date.now() - this.#turnTakenAt > PATIENCE_MILLISECONDS;
  }

  #release(claim: Claim): void {
    this.#claims.delete(claim);
    this.#queue = this.#queue.filter((other) => other !== claim);
  }
}
