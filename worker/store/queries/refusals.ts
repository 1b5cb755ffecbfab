import type { RefusedCall } from "../../../shared/wire/refusal.ts";
import { insertRows } from "../insert.ts";
import { type Page, type PageQuery, pageOf } from "../page.ts";
import { allOf, matching, type Sql, sql } from "../sql.ts";
import { type Db, exists, type Store, select } from "../store.ts";

type RefusalRow = { device: string; id: string; received_at: string; body: string };

/** Newest first. */
export async function listRefusals(db: Db, query: PageQuery & { device?: string }): Promise<Page<RefusedCall>> {
  const [time, device = "", id = ""] = query.cursor?.split("/") ?? [];
  const rows = await select<RefusalRow>(
    db.store,
    sql`SELECT * FROM refusals WHERE ${allOf(
      time !== undefined && sql`(received_at, device, id) < (${time}, ${device}, ${id})`,
      matching("device", query.device),
    )} ORDER BY received_at DESC, device DESC, id DESC LIMIT ${query.limit + 1}`,
  );
  return pageOf(
    rows,
    query,
    (row) => `${row.received_at}/${row.device}/${row.id}`,
    ({ body }) => JSON.parse(body),
  );
}

export const isRefusalStored = (store: Store, { device, id }: RefusedCall): Promise<boolean> =>
  exists(store, sql`SELECT 1 FROM refusals WHERE device = ${device.id} AND id = ${id}`);

export const refusalWrites = (call: RefusedCall, now: Date): Sql[] =>
  insertRows("refusals", [
    { device: call.device.id, id: call.id, received_at: now.toISOString(), body: JSON.stringify(call) },
  ]);
