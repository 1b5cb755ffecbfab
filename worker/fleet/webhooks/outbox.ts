import type { Deps } from "../../deps.ts";
import { type Sql, sql } from "../../store/sql.ts";
import { select } from "../../store/store.ts";
import { MINUTE, timeAfter } from "../../time.ts";
import type { Progress, Task } from "../maintenance/task.ts";
import { type Attempt, type Receiver, sendAlert } from "./send.ts";

/** The wait after each failed attempt: ten attempts in a little over three days. */
const BACKOFF_MINUTES = [1, 5, 30, 120, 300, 600, 840, 1_200, 1_440];
const LONGEST_WAIT_SECONDS = 24 * 3_600;
const GONE = 410;

/** With the timeout, this keeps a step within its lease, and within a Cloudflare Worker's 50 subrequests. */
export const DELIVERIES_A_STEP = 20;
/** To fill a webhook's outbox and read it, and to note one attempt. */
const [STATEMENTS_A_WEBHOOK, STATEMENTS_A_DELIVERY] = [3, 2];

/** Over the aliases `w` of `webhooks` and `a` of `alerts`. */
export const IS_SUBSCRIBED: Sql = sql`(w.kinds IS NULL OR w.kinds LIKE '%"' || a.kind || '"%')`;

type Delivery = { alert: number; attempts: number; body: string };

/** Each webhook has a place in the feed of alerts. Alerts are numbered in commit order, so it passes over none. */
async function fillOutbox(deps: Deps, webhook: string, from: number, to: number): Promise<void> {
  await deps.store.batch([
    sql`INSERT INTO deliveries (webhook, alert, state, attempts, due_at)
      SELECT w.id, a.seq, 'pending', 0, ${deps.now().toISOString()} FROM webhooks w, alerts a
      WHERE w.id = ${webhook} AND a.seq > ${from} AND a.seq <= ${to} AND ${IS_SUBSCRIBED}
      ON CONFLICT DO NOTHING`,
    sql`UPDATE webhooks SET last_alert = ${to} WHERE id = ${webhook} AND last_alert < ${to}`,
  ]);
}

async function settle(deps: Deps, webhook: string, { alert, attempts }: Delivery, attempt: Attempt): Promise<void> {
  const now = deps.now();
  const { error = null, status, retryAfterSeconds = 0 } = attempt;
  const backoff = status === GONE ? undefined : BACKOFF_MINUTES[attempts];
  const state = error === null ? "delivered" : backoff === undefined ? "failed" : "pending";
  const asked = Math.min(retryAfterSeconds, LONGEST_WAIT_SECONDS);
  const after = (minutes: number): string => timeAfter(now, Math.max(minutes * MINUTE, asked * 1_000));
  // A receiver in trouble is left alone for a while, without using up the attempts of everything that waits for it.
  const outcome = error === null ? sql`last_delivered_at = ${now.toISOString()}` : sql`paused_until = ${after(1)}`;
  await deps.store.batch([
    sql`UPDATE deliveries SET state = ${state}, attempts = ${attempts + 1}, due_at = ${after(backoff ?? 0)},
        attempted_at = ${now.toISOString()}
      WHERE webhook = ${webhook} AND alert = ${alert} AND state = 'pending'`,
    sql`UPDATE webhooks SET last_error = ${error}, ${outcome} WHERE id = ${webhook}`,
  ]);
}

type WebhookRow = Receiver & { id: string; last_alert: number; newest_alert: number };

/** For a step that cannot serve them all, the one furthest behind the alerts is first, and then the one tried longest ago. */
function webhooksWithWork({ store, now }: Deps): Promise<WebhookRow[]> {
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

/** Up to the first failure. First attempts lead, so that one alert that the receiver refuses holds up no others. */
async function deliverTo(deps: Deps, webhook: WebhookRow, share: number): Promise<Progress> {
  const { id, last_alert, newest_alert } = webhook;
  if (last_alert < newest_alert) await fillOutbox(deps, id, last_alert, newest_alert);
  const due = await select<Delivery>(
    deps.store,
    sql`SELECT d.alert, d.attempts, a.body FROM deliveries d JOIN alerts a ON a.seq = d.alert
      WHERE d.webhook = ${id} AND d.state = 'pending' AND d.due_at <= ${deps.now().toISOString()}
      ORDER BY d.attempts, d.alert LIMIT ${share + 1}`,
  );
  for (const [index, delivery] of due.slice(0, share).entries()) {
    const attempt = await sendAlert(deps, webhook, JSON.parse(delivery.body));
    await settle(deps, id, delivery, attempt);
    if (attempt.error !== undefined) return { count: index + 1, hasMore: false };
  }
  return { count: Math.min(due.length, share), hasMore: due.length > share };
}

/** At least once: an instance that dies between sending and noting it leaves the delivery to be sent again. */
export const deliverWebhooks: Task = {
  name: "webhooks",
  restMinutes: 0,
  leastStatements: 1 + STATEMENTS_A_WEBHOOK + STATEMENTS_A_DELIVERY,
  async step(deps, _policy, _cursor, statementsLeft) {
    const waiting = await webhooksWithWork(deps);
    const webhooks = waiting.slice(0, statementsLeft() / (STATEMENTS_A_WEBHOOK + STATEMENTS_A_DELIVERY));
    const affordable = (statementsLeft() - webhooks.length * STATEMENTS_A_WEBHOOK) / STATEMENTS_A_DELIVERY;
    const share = Math.max(1, Math.floor(Math.min(DELIVERIES_A_STEP, affordable) / webhooks.length));
    // Side by side, so that a receiver that hangs does not delay the others.
    const rounds = await Promise.all(webhooks.map((webhook) => deliverTo(deps, webhook, share)));
    return {
      count: rounds.reduce((sum, { count }) => sum + count, 0),
      hasMore: webhooks.length < waiting.length || rounds.some(({ hasMore }) => hasMore),
    };
  },
};
