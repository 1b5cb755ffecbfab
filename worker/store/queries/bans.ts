// Which installations a ban covers, for lists of many devices. A scan decides it from the launch settings and files themselves.
import { groupBy } from "../../../shared/data/collections.ts";
import { BANS, isBanned, type Started } from "../../../shared/packages/bans.ts";
import { packagesRunning } from "../../../shared/packages/running.ts";
import { parsePackageSpec } from "../../../shared/packages/spec.ts";
import { asStarted, type Used } from "../../../shared/packages/used.ts";
import type { Launch } from "../../../shared/wire/definition.ts";
import type { Dependency } from "../../../shared/wire/package.ts";
import { anyOf, raw, type Sql, sql } from "../sql.ts";
import { type Db, type Store, select } from "../store.ts";
import { asUsed, FETCHED_NOW, mayBeOneOf } from "./fetched.ts";
import { inForce } from "./state.ts";

export const bannedTargets = (now: Date): Sql =>
  sql`SELECT DISTINCT t.rule FROM ${inForce(now)} AND d.action = 'block' AND t.subject = ${BANS}`;

/** By the id of each list. With `names`, only the dependencies that have one of them. */
export async function loadDependencies(
  store: Store,
  lists: string[],
  names?: string[],
): Promise<Map<string, Dependency[]>> {
  if (lists.length === 0 || names?.length === 0) return new Map();
  const rows = await select<Dependency & { list: string }>(
    store,
    sql`SELECT list, ecosystem, name, version FROM dependencies WHERE list IN ${anyOf(lists)}
      ${names ? sql`AND name IN ${anyOf(names)}` : sql``}`,
  );
  return groupBy(rows, ({ list }) => list);
}

type Row = {
  owner: string;
  body: string;
  ecosystem: "npm" | null;
  name: string;
  version: string | null;
  integrity: string | null;
  resolved_from: string;
  dependency_list: string | null;
};

/** The values of the column `owner` among the installations whose column `by` is one of `keys`, and that are banned. */
export async function bannedOwners(
  db: Db,
  targets: string[],
  by: string,
  keys: string[],
  owner: string,
): Promise<Set<string>> {
  if (targets.length === 0) return new Set();
  const specs = targets.map(parsePackageSpec).flatMap((spec) => (spec.ok ? spec.value : []));
  const [rows, fetched] = (await db.store.batch([
    sql`SELECT DISTINCT i.${raw(owner)} AS owner, d.body, s.ecosystem, s.name, s.version, s.integrity, s.resolved_from, s.dependency_list
      FROM installations i JOIN manifest_items m ON m.manifest = i.fingerprint AND m.kind = 'launch'
        JOIN definitions d ON d.fingerprint = m.fingerprint
        LEFT JOIN package_spans s ON s.installation = i.id AND s.until_at IS NULL
      WHERE i.${raw(by)} IN ${anyOf(keys)} AND i.present = 1`,
    sql`SELECT DISTINCT i.${raw(owner)} AS owner, f.ecosystem, f.name, f.version, f.use FROM ${FETCHED_NOW}
      WHERE ${mayBeOneOf(specs)} AND i.${raw(by)} IN ${anyOf(keys)}`,
  ])) as [Row[], (Used & { owner: string; version: string })[]];
  const isCovered = (started: Started): boolean => targets.some((target) => isBanned(target, started) !== "no");
  const lists = await loadDependencies(
    db.store,
    rows.flatMap((row) => row.dependency_list ?? []),
    specs.map(({ name }) => name),
  );
  const banned = rows.filter(
    ({ body, ecosystem, name, version, integrity, resolved_from: resolvedFrom, dependency_list }) => {
      const launch: Launch = JSON.parse(body);
      const resolved = ecosystem && {
        ecosystem,
        name,
        version: version ?? undefined,
        integrity: integrity ?? undefined,
        resolvedFrom,
      };
      return isCovered({
        launch,
        packages: packagesRunning(launch, resolved ?? undefined),
        dependencies: lists.get(dependency_list ?? "") ?? [],
      });
    },
  );
  const fetching = fetched.filter((row) => isCovered({ packages: [asStarted(asUsed(row))], dependencies: [] }));
  return new Set([...banned, ...fetching].map((row) => row.owner));
}
