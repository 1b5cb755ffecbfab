import { pacer } from "../pace.ts";
import { render, type Value } from "./sql.ts";
import { type Store, sqliteError } from "./store.ts";

/** What `node:sqlite` and libsql have in common. */
export type SqliteDatabase = {
  exec: (text: string) => unknown;
  prepare: (text: string) => { all: (...params: Value[]) => unknown[]; run: (...params: Value[]) => unknown };
  close: () => unknown;
};

/** Values are always bound, so there are few different texts. The bound is for filters that combine freely. */
const PREPARED_KEPT = 200;

const isRead = (text: string): boolean => /^\s*SELECT\b/i.test(text);

export function sqliteStore(database: SqliteDatabase): Store {
  const prepared = new Map<string, ReturnType<SqliteDatabase["prepare"]>>();
  const run = ({ text, params }: { text: string; params: Value[] }): unknown[] => {
    if (prepared.size === PREPARED_KEPT) prepared.clear();
    const statement = prepared.get(text) ?? database.prepare(text);
    prepared.set(text, statement);
    if (isRead(text) || /\bRETURNING\b/.test(text)) return statement.all(...params);
    statement.run(...params);
    return [];
  };
  const rollBack = (): void => {
    try {
      database.exec("ROLLBACK");
    } catch {
      // After a full disk or a failed BEGIN there is no transaction left to roll back.
    }
  };
  const pace = pacer();
  return {
    batch: async (statements) => {
      // SQLite answers in this thread, so waiting for it would otherwise never let another request run.
      await pace(0);
      const rendered = statements.map((statement) => render(statement, "sqlite"));
      const isReading = rendered.every(({ text }) => isRead(text));
      try {
        // One statement is a transaction by itself.
        if (isReading && rendered.length === 1) return rendered.map(run);
        // A deferred transaction that later writes fails at once if another process wrote, instead of waiting.
        database.exec(isReading ? "BEGIN" : "BEGIN IMMEDIATE");
        const rows = rendered.map(run);
        database.exec("COMMIT");
        return rows;
      } catch (error) {
        rollBack();
        throw sqliteError(error);
      }
    },
    close: async () => void database.close(),
  };
}
