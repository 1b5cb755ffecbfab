import { type Failure, failure } from "../../shared/failure.ts";
import type { RateLimits } from "../deps.ts";
import { MINUTE } from "../time.ts";
import type { Authenticate } from "./principal.ts";

export const DEFAULT_RATE_LIMITS: RateLimits = { deviceRequests: 600, otherRequests: 6_000, failures: 60 };
export const NO_RATE_LIMITS: RateLimits = { deviceRequests: 0, otherRequests: 0, failures: 0 };

/** Thrown in place of an answer about a token, so that no caller of `Authenticate` can mistake it for one. */
export class RateLimited extends Error {
  readonly failure: Failure;
  readonly seconds: number;

  constructor(message: string, milliseconds: number, setting: string) {
    super(message);
    this.seconds = Math.ceil(milliseconds / 1_000);
    const next = `Try again in ${this.seconds}s. The worker's ${setting} sets the limit.`;
    this.failure = failure("rate-limited", message, next);
  }
}

const CALLERS_KEPT = 50_000;

/** Each caller may spend a minute's allowance at once, and earns it back evenly. */
class Allowances {
  /** When each caller's allowance will be full again, least recent caller first. */
  readonly #wholeAt = new Map<string, number>();

  /** Milliseconds until the caller may spend one more. */
  wait(caller: string, perMinute: number, now: number): number {
    return perMinute === 0 ? 0 : Math.max(0, Math.floor(this.#afterOneMore(caller, perMinute, now) - now - MINUTE));
  }

  spend(caller: string, perMinute: number, now: number): void {
    if (perMinute === 0) return;
    const wholeAt = this.#afterOneMore(caller, perMinute, now);
    this.#wholeAt.delete(caller);
    this.#wholeAt.set(caller, wholeAt);
    if (this.#wholeAt.size > CALLERS_KEPT) this.#wholeAt.delete(this.#wholeAt.keys().next().value ?? "");
  }

  #afterOneMore(caller: string, perMinute: number, now: number): number {
    // The upper bound matters only when the clock is set back.
    return Math.min(Math.max(this.#wholeAt.get(caller) ?? 0, now), now + MINUTE) + MINUTE / perMinute;
  }
}

const ADDRESSES = new WeakMap<Request, string>();

/** One subscriber holds a whole IPv6 /64. */
function networkOf(address: string): string {
  if (address.includes(".") || !address.includes(":")) return address;
  const [head = [], tail = []] = address.split("::").map((part) => part.split(":").filter(Boolean));
  const zeros = Array<string>(Math.max(0, 8 - head.length - tail.length)).fill("0");
  return [...head, ...zeros, ...tail].slice(0, 4).join(":");
}

/** Notes a request's address. Hosts must not take it from a header that a token guesser could vary. */
export function arrivingFrom(address: string | null | undefined, request: Request): Request {
  if (address) ADDRESSES.set(request, networkOf(address));
  return request;
}

const UNGUESSABLE_LENGTH = 32;

/** Returns a wrapper that rate-limits an authenticator. The counts are kept in this instance's memory. */
export function rateLimiter(limits: RateLimits, clock: () => Date): (authenticate: Authenticate) => Authenticate {
  const [requests, failures] = [new Allowances(), new Allowances()];

  function refuseIfGuessing(address: string): void {
    const wait = failures.wait(address, limits.failures, clock().getTime());
    const message = `This address has sent more than ${limits.failures} wrong tokens a minute.`;
    if (wait > 0) throw new RateLimited(message, wait, "DEFWATCH_AUTH_FAILURE_LIMIT");
  }

  return (authenticate) => async (token, request) => {
    if (token === undefined) return authenticate(token, request);
    const address = ADDRESSES.get(request) ?? "";
    // A fleet behind one proxy has one address, so a guesser there must not lock out tokens that cannot be guessed.
    const isGuessable = token.length < UNGUESSABLE_LENGTH;
    if (isGuessable) refuseIfGuessing(address);
    const principal = await authenticate(token, request);
    // Asked again, because guesses that were sent together all passed the first check.
    if (isGuessable || principal === undefined) refuseIfGuessing(address);
    const now = clock().getTime();
    if (principal === undefined) {
      failures.spend(address, limits.failures, now);
      return undefined;
    }
    const caller = principal.token ?? principal.name;
    const limit = principal.role === "device" ? limits.deviceRequests : limits.otherRequests;
    const wait = requests.wait(caller, limit, now);
    if (wait > 0)
      throw new RateLimited(`This token is over its limit of ${limit} requests a minute.`, wait, "DEFWATCH_RATE_LIMIT");
    requests.spend(caller, limit, now);
    return principal;
  };
}
