import type { Alert, AlertKind } from "../../../shared/alerts.ts";
import { uniqueBy } from "../../../shared/collections.ts";
import type { Deps } from "../../deps.ts";
import { type Page, type PageQuery, pageOf } from "../../history/page.ts";
import { KEEP_EXISTING } from "../../store/insert.ts";
import { appendRows } from "../../store/sequence.ts";
import { allOf, anyOf, matching, type Sql, sql } from "../../store/sql.ts";
import { select, write } from "../../store/store.ts";

/** `id` is made from whatever makes the event distinct, which is all that keeps it from being raised again. */
export type NewAlert = Omit<Alert, "raisedAt" | "kind"> & { kind: AlertKind };

export async function raisedAmong(deps: Deps, ids: string[]): Promise<Set<string>> {
  if (ids.length === 0) return new Set();
  const rows = await select<{ id: string }>(deps.store, sql`SELECT id FROM alerts WHERE id IN ${anyOf(ids)}`);
  return new Set(rows.map(({ id }) => id));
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

/** Raises those that are new, in one batch with `alongside`, and says how many they were. */
export async function raise(deps: Deps, alerts: NewAlert[], alongside: Sql[] = []): Promise<number> {
  const raised = await raisedAmong(
    deps,
    alerts.map(({ id }) => id),
  );
  const fresh = uniqueBy(alerts, ({ id }) => id).filter(({ id }) => !raised.has(id));
  await write(deps.store, [...alongside, ...alertWrites(fresh, deps.now())]);
  return fresh.length;
}

/** Newest first. */
export async function listAlerts(deps: Deps, query: PageQuery & { kind?: string }): Promise<Page<Alert>> {
  const rows = await select<{ seq: number; body: string }>(
    deps.store,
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
