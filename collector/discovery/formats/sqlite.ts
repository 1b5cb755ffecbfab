import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { fail, failure, ok, type Result } from "../../../shared/failure.ts";
import { textsIn } from "./select.ts";

type Database = { prepare: (query: string) => { all: () => object[] }; close: () => void };
type Driver = new (location: string) => Database;

const NEXT = "Name the agent's projects as targets";

/** Node's own driver came with 22.13; before that there is the optional one that the local store uses. */
function findDriver(): Driver | undefined {
  try {
    return process.getBuiltinModule("node:sqlite")?.DatabaseSync ?? createRequire(import.meta.url)("libsql");
  } catch {
    return undefined;
  }
}

function firstColumn(Driver: Driver, location: string, query: string): string[] | undefined {
  let database: Database | undefined;
  try {
    database = new Driver(location);
    return database
      .prepare(query)
      .all()
      .flatMap((row) => textsIn(Object.values(row)[0]));
  } catch {
    return undefined;
  } finally {
    database?.close();
  }
}

/** Never writes to the database. If its agent holds a lock, it is read as it was last saved. */
export function queryColumn(file: string, query: string): Result<string[]> {
  const Driver = findDriver();
  if (Driver === undefined) {
    const message = "This Node.js cannot read SQLite, so the projects that this file lists were not checked.";
    return fail(failure("file-unreadable", message, `${NEXT}, or use Node.js 22.15 or later.`));
  }
  const url = pathToFileURL(file).href;
  const texts =
    firstColumn(Driver, `${url}?mode=ro`, query) ?? firstColumn(Driver, `${url}?mode=ro&immutable=1`, query);
  if (texts !== undefined) return ok(texts);
  return fail(
    failure(
      "file-unreadable",
      "The database could not be read, so the projects that it lists were not checked.",
      `${NEXT}.`,
    ),
  );
}
