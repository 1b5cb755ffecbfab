// What a worker last said of each server's definitions, for when it cannot be asked. It holds hashes, and no text.
import { createHash } from "node:crypto";
import { join } from "node:path";
import * as z from "zod";
import { type Failure, ok, type Result } from "../../shared/failure.ts";
import { LIMITS } from "../../shared/limits.ts";
import type { SnapshotResult } from "../../shared/result.ts";
import type { Place, Reading } from "../../shared/snapshot.ts";
import type { Redacted } from "../redact/index.ts";
import { readCache, writePrivateFile } from "../state/files.ts";
import { withLock } from "../state/lock.ts";
import { type Judgement, judgementOf, Verdict } from "./verdicts.ts";

const Stored = z.object({
  version: z.literal(1),
  isBlocked: z.boolean(),
  subject: z.string().optional(),
  /** Least recently confirmed first. */
  verdicts: z.array(z.tuple([z.string(), Verdict])),
});

const KEPT_VERDICTS = 2 * LIMITS.definitionsPerInstallation;

/** `place` is as it was sent, and `worker` is the client's URL. */
export function verdictFile(stateFolder: string, worker: string, { user, source, project, name }: Place): string {
  const identity = JSON.stringify([worker, user, source, project ?? "", name]);
  return join(stateFolder, "verdicts", `${createHash("sha256").update(identity).digest("hex").slice(0, 32)}.json`);
}

/** A file that is missing or damaged vouches for nothing. */
function recallJudgement(file: string): Judgement {
  const stored = readCache(file, Stored);
  return { isBlocked: stored?.isBlocked ?? false, subject: stored?.subject, verdicts: new Map(stored?.verdicts) };
}

const textOf = ({ isBlocked, subject, verdicts }: Judgement): string =>
  JSON.stringify({ version: 1, isBlocked, subject, verdicts: [...verdicts].slice(-KEPT_VERDICTS) });

/** What the worker could not analyse leaves an earlier verdict standing. */
function merged(earlier: Judgement, later: Partial<Judgement>): Judgement {
  const verdicts = new Map(earlier.verdicts);
  for (const [key, { isDestructive, ...verdict }] of later.verdicts ?? []) {
    if (verdict.state === "unchecked") continue;
    const whole = { ...verdict, isDestructive: isDestructive ?? verdicts.get(key)?.isDestructive };
    verdicts.delete(key);
    verdicts.set(key, Verdict.parse(whole));
  }
  return { ...earlier, ...later, verdicts };
}

const keepJudgement = (file: string, judgement: Partial<Judgement>): Promise<Result<void>> =>
  withLock(file, () => {
    const kept = recallJudgement(file);
    const text = textOf(merged(kept, judgement));
    return text === textOf(kept) ? ok(undefined) : writePrivateFile(file, text);
  });

export type VerdictCache = { recall(): Judgement; keep(judgement: Partial<Judgement>): Promise<void> };

/** What cannot be written is held in memory, or the next outage would undo a block that this proxy has heard of. */
export function openVerdictCache(file: string, onProblem: (reason: Failure) => void): VerdictCache {
  let unsaved: Judgement | undefined;
  const recall = (): Judgement => unsaved ?? recallJudgement(file);
  return {
    recall,
    async keep(judgement) {
      const kept = await keepJudgement(file, unsaved ? merged(unsaved, judgement) : judgement);
      if (!kept.ok && !unsaved) onProblem(kept.failure);
      unsaved = kept.ok ? undefined : merged(recall(), judgement);
    },
  };
}

/** Fills the cache for every server of a reading that was sent, so that their proxies work without the worker. */
export async function cacheVerdicts(
  stateFolder: string,
  worker: string,
  reading: Redacted<Reading>,
  result: SnapshotResult,
): Promise<Result<void>> {
  for (const [index, sent] of reading.observations.entries()) {
    if (sent.kind !== "server") continue;
    const kept = await keepJudgement(verdictFile(stateFolder, worker, sent), judgementOf(sent, result, index));
    if (!kept.ok) return kept;
  }
  return ok(undefined);
}
