import { lstatSync } from "node:fs";
import { isAbsolute } from "node:path";
import * as z from "zod";
import { groupsOf } from "../../shared/data/collections.ts";
import type { Result } from "../../shared/failure.ts";
import { hasPart, isComponent, KINDS, SubjectKind } from "../../shared/kinds.ts";
import { REDACTION_MARKER } from "../../shared/redaction/marker.ts";
import type { Collection, Source } from "../../shared/wire/snapshot.ts";
import type { Machine } from "../machine/machine.ts";
import { readCache, writeIfChanged } from "../machine/state/files.ts";
import { withLock } from "../machine/state/lock.ts";
import type { Redacted } from "../redact/collection.ts";
import { sourcesFile } from "../send/receipts.ts";

/** A config file or skills folder that held something, named as it was sent. */
const KnownSource = z.object({ user: z.string(), path: z.string(), holds: SubjectKind, file: z.string().optional() });
type KnownSource = z.infer<typeof KnownSource>;

const knownSources = (stateFolder: string): KnownSource[] =>
  readCache(sourcesFile(stateFolder), z.array(KnownSource)) ?? [];
const keyOf = ({ user, path, ofComponents }: Omit<Source, "complete">): string =>
  JSON.stringify([user, path, ofComponents]);
const sourceOf = ({ user, path, holds }: KnownSource): Source => ({
  user,
  path,
  complete: true,
  ...(isComponent(holds) && { ofComponents: true }),
});

/** Undefined for a URL, or for a path that redaction left no way back from. */
function pathOnDisk({ user, path }: KnownSource, machine: Machine): string | undefined {
  if (path.search(REDACTION_MARKER) >= 0) return undefined;
  if (/^~([\\/]|$)/.test(path)) return user === machine.user ? machine.home + path.slice(1) : undefined;
  return isAbsolute(path) ? path : undefined;
}

/** The files in which earlier scans found servers, those that were named as targets too. */
export const knownConfigs = (stateFolder: string, machine: Machine): string[] =>
  knownSources(stateFolder).flatMap((known) =>
    hasPart(known.holds, "launch") ? (pathOnDisk(known, machine) ?? []) : [],
  );

/** A path that merely cannot be looked at is not gone. */
function isGone(path: string): boolean {
  try {
    lstatSync(path);
    return false;
  } catch (error) {
    return ["ENOENT", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "");
  }
}

/**
 * Sources that once held something and no longer exist, each complete and empty. Discovery cannot name them: nothing
 * leads to a deleted project or plugin any more.
 */
export function vanishedSources(
  stateFolder: string,
  machine: Machine,
  seen: Source[],
  read: Record<"skills" | "components", boolean>,
): Source[] {
  const named = new Set(seen.map(keyOf));
  const unnamed = knownSources(stateFolder).filter((known) => {
    const family = KINDS[known.holds].plural;
    return (family === "servers" || read[family]) && !named.has(keyOf(sourceOf(known)));
  });
  // Nothing leads to a subfolder whose last component was deleted either.
  const hasLeft = (known: KnownSource): boolean => {
    const path = pathOnDisk({ ...known, path: known.file ?? known.path }, machine);
    return path !== undefined && isGone(path);
  };
  return groupsOf(unnamed, (known) => keyOf(sourceOf(known))).flatMap((held) =>
    held.every(hasLeft) ? sourceOf(held[0]) : [],
  );
}

/** Call it once a reading has been handed on, since a source that the reading shows to be empty is forgotten. */
export function rememberSources(stateFolder: string, collection: Redacted<Collection>): Promise<Result<void>> {
  const reread = new Set(collection.sources.filter(({ complete }) => complete).map(keyOf));
  const current = collection.observations.map(({ user, source, kind, path }) => ({
    user,
    path: source,
    holds: kind,
    file: isComponent(kind) ? path : undefined,
  }));
  return withLock(sourcesFile(stateFolder), () => {
    const earlier = knownSources(stateFolder).filter((known) => !reread.has(keyOf(sourceOf(known))));
    const distinct = new Map(
      [...earlier, ...current].map((known) => [
        JSON.stringify([known.user, known.path, known.holds, known.file]),
        known,
      ]),
    );
    return writeIfChanged(sourcesFile(stateFolder), JSON.stringify([...distinct.values()]));
  });
}
