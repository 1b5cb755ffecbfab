import type { Deps } from "../../deps.ts";
import {
  type Delivery,
  dueDeliveries,
  fillOutbox,
  saveAttempt,
  type WebhookRow,
  webhooksWithWork,
} from "../../store/queries/deliveries.ts";
import type { Progress, Task } from "../../task.ts";
import { MINUTE, timeAfter } from "../../time.ts";
import { type Attempt, sendAlert } from "./send.ts";

/** The wait after each failed attempt: ten attempts in a little over three days. */
const BACKOFF_MINUTES = [1, 5, 30, 120, 300, 600, 840, 1_200, 1_440];
const LONGEST_WAIT_SECONDS = 24 * 3_600;
const GONE = 410;

/** With the timeout, this keeps a step within its lease, and within a Cloudflare Worker's 50 subrequests. */
export const DELIVERIES_A_STEP = 20;
/** SQL statements needed to fill and read one webhook's outbox, and to record one attempt. */
const [STATEMENTS_A_WEBHOOK, STATEMENTS_A_DELIVERY] = [3, 2];

async function settle(deps: Deps, webhook: string, delivery: Delivery, attempt: Attempt): Promise<void> {
  const now = deps.now();
  const { error = null, status, retryAfterSeconds = 0 } = attempt;
  const backoff = status === GONE ? undefined : BACKOFF_MINUTES[delivery.attempts];
  const state = error === null ? "delivered" : backoff === undefined ? "failed" : "pending";
  const asked = Math.min(retryAfterSeconds, LONGEST_WAIT_SECONDS);
  const after = (minutes: number): string => timeAfter(now, Math.max(minutes * MINUTE, asked * 1_000));
  // A receiver in trouble is left alone for a while, without using up the attempts of everything that waits for it.
  await saveAttempt(deps, webhook, delivery, { state, error, dueAt: after(backoff ?? 0), pausedUntil: after(1) });
}

/** Sends up to `share` due alerts to one webhook, and stops at the first failure. */
async function deliverTo(deps: Deps, webhook: WebhookRow, share: number): Promise<Progress> {
  const { id, last_alert, newest_alert } = webhook;
  if (last_alert < newest_alert) await fillOutbox(deps, id, last_alert, newest_alert);
  const due = await dueDeliveries(deps, id, share + 1);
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
