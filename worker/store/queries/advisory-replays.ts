// The queue of packages whose new advisories have yet to be replayed over history.
import { BRIDGES } from "../../../shared/launch/programs.ts";
import { type PackageName, packageKey } from "../../../shared/packages/name.ts";
import { insertRows, replacing } from "../insert.ts";
import { anyOf, contains, raw, type Sql, sql } from "../sql.ts";
import { column, exists, type Store, select } from "../store.ts";
import { FETCHED_NOW } from "./fetched.ts";

const keyIn = (alias: string): Sql => raw(`(${alias}.ecosystem || ':' || ${alias}.name)`);

/** The first two conditions only let the index be used. */
function isAmong(alias: string, keys: string[]): Sql {
  const part = (at: number): Sql => anyOf(keys.map((key) => key.split(/:(.*)/s)[at] ?? ""));
  return sql`${raw(alias)}.ecosystem IN ${part(0)} AND ${raw(alias)}.name IN ${part(1)} AND ${keyIn(alias)} IN ${anyOf(keys)}`;
}

const wasRun = (keys: string[]): Sql =>
  sql`SELECT ${keyIn("s")} FROM package_spans s WHERE ${isAmong("s", keys)}
    UNION SELECT subject FROM versions WHERE subject IN ${anyOf(keys)}
    UNION SELECT ${keyIn("f")} FROM fetched_packages f WHERE ${isAmong("f", keys)} AND f.use <> 'installed'`;

const nameIn = (key: string): string => key.slice(key.indexOf(":") + 1);

/** A bridge's subject is its URL, so history from before packages were resolved names it only in launch settings. */
async function bridgesAmong(store: Store, keys: string[]): Promise<string[]> {
  const named: string[] = [];
  for (const key of new Set(keys.filter((each) => BRIDGES.has(nameIn(each))))) {
    if (
      await exists(
        store,
        sql`SELECT 1 FROM definitions WHERE kind = 'launch' AND ${contains("body", nameIn(key))} LIMIT 1`,
      )
    )
      named.push(key);
  }
  return named;
}

/** The keys of those that any device has had, as a server, as a dependency or in a command. */
export async function packagesEverHad(store: Store, packages: PackageName[]): Promise<string[]> {
  const keys = packages.map(packageKey);
  if (keys.length === 0) return [];
  const had = await column(
    store,
    sql`${wasRun(keys)} UNION SELECT ${keyIn("d")} FROM dependencies d WHERE ${isAmong("d", keys)}
      UNION SELECT ${keyIn("f")} FROM fetched_packages f WHERE ${isAmong("f", keys)}`,
  );
  return [...new Set([...had, ...(await bridgesAmong(store, keys))])];
}

/** As a server, or by a command. */
export const wasEverRun = async (store: Store, key: string): Promise<boolean> =>
  (await exists(store, wasRun([key]))) || (await bridgesAmong(store, [key])).length > 0;

export const replayWrites = (keys: string[]): Sql[] =>
  insertRows(
    "advisory_replays",
    keys.toSorted().map((key) => ({ package: key, turn: crypto.randomUUID(), last_advisory: "", last_device: "" })),
    replacing("package", ["turn", "last_advisory", "last_device"]),
  );

export type Replay = { package: string; turn: string; last_advisory: string | null; last_device: string };

export const awaitingAlerts = (store: Store, limit: number): Promise<Replay[]> =>
  select(store, sql`SELECT * FROM advisory_replays WHERE last_advisory IS NOT NULL ORDER BY package LIMIT ${limit}`);

/** Of the others, all that have come least far. They go on together, so that a device is renewed once for them all. */
export const awaitingFindings = (store: Store): Promise<Replay[]> =>
  select(
    store,
    sql`SELECT * FROM advisory_replays WHERE last_advisory IS NULL
      AND last_device = (SELECT MIN(last_device) FROM advisory_replays WHERE last_advisory IS NULL)`,
  );

/** A package that was queued again meanwhile has another turn, and starts over. */
const areStill = (replays: Replay[]): Sql => sql`turn IN ${anyOf(replays.map(({ turn }) => turn))}`;

export const alertedUpTo = (replay: Replay, advisory: string | null): Sql =>
  sql`UPDATE advisory_replays SET last_advisory = ${advisory} WHERE ${areStill([replay])}`;

/** Without a device, they are done. */
export const renewedUpTo = (replays: Replay[], device: string | undefined): Sql =>
  device === undefined
    ? sql`DELETE FROM advisory_replays WHERE ${areStill(replays)}`
    : sql`UPDATE advisory_replays SET last_device = ${device} WHERE ${areStill(replays)}`;

/** The next devices, by id, that have one of these packages now. */
export function devicesAwaiting(
  store: Store,
  replays: Replay[],
  limit: number,
): Promise<{ id: string; hostname: string }[]> {
  const keys = replays.map((replay) => replay.package);
  return select(
    store,
    sql`SELECT id, hostname FROM devices WHERE id > ${replays[0]?.last_device ?? ""} AND id IN (
        SELECT s.device FROM package_spans s WHERE s.until_at IS NULL AND ${isAmong("s", keys)}
        UNION SELECT device FROM package_spans WHERE until_at IS NULL
          AND dependency_list IN (SELECT d.list FROM dependencies d WHERE ${isAmong("d", keys)})
        UNION SELECT device FROM installations WHERE present = 1 AND subject IN ${anyOf(keys)}
        UNION SELECT i.device FROM ${FETCHED_NOW} WHERE ${isAmong("f", keys)})
      ORDER BY id LIMIT ${limit}`,
  );
}
