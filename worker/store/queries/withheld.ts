import { insertRows } from "../insert.ts";
import { anyOf, type Sql, sql } from "../sql.ts";
import { type Store, select } from "../store.ts";

/** `place` and `value` are keyed hashes. */
export type RevisionRow = { place: string; value: string; revision: number };

/** Lowest revision first. */
export const loadRevisions = (store: Store, places: string[]): Promise<RevisionRow[]> =>
  select(
    store,
    sql`SELECT place, value, revision FROM withheld_values WHERE place IN ${anyOf(places)} ORDER BY revision`,
  );

/** They break a constraint if another request has taken one of the numbers. */
export const revisionWrites = (rows: RevisionRow[]): Sql[] => insertRows("withheld_values", rows);
