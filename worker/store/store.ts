import { type Failure, failure, messageOf } from "../../shared/failure.ts";
import type { Share } from "../pace.ts";
import type { LogKey } from "./log-key.ts";
import type { Recent } from "./recent.ts";
import type { Sql } from "./sql.ts";

/**
 * The whole of a database, as the worker sees it. D1 has no interactive transactions, so a write that depends on an
 * earlier read puts a guard in its batch, a statement that breaks a constraint if the read is stale, and tries again.
 */
export type Store = {
  /**
   * Runs all the statements or none, and returns the rows of each. Throws `Conflict` or `StoreFailure`. Routine
   * statements run for every upload, and one plan suits them whatever their values are.
   */
  batch: (statements: Sql[], isRoutine?: boolean) => Promise<unknown[][]>;
  /** Rewrites the database's files, so that what was deleted is no longer in them. D1 cannot. */
  compact?: () => Promise<void>;
  /** Set if writes of history are logged. It counts those batches, those with an admin's action, and all statements. */
  log?: { key: LogKey; writes: number; actions: number; statements: number };
  recent?: Recent;
  close: () => Promise<void>;
};

/** What a query needs of the worker: its store, its clock, and the memory of the request in hand. */
export type Db = { store: Store; now: () => Date; share: Share };

/** A batch broke a constraint, and was rolled back. */
export class Conflict extends Error {}

export class StoreFailure extends Error {
  readonly failure: Failure;

  constructor(reason: Failure) {
    super(reason.message);
    this.failure = reason;
  }
}

/** Rows are ours, written through the same schema, so they are typed rather than validated. */
export async function select<T>(store: Store, statement: Sql): Promise<T[]> {
  const [rows = []] = await store.batch([statement]);
  return rows as T[];
}

export async function write(store: Store, statements: Sql[]): Promise<void> {
  if (statements.length > 0) await store.batch(statements);
}

export const forRoutine = (store: Store): Store => ({ ...store, batch: (statements) => store.batch(statements, true) });

const ATTEMPTS = 40;

export async function retryingConflicts<T>(attempt: (count: number) => Promise<T>): Promise<T> {
  for (let count = 1; count <= ATTEMPTS; count++) {
    try {
      return await attempt(count);
    } catch (error) {
      if (!(error instanceof Conflict)) throw error;
      await new Promise((resume) => setTimeout(resume, Math.random() * Math.min(5 * 2 ** count, 500)));
    }
  }
  throw new StoreFailure(failure("busy", "Other writes kept getting ahead of this one.", "Try again in a moment."));
}

/** SQLite's drivers and D1 share their messages but not their error codes. */
export function sqliteError(error: unknown): Error {
  const message = messageOf(error);
  const explained = (code: "state-damaged" | "state-unwritable" | "busy" | "store-unavailable", next: string): Error =>
    new StoreFailure(failure(code, `The history database failed: ${message}.`, next));
  if (/constraint failed/i.test(message)) return new Conflict(message);
  if (/malformed|not a database/i.test(message)) {
    return explained("state-damaged", "Restore the database from a backup, or move it aside to start a new history.");
  }
  if (/readonly|disk is full|unable to open|disk I\/O/i.test(message)) {
    return explained("state-unwritable", "Check the free space and the permissions of the database's folder.");
  }
  if (/is locked|is busy/i.test(message)) return explained("busy", "Try again when the other process has finished.");
  return explained("store-unavailable", "Try again. If it keeps failing, check the database.");
}

/** For a statement that gives one column of text. */
export const column = async (store: Store, statement: Sql): Promise<string[]> =>
  (await select<object>(store, statement)).map((row) => Object.values(row)[0]);

/** For a statement that gives a key and a value. */
export const pairs = async (store: Store, statement: Sql): Promise<Map<string, string>> =>
  new Map((await select<object>(store, statement)).map((row) => Object.values(row) as [string, string]));

export const exists = async (store: Store, statement: Sql): Promise<boolean> =>
  (await select(store, statement)).length > 0;
