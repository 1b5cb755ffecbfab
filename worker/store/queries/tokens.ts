import type { Token, TokenRole } from "../../../shared/wire/access.ts";
import { insertRow, type Row as StoredRow } from "../insert.ts";
import { type Page, type PageQuery, pageOf } from "../page.ts";
import { type Nullable, withoutNulls } from "../rows.ts";
import { allOf, anyOf, matching, raw, type Sql, sql } from "../sql.ts";
import { type Db, forRoutine, type Store, select } from "../store.ts";

export type Issued = { id: string; name: string; createdAt: string; revokedAt?: string };

/** Tokens and enrolment keys are listed and revoked alike. */
export type Register<T extends Issued, Row> = {
  table: "tokens" | "enrolment_keys";
  noun: "token" | "key";
  /** Besides those that both have. */
  columns: Sql;
  itemOf: (row: Row) => T;
};

/** Oldest first. */
export async function listIssued<T extends Issued, Row extends Pick<Issued, "id" | "createdAt">>(
  db: Db,
  { table, columns, itemOf }: Register<T, Row>,
  query: PageQuery & { id?: string },
  ...conditions: (Sql | undefined)[]
): Promise<Page<T>> {
  const [createdAt = "", id = ""] = query.cursor?.split("_") ?? [];
  const rows = await select<Row>(
    db.store,
    sql`SELECT id, name, created_at AS "createdAt", created_by AS "createdBy", expires_at AS "expiresAt",
        revoked_at AS "revokedAt", last_used_at AS "lastUsedAt", ${columns}
      FROM ${raw(table)} WHERE ${allOf(sql`(created_at, id) > (${createdAt}, ${id})`, matching("id", query.id), ...conditions)}
      ORDER BY created_at, id LIMIT ${query.limit + 1}`,
  );
  return pageOf(rows, query, (row) => `${row.createdAt}_${row.id}`, itemOf);
}

export const TOKENS: Register<Token, Nullable<Token>> = {
  table: "tokens",
  noun: "token",
  columns: sql`role, device, enrolment_key AS "key"`,
  itemOf: withoutNulls,
};

export const listTokens = (
  db: Db,
  query: PageQuery & { role?: TokenRole; roles?: readonly TokenRole[]; device?: string },
): Promise<Page<Token>> =>
  listIssued(
    db,
    TOKENS,
    query,
    matching("role", query.role),
    query.roles && sql`role IN ${anyOf(query.roles)}`,
    matching("device", query.device),
  );

type UsableToken = StoredRow & {
  id: string;
  role: TokenRole;
  name: string;
  device: string | null;
  last_used_at: string | null;
};

export const tokenWrite = (
  { id, role, name, device, key, createdAt, createdBy, expiresAt }: Token,
  hash: string,
): Sql =>
  insertRow("tokens", {
    id,
    hash,
    role,
    name,
    device: device ?? null,
    enrolment_key: key ?? null,
    created_at: createdAt,
    created_by: createdBy,
    expires_at: expiresAt ?? null,
  });

/** The time of last use is written at most this often, so that reading costs no write. */
const LAST_USE_MILLISECONDS = 10 * 60_000;

/** The token with this hash, if it is in force, and what notes its use. */
export async function usableToken(
  { store, now }: Db,
  hash: string,
): Promise<{ token: UsableToken; use: Sql[] } | undefined> {
  const at = now().toISOString();
  const [token] = await select<UsableToken>(
    forRoutine(store),
    sql`SELECT * FROM tokens WHERE hash = ${hash}
      AND revoked_at IS NULL AND (expires_at IS NULL OR expires_at > ${at})`,
  );
  if (token === undefined) return undefined;
  const isDue = token.last_used_at === null || Date.parse(at) - Date.parse(token.last_used_at) >= LAST_USE_MILLISECONDS;
  return { token, use: isDue ? [sql`UPDATE tokens SET last_used_at = ${at} WHERE id = ${token.id}`] : [] };
}

/** `ended_at` is when it was first used or revoked. */
export const tokensWithHash = (store: Store, hash: string): Promise<{ device: string; ended_at: string | null }[]> =>
  select(store, sql`SELECT device, COALESCE(last_used_at, revoked_at) AS ended_at FROM tokens WHERE hash = ${hash}`);
