import { groupBy } from "../../../shared/data/collections.ts";
import type { Severity } from "../../../shared/severity.ts";
import type { Review } from "../../../shared/wire/change.ts";
import type { Detection, Finding } from "../../../shared/wire/finding.ts";
import { distinctDetections } from "../../history/findings.ts";
import type { Page } from "../page.ts";
import { allOf, anyOf, matching, type Sql, sql } from "../sql.ts";
import { type Db, select } from "../store.ts";
import { isInService } from "./devices.ts";
import { CURRENT_FINDINGS, FIRST_SEEN, findingsOfInstallations, HAS_FINDING } from "./findings.ts";
import { isSuppressed } from "./state.ts";

/** One rule's findings on one definition, which one suppression clears, as one of the devices has them. */
export type FindingGroup = {
  subject: string;
  finding: Finding;
  otherHits: Finding[];
  devices: number;
  firstSeenAt: string;
  isSuppressed: boolean;
};

type GroupQuery = {
  severities: readonly Severity[];
  isSuppressed?: boolean;
  exceptRule?: string;
  subject?: string;
  device?: string;
  offset: number;
  limit: number;
};

type Group = Pick<Finding, "severity" | "rule" | "fingerprint"> & { subject: string };

type GroupRow = Group & {
  installation: string;
  devices: number;
  first_seen_at: string;
};

const GROUP: Sql = sql`f.severity, f.subject, f.rule, f.fingerprint`;

const groupKey = ({ severity, subject, rule, fingerprint }: Group): string =>
  JSON.stringify([severity, subject, rule, fingerprint]);

/** Worst first, and then the most often installed. The cursor is an offset. */
export async function findingGroups(db: Db, query: GroupQuery): Promise<Page<FindingGroup>> {
  const { offset, limit } = query;
  const isInScope = allOf(
    matching("i.subject", query.subject),
    matching("i.device", query.device) ?? isInService("i.device"),
  );
  // Installations are counted for each list, which is far quicker than for each finding.
  const groups = await select<Group>(
    db.store,
    sql`SELECT * FROM (SELECT ${GROUP}, SUM(f.total) AS total FROM (
        SELECT DISTINCT ${GROUP}, f.list, held.total
        FROM (SELECT i.finding_list, COUNT(*) AS total FROM installations i WHERE ${isInScope} GROUP BY i.finding_list) held
        JOIN listed_findings f ON f.list = held.finding_list
        WHERE ${allOf(sql`f.severity IN ${anyOf(query.severities)}`, query.exceptRule !== undefined && sql`f.rule <> ${query.exceptRule}`)}) f
      GROUP BY ${GROUP}) f
      WHERE ${query.isSuppressed ? sql`` : sql`NOT`} ${isSuppressed(db.now())}
      ORDER BY CASE f.severity WHEN 'critical' THEN 0 WHEN 'high' THEN 1 WHEN 'medium' THEN 2 ELSE 3 END,
        f.total DESC, f.subject, f.rule, f.fingerprint
      LIMIT ${limit + 1} OFFSET ${offset}`,
  );
  const ofPage = groups.slice(0, limit);
  const rows = await select<GroupRow>(
    db.store,
    sql`SELECT ${GROUP}, MIN(i.id) AS installation, COUNT(DISTINCT i.device) AS devices, MIN(${FIRST_SEEN}) AS first_seen_at
      FROM ${CURRENT_FINDINGS} WHERE ${isInScope} AND f.subject IN ${anyOf(ofPage.map(({ subject }) => subject))}
        AND f.fingerprint IN ${anyOf(ofPage.map(({ fingerprint }) => fingerprint))}
      GROUP BY ${GROUP}`,
  );
  const rowsOf = groupBy(rows, groupKey);
  const shown = ofPage.flatMap((group) => rowsOf.get(groupKey(group)) ?? []);
  const findings = await findingsOfInstallations(
    db.store,
    shown.map((row) => row.installation),
  );
  const keyOf = (of: Pick<Finding, "installation" | "rule" | "fingerprint">): string =>
    `${of.installation} ${of.rule} ${of.fingerprint}`;
  const byKey = groupBy(findings, keyOf);
  const items = shown.flatMap((row) => {
    const hits = byKey.get(keyOf(row)) ?? [];
    const finding = hits.find(({ severity }) => severity === row.severity);
    const otherHits = hits.filter((hit) => hit !== finding);
    const { subject, devices, first_seen_at: firstSeenAt } = row;
    return finding
      ? [{ subject, finding, otherHits, devices, firstSeenAt, isSuppressed: query.isSuppressed ?? false }]
      : [];
  });
  return { items, nextCursor: groups.length > limit ? String(offset + limit) : null };
}

/** The evidence on record for definitions of one subject: current findings, and those that a change brought. */
export async function recordedDetections(db: Db, subject: string, fingerprints: string[]): Promise<Detection[]> {
  const [current, reviews] = (await db.store.batch([
    sql`SELECT body FROM listed_findings WHERE fingerprint IN ${anyOf(fingerprints)} AND list IN (
      SELECT MIN(f.list) FROM listed_findings f WHERE f.subject = ${subject} AND f.fingerprint IN ${anyOf(fingerprints)}
        AND EXISTS (SELECT 1 FROM installations i WHERE ${HAS_FINDING}) GROUP BY f.fingerprint)`,
    sql`SELECT body FROM reviews WHERE id IN (
      SELECT MIN(id) FROM reviews WHERE subject = ${subject} AND outcome IN ${anyOf(fingerprints)} AND severity_rank > 0 GROUP BY outcome)`,
  ])) as [{ body: string }[], { body: string }[]];
  return distinctDetections([
    ...current.map(({ body }): Detection => JSON.parse(body)),
    ...reviews.flatMap(({ body }) => (JSON.parse(body) as Review).brought),
  ]);
}
