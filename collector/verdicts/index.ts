// What a worker last told this machine of each server, for when it cannot be asked. Every answer to a snapshot is
// remembered here, whichever command asked. Recalling reads two small files, and needs no worker and no lock.

import { hash } from "node:crypto";
import { join } from "node:path";
import * as z from "zod";
import type { Result } from "../../shared/failure.ts";
import { hasPart } from "../../shared/kinds.ts";
import { LIMITS } from "../../shared/limits.ts";
import { Advisory } from "../../shared/wire/advisory.ts";
import { Grants } from "../../shared/wire/fleet-profile.ts";
import type { SnapshotResult } from "../../shared/wire/result.ts";
import type { Observation, Place } from "../../shared/wire/snapshot.ts";
import { blocksIn, blocksOn, blocksStamp, type Memory, rememberBlocks } from "./blocks.ts";
import { recallFile, updateFile } from "./file.ts";
import { launchTarget } from "./launch-target.ts";
import { CodeUpdate, isInCode, type ServerVerdicts, serverVerdictsOf, Verdict } from "./verdict.ts";

const Stored = z.object({
  version: z.literal(1),
  /** As of the last answer. It counts only while the machine's list of blocks knows nothing of the subject. */
  isBlocked: z.boolean(),
  subject: z.string().optional(),
  /** Those that a block of the whole server may name. Absent in a file of the first release. */
  fingerprints: z.array(z.string()).optional(),
  /** The `launchTarget` of the last launch settings that had no open change. */
  acceptedTarget: z.string().optional(),
  /** As the last answer listed it for this server. */
  malware: z.array(Advisory).optional(),
  /** The rule of a high finding in its code. */
  codeFinding: z.string().optional(),
  codeUpdate: CodeUpdate.optional(),
  grants: Grants.optional(),
  /** Least recently confirmed first. */
  verdicts: z.array(z.tuple([z.string(), Verdict])),
});
type Stored = z.infer<typeof Stored>;

const NOTHING: Stored = { version: 1, isBlocked: false, fingerprints: [], verdicts: [] };
const KEPT_VERDICTS = 2 * LIMITS.definitionsPerInstallation;

/** `place` is as it was sent. */
function fileOf({ stateFolder, worker }: Memory, { user, source, project, name }: Place): string {
  const identity = JSON.stringify([worker, user, source, project ?? "", name]);
  return join(stateFolder, "verdicts", `${hash("sha256", identity).slice(0, 32)}.json`);
}

/** `isKnown` is false if nothing was ever heard of the server, or what was heard is lost. */
export type Recalled = ServerVerdicts & {
  isKnown: boolean;
  acceptedTarget?: string;
  malware?: Advisory[];
  codeFinding?: string;
  grants?: Grants;
};

/** With the blocks that are in force now. A file that is missing or damaged vouches for nothing. */
export function recall(memory: Memory, place: Place): Recalled {
  const stored = recallFile(fileOf(memory, place), Stored) ?? NOTHING;
  const { subject, fingerprints = [], acceptedTarget, grants, malware, codeFinding, codeUpdate } = stored;
  const blocks = blocksOn(memory, subject ?? "");
  const isBlocked = blocks.covers(fingerprints) || (!blocks.isComplete && stored.isBlocked);
  if (stored === NOTHING || !blocks.isComplete) {
    // The first release kept no list of blocks, so its verdicts stand until there is one.
    const isUpgrading = stored.fingerprints === undefined && blocksStamp(memory) === "";
    return { isKnown: false, isBlocked, subject, grants, verdicts: new Map(isUpgrading ? stored.verdicts : []) };
  }
  const asOfNow = ({ unblocked, ...verdict }: Verdict): Verdict => ({
    ...verdict,
    ...(verdict.lastApproved && blocks.covers([verdict.lastApproved.fingerprint]) && { lastApproved: null }),
    state: blocks.covers([verdict.fingerprint ?? ""]) ? "blocked" : (unblocked ?? verdict.state),
  });
  const verdicts = new Map(stored.verdicts.map(([key, verdict]) => [key, asOfNow(verdict)]));
  return { isKnown: true, malware, codeFinding, codeUpdate, isBlocked, subject, acceptedTarget, grants, verdicts };
}

/** What the worker could not analyse leaves an earlier verdict standing. */
function withVerdicts(kept: Stored, later: Map<string, Verdict>): Stored {
  const verdicts = new Map(kept.verdicts);
  for (const [key, { isDestructive, ...verdict }] of later) {
    if (verdict.state === "unchecked") continue;
    const earlier = verdicts.get(key);
    const { lastApproved = verdict.state === "changed" ? earlier?.lastApproved : undefined } = verdict;
    const whole = { ...verdict, lastApproved, isDestructive: isDestructive ?? earlier?.isDestructive };
    // Moving each to the end would rewrite the file whenever two commands took turns.
    if (verdicts.size >= KEPT_VERDICTS) verdicts.delete(key);
    verdicts.set(key, Verdict.parse(whole));
  }
  return { ...kept, verdicts: [...verdicts].slice(-KEPT_VERDICTS) };
}

/** For text that is no definition, such as a handshake. */
export const rememberVerdict = (memory: Memory, place: Place, key: string, verdict: Verdict): Promise<Result<void>> =>
  updateFile(fileOf(memory, place), Stored, (kept = NOTHING) => withVerdicts(kept, new Map([[key, verdict]])));

async function rememberServer(memory: Memory, sent: Observation, result: SnapshotResult, index: number): Promise<void> {
  const recorded = result.observations[index];
  if (recorded === undefined) return;
  const { isBlocked, subject, codeUpdate, verdicts } = serverVerdictsOf(sent, result, index);
  const own = ({ installation }: { installation: string }): boolean => installation === recorded.installation;
  const launch = sent.definitions.find((definition) => definition.kind === "launch")?.body;
  const sentLaunch = recorded.items.find(({ kind }) => kind === "launch")?.fingerprint;
  const open = result.changes.filter((change) => own(change) && change.itemKind === "launch" && !change.undone);
  // A late or repeated upload may show settings whose change was closed by going back, and not by an approval.
  const isAccepted = launch !== undefined && open.length === 0 && (recorded.launch ?? sentLaunch) === sentLaunch;
  const target = isAccepted ? launchTarget(launch) : undefined;

  // A block may name the manifest of another view, which the answer does not give.
  const wholly = result.blocked
    .filter((hit) => own(hit) && (hit.itemKind ?? "package") === "package")
    .map(({ decision }) => decision);
  const hits = blocksIn(result).filter(({ decision }) => wholly.includes(decision));
  const itemFingerprints = new Set(recorded.items.map(({ fingerprint }) => fingerprint));
  const manifests = hits.map(({ fingerprint }) => fingerprint).filter((each) => !itemFingerprints.has(each));
  const fingerprints = [recorded.fingerprint, sentLaunch ?? [], manifests].flat();

  const codeFinding = result.findings.find(
    (each) => each.installation === recorded.installation && isInCode(each),
  )?.rule;

  await updateFile(fileOf(memory, sent), Stored, (kept = NOTHING) => {
    const acceptedTarget = open.some(({ rugPull }) => rugPull) ? undefined : (target ?? kept.acceptedTarget);
    // Only a reading through a proxy is told of grants, and another reading must not lift a profile.
    const { malware, grants = kept.grants } = recorded;
    return Stored.parse(
      withVerdicts(
        { ...kept, malware, codeFinding, codeUpdate, grants, isBlocked, subject, fingerprints, acceptedTarget },
        verdicts,
      ),
    );
  });
}

/** `sent` are a snapshot's observations. What cannot be written is not left out of date, so a failure is only to be reported. */
export async function rememberAnswer(
  memory: Memory,
  sent: Observation[],
  result: SnapshotResult,
): Promise<Result<void>> {
  // A worker that has lost its history takes anything for a baseline, and knows of no earlier block.
  const isTrusted = !result.lacksEarlier;
  const blocks = await rememberBlocks(memory, result, isTrusted);
  for (const [index, observation] of sent.entries()) {
    if (isTrusted && hasPart(observation.kind, "launch")) await rememberServer(memory, observation, result, index);
  }
  return blocks;
}
