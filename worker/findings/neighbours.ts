// Gives the rules about neighbours what they need of each server: its sketch, or its text if that names another's tool.
import { remembering } from "../../shared/data/memo.ts";
import type { Item } from "../../shared/wire/definition.ts";
import type { Fingerprinted } from "../analysis/engine/types.ts";
import type { Sketch } from "../analysis/sketch.ts";
import type { ContentStore } from "../store/queries/content.ts";
import { contentReader } from "../store/queries/content-reader.ts";
import { recentOf } from "../store/recent.ts";
import type { Db } from "../store/store.ts";
import { ENTRY_SIZE } from "./bounds.ts";
import { sketchOf } from "./run-analysers.ts";

export type NeighbourReader = {
  /** What it costs to compare in full, in characters. A verdict must not depend on what happens to be in memory. */
  sizeOf: (manifest: string) => number;
  read: (manifest: string) => Promise<Fingerprinted[]>;
};

type Kept = Sketch & { size: number };

const keyOf = (manifest: string): string => `sketch ${manifest}`;

/** `manifests` are those of all the servers that will be compared, in the order in which they will be read. */
export async function neighbourReader(db: Db, contents: ContentStore, manifests: string[]): Promise<NeighbourReader> {
  await contents.loadManifests(manifests);
  const [recent, distinct] = [recentOf(db.store), [...new Set(manifests)]];
  const itemsOf = (manifest: string): Item[] => contents.manifest(manifest).items;
  const tools = new Set<string>();
  for (const manifest of distinct)
    for (const { kind, name } of itemsOf(manifest)) if (kind === "tool") tools.add(name.toLowerCase());
  const ifQuiet = <T extends Sketch>(sketch: T | undefined): T | undefined =>
    sketch?.mentions.some((name) => tools.has(name)) ? undefined : sketch;
  const quiet = new Map(distinct.map((manifest) => [manifest, ifQuiet(recent.get<Kept>(keyOf(manifest)))]));
  const content = await contentReader(
    db,
    contents,
    distinct.filter((manifest) => !quiet.get(manifest)).flatMap(itemsOf),
  );
  const sizeOf = remembering((manifest) => {
    const items = itemsOf(manifest);
    return quiet.get(manifest)?.size ?? content.sizeOf(items) + ENTRY_SIZE * (items.length + 1);
  });
  const sketched = new Set<string>();
  return {
    sizeOf,
    async read(manifest) {
      const kept = quiet.get(manifest) ?? ifQuiet(recent.get<Kept>(keyOf(manifest)));
      if (kept) return kept.tools;
      const definitions = await content.read(itemsOf(manifest));
      // One that is too large to keep is not sketched again for each project.
      if (sketched.has(manifest) || recent.get(keyOf(manifest))) return definitions;
      sketched.add(manifest);
      const sketch = await sketchOf(definitions);
      if (sketch) recent.set(keyOf(manifest), { ...sketch, size: sizeOf(manifest) } satisfies Kept);
      return ifQuiet(sketch)?.tools ?? definitions;
    },
  };
}
