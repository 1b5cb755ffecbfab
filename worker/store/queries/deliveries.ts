import type { WebhookFormat } from "../../../shared/wire/alerts.ts";
import { type Sql, sql } from "../sql.ts";
import { type Db, select, write } from "../store.ts";

/** Over the aliases `w` of `webhooks` and `a` of `alerts`. */
export const IS_SUBSCRIBED: Sql = sql`(w.kinds IS NULL OR w.kinds LIKE '%"' || a.kind || '"%')`;

export type Delivery = { alert: number; attempts: number; body: string };

/** Each webhook has a place in the feed of alerts. Alerts are numbered in commit order, so it passes over none. */
export async function fillOutbox(db: Db, webhook: string, from: number, to: number): Promise<void> {
  await db.store.batch([
    sql`INSERT INTO deliveries (webhook, alert, state, attempts, due_at)
      SELECT w.id, a.seq, 'pending', 0, ${db.now().toISOString()} FROM webhooks w, alerts a
      WHERE w.id = ${webhook} AND a.seq > ${from} AND a.seq <= ${to} AND ${IS_SUBSCRIBED}
      ON CONFLICT DO NOTHING`,
    sql`UPDATE webhooks SET last_alert = ${to} WHERE id = ${webhook} AND last_alert < ${to}`,
  ]);
}

export type WebhookRow = Receiver & { id: string; last_alert: number; newest_alert: number };

/** For a step that cannot serve them all, the one furthest behind the alerts is first, and then the one tried longest ago. */
export function webhooksWithWork({ store, now }: Db): Promise<WebhookRow[]> {
  const time = now().toISOString();
  return select<WebhookRow>(
    store,
    sql`SELECT w.id, w.url, w.secret, w.format, w.last_alert, a.newest_alert
      FROM webhooks w, (SELECT COALESCE(MAX(seq), 0) AS newest_alert FROM alerts) a
      WHERE w.paused_until <= ${time} AND (w.last_alert < a.newest_alert
        OR EXISTS (SELECT 1 FROM deliveries d WHERE d.webhook = w.id AND d.state = 'pending' AND d.due_at <= ${time}))
      ORDER BY w.last_alert,
        CASE WHEN w.last_delivered_at > w.paused_until THEN w.last_delivered_at ELSE w.paused_until END`,
  );
}

export type Receiver = { url: string; secret: string; format: WebhookFormat };

/** First attempts lead, so that one alert that the receiver refuses holds up no others. */
export const dueDeliveries = ({ store, now }: Db, webhook: string, limit: number): Promise<Delivery[]> =>
  select(
    store,
    sql`SELECT d.alert, d.attempts, a.body FROM deliveries d JOIN alerts a ON a.seq = d.alert
      WHERE d.webhook = ${webhook} AND d.state = 'pending' AND d.due_at <= ${now().toISOString()}
      ORDER BY d.attempts, d.alert LIMIT ${limit}`,
  );

type Outcome = { state: string; error: string | null; dueAt: string; pausedUntil: string };

export function saveAttempt(
  { store, now }: Db,
  webhook: string,
  { alert, attempts }: Delivery,
  { state, error, dueAt, pausedUntil }: Outcome,
): Promise<void> {
  const at = now().toISOString();
  return write(store, [
    sql`UPDATE deliveries SET state = ${state}, attempts = ${attempts + 1}, due_at = ${dueAt}, attempted_at = ${at}
      WHERE webhook = ${webhook} AND alert = ${alert} AND state = 'pending'`,
    sql`UPDATE webhooks SET last_error = ${error},
      ${error === null ? sql`last_delivered_at = ${at}` : sql`paused_until = ${pausedUntil}`} WHERE id = ${webhook}`,
  ]);
}
