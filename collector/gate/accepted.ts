// What a team has accepted in its repository: findings by their id, and files that cannot be analysed by their hash.
import { join } from "node:path";
import * as z from "zod";
import { groupBy } from "../../shared/data/collections.ts";
import { failure, isByChoice, ok, type Result } from "../../shared/failure.ts";
import type { SnapshotResult } from "../../shared/wire/result.ts";
import type { Collection } from "../../shared/wire/snapshot.ts";
import type { FoundSkill } from "../discovery/types.ts";
import { kindAt, readBytes } from "../machine/disk.ts";
import type { UnreadFile } from "../report/model.ts";
import { ACCEPTED_FILE } from "../report/repository-files.ts";
import { parseStored } from "./stored.ts";

export const ACCEPTED_BYTES = 4 * 1024 * 1024;

/** PowerShell prints hashes in capitals. */
const hex = (digits: number): z.ZodString =>
  z
    .string()
    .trim()
    .toLowerCase()
    .regex(new RegExp(`^[0-9a-f]{${digits}}$`), `must be ${digits} hexadecimal digits`);
const Reason = z.string().trim().min(1, "must say why");

const AcceptedFile = z
  .object({
    version: z.literal(1),
    findings: z.array(z.object({ id: hex(32), reason: Reason })).optional(),
    files: z.array(z.object({ sha256: hex(64), reason: Reason })).optional(),
  })
  .refine(({ findings, files }) => findings ?? files, 'must have "findings" or "files"');

/** `files` holds the reason for each SHA-256. */
export type Accepted = { findings: Set<string>; files: Map<string, string> };

export const NOTHING_ACCEPTED: Accepted = { findings: new Set(), files: new Map() };

/** `file` is what messages call it. */
export function parseAccepted(bytes: Buffer, file = ACCEPTED_FILE): Result<Accepted> {
  const parsed = parseStored(bytes, {
    file,
    versionField: "version",
    version: 1,
    schema: AcceptedFile,
    code: "settings-invalid",
    repair:
      'Write it as {"version": 1, "findings": [{"id": "…", "reason": "…"}], "files": [{"sha256": "…", "reason": "…"}]}.',
  });
  if (!parsed.ok) return parsed;
  const { findings = [], files = [] } = parsed.value;
  return ok({
    findings: new Set(findings.map(({ id }) => id)),
    files: new Map(files.map(({ sha256, reason }) => [sha256, reason])),
  });
}

export function acceptedIn(folder: string): Result<Accepted> {
  const file = join(folder, ACCEPTED_FILE);
  if (kindAt(file) === "absent") return ok(NOTHING_ACCEPTED);
  const bytes = readBytes(file, ACCEPTED_BYTES, ACCEPTED_FILE);
  return bytes.ok ? parseAccepted(bytes.value) : bytes;
}

export const withAcceptedFindings = (result: SnapshotResult, { findings }: Accepted): SnapshotResult => ({
  ...result,
  findings: result.findings.filter(({ id }) => !findings.has(id)),
  suppressed: result.findings.filter(({ id }) => findings.has(id)),
});

/** An accepted file is still a failure, so it is listed as unread everywhere, but one that was chosen. */
export function withAcceptedFiles(skill: FoundSkill, { files }: Accepted): FoundSkill {
  const byReason = groupBy(skill.failures, ({ sha256 }) => (sha256 === undefined ? undefined : files.get(sha256)));
  const failures = [...byReason].flatMap(([reason, alike]) => {
    if (reason === undefined) return alike;
    const message = `Not read: ${alike.map(({ file }) => file).join(", ")}. Accepted in ${ACCEPTED_FILE}: ${reason}`;
    return [failure("accepted-unread", message, "Any other content will need to be accepted again.")];
  });
  return { ...skill, failures };
}

/** The files that an entry under `files` would accept. */
export const acceptableFiles = ({ observations }: Collection): UnreadFile[] =>
  observations.flatMap(({ name: skill, failures }) =>
    failures.flatMap(({ code, file: path, sha256 }) =>
      path && sha256 && !isByChoice({ code }) ? [{ skill, path, sha256 }] : [],
    ),
  );
