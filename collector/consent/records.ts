import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { fail, failure, messageOf, ok, type Result } from "../../shared/failure.ts";
import type { FoundServer } from "../discovery/types.ts";
import { readCache, removeAll, writePrivateFile } from "../machine/state/files.ts";
import { createKey, hasKey, type KeyedHash, readKey } from "../machine/state/key.ts";
import { redactorFor } from "../redact/index.ts";
import { entryOf, needsConsent, placeOf } from "./entry.ts";
import { launchLine } from "./question.ts";

const ConsentRecord = z.object({
  /** The keyed hash of the entry that was answered. */
  entry: z.string(),
  answer: z.enum(["always", "never"]),
  name: z.string(),
  agent: z.string(),
  source: z.string(),
  project: z.string().optional(),
  /** The command or URL, redacted. */
  runs: z.string(),
  at: z.string(),
});
type ConsentRecord = z.infer<typeof ConsentRecord>;

type LastingAnswer = ConsentRecord["answer"];
export type Consent = { id: string } & Omit<ConsentRecord, "entry">;
export type Recall = (server: FoundServer) => LastingAnswer | "damaged" | undefined;

const ID_LENGTH = 16;
const SHORTEST_ID = 6;
const RECORD_FILE = new RegExp(`^([0-9a-f]{${ID_LENGTH}})\\.json$`);

// One file for each place, so that scans that run at once never rewrite each other's answers.
const folderIn = (stateFolder: string): string => join(stateFolder, "consent");
const fileOf = (stateFolder: string, id: string): string => join(folderIn(stateFolder), `${id}.json`);
const idOf = (server: FoundServer, hash: KeyedHash): string => hash(placeOf(server)).slice(0, ID_LENGTH);

/** By id. A record that cannot be read is there without a value. */
function readRecords(stateFolder: string): Result<Map<string, ConsentRecord | undefined>> {
  const folder = folderIn(stateFolder);
  try {
    const ids = (existsSync(folder) ? readdirSync(folder) : []).flatMap((file) => RECORD_FILE.exec(file)?.[1] ?? []);
    return ok(new Map(ids.map((id) => [id, readCache(fileOf(stateFolder, id), ConsentRecord)])));
  } catch (error) {
    return fail(
      failure("state-damaged", `Could not read ${folder}: ${messageOf(error)}`, "Make it a folder that you can read."),
    );
  }
}

/** Writes nothing, so a scan that remembers nothing works with a read-only state folder. */
export function recallFrom(stateFolder: string): Result<Recall> {
  const records = readRecords(stateFolder);
  if (!records.ok) return records;
  if (records.value.size === 0) return ok(() => undefined);
  const key = readKey(folderIn(stateFolder));
  if (!key.ok) return key;
  return ok((server) => {
    const id = idOf(server, key.value);
    const record = records.value.get(id);
    if (record === undefined) return records.value.has(id) ? "damaged" : undefined;
    return record.entry === key.value(entryOf(server)) ? record.answer : undefined;
  });
}

/** Replaces whatever was remembered for the server's place. */
export function rememberConsent(
  server: FoundServer,
  answer: LastingAnswer,
  { stateFolder }: { stateFolder: string },
): Result<Consent> {
  const { label, text, launch } = redactorFor(server);
  const { name, agent, source, project } = server.place;
  if (!needsConsent(server)) {
    const why = server.connection.ok ? "It is read from a file." : text(server.connection.failure.message);
    return fail(
      failure("usage", `${label(name)} would not be started or contacted. ${why}`, "Run `defwatch inspect` to see it."),
    );
  }
  const records = readRecords(stateFolder);
  if (!records.ok) return records;
  const folder = folderIn(stateFolder);
  const key = hasKey(folder) || records.value.size > 0 ? readKey(folder) : createKey(folder);
  if (!key.ok) return key;

  const id = idOf(server, key.value);
  const shown = {
    answer,
    name: label(name),
    agent,
    source: label(source),
    ...(project !== undefined && { project: label(project) }),
    runs: launchLine(launch()),
    at: new Date().toISOString(),
  };
  const record: ConsentRecord = { entry: key.value(entryOf(server)), ...shown };
  const written = writePrivateFile(fileOf(stateFolder, id), `${JSON.stringify(record, null, 2)}\n`);
  return written.ok ? ok({ id, ...shown }) : written;
}

/** Oldest first. `damaged` holds the ids of records that cannot be read. */
export function listConsents(stateFolder: string): Result<{ consents: Consent[]; damaged: string[] }> {
  const records = readRecords(stateFolder);
  if (!records.ok) return records;
  const consents: Consent[] = [];
  const damaged: string[] = [];
  for (const [id, record] of records.value) {
    if (record === undefined) damaged.push(id);
    else consents.push({ id, ...ConsentRecord.omit({ entry: true }).parse(record) });
  }
  return ok({ consents: consents.sort((a, b) => a.at.localeCompare(b.at)), damaged });
}

/** Forgets the answers for a server's name, for an id or its start, or all of them. Gives their number. */
export function revokeConsents(stateFolder: string, which: string | { all: true }): Result<number> {
  const records = readRecords(stateFolder);
  if (typeof which !== "string") {
    const removed = removeAll([folderIn(stateFolder)]);
    return removed.ok ? ok(records.ok ? records.value.size : 0) : removed;
  }
  if (!records.ok) return records;
  const files = [...records.value]
    .filter(([id, record]) => record?.name === which || (which.length >= SHORTEST_ID && id.startsWith(which)))
    .map(([id]) => fileOf(stateFolder, id));
  if (files.length === 0) {
    return fail(failure("not-found", `No answer is remembered for ${which}.`, "See `defwatch consent list`."));
  }
  const removed = removeAll(files);
  return removed.ok ? ok(files.length) : removed;
}
