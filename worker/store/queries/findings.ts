import type { Severity } from "../../../shared/severity.ts";
import type { Finding } from "../../../shared/wire/finding.ts";
import type { CurrentFinding } from "../../../shared/wire/inventory.ts";
import { type Page, type PageQuery, pageOf } from "../page.ts";
import { allOf, anyOf, matching, perDialect, type Sql, sql } from "../sql.ts";
import { type Db, type Store, select } from "../store.ts";
import { isSuppressed } from "./state.ts";

/** Joins the aliases `i` of `installations` and `f` of `listed_findings`. The subject lets either find the other. */
export const HAS_FINDING: Sql = sql`i.subject = f.subject AND i.finding_list = f.list`;

/** Every finding `f` with each installation `i` that has it now. */
export const CURRENT_FINDINGS: Sql = sql`installations i JOIN listed_findings f ON ${HAS_FINDING}`;

/** Over `CURRENT_FINDINGS`. */
export const FIRST_SEEN: Sql = sql`COALESCE(${perDialect({
  sqlite: sql`i.earlier_findings ->> ('$."' || f.id || '"')`,
  postgres: sql`CAST(i.earlier_findings AS json) ->> f.id`,
})}, i.findings_since)`;

type BodyRow = { installation: string; body: string };

const findingOf = ({ installation, body }: BodyRow): Finding => ({ ...JSON.parse(body), installation });

export async function findingsOfInstallations(store: Store, installations: string[]): Promise<Finding[]> {
  if (installations.length === 0) return [];
  const statement = sql`SELECT i.id AS installation, f.body FROM ${CURRENT_FINDINGS} WHERE i.id IN ${anyOf(installations)}`;
  return (await select<BodyRow>(store, statement)).map(findingOf);
}

type FindingQuery = PageQuery & { device?: string; subject?: string; severity?: Severity; rule?: string };

type FindingRow = BodyRow & { id: string; device: string; subject: string; first_seen_at: string; suppressed: number };

export async function listFindings(db: Db, query: FindingQuery): Promise<Page<CurrentFinding>> {
  const [installation = "", id = ""] = query.cursor?.split(".") ?? [];
  const rows = await select<FindingRow>(
    db.store,
    sql`SELECT i.id AS installation, f.id, i.device, f.subject, ${FIRST_SEEN} AS first_seen_at, f.body,
        CASE WHEN ${isSuppressed(db.now())} THEN 1 ELSE 0 END AS suppressed
      FROM ${CURRENT_FINDINGS}
      WHERE ${allOf(
        query.cursor !== undefined && sql`i.id >= ${installation} AND (i.id, f.id) > (${installation}, ${id})`,
        matching("i.device", query.device),
        matching("f.subject", query.subject),
        matching("f.severity", query.severity),
        matching("f.rule", query.rule),
      )}
      ORDER BY i.id, f.id LIMIT ${query.limit + 1}`,
  );
  return pageOf(
    rows,
    query,
    (row) => `${row.installation}.${row.id}`,
    (row) => ({
      ...findingOf(row),
      device: row.device,
      subjectId: row.subject,
      firstSeenAt: row.first_seen_at,
      suppressed: row.suppressed === 1,
    }),
  );
}
