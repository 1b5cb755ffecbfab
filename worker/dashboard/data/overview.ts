import { SEVERITIES, type Severity, severityRank } from "../../../shared/severity.ts";
import { isSuppressed } from "../../decisions/in-force.ts";
import type { Deps } from "../../deps.ts";
import { IS_IN_SERVICE } from "../../fleet/alerts/silent.ts";
import { isUnsettledReview, reviewState } from "../../fleet/reviews.ts";
import { sql } from "../../store/sql.ts";
import { select } from "../../store/store.ts";
import { DAY } from "../../time.ts";
import { IS_UNREAD } from "./inventory.ts";

export type BySeverity = Record<Severity, number>;
export type DayOfChanges = { day: string; counts: BySeverity };

type Tally = { rank: number; total: number };

const bySeverity = (rows: Tally[]): BySeverity =>
  Object.fromEntries(
    SEVERITIES.map((severity) => [severity, rows.find(({ rank }) => rank === severityRank(severity))?.total ?? 0]),
  ) as BySeverity;

/** Distinct changes, by the UTC day on which each was first seen. Today is last. */
export async function changesByDay(deps: Deps, length: number): Promise<DayOfChanges[]> {
  const today = deps.now().getTime();
  const days = Array.from({ length }, (_, index) =>
    new Date(today - (length - 1 - index) * DAY).toISOString().slice(0, 10),
  );
  const rows = await select<Tally & { seen_on: string }>(
    deps.store,
    sql`SELECT SUBSTR(first_seen_at, 1, 10) AS seen_on, severity_rank AS rank, COUNT(*) AS total
      FROM reviews WHERE first_seen_at >= ${days[0] ?? ""} GROUP BY 1, 2`,
  );
  return days.map((day) => ({ day, counts: bySeverity(rows.filter(({ seen_on }) => seen_on === day)) }));
}

export async function countOpenReviews(deps: Deps): Promise<BySeverity> {
  return bySeverity(
    await select<Tally>(
      deps.store,
      sql`SELECT r.severity_rank AS rank, COUNT(*) AS total FROM reviews r
        WHERE ${isUnsettledReview()} AND ${reviewState(deps.now())} = 'open' GROUP BY 1`,
    ),
  );
}

/** A finding counts once, however many devices have it. Suppressed ones do not count. */
export async function countFindings(deps: Deps): Promise<BySeverity> {
  const rows = await select<{ severity: Severity; total: number }>(
    deps.store,
    sql`SELECT f.severity, COUNT(*) AS total FROM (SELECT DISTINCT severity, subject, rule, fingerprint FROM findings) f
      WHERE NOT ${isSuppressed(deps.now())} GROUP BY f.severity`,
  );
  return bySeverity(rows.map(({ severity, total }) => ({ rank: severityRank(severity), total })));
}

export type Coverage = Record<"devices" | "silent" | "servers" | "unreadServers" | "skills" | "unreadSkills", number>;

/** Of devices that are not retired. Servers and skills are counted once for each installation. */
export async function loadCoverage(deps: Deps, silentBefore: string): Promise<Coverage> {
  const [[devices] = [], [installations] = []] = await deps.store.batch([
    sql`SELECT COUNT(*) AS devices, COUNT(CASE WHEN d.last_seen_at < ${silentBefore} THEN 1 END) AS silent
      FROM devices d WHERE ${IS_IN_SERVICE}`,
    sql`SELECT COUNT(CASE WHEN i.kind = 'server' THEN 1 END) AS servers,
        COUNT(CASE WHEN i.kind = 'server' AND ${IS_UNREAD} THEN 1 END) AS "unreadServers",
        COUNT(CASE WHEN i.kind = 'skill' THEN 1 END) AS skills,
        COUNT(CASE WHEN i.kind = 'skill' AND ${IS_UNREAD} THEN 1 END) AS "unreadSkills"
      FROM installations i WHERE i.present = 1 AND i.device NOT IN (SELECT d.id FROM devices d WHERE NOT ${IS_IN_SERVICE})`,
  ]);
  return { ...(devices as object), ...(installations as object) } as Coverage;
}
