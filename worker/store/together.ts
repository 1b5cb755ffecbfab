import type { Sql } from "./sql.ts";
import type { Store } from "./store.ts";

type Task<Result = unknown> = (store: Store) => Promise<Result>;
type Waiting = {
  task: Task;
  statements: Sql[];
  resolve: (rows: unknown[][]) => void;
  reject: (error: unknown) => void;
};

/**
 * Runs tasks that do not depend on each other in as few round trips as the longest needs. Whenever all that have not
 * ended wait for the store that they were given, their statements go as one batch. It can still be used afterwards.
 */
export function together<Results extends unknown[]>(
  store: Store,
  ...tasks: { [Index in keyof Results]: Task<Results[Index]> }
): Promise<Results> {
  const running = new Set<Task>(tasks);
  let waiting: Waiting[] = [];
  const sendIfAllWait = (): void => {
    if (waiting.length === 0 || [...running].some((task) => !waiting.some((one) => one.task === task))) return;
    const sent = waiting;
    waiting = [];
    store.batch(sent.flatMap(({ statements }) => statements)).then(
      (rows) => {
        for (const { statements, resolve } of sent) resolve(rows.splice(0, statements.length));
      },
      (error) => {
        for (const { reject } of sent) reject(error);
      },
    );
  };
  const results = tasks.map(async (task) => {
    const batch = (statements: Sql[]): Promise<unknown[][]> =>
      new Promise((resolve, reject) => {
        waiting.push({ task, statements, resolve, reject });
        sendIfAllWait();
      });
    try {
      return await task({ ...store, batch });
    } finally {
      running.delete(task);
      sendIfAllWait();
    }
  });
  return Promise.all(results) as Promise<Results>;
}
