import { SUBJECT_KINDS, type SubjectKind } from "../../../shared/kinds.ts";
import { SEVERITIES, type Severity, severityRank } from "../../../shared/severity.ts";
import { DAY } from "../../time.ts";
import { sql } from "../sql.ts";
import { type Db, select } from "../store.ts";
import { isInService } from "./devices.ts";
import { HAS_FINDING } from "./findings.ts";
import { type DeviceTally, IS_UNREAD, tallyDevices } from "./fleet-devices.ts";
import { isSuppressed, isUnsettledReview, reviewState } from "./state.ts";

export type BySeverity = Record<Severity, number>;
export type DayOfChanges = { day: string; counts: BySeverity };

type Tally = { rank: number; total: number };

const bySeverity = (rows: Tally[]): BySeverity =>
  Object.fromEntries(
    SEVERITIES.map((severity) => [severity, rows.find(({ rank }) => rank === severityRank(severity))?.total ?? 0]),
  ) as BySeverity;

/** Distinct changes, by the UTC day on which each was first seen. Today is last. */
export async function changesByDay(db: Db, length: number): Promise<DayOfChanges[]> {
  const today = db.now().getTime();
  const days = Array.from({ length }, (_, index) =>
    new Date(today - (length - 1 - index) * DAY).toISOString().slice(0, 10),
  );
  const rows = await select<Tally & { seen_on: string }>(
    db.store,
    sql`SELECT SUBSTR(first_seen_at, 1, 10) AS seen_on, severity_rank AS rank, COUNT(*) AS total
      FROM reviews WHERE first_seen_at >= ${days[0] ?? ""} GROUP BY 1, 2`,
  );
  return days.map((day) => ({ day, counts: bySeverity(rows.filter(({ seen_on }) => seen_on === day)) }));
}

export async function countOpenReviews(db: Db): Promise<BySeverity> {
  return bySeverity(
    await select<Tally>(
      db.store,
      sql`SELECT r.severity_rank AS rank, COUNT(*) AS total FROM reviews r
        WHERE ${isUnsettledReview()} AND ${reviewState(db.now())} = 'open' GROUP BY 1`,
    ),
  );
}

/** A finding counts once, however many devices have it. Suppressed ones do not count. */
export async function countFindings(db: Db): Promise<BySeverity> {
  const rows = await select<{ severity: Severity; total: number }>(
    db.store,
    sql`SELECT f.severity, COUNT(*) AS total FROM (SELECT DISTINCT severity, subject, rule, fingerprint FROM listed_findings f
        WHERE EXISTS (SELECT 1 FROM installations i WHERE ${HAS_FINDING} AND ${isInService("i.device")})) f
      WHERE NOT ${isSuppressed(db.now())} GROUP BY f.severity`,
  );
  return bySeverity(rows.map(({ severity, total }) => ({ rank: severityRank(severity), total })));
}

type KindCoverage = { kind: SubjectKind; installed: number; unread: number };
export type Coverage = DeviceTally & { kinds: KindCoverage[] };

/** Of devices that are not retired. Everything is counted once for each installation. */
export async function loadCoverage(db: Db): Promise<Coverage> {
  const [devices, counts] = await Promise.all([
    tallyDevices(db),
    select<KindCoverage>(
      db.store,
      sql`SELECT i.kind, COUNT(*) AS installed, COUNT(CASE WHEN ${IS_UNREAD} THEN 1 END) AS unread FROM installations i
        WHERE i.present = 1 AND ${isInService("i.device")} GROUP BY i.kind`,
    ),
  ]);
  return {
    ...devices,
    kinds: SUBJECT_KINDS.map((kind) => ({ kind, installed: 0, unread: 0, ...counts.find((row) => row.kind === kind) })),
  };
}
