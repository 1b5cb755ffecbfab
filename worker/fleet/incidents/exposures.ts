import { groupBy, uniqueBy } from "../../../shared/collections.ts";
import type { Item, Launch } from "../../../shared/definition.ts";
import { fail, ok, type Result } from "../../../shared/failure.ts";
import type { Exposure, Question } from "../../../shared/incidents.ts";
import type { Version } from "../../../shared/installation.ts";
import { unknownDevice } from "../../access/tokens.ts";
import type { Deps } from "../../deps.ts";
import { type Page, type PageQuery, pageOf } from "../../history/page.ts";
import { currentListings, type InstallationRecord, viewKey } from "../../history/record.ts";
import { allOf, anyOf, matching, type Sql, sql } from "../../store/sql.ts";
import { select } from "../../store/store.ts";
import { installed } from "./installed.ts";
import { resolveQuestion, type Wanted } from "./question.ts";

export type ExposureQuery = Question & PageQuery & { device?: string };

type VersionRow = {
  installation: string;
  subject: string;
  event: Version["event"];
  manifest: string;
  seen_by: string;
  seen_at: string;
  is_match: number;
};

/** `manifest` is the column that holds one, in a table that also has `subject`. */
const isWanted = ({ subject, definitions, manifests }: Wanted, manifest: Sql): Sql =>
  subject === undefined
    ? sql`${manifest} IN (SELECT manifest FROM manifest_items WHERE fingerprint IN ${anyOf(definitions)}
        UNION SELECT fingerprint FROM manifests WHERE fingerprint IN ${anyOf(manifests)})`
    : sql`subject = ${subject}`;

/** When a reading showed that what `last` had was gone. Another view may never have had it, so its own comes first. */
function endOf(last: VersionRow, versions: VersionRow[]): string {
  if (last.event === "removed" || last.event === "late") return last.seen_at;
  const later = versions.slice(versions.indexOf(last) + 1).filter(({ event }) => event !== "late");
  const viewOf = (version: VersionRow): string => viewKey(JSON.parse(version.seen_by));
  const end = later.find((version) => version.event === "removed" || viewOf(version) === viewOf(last));
  return (end ?? later[0] ?? last).seen_at;
}

type Evidence = {
  versions: Map<string, VersionRow[]>;
  /** The installations whose present state matches. */
  matchesNow: Set<string>;
  /** These two are by manifest. */
  items: Map<string, (Item & { manifest: string })[]>;
  launches: Map<string, { body: string }[]>;
};

async function loadEvidence(deps: Deps, wanted: Wanted, records: InstallationRecord[]): Promise<Evidence> {
  const ids = anyOf(records.map(({ installation }) => installation.id));
  const isMatch = isWanted(wanted, sql`manifest`);
  const manifests = sql`SELECT manifest FROM versions WHERE installation IN ${ids} AND ${isMatch}
    UNION SELECT fingerprint FROM installations WHERE id IN ${ids}`;
  const [versions, matchesNow, items, launches] = (await deps.store.batch([
    sql`SELECT installation, subject, event, manifest, seen_by, seen_at, CASE WHEN ${isMatch} THEN 1 ELSE 0 END AS is_match
      FROM versions WHERE installation IN ${ids} ORDER BY seq`,
    sql`SELECT id FROM installations WHERE id IN ${ids} AND ${isWanted(wanted, sql`fingerprint`)}`,
    sql`SELECT manifest, kind, name, fingerprint FROM manifest_items
      WHERE manifest IN (${manifests}) AND fingerprint IN ${anyOf(wanted.definitions)} ORDER BY manifest, ordinal`,
    sql`SELECT i.manifest, d.body FROM manifest_items i JOIN definitions d ON d.fingerprint = i.fingerprint
      WHERE i.manifest IN (${manifests}) AND i.kind = 'launch'`,
  ])) as [VersionRow[], { id: string }[], (Item & { manifest: string })[], { manifest: string; body: string }[]];
  return {
    versions: groupBy(versions, (row) => row.installation),
    matchesNow: new Set(matchesNow.map(({ id }) => id)),
    items: groupBy(items, (row) => row.manifest),
    launches: groupBy(launches, (row) => row.manifest),
  };
}

function exposureOf(record: InstallationRecord, hostname: string, wanted: Wanted, evidence: Evidence): Exposure {
  const { installation } = record;
  const versions = evidence.versions.get(installation.id) ?? [];
  const matches = versions.filter((version) => version.is_match === 1);
  const isLastState =
    evidence.matchesNow.has(installation.id) ||
    currentListings(record).some(({ manifest }) => wanted.manifests.includes(manifest));
  const current = installation.present && isLastState;
  const manifests = [...matches.map(({ manifest }) => manifest), ...(isLastState ? [installation.fingerprint] : [])];
  const launches = manifests.flatMap((manifest) => evidence.launches.get(manifest) ?? []);
  const items = manifests.flatMap((manifest) => evidence.items.get(manifest) ?? []);
  // The state that several views make up together is in no version of its own: it dates from the last of them.
  const [first = versions.at(-1), last = first] = [matches[0], matches.at(-1)];
  return {
    ...installed(
      installation,
      hostname,
      last?.subject ?? installation.subject,
      uniqueBy(launches, ({ body }) => body).map(({ body }): Launch => JSON.parse(body)),
    ),
    current,
    firstSeenAt: first?.seen_at ?? installation.firstSeenAt,
    lastSeenAt: current || last === undefined ? installation.lastSeenAt : endOf(last, versions),
    items: uniqueBy(items, (item) => item.fingerprint).map(({ kind, name, fingerprint }) => ({
      kind,
      name,
      fingerprint,
    })),
  };
}

/** Every installation that has, or ever had, what the question names, by device. */
export async function findExposures(deps: Deps, query: ExposureQuery): Promise<Result<Page<Exposure>>> {
  // An empty answer for a mistyped device would read as "not exposed".
  if (query.device !== undefined) {
    const known = await select(deps.store, sql`SELECT 1 FROM devices WHERE id = ${query.device}`);
    if (known.length === 0) return fail(unknownDevice(query.device));
  }
  const resolved = await resolveQuestion(deps, query);
  if (!resolved.ok) return resolved;
  const wanted = resolved.value;
  const [device = "", id = ""] = query.cursor?.split("/") ?? [];
  const rows = await select<{ record: string; hostname: string }>(
    deps.store,
    sql`SELECT i.record, d.hostname FROM installations i JOIN devices d ON d.id = i.device
      WHERE ${allOf(
        sql`i.id IN (SELECT installation FROM versions WHERE ${isWanted(wanted, sql`manifest`)}
          UNION SELECT id FROM installations WHERE ${isWanted(wanted, sql`fingerprint`)})`,
        sql`(i.device, i.id) > (${device}, ${id})`,
        matching("i.device", query.device),
      )} ORDER BY i.device, i.id LIMIT ${query.limit + 1}`,
  );
  const found = rows.map(({ record, hostname }) => ({ record: JSON.parse(record) as InstallationRecord, hostname }));
  const evidence = await loadEvidence(
    deps,
    wanted,
    found.map(({ record }) => record),
  );
  return ok(
    pageOf(
      found,
      query,
      ({ record: { installation } }) => `${installation.device}/${installation.id}`,
      ({ record, hostname }) => exposureOf(record, hostname, wanted, evidence),
    ),
  );
}
