import { sql } from "../sql.ts";
import { column, type Db, type Store, write } from "../store.ts";

export const saveSession = ({ store, now }: Db, id: string, sealedToken: string, expiresAt: string): Promise<void> =>
  write(store, [
    sql`DELETE FROM sessions WHERE expires_at <= ${now().toISOString()}`,
    sql`INSERT INTO sessions (id, sealed_token, expires_at) VALUES (${id}, ${sealedToken}, ${expiresAt})`,
  ]);

/** With `once`, the statement that reads it also deletes it, so of two requests only one gets the token. */
export async function sealedTokenOf({ store, now }: Db, id: string, once: boolean): Promise<string | undefined> {
  const live = sql`FROM sessions WHERE id = ${id} AND expires_at > ${now().toISOString()}`;
  return (await column(store, once ? sql`DELETE ${live} RETURNING sealed_token` : sql`SELECT sealed_token ${live}`))[0];
}

export const deleteSession = (store: Store, id: string): Promise<void> =>
  write(store, [sql`DELETE FROM sessions WHERE id = ${id}`]);
