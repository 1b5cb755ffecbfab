// The part of a search that asks what launches resolved to.
import type { PackageName } from "../../../shared/packages/name.ts";
import { anyOf, joined, raw, type Sql, sql } from "../sql.ts";
import { type Store, select } from "../store.ts";

/** A release is `ecosystem:name@version`. What is open names no version that can be placed in or out of the range. */
export type WantedPackage = {
  names: PackageName[];
  releases: string[];
  openReleases: string[];
  openDefinitions: string[];
  /** Fingerprints of code, for a question that names no package. */
  codes?: string[];
};

const releaseOf = (alias: string): Sql =>
  raw(`(${alias}.ecosystem || ':' || ${alias}.name || '@' || COALESCE(${alias}.version, ''))`);

const isNamed = (alias: string, names: PackageName[]): Sql =>
  names.length === 0
    ? sql`1 = 0`
    : sql`(${joined(
        names.map(
          ({ ecosystem, name }) => sql`(${raw(alias)}.ecosystem = ${ecosystem} AND ${raw(alias)}.name = ${name})`,
        ),
        " OR ",
      )})`;

/** Every version of these packages that a device ever had, as a server or as a dependency. */
export const releasesOf = (
  store: Store,
  names: PackageName[],
): Promise<(PackageName & { version: string | null; release: string })[]> =>
  select(
    store,
    joined(
      ["package_spans", "dependencies"].map(
        (table) =>
          sql`SELECT p.ecosystem, p.name, p.version, ${releaseOf("p")} AS release FROM ${raw(table)} p WHERE ${isNamed("p", names)}`,
      ),
      " UNION ",
    ),
  );

export type SpanRow = {
  installation: string;
  device: string;
  version: string | null;
  since_at: string;
  until_at: string | null;
  is_dependency: number;
  is_certain: number;
};

/** Selects a `SpanRow` for each time in which an installation had one of `releases`, or may have had. */
export function matchingSpans({ names, releases, openReleases, codes }: WantedPackage): Sql {
  if (codes)
    return sql`SELECT installation, device, version, since_at, until_at, 0 AS is_dependency, 1 AS is_certain
      FROM package_spans WHERE fingerprint IN ${anyOf(codes)}`;
  const [certain, either] = [anyOf(releases), anyOf([...releases, ...openReleases])];
  const rows = (alias: string, from: string): Sql =>
    sql`SELECT s.installation, s.device, ${raw(alias)}.version, s.since_at, s.until_at, ${raw(alias === "s" ? "0" : "1")} AS is_dependency,
        CASE WHEN ${releaseOf(alias)} IN ${certain} THEN 1 ELSE 0 END AS is_certain
      FROM ${raw(from)} WHERE ${isNamed(alias, names)} AND ${releaseOf(alias)} IN ${either}`;
  return sql`${rows("s", "package_spans s")}
    UNION ALL ${rows("p", "dependencies p JOIN package_spans s ON s.dependency_list = p.list")}`;
}

/** Whether the package's span says which version an installation ran at a time, so that its launch need not. */
export const isResolved = ({ names }: WantedPackage, installation: Sql, at?: Sql): Sql =>
  sql`EXISTS (SELECT 1 FROM package_spans s WHERE s.installation = ${installation} AND ${isNamed("s", names)}
    AND ${at ? sql`s.since_at <= ${at} AND (s.until_at IS NULL OR s.until_at > ${at})` : sql`s.until_at IS NULL`})`;

/** The devices that run a local server of which not every package is known, or a package through a command. */
export const UNRESOLVED_DEVICES: Sql = sql`SELECT i.device FROM installations i
  WHERE i.present = 1 AND i.kind = 'server' AND i.subject NOT LIKE 'url:%' AND NOT EXISTS (
    SELECT 1 FROM package_spans s WHERE s.installation = i.id AND s.until_at IS NULL AND s.dependency_list IS NOT NULL)
  UNION ALL SELECT i.device FROM installations i WHERE i.present = 1 AND i.kind <> 'server'
    AND EXISTS (SELECT 1 FROM fetched_packages f WHERE f.manifest = i.fingerprint AND f.use <> 'installed')`;
