// Spooled items that did not reach their worker: those that keep failing, are damaged, or have gone missing.
import { existsSync, renameSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import { type Failure, fail, failure, type Result } from "../../shared/failure.ts";
import { makePrivateFolder, readCache, removeAll, stateUnwritable, writePrivateFile } from "../machine/state/files.ts";
import { contentIn, itemsIn, markFolder, markOf, removeItem, unmark } from "./spool.ts";

/** Failed attempts, each at a worker that had just answered, after which an item is set aside. */
export const MOST_ATTEMPTS = 3;
/** For this long the same content is not sent again, since it may be what stops the worker. */
const HELD_BACK_MS = 24 * 3_600_000;

const NEXT = "Send it again with `defwatch doctor --resend`, or give it up with `defwatch doctor --accept-loss`.";

const asideIn = (folder: string): string => join(folder, "set-aside");
const attemptsIn = (folder: string): string => join(folder, "attempts");
const attemptsFile = (folder: string, content: string): string => join(attemptsIn(folder), content);

export const hasFailingUploads = (folder: string): boolean => existsSync(attemptsIn(folder));

export const failedAttempts = (folder: string, content: string): number =>
  readCache(attemptsFile(folder, content), z.int()) ?? 0;

export function saveFailedAttempts(folder: string, content: string, count: number): void {
  const file = attemptsFile(folder, content);
  if (count === 0) removeAll([file]);
  else writePrivateFile(file, `${count}`);
}

/** Why this content is not to be sent now, if it is not. */
export function heldBack(folder: string, content: string): Failure | undefined {
  if (failedAttempts(folder, content) < MOST_ATTEMPTS) return undefined;
  const failedAt = statSync(attemptsFile(folder, content), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (Math.abs(Date.now() - failedAt) > HELD_BACK_MS) return undefined;
  const message = `This was not sent, since the worker failed on the same upload ${MOST_ATTEMPTS} times in a row.`;
  const next = "Check the worker's log. The upload is tried again in a day, or by `defwatch doctor --resend`.";
  return failure("analysis-failed", message, next);
}

/** Moves an item out of the way of those behind it, and says so. One copy of the same content is enough. */
export function setAside(file: string, why: string): Failure {
  const aside = asideIn(dirname(file));
  const twin = itemsIn(aside).find((other) => contentIn(other) === contentIn(file));
  const kept = twin ?? join(aside, basename(file));
  const message = `An undelivered item ${why}, so history lacks it.`;
  try {
    makePrivateFolder(aside);
    unmark(file);
    if (twin) removeItem(file);
    else renameSync(file, kept);
  } catch {
    if (existsSync(file)) return failure("state-damaged", message, `Delete ${file}.`);
  }
  return failure("state-damaged", `${message} It was moved to ${kept}.`, NEXT);
}

/** Items that were deleted undelivered. Delivery removes an item's mark first, so only these leave one behind. */
const missingFrom = (folder: string): string[] =>
  itemsIn(markFolder(folder))
    .map((mark) => join(folder, basename(mark)))
    .filter((file) => !existsSync(file) && existsSync(markOf(file)));

/** What history lacks, until a person resends it or gives it up. */
export function undelivered(folder: string): Failure[] {
  const [aside, missing] = [itemsIn(asideIn(folder)).length, missingFrom(folder).length];
  const lacks = (count: number, what: string, next: string): Failure[] => {
    const uploads = count === 1 ? "an upload that was" : `${count} uploads that were`;
    return count === 0 ? [] : [failure("state-damaged", `History lacks ${uploads} ${what}.`, next)];
  };
  return [
    ...lacks(aside, `set aside in ${asideIn(folder)}`, NEXT),
    ...lacks(
      missing,
      `deleted from ${folder}, or found no room there`,
      "Restore the spool, or go on with `defwatch doctor --accept-loss`.",
    ),
  ];
}

/** Puts what was set aside back into the spool. */
export function putBack(folder: string): Result<void> {
  try {
    for (const file of itemsIn(asideIn(folder))) renameSync(file, join(folder, basename(file)));
  } catch (error) {
    return fail(stateUnwritable(folder, error));
  }
  return removeAll([attemptsIn(folder)]);
}

export const giveUpUndelivered = (folder: string): Result<void> =>
  removeAll([asideIn(folder), attemptsIn(folder), ...missingFrom(folder).map(markOf)]);
