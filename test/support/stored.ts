// What releases stored. The fixtures are never regenerated, and their tokens and secrets are made up.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { REPOSITORY, testMachine } from "./cli.ts";

export const STORED = join(REPOSITORY, "test/fixtures/stored");

/** A `testMachine` with a copy of one set, whose database `db` is unpacked at `place` below the root. */
export function restoredMachine(set, place = "history.db") {
  const machine = testMachine();
  cpSync(join(STORED, set), machine.root, { recursive: true });
  const db = join(machine.root, place);
  writeFileSync(db, gunzipSync(readFileSync(join(machine.root, "history.db.gz"))));
  return { ...machine, db };
}

/** The set in which the release kept the secrets below. `home.json` has the files that it last scanned. */
export const WITH_SECRETS = "0.1.0-with-secrets";

export const STORED_SECRETS = [
  "Vq7mLp2xTz9w",
  "Hn4rKd8sWb1e",
  "Gs2yEc6vXo4q",
  "JucC2gDWQc",
  "Rt5bNw3kPz",
  "Xk9&mQ2zL7",
  "Zy6cFj3uQa8dMv5t",
  "Wd3hUk7nBr5j",
  "plum fern",
];

/** The tables of the set's archive, in order: `[{ table, rows }]`. */
export const archivedParts = (set) =>
  gunzipSync(readFileSync(join(STORED, set, "archive.ndjson.gz")))
    .toString()
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .filter(({ table }) => table);
