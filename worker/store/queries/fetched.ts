// An index of the packages that skills and components fetch, by manifest. It is written with each analysis of their files,
// and lets bans, searches and new advisories reach them without reading those again.
import type { PackageName } from "../../../shared/packages/name.ts";
import type { Used } from "../../../shared/packages/used.ts";
import type { PackageUse } from "../../analysis/packages-used.ts";
import { insertRows, KEEP_EXISTING } from "../insert.ts";
import { anyOf, type Sql, sql } from "../sql.ts";
import { type Store, select } from "../store.ts";

/** `definition` is the file that names it, and `version` is empty if that names none. */
export type FetchedRow = Used & Record<"manifest" | "version" | "definition", string>;

export const fetchedRows = (manifest: string, packages: PackageUse[]): FetchedRow[] =>
  packages.map(({ ecosystem, name, version = "", use, place }) => ({
    manifest,
    ecosystem,
    name,
    version,
    use,
    definition: place.fingerprint,
  }));

/** Replaces what earlier rules found. Rows go in order, because two Postgres transactions could otherwise deadlock. */
export function fetchedWrites(byManifest: Map<string, FetchedRow[]>): Sql[] {
  const manifests = [...byManifest.keys()].sort();
  if (manifests.length === 0) return [];
  const rows = manifests.flatMap((manifest) => byManifest.get(manifest) ?? []);
  return [
    sql`DELETE FROM fetched_packages WHERE manifest IN ${anyOf(manifests)}`,
    ...insertRows("fetched_packages", rows, KEEP_EXISTING),
  ];
}

/** Over the alias `f` of `fetched_packages`. It also lets through one of the names in another's ecosystem. */
export const mayBeOneOf = (packages: PackageName[]): Sql =>
  sql`f.ecosystem IN ${anyOf(packages.map(({ ecosystem }) => ecosystem))} AND f.name IN ${anyOf(packages.map(({ name }) => name))}`;

/** Joins each row `f` to the installations `i` that fetch it now. The last condition lets their index be used. */
export const FETCHED_NOW: Sql = sql`fetched_packages f
  JOIN installations i ON i.fingerprint = f.manifest AND i.present = 1 AND i.kind <> 'server'`;

export const asUsed = <T extends { version: string }>(row: T): Omit<T, "version"> & { version?: string } => ({
  ...row,
  version: row.version || undefined,
});

/** In any manifest, past or present. */
export async function usesOf(store: Store, packages: PackageName[]): Promise<(Used & { definition: string })[]> {
  const rows = await select<Omit<FetchedRow, "manifest">>(
    store,
    sql`SELECT DISTINCT f.ecosystem, f.name, f.version, f.use, f.definition FROM fetched_packages f WHERE ${mayBeOneOf(packages)}`,
  );
  return rows.map(asUsed);
}
