import type { Item } from "../../../shared/wire/definition.ts";
import type { Fingerprinted } from "../../analysis/engine/types.ts";
import { sizeOfDefinitions } from "../../history/fingerprint/manifest.ts";
import type { Db } from "../store.ts";
import { StoredTexts } from "../texts.ts";
import type { ContentStore } from "./content.ts";

/** Reads the definitions of many servers and skills, some at a time. Unlike the library, it keeps none of them. */
export type ContentReader = {
  /** In characters of JSON. */
  sizeOf: (items: Item[]) => number;
  read: (items: Item[]) => Promise<Fingerprinted[]>;
};

const DEFINITIONS = { table: "definitions", key: "fingerprint", column: "body" };

/** Give `items` in the order in which they will be read. Those that came with the request are not read again. */
export async function contentReader(db: Db, contents: ContentStore, items: Item[]): Promise<ContentReader> {
  const storedAmong = (some: Item[]): string[] =>
    some.map(({ fingerprint }) => fingerprint).filter((fingerprint) => contents.held(fingerprint) === undefined);
  const texts = await StoredTexts.open(db.store, DEFINITIONS, storedAmong(items));
  const storedSize = (some: Item[]): number => storedAmong(some).reduce((n, key) => n + (texts.sizeOf(key) ?? 0), 0);
  return {
    sizeOf: (some) =>
      storedSize(some) + sizeOfDefinitions(some.flatMap(({ fingerprint }) => contents.held(fingerprint) ?? [])),
    async read(some) {
      await db.share.hold(storedSize(some));
      const bodies = await texts.read(storedAmong(some));
      return some.map((item) => {
        const body = bodies.get(item.fingerprint);
        return body === undefined
          ? contents.definition(item.fingerprint)
          : { kind: item.kind, name: item.name, fingerprint: item.fingerprint, body: JSON.parse(body) };
      });
    },
  };
}
