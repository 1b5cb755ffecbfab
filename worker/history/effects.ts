import type { Review } from "../../shared/change.ts";
import { uniqueBy } from "../../shared/collections.ts";
import { idOf } from "../fingerprint/identity.ts";
import { insertRows, KEEP_EXISTING } from "../store/insert.ts";
import { anyOf, type Sql, sql } from "../store/sql.ts";
import { type Store, select } from "../store/store.ts";

/**
 * The part of a review that depends on what else a device has: its other servers, or the skill's other files. No
 * device may be shown another's, so each change names its own.
 */
export type Effect = Pick<Review, "severity" | "meanings" | "brought" | "cleared">;

export type EffectRow = { id: string; body: string };

export async function effectOf({ severity, meanings, brought, cleared }: Effect): Promise<EffectRow> {
  const body = JSON.stringify({ severity, meanings, brought, cleared } satisfies Effect);
  return { id: await idOf(body), body };
}

/** Each is stored once. They go in order, because two Postgres transactions could otherwise deadlock. */
export function effectWrites(effects: EffectRow[]): Sql[] {
  const distinct = uniqueBy(effects, ({ id }) => id);
  return insertRows(
    "effects",
    distinct.sort((a, b) => (a.id < b.id ? -1 : 1)),
    KEEP_EXISTING,
  );
}

export async function loadEffects(store: Store, ids: string[]): Promise<Map<string, Effect>> {
  if (ids.length === 0) return new Map();
  const rows = await select<EffectRow>(store, sql`SELECT id, body FROM effects WHERE id IN ${anyOf(ids)}`);
  return new Map(rows.map(({ id, body }) => [id, JSON.parse(body)]));
}
