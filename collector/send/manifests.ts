import { hash } from "node:crypto";
import { join } from "node:path";
import * as z from "zod";
import { LIMITS } from "../../shared/limits.ts";
import { Fingerprint } from "../../shared/wire/definition.ts";
import type { Observation } from "../../shared/wire/snapshot.ts";
import { readCache, writeIfChanged } from "../machine/state/files.ts";

const Entries = z.array(z.tuple([z.string(), Fingerprint]));
const KEPT_ENTRIES = 2 * LIMITS.installationsPerSnapshot;

/** Only a key into the cache. The worker computes every fingerprint itself. */
export function contentKey({ kind, definitions }: Observation): string {
  // Files' texts are nearly all of the bytes, and escaping them as JSON would take longer than hashing them.
  const outline = definitions.map((definition) =>
    definition.kind === "file" && definition.body.text?.isWellFormed()
      ? { ...definition.body, text: hash("sha256", definition.body.text) }
      : definition,
  );
  return hash("sha256", JSON.stringify([kind, outline]));
}

/** The manifest fingerprints that one worker holds, by `contentKey`, least recently used first. */
export type ManifestCache = Map<string, string>;

const cacheFile = (stateFolder: string, worker: string): string =>
  join(stateFolder, "manifests", `${hash("sha256", worker).slice(0, 16)}.json`);

export const loadManifests = (stateFolder: string, worker: string): ManifestCache =>
  new Map(readCache(cacheFile(stateFolder, worker), Entries));

/** A cache that cannot be written costs only a larger upload next time. */
export function saveManifests(stateFolder: string, worker: string, cache: ManifestCache): void {
  writeIfChanged(cacheFile(stateFolder, worker), JSON.stringify([...cache].slice(-KEPT_ENTRIES)));
}
