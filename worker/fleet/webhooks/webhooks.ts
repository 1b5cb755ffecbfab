import type { Alert, NewWebhook, Webhook, WebhookRequest, WebhookTest } from "../../../shared/alerts.ts";
import { fail, failure, ok, type Result } from "../../../shared/failure.ts";
import { isConfidential } from "../../../shared/loopback.ts";
import { auditWrites } from "../../access/audit.ts";
import { newId, randomHex } from "../../access/secrets.ts";
import type { Deps } from "../../deps.ts";
import { type Nullable, withoutNulls } from "../../store/rows.ts";
import { allOf, matching, type Sql, sql } from "../../store/sql.ts";
import { select } from "../../store/store.ts";
import { DELIVERIES_A_STEP, IS_SUBSCRIBED } from "./outbox.ts";
import { newSigningSecret, type Receiver, sendAlert } from "./send.ts";

/** So that each has a delivery in every step. */
const WEBHOOKS_ALLOWED = DELIVERIES_A_STEP;

const invalid = (message: string, next: string): Result<never> => fail(failure("invalid-request", message, next));

const unknown = (id: string): Result<never> =>
  fail(failure("not-found", `There is no webhook ${id}.`, "List them with: defwatch admin webhook list"));

function checkUrl(text: string): Result<URL> {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url === undefined || !["http:", "https:"].includes(url.protocol) || url.username || url.password)
    return invalid(
      "A webhook's URL must be an https URL with no user or password.",
      "Copy it again from the receiver.",
    );
  if (!isConfidential(url))
    return invalid(
      `Alerts would travel to ${url.host} unencrypted.`,
      "Use an https URL. Plain HTTP is for loopback only.",
    );
  return ok(url);
}

type WebhookRow = Nullable<Omit<Webhook, "origin" | "kinds">> & { url: string; kinds: string | null };

export async function listWebhooks(deps: Deps, id?: string): Promise<Webhook[]> {
  const inState = (state: string): Sql =>
    sql`(SELECT COUNT(*) FROM deliveries WHERE webhook = w.id AND state = ${state})`;
  const rows = await select<WebhookRow>(
    deps.store,
    sql`SELECT w.id, w.name, w.url, w.format, w.kinds, w.created_at AS "createdAt", w.last_error AS "lastError",
        w.last_delivered_at AS "lastDeliveredAt", ${inState("failed")} AS failed,
        ${inState("pending")} + (SELECT COUNT(*) FROM alerts a WHERE a.seq > w.last_alert AND ${IS_SUBSCRIBED}) AS pending
      FROM webhooks w WHERE ${allOf(matching("w.id", id))} ORDER BY w.created_at, w.id`,
  );
  return rows.map(({ url, kinds, ...row }) =>
    withoutNulls<Webhook>({ ...row, origin: new URL(url).origin, kinds: JSON.parse(kinds ?? "null") }),
  );
}

/** It receives the alerts that are raised from now on. */
export async function createWebhook(deps: Deps, by: string, request: WebhookRequest): Promise<Result<NewWebhook>> {
  const url = checkUrl(request.url);
  if (!url.ok) return url;
  if ((await listWebhooks(deps)).length >= WEBHOOKS_ALLOWED)
    return invalid(`There are already ${WEBHOOKS_ALLOWED} webhooks, which is the limit.`, "Remove one first.");
  const { name, format, kinds } = request;
  const [id, secret, now] = [newId(), newSigningSecret(), deps.now()];
  const details = { name, origin: url.value.origin, format, kinds };
  await deps.store.batch([
    sql`INSERT INTO webhooks (id, name, url, secret, format, kinds, created_at, paused_until, last_alert)
      VALUES (${id}, ${name}, ${url.value.href}, ${secret}, ${format}, ${kinds ? JSON.stringify(kinds) : null},
        ${now.toISOString()}, '', (SELECT COALESCE(MAX(seq), 0) FROM alerts))`,
    ...auditWrites(now, { by, action: "webhook.create", target: id, details }),
  ]);
  return ok({ id, ...details, createdAt: now.toISOString(), pending: 0, failed: 0, secret });
}

async function change(deps: Deps, by: string, id: string, verb: string, writes: Sql[]): Promise<Result<Webhook>> {
  const [webhook] = await listWebhooks(deps, id);
  if (webhook === undefined) return unknown(id);
  const act = { by, action: `webhook.${verb}`, target: id, details: { name: webhook.name } };
  await deps.store.batch([...writes, ...auditWrites(deps.now(), act)]);
  return ok((await listWebhooks(deps, id))[0] ?? webhook);
}

/** What was waiting for it is dropped. The alerts themselves stay. */
export const removeWebhook = (deps: Deps, by: string, id: string): Promise<Result<Webhook>> =>
  change(deps, by, id, "remove", [
    sql`DELETE FROM deliveries WHERE webhook = ${id}`,
    sql`DELETE FROM webhooks WHERE id = ${id}`,
  ]);

/** For after a receiver is repaired: whatever waits or has failed is due at once, with all its attempts. */
export const retryWebhook = (deps: Deps, by: string, id: string): Promise<Result<Webhook>> =>
  change(deps, by, id, "retry", [
    sql`UPDATE deliveries SET state = 'pending', attempts = 0, due_at = ${deps.now().toISOString()}
      WHERE webhook = ${id} AND state IN ('pending', 'failed')`,
    sql`UPDATE webhooks SET paused_until = '' WHERE id = ${id}`,
  ]);

/** Sends one made-up alert at once, past the outbox. */
export async function testWebhook(deps: Deps, id: string): Promise<Result<WebhookTest>> {
  const [receiver] = await select<Receiver>(deps.store, sql`SELECT url, secret, format FROM webhooks WHERE id = ${id}`);
  if (receiver === undefined) return unknown(id);
  const alert: Alert = {
    id: randomHex(16),
    kind: "test",
    severity: "low",
    raisedAt: deps.now().toISOString(),
    summary: "An admin asked defwatch to test this webhook.",
    next: "Nothing needs doing.",
  };
  const { error } = await sendAlert(deps, receiver, alert);
  return ok({ delivered: error === undefined, error });
}
