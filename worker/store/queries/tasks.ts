import { sql } from "../sql.ts";
import { column, type Store, select, write } from "../store.ts";

export type TaskRow = { name: string; due_at: string; succeeded_at: string | null };

export const loadTasks = (store: Store): Promise<TaskRow[]> =>
  select(store, sql`SELECT name, due_at, succeeded_at FROM tasks`);

type Lease = { name: string; holder: string; now: string; until: string };

/** Gives the task's cursor, unless another instance holds it, or it is not due and not `isForced`. */
export async function takeLease(
  store: Store,
  { name, holder, now, until }: Lease,
  isForced: boolean,
): Promise<string | undefined> {
  const statement = sql`INSERT INTO tasks (name, holder, leased_until, due_at, progress) VALUES (${name}, ${holder}, ${until}, ${now}, '')
    ON CONFLICT (name) DO UPDATE SET holder = excluded.holder, leased_until = excluded.leased_until
      WHERE tasks.leased_until <= ${now} ${isForced ? sql`` : sql`AND tasks.due_at <= ${now}`}
    RETURNING progress`;
  return (await column(store, statement))[0];
}

/** A step that failed has no `cursor`. */
export const endLease = (store: Store, { name, holder, now }: Lease, dueAt: string, cursor?: string): Promise<void> =>
  write(store, [
    sql`UPDATE tasks SET leased_until = '', due_at = ${dueAt}
      ${cursor === undefined ? sql`` : sql`, progress = ${cursor}, succeeded_at = ${now}`} WHERE name = ${name} AND holder = ${holder}`,
  ]);
