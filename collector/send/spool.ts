// What a worker has not taken yet: one file for each item, named so that they sort in the order of arrival.

import { hash, randomUUID } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import { type Failure, fail, failure, messageOf, ok, type Result } from "../../shared/failure.ts";
import { RefusedCall } from "../../shared/wire/refusal.ts";
import { Observation, Snapshot } from "../../shared/wire/snapshot.ts";
import { removeAll, stateUnwritable, writePrivateFile } from "../machine/state/files.ts";
import { withLock } from "../machine/state/lock.ts";
import { orNothing } from "../settings/settings.ts";

const FORMAT = 1;

/** Refusals have a bound of their own, so that an agent that keeps trying cannot crowd out a change. */
export const SPOOL_LIMITS = { snapshot: 500, refusal: 200, bytes: 128 * 2 ** 20 } as const;

const SpoolItem = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("snapshot"), body: Snapshot.extend({ observations: z.array(Observation) }) }),
  z.object({ kind: z.literal("refusal"), body: RefusedCall }),
]);
/** Holds only what has been redacted, since it is exactly what would have been sent. */
export type SpoolItem = z.infer<typeof SpoolItem>;

const ITEM_NAME = /^(\d{12})-(snapshot|refusal)-([0-9a-f]{16})-[0-9a-f]{8}\.json$/;

const shortHash = (text: string): string => hash("sha256", text).slice(0, 16);
const isMissing = (error: unknown): boolean => (error as NodeJS.ErrnoException).code === "ENOENT";

/** Each worker has its own spool, so that nothing meant for one is sent to another. */
export const spoolFolder = (stateFolder: string, worker: string): string =>
  join(stateFolder, "spool", shortHash(worker));

/** The files that wait, oldest first. */
export function waitingIn(folder: string): Result<string[]> {
  try {
    const names = readdirSync(folder).filter((name) => ITEM_NAME.test(name));
    return ok(names.sort().map((name) => join(folder, name)));
  } catch (error) {
    return isMissing(error) ? ok([]) : fail(stateUnwritable(folder, error));
  }
}

/** The items in a folder that may not be there. */
export const itemsIn = (folder: string): string[] => orNothing(waitingIn(folder)) ?? [];

/** Holds an empty file for each item that waits. It lies outside the spool, so that a deleted spool shows too. */
export const markFolder = (folder: string): string => join(folder, "..", "..", "spooled", basename(folder));
export const markOf = (file: string): string => join(markFolder(dirname(file)), basename(file));
export const unmark = (file: string): Result<void> => removeAll([markOf(file)]);

/** The `contentOf` the item in a file. */
export const contentIn = (file: string): string => ITEM_NAME.exec(basename(file))?.[3] ?? "";

/** Equal for snapshots that read the same, whenever they were taken. */
export const contentOf = (item: SpoolItem): string =>
  shortHash(
    JSON.stringify(
      item.kind === "snapshot" ? [item.body.sources, item.body.failures, item.body.observations] : item.body,
    ),
  );

const spoolFull = (folder: string): Failure =>
  failure(
    "limit-exceeded",
    `The spool at ${folder} is full, so this was not kept for later. What is in it has been kept.`,
    "Make the worker reachable and run `defwatch scan`, which delivers the spool.",
  );

/**
 * Keeps an item until `removeItem`. Gives its file, or nothing if it only repeats the item before it. A full spool
 * refuses the new item: a later scan shows the present again, whereas the older items cannot be made again.
 */
export function addItem(folder: string, item: SpoolItem): Promise<Result<string | undefined>> {
  const text = JSON.stringify({ version: FORMAT, ...item });
  const content = contentOf(item);
  return withLock(folder, () => {
    const waiting = waitingIn(folder);
    if (!waiting.ok) return waiting;
    const parts = waiting.value.map((file) => ITEM_NAME.exec(basename(file)) ?? []);
    const [, lastNumber = "0", , lastContent] = parts.at(-1) ?? [];
    if (lastContent === content) return ok(undefined);

    const sizes = waiting.value.map((file) => statSync(file, { throwIfNoEntry: false })?.size ?? 0);
    const bytes = sizes.reduce((total, size) => total + size, Buffer.byteLength(text));
    const alike = parts.filter(([, , kind]) => kind === item.kind).length;
    if (bytes > SPOOL_LIMITS.bytes || alike >= SPOOL_LIMITS[item.kind]) return fail(spoolFull(folder));

    // Numbers start again in an empty spool, so the random part keeps a slow process from removing a newer item.
    const number = `${Number(lastNumber) + 1}`.padStart(12, "0");
    const file = join(folder, `${number}-${item.kind}-${content}-${randomUUID().slice(0, 8)}.json`);
    const written = writePrivateFile(file, text);
    if (written.ok) writePrivateFile(markOf(file), "");
    return written.ok ? ok(file) : written;
  });
}

/** Records that an item was neither delivered nor spooled. The empty mark usually fits even on a full disk. */
export function markAsLost(folder: string, item: SpoolItem): void {
  writePrivateFile(markOf(join(folder, `${"0".repeat(12)}-${item.kind}-${contentOf(item)}-00000000.json`)), "");
}

/** The mark goes first, so that the item never looks lost. If removal fails, the worker ignores the repeat. */
export function removeItem(file: string): void {
  if (unmark(file).ok) removeAll([file]);
}

/** Deletes a spool undelivered, for a machine that leaves its fleet. */
export const discardSpool = (folder: string): Result<void> => removeAll([markFolder(folder), folder]);

const damaged = (how: string): Result<never> => fail(failure("state-damaged", how, "Set it aside."));

/** Gives nothing if another process has delivered the item meanwhile. The message of `state-damaged` says only how. */
export function readItem(file: string): Result<SpoolItem | undefined> {
  try {
    const stored = JSON.parse(readFileSync(file, "utf8"));
    if (stored?.version > FORMAT) {
      const message = `${file} was spooled by a newer defwatch, and was left where it is.`;
      return fail(failure("store-too-new", message, "Run the newer defwatch, which will deliver it."));
    }
    const item = SpoolItem.safeParse(stored);
    return item.success ? ok(item.data) : damaged("is damaged");
  } catch (error) {
    if (isMissing(error)) return ok(undefined);
    return damaged(error instanceof SyntaxError ? "is damaged" : `is unreadable (${messageOf(error)})`);
  }
}
