import { uniqueBy } from "../../../shared/data/collections.ts";
import type { Alert, AlertKind } from "../../../shared/wire/alerts.ts";
import { KEEP_EXISTING } from "../insert.ts";
import { type Page, type PageQuery, pageOf } from "../page.ts";
import { appendRows } from "../sequence.ts";
import { allOf, anyOf, matching, type Sql, sql } from "../sql.ts";
import { column, type Db, select, write } from "../store.ts";

/** `id` is made from whatever makes the event distinct, which is all that keeps it from being raised again. */
export type NewAlert = Omit<Alert, "raisedAt" | "kind"> & { kind: AlertKind };

export async function raisedAmong(db: Db, ids: string[]): Promise<Set<string>> {
  if (ids.length === 0) return new Set();
  return new Set(await column(db.store, sql`SELECT id FROM alerts WHERE id IN ${anyOf(ids)}`));
}

/** They lock a counter that every writer shares, so they go last in a batch. */
export function alertWrites(alerts: NewAlert[], now: Date): Sql[] {
  const raisedAt = now.toISOString();
  const rows = uniqueBy(alerts, ({ id }) => id).map((alert) => ({
    id: alert.id,
    kind: alert.kind,
    body: JSON.stringify({ ...alert, raisedAt }),
  }));
  return appendRows("alerts", rows, KEEP_EXISTING);
}

/** What `raise` runs besides `alongside`. */
export const STATEMENTS_TO_RAISE = 3;

export async function unraisedAmong(db: Db, alerts: NewAlert[]): Promise<NewAlert[]> {
  const raised = await raisedAmong(
    db,
    alerts.map(({ id }) => id),
  );
  return uniqueBy(alerts, ({ id }) => id).filter(({ id }) => !raised.has(id));
}

/** Raises those that are new, in one batch with `alongside`, and says how many they were. */
export async function raise(db: Db, alerts: NewAlert[], alongside: Sql[] = []): Promise<number> {
  const fresh = await unraisedAmong(db, alerts);
  await write(db.store, [...alongside, ...alertWrites(fresh, db.now())]);
  return fresh.length;
}

/** Newest first. */
export async function listAlerts(db: Db, query: PageQuery & { kind?: string }): Promise<Page<Alert>> {
  const rows = await select<{ seq: number; body: string }>(
    db.store,
    sql`SELECT seq, body FROM alerts
      WHERE ${allOf(query.cursor !== undefined && sql`seq < ${Number(query.cursor)}`, matching("kind", query.kind))}
      ORDER BY seq DESC LIMIT ${query.limit + 1}`,
  );
  return pageOf(
    rows,
    query,
    ({ seq }) => String(seq),
    ({ body }) => JSON.parse(body),
  );
}
