import type { Deps } from "../deps.ts";
import { type InsertOptions, insertRows, KEEP_EXISTING, type Row } from "../store/insert.ts";
import { deletionOf, type KeyedTable } from "../store/queries/clean-up.ts";
import { ContentStore } from "../store/queries/content.ts";
import type { Sql } from "../store/sql.ts";
import { OWN_FINDINGS, TABLES } from "../store/tables.ts";
import { hashesIn, Renames } from "./renames.ts";

/** `taken` counts the rows, from the first, that `writes` deal with. */
type Rewritten = { taken: number; writes: Sql[] };

/** Rewrites a page of one table. A row may come again under its new key, and must then stay as it is. */
export type Step = {
  /** Only for a second step over one table. The first goes by the table's name. */
  name?: string;
  table: KeyedTable;
  rewrite: (deps: Deps, rows: Row[]) => Promise<Rewritten>;
};

export const tableNamed = (name: string): KeyedTable =>
  [...TABLES, OWN_FINDINGS].find((table) => table.name === name) as KeyedTable;

export type Page<R> = { deps: Deps; rows: R[]; renames: Renames; contents: ContentStore };

type Spec<R, Loaded> = {
  /** Reads what else the rows need, for `cites` and `rewrite`. */
  load?: (deps: Deps, rows: R[]) => Promise<Loaded>;
  /** The values in a row that may have been renamed, besides its hashes and its `subject` column. */
  cites?: (row: R, loaded: Loaded) => string[];
  /** Gives what takes the place of each row: one row, none, or several. */
  rewrite: (page: Page<R>, loaded: Loaded) => Promise<{ rows: (R | R[])[]; writes?: Sql[] }>;
  /** For a row whose new key is taken. By default the row that is there stays. */
  insert?: InsertOptions;
};

const CITED_CHARACTERS = 2_000_000;

/** A step for a table whose rows cite fingerprints, ids or subjects that earlier steps have replaced. */
export function citingStep<R extends Row, Loaded = void>(
  name: string,
  { load, cites, rewrite, insert = KEEP_EXISTING }: Spec<R, Loaded>,
): Step {
  const table = tableNamed(name);
  return {
    table,
    async rewrite(deps, page) {
      const all = page as R[];
      const loaded = (await load?.(deps, all)) as Loaded;
      const cited = all.map((row) => [
        ...hashesIn(Object.values(row).join(" ")),
        ...(typeof row.subject === "string" ? [row.subject] : []),
        ...(cites?.(row, loaded) ?? []),
      ]);
      const renames = new Renames();
      await renames.load(deps.store, cited.flat());

      // A short row can cite a long definition, so the page ends where loading those would take too much memory.
      const counted = new Set<string>();
      let [room, taken] = [CITED_CHARACTERS, 0];
      for (; taken < all.length && room > 0; taken++) {
        for (const hash of cited[taken] ?? []) {
          if (!counted.has(hash)) room -= renames.get(hash)?.size ?? 0;
          counted.add(hash);
        }
      }
      const rows = all.slice(0, taken);
      const result = await rewrite({ deps, rows, renames, contents: new ContentStore(deps) }, loaded);
      const changed = rows
        .map((row, index) => ({ row, successors: [result.rows[index] ?? row].flat() as R[] }))
        .filter(({ row, successors }) => JSON.stringify([row]) !== JSON.stringify(successors));
      const [stale, fresh] = [changed.map(({ row }) => row), changed.flatMap(({ successors }) => successors)];
      return {
        taken,
        writes: [...deletionOf(table, stale), ...insertRows(name, fresh, insert), ...(result.writes ?? [])],
      };
    },
  };
}
