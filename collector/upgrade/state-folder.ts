// What an older redactor let into the state folder is removed once, by the first command that finds it there.

import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { canonicalJson } from "../../shared/data/json.ts";
import { type Failure, ok, type Result } from "../../shared/failure.ts";
import { redactLaunch } from "../../shared/redaction/launch.ts";
import {
  redactMessage,
  redactName,
  redactPath,
  redactRefusal,
  redactSnapshot,
} from "../../shared/redaction/observation.ts";
import { isUrl } from "../../shared/redaction/url.ts";
import { RefusedCall } from "../../shared/wire/refusal.ts";
import { Snapshot } from "../../shared/wire/snapshot.ts";
import { removeAll, stateUnwritable, writePrivateFile } from "../machine/state/files.ts";
import { withLock } from "../machine/state/lock.ts";
import { jsonOrNothing } from "../machine/text.ts";
import { receiptsFromCaches } from "../send/receipts.ts";

/** These caches are deleted, since their keys are hashes of texts that may hold secrets. `compiled` is unused. */
const CACHES = ["manifests", "unaltered.json", "compiled"];

const redactRuns = (runs: string): string | undefined =>
  isUrl(runs)
    ? redactLaunch({ transport: "http", url: runs }).url
    : redactLaunch({ transport: "stdio", command: runs }).command;

const Path = z.string().transform(redactPath);
const Name = z.string().transform(redactName);

const SpooledItem = z.union([
  z.looseObject({ kind: z.literal("snapshot"), body: Snapshot.transform(redactSnapshot) }),
  z.looseObject({ kind: z.literal("refusal"), body: RefusedCall.transform(redactRefusal) }),
]);

/** A command's subject may quote an argument. The proxy only passes the subject on, and the worker gives it again. */
const Verdicts = z.looseObject({
  subject: z
    .string()
    .transform((subject) => (subject.startsWith("command:") ? undefined : redactName(subject)))
    .optional(),
  verdicts: z.array(z.tuple([z.string(), z.looseObject({}).transform(({ fingerprint: _, ...verdict }) => verdict)])),
});

const ConsentRecord = z.looseObject({
  name: Name,
  source: Path,
  project: Path.optional(),
  runs: z.string().transform(redactRuns),
});

const Stops = z.looseObject({
  stops: z.array(z.looseObject({ server: Name, note: z.string().transform((note) => redactMessage(note)) })),
});

/** Each file or folder, with a schema that redacts what it parses. What fits no schema is left for its owner to report. */
const KEPT: [place: string, redacting: z.ZodType][] = [
  ["spool", SpooledItem],
  ["verdicts", Verdicts],
  ["consent", ConsentRecord],
  ["stopped.json", Stops],
  ["sources.json", z.array(z.looseObject({ path: Path }))],
];

function filesAt(path: string): string[] {
  if (!existsSync(path)) return [];
  if (path.endsWith(".json")) return [path];
  const entries = readdirSync(path, { recursive: true, withFileTypes: true });
  return entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
}

/** Gives nothing if the file needs no change, or is gone, as a spooled item is once it has been delivered. */
function redactedText(file: string, redacting: z.ZodType): string | undefined {
  if (!existsSync(file)) return undefined;
  const text = readFileSync(file, "utf8");
  const stored = jsonOrNothing(text);
  if (stored === undefined) {
    const redacted = redactMessage(text);
    return redacted === text ? undefined : redacted;
  }
  const { success, data } = redacting.safeParse(stored);
  return success && canonicalJson(data) !== canonicalJson(stored) ? JSON.stringify(data) : undefined;
}

/** A draft is renamed as soon as it is written, so an older one was left by a process that was killed. */
const ABANDONED_AFTER_MS = 60_000;

async function redactFile(file: string, redacting: z.ZodType): Promise<Result<void>> {
  if (file.endsWith(".tmp")) {
    const writtenAt = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    return removeAll(Date.now() - writtenAt > ABANDONED_AFTER_MS ? [file] : []);
  }
  // Taking the lock is a write, which a read-only folder with nothing to redact must not fail on.
  if (redactedText(file, redacting) === undefined) return ok(undefined);
  return withLock(file, () => {
    const text = redactedText(file, redacting);
    return text === undefined ? ok(undefined) : writePrivateFile(file, text);
  });
}

/** Gives what could not be done. Doing it again is harmless. */
export async function redactStateFolder(stateFolder: string): Promise<Failure[]> {
  const results: Result<void>[] = [];
  try {
    receiptsFromCaches(stateFolder);
    results.push(removeAll(CACHES.map((name) => join(stateFolder, name))));
    for (const [place, redacting] of KEPT) {
      for (const file of filesAt(join(stateFolder, place))) {
        results.push(await redactFile(file, redacting));
      }
    }
  } catch (error) {
    return [stateUnwritable(stateFolder, error)];
  }
  return results.flatMap((result) => (result.ok ? [] : result.failure));
}
