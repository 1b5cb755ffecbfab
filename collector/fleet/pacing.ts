// What one push leaves for the next: when to try the worker again, and what the user has been told.
import * as z from "zod";
import { Failure, type FailureCode } from "../../shared/failure.ts";
import { readCache, writePrivateFile } from "../machine/state/files.ts";
import { fleetFile } from "../settings/membership.ts";

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;
const FIRST_BACKOFF_MS = 5 * MINUTE;
const LONGEST_BACKOFF_MS = 120 * MINUTE;

/** Milliseconds on this machine's clock. The bounds keep a damaged file from stopping pushes. */
const Time = z.number().min(-1e15).max(1e15);
const Wait = z.number().max(DAY);

/** Waits are counted from `triedAt`. */
const LastPush = z.object({
  version: z.literal(1),
  worker: z.string(),
  triedAt: Time,
  deliveredAt: Time.optional(),
  outage: z.object({ since: Time, attempts: z.int(), askedMs: Wait, backoffMs: Wait, failure: Failure }).optional(),
  toldAt: Time.optional(),
});
type LastPush = z.infer<typeof LastPush>;

const fileIn = (stateFolder: string): string => fleetFile(stateFolder, "last-push.json");

export function readLastPush(stateFolder: string, worker: string): LastPush {
  const saved = readCache(fileIn(stateFolder), LastPush);
  return saved?.worker === worker ? saved : { version: 1, worker, triedAt: 0 };
}

export const saveLastPush = (stateFolder: string, last: LastPush): void =>
  void writePrivateFile(fileIn(stateFolder), JSON.stringify(last));

/** A time in the future means that the clock was wrong, and must not hold anything up. */
const isWithin = (span: number, then: number, now: number): boolean => then <= now && now < then + span;

/** Why a push must wait, if it must. Retry-After holds every push back; our own back-off only scheduled ones. */
export function heldBack({ outage, triedAt }: LastPush, isScheduled: boolean, now: number): Failure | undefined {
  if (outage === undefined) return undefined;
  const wait = Math.max(outage.askedMs, isScheduled ? outage.backoffMs : 0);
  const next = `The first push after ${new Date(triedAt + wait).toISOString()} tries the worker again.`;
  return isWithin(wait, triedAt, now) ? { ...outage.failure, next } : undefined;
}

export function afterFailure(last: LastPush, failure: Failure, askedMs: number, now: number): LastPush {
  const { since = now, attempts = 0 } = last.outage ?? {};
  const backoffMs = Math.min(FIRST_BACKOFF_MS * 2 ** attempts, LONGEST_BACKOFF_MS) * (0.5 + Math.random() / 2);
  const outage = { since: Math.min(since, now), attempts: attempts + 1, askedMs: Math.min(askedMs, DAY), backoffMs };
  return { ...last, triedAt: now, outage: { ...outage, failure } };
}

export const afterDelivery = (last: LastPush, now: number): LastPush => ({
  ...last,
  triedAt: now,
  deliveredAt: now,
  outage: undefined,
});

/** Failures that usually pass by themselves: being offline, a captive portal, a worker's restart. */
const PASSING: readonly string[] = [
  "worker-unreachable",
  "worker-answer-invalid",
  "certificate-untrusted",
  "rate-limited",
  "busy",
  "store-unavailable",
  "internal-error",
] satisfies FailureCode[];

/** Cron mails whatever a job prints, so problems are printed once a day, and outages only after a day. */
export function isWorthTelling({ outage, toldAt }: LastPush, problems: Failure[], now: number): boolean {
  // An item that has just been set aside is news, whatever was said earlier today.
  if (problems.some(({ code, message }) => code === "state-damaged" && message.includes("It was moved to")))
    return true;
  if (toldAt !== undefined && isWithin(DAY, toldAt, now)) return false;
  const isYoung = outage !== undefined && isWithin(DAY, outage.since, now);
  return problems.some(({ code }) => !(isYoung && PASSING.includes(code)));
}
