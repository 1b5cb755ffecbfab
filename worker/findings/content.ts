import type { Item } from "../../shared/definition.ts";
import type { Fingerprinted } from "../analysis/types.ts";
import type { Deps } from "../deps.ts";
import type { Library } from "../history/library.ts";
import { StoredTexts } from "../store/texts.ts";

/** Reads the definitions of many servers and skills, some at a time. Unlike the library, it keeps none of them. */
export type ContentReader = {
  /** In characters of JSON. */
  sizeOf: (items: Item[]) => number;
  read: (items: Item[]) => Promise<Fingerprinted[]>;
};

const DEFINITIONS = { table: "definitions", key: "fingerprint", column: "body" };

export const sizeOfDefinitions = (definitions: Fingerprinted[]): number =>
  definitions.reduce((size, { body }) => size + JSON.stringify(body).length, 0);

/** Give `items` in the order in which they will be read. Those that came with the request are not read again. */
export async function contentReader(deps: Deps, library: Library, items: Item[]): Promise<ContentReader> {
  const storedAmong = (some: Item[]): string[] =>
    some.map(({ fingerprint }) => fingerprint).filter((fingerprint) => library.held(fingerprint) === undefined);
  const texts = await StoredTexts.open(deps.store, DEFINITIONS, storedAmong(items));
  const storedSize = (some: Item[]): number => storedAmong(some).reduce((n, key) => n + (texts.sizeOf(key) ?? 0), 0);
  return {
    sizeOf: (some) =>
      storedSize(some) + sizeOfDefinitions(some.flatMap(({ fingerprint }) => library.held(fingerprint) ?? [])),
    async read(some) {
      await deps.share.hold(storedSize(some));
      const bodies = await texts.read(storedAmong(some));
      return some.map((item) => {
        const body = bodies.get(item.fingerprint);
        return body === undefined
          ? library.definition(item.fingerprint)
          : { kind: item.kind, name: item.name, fingerprint: item.fingerprint, body: JSON.parse(body) };
      });
    },
  };
}
