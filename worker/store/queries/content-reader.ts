import type { Item } from "../../../shared/wire/definition.ts";
import type { Fingerprinted } from "../../analysis/engine/types.ts";
import { sizeOfDefinition } from "../../history/fingerprint/manifest.ts";
import { memoryOf } from "../recent.ts";
import type { Db } from "../store.ts";
import { StoredTexts } from "../texts.ts";
import type { ContentStore } from "./content.ts";

/** Reads the definitions of many servers and skills, some at a time. Unlike `ContentStore`, it holds on to none of them. */
export type ContentReader = {
  /** In characters of JSON. */
  sizeOf: (items: Item[]) => number;
  read: (items: Item[]) => Promise<Fingerprinted[]>;
};

const DEFINITIONS = { table: "definitions", key: "fingerprint", column: "body" };

/** Give `items` in the order in which they will be read. Those that are in memory are not read again. */
export async function contentReader(db: Db, contents: ContentStore, items: Item[]): Promise<ContentReader> {
  const recent = memoryOf(db.store).definitions;
  const held = new Map<string, Fingerprinted | undefined>();
  for (const { fingerprint } of items) held.set(fingerprint, recent.get(fingerprint) ?? contents.held(fingerprint));
  const storedAmong = (some: Item[]): string[] =>
    some.map(({ fingerprint }) => fingerprint).filter((fingerprint) => held.get(fingerprint) === undefined);
  const texts = await StoredTexts.open(db.store, DEFINITIONS, storedAmong(items));
  const sizeOf = (fingerprint: string): number => {
    const definition = held.get(fingerprint);
    return definition ? sizeOfDefinition(definition) : (texts.sizeOf(fingerprint) ?? 0);
  };
  return {
    sizeOf: (some) => some.reduce((size, { fingerprint }) => size + sizeOf(fingerprint), 0),
    async read(some) {
      const stored = storedAmong(some);
      await db.share.hold(stored.reduce((size, fingerprint) => size + sizeOf(fingerprint), 0));
      const bodies = await texts.read(stored);
      return some.map(({ kind, name, fingerprint }) => {
        const body = bodies.get(fingerprint);
        const definition =
          held.get(fingerprint) ??
          (body === undefined ? contents.definition(fingerprint) : { kind, name, fingerprint, body: JSON.parse(body) });
        // A server is compared with other neighbours on each device, and what is worked out of a definition stays with it.
        if (kind !== "file") recent.set(fingerprint, definition);
        return definition;
      });
    },
  };
}
