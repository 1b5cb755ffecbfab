import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { readCache, writeIfChanged } from "../machine/state/files.ts";
import type { Unaltered } from "../redact/unaltered.ts";

/** Lends `use` the last scan's hashes, and keeps this scan's. It makes no state folder, and a failure costs only time. */
export function withUnaltered<T>(stateFolder: string, use: (unaltered: Unaltered) => T): T {
  const file = join(stateFolder, "unaltered.json");
  const unaltered = { before: new Set(readCache(file, z.array(z.string()))), now: new Set<string>() };
  const result = use(unaltered);
  if (unaltered.now.size > 0 && existsSync(stateFolder)) writeIfChanged(file, JSON.stringify([...unaltered.now]));
  return result;
}
