import { withinDeadline } from "./deadline.ts";
import { render, type Value } from "./sql.ts";
import { type Store, sqliteError } from "./store.ts";

type D1Statement = { bind: (...params: Value[]) => D1Statement };

export type D1Database = {
  prepare: (text: string) => D1Statement;
  batch: (statements: D1Statement[]) => Promise<{ results: unknown[] }[]>;
};

export const d1Store = (database: D1Database): Store => ({
  batch: async (statements) => {
    const prepared = statements
      .map((statement) => render(statement, "sqlite"))
      .map(({ text, params }) => database.prepare(text).bind(...params));
    const answer = database.batch(prepared).catch((error) => Promise.reject(sqliteError(error)));
    return (await withinDeadline(answer)).map(({ results }) => results);
  },
  close: async () => {},
});
