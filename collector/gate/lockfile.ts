import { randomUUID } from "node:crypto";
import { renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { canonicalJson, safeJson } from "../../shared/data/json.ts";
import { hasMoreValuesThan, MOST_JSON_VALUES } from "../../shared/data/measure-json.ts";
import { fail, failure, messageOf, ok, overLimit, type Result } from "../../shared/failure.ts";
import { SubjectKind, VARYING_KINDS } from "../../shared/kinds.ts";
import { inMib, LIMITS } from "../../shared/limits.ts";
import { REDACTOR_VERSION } from "../../shared/redaction/version.ts";
import { Definition, itemName, SkillFile } from "../../shared/wire/definition.ts";
import { Place } from "../../shared/wire/snapshot.ts";
import { kindAt, readBytes } from "../machine/disk.ts";
import { LOCKFILE } from "../report/repository-files.ts";
import type { Earlier } from "./pairs.ts";
import { parseStored } from "./stored.ts";

const MOST_BYTES = 64 * 1024 * 1024;

/** A file's text is kept line by line, so that a pull request shows which line changed. */
const LockedText = z
  .object({
    kind: z.literal("file"),
    body: SkillFile.pick({ path: true, within: true })
      .extend({ lines: z.array(z.string()), withheld: SkillFile.shape.withheld })
      .strict(),
  })
  .transform(({ kind, body: { lines, ...file } }): Definition => ({ kind, body: { ...file, text: lines.join("\n") } }));

const Lockfile = z.object({
  lockfileVersion: z.literal(1),
  redactorVersion: z.int().min(1),
  /** Whether its servers were listed with every client capability, and not with their own agents' alone. */
  allCapabilities: z.boolean().default(false),
  /** Whether components were read. If not, it holds commands as skills. */
  hasComponents: z.boolean().default(false),
  entries: z
    .array(
      z.object({
        source: Place.shape.source,
        kind: SubjectKind,
        name: Place.shape.name,
        /** Why it was not read in full, as failure codes. For whoever reviews the file. */
        unread: z.array(z.string()).optional(),
        definitions: z.array(z.union([LockedText, Definition])),
      }),
    )
    .max(2 * LIMITS.installationsPerSnapshot),
});
export type Lockfile = z.infer<typeof Lockfile>;

export function readLockfile(folder: string): Result<Lockfile> {
  const file = join(folder, LOCKFILE);
  if (kindAt(file) === "absent") {
    return fail(failure("not-found", `There is no ${LOCKFILE} in ${folder}.`, "Run `defwatch lock`, and commit it."));
  }
  const bytes = readBytes(file, MOST_BYTES, LOCKFILE);
  if (!bytes.ok) return bytes;
  return parseStored(bytes.value, {
    file: LOCKFILE,
    versionField: "lockfileVersion",
    version: 1,
    schema: Lockfile,
    code: "lockfile-invalid",
    repair: "Restore it from git, or run `defwatch lock` and review the result.",
  });
}

/** By code unit, since a locale's order differs between machines. */
const sortedBy = <T>(values: T[], keyOf: (value: T) => string): T[] =>
  values
    .map((value) => ({ value, key: keyOf(value) }))
    .sort((a, b) => (a.key < b.key ? -1 : Number(a.key > b.key)))
    .map(({ value }) => value);

function lockedForm({ kind, body }: Definition): object {
  const isText = kind === "file" && body.text !== undefined;
  if (!isText) return { kind, body: JSON.parse(canonicalJson(body)) };
  return {
    kind,
    body: { path: body.path, within: body.within, lines: body.text?.split("\n"), withheld: body.withheld },
  };
}

function textOf(entries: Earlier[], allCapabilities: boolean): string {
  const sorted = sortedBy(entries, ({ source, kind, name }) => [source, kind, name].join("\0"));
  const locked = sorted.map(({ source, kind, name, failures = [], definitions }) => ({
    source,
    kind,
    name,
    ...(failures.length > 0 && { unread: [...new Set(failures.map(({ code }) => code))].sort() }),
    definitions: sortedBy(
      definitions.filter((definition) => !VARYING_KINDS.includes(definition.kind)),
      (definition) => [definition.kind, itemName(definition), canonicalJson(definition.body)].join("\0"),
    ).map(lockedForm),
  }));
  return `${safeJson({ lockfileVersion: 1, redactorVersion: REDACTOR_VERSION, allCapabilities, hasComponents: true, entries: locked }, 2)}\n`;
}

const TOO_LARGE = overLimit(
  `${LOCKFILE} would be over the limit of ${inMib(MOST_BYTES)} or ${MOST_JSON_VALUES} values, so it was not written.`,
  "Lock smaller folders, each with its own lockfile.",
);

/** Replaces the file in one step, and so never writes through a link that the repository put there. */
export function writeLockfile(folder: string, entries: Earlier[], allCapabilities: boolean): Result<void> {
  const text = textOf(entries, allCapabilities);
  if (Buffer.byteLength(text) > MOST_BYTES || hasMoreValuesThan(text, MOST_JSON_VALUES)) return fail(TOO_LARGE);
  const draft = join(folder, `${LOCKFILE}.${randomUUID()}.tmp`);
  try {
    writeFileSync(draft, text, { flag: "wx", flush: true });
    renameSync(draft, join(folder, LOCKFILE));
    return ok(undefined);
  } catch (error) {
    rmSync(draft, { force: true });
    const message = `${LOCKFILE} could not be written: ${messageOf(error)}`;
    return fail(failure("state-unwritable", message, "Check the folder's permissions and free space."));
  }
}
