import { inMib } from "../../../shared/limits.ts";
import { DISCOVERY_LIMITS } from "../limits.ts";

/** What unpacking may still use. Several containers can share one. `deadline` is on the clock of `performance.now`. */
export type Budget = { bytes: number; entries: number; deadline: number };

/** Why something was not read. `why` completes a sentence that starts with its name. */
export type Refusal = { why: string; isOverLimit?: true };

/** One thing in a container. `path` is as the container gives it, and may lead anywhere: never write to it. */
export type Entry = { path: string } & ({ bytes: Buffer; mode?: number } | { link: string } | Refusal);

const { containerBytes, unpackedBytes, unpackedFiles, unpackingSeconds } = DISCOVERY_LIMITS;

export const fullBudget = (): Budget => ({
  bytes: unpackedBytes,
  entries: unpackedFiles,
  deadline: performance.now() + unpackingSeconds * 1_000,
});

export const overTheLimit = (limit: string): Refusal => ({ why: `is over the limit of ${limit}`, isOverLimit: true });

export const TOO_LARGE = overTheLimit(
  `${inMib(containerBytes)} for one file, or ${inMib(unpackedBytes)} in all, unpacked`,
);
export const TOO_MANY = overTheLimit(`${unpackedFiles} packed files`);
export const TOO_SLOW = overTheLimit(`${unpackingSeconds} s for unpacking`);
export const DAMAGED: Refusal = { why: "is damaged, or packed in a way that is not read" };
export const ENCRYPTED: Refusal = { why: "is encrypted" };

/** The largest size that the next unpacked file may have. */
export const roomIn = ({ bytes }: Budget): number => Math.min(bytes, containerBytes);
