import type { NewWebhook, Webhook } from "../../../shared/wire/alerts.ts";
import { type Nullable, withoutNulls } from "../rows.ts";
import { allOf, matching, type Sql, sql } from "../sql.ts";
import { type Db, type Store, select } from "../store.ts";
import { IS_SUBSCRIBED, type Receiver } from "./deliveries.ts";

type WebhookRow = Nullable<Omit<Webhook, "origin" | "kinds">> & { url: string; kinds: string | null };

export async function listWebhooks(db: Db, id?: string): Promise<Webhook[]> {
  const inState = (state: string): Sql =>
    sql`(SELECT COUNT(*) FROM deliveries WHERE webhook = w.id AND state = ${state})`;
  const rows = await select<WebhookRow>(
    db.store,
    sql`SELECT w.id, w.name, w.url, w.format, w.kinds, w.created_at AS "createdAt", w.last_error AS "lastError",
        w.last_delivered_at AS "lastDeliveredAt", ${inState("failed")} AS failed,
        ${inState("pending")} + (SELECT COUNT(*) FROM alerts a WHERE a.seq > w.last_alert AND ${IS_SUBSCRIBED}) AS pending
      FROM webhooks w WHERE ${allOf(matching("w.id", id))} ORDER BY w.created_at, w.id`,
  );
  return rows.map(({ url, kinds, ...row }) =>
    withoutNulls<Webhook>({ ...row, origin: new URL(url).origin, kinds: JSON.parse(kinds ?? "null") }),
  );
}

export const receiversOf = (store: Store, id: string): Promise<Receiver[]> =>
  select(store, sql`SELECT url, secret, format FROM webhooks WHERE id = ${id}`);

export const webhookWrite = ({ id, name, secret, format, kinds, createdAt }: NewWebhook, url: string): Sql =>
  sql`INSERT INTO webhooks (id, name, url, secret, format, kinds, created_at, paused_until, last_alert)
    VALUES (${id}, ${name}, ${url}, ${secret}, ${format}, ${kinds ? JSON.stringify(kinds) : null}, ${createdAt}, '',
      (SELECT COALESCE(MAX(seq), 0) FROM alerts))`;

export const removalWrites = (id: string): Sql[] => [
  sql`DELETE FROM deliveries WHERE webhook = ${id}`,
  sql`DELETE FROM webhooks WHERE id = ${id}`,
];

export const retryWrites = (id: string, now: Date): Sql[] => [
  sql`UPDATE deliveries SET state = 'pending', attempts = 0, due_at = ${now.toISOString()}
    WHERE webhook = ${id} AND state IN ('pending', 'failed')`,
  sql`UPDATE webhooks SET paused_until = '' WHERE id = ${id}`,
];
