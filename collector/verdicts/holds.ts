// Keeps what the worker last held against each server and skill, for the hook that an agent runs before a call.

import { posix } from "node:path";
import { groupBy, uniqueBy } from "../../shared/data/collections.ts";
import type { Result } from "../../shared/failure.ts";
import { LIMITS } from "../../shared/limits.ts";
import { bannedBy, isWebUrl } from "../../shared/packages/bans.ts";
import { MALWARE_RISK } from "../../shared/wire/advisory.ts";
import { type Decision, type DecisionTarget, holdsAt } from "../../shared/wire/decision.ts";
import type { Block, RecordedObservation, SnapshotResult } from "../../shared/wire/result.ts";
import { type Collection, NO_AGENT, type Observation } from "../../shared/wire/snapshot.ts";
import type { Memory } from "./blocks.ts";
import { CALLED_KINDS, type Callable, Hold, Holds } from "./callable.ts";
import { recallFile, updateFile } from "./file.ts";
import { holdsFile, keyOf } from "./holds-file.ts";
import { recall } from "./index.ts";
import { launchTarget } from "./launch-target.ts";
import { isHigh, isInCode, isSuspectCode } from "./verdict.ts";

const NOTHING: Holds = { version: 1, isWhole: false, callables: [] };
const KEPT = 4 * LIMITS.installationsPerSnapshot;
const DECLARED_NAME = /^\uFEFF?---\r?\n(?:.*\r?\n){0,40}?name:[ \t]*["']?([^\s"']{1,200})/;

export const recallHolds = (memory: Memory): Holds => recallFile(holdsFile(memory), Holds) ?? NOTHING;

const identityOf = ({ kind, user, source, project, name }: Observation | Callable): string =>
  JSON.stringify([kind, user, source, project, name]);

function aliasesOf({ kind, name, definitions }: Observation): string[] {
  if (kind === "server") return [];
  const files = definitions.flatMap((each) => (each.kind === "file" ? each.body : []));
  const main = kind === "skill" ? files.find(({ path }) => /^skill\.md$/i.test(path)) : files[0];
  const own = kind === "skill" ? posix.basename(name) : posix.basename(name).replace(/(?:\.agent|\.prompt)?\.\w+$/, "");
  return [...new Set([own, DECLARED_NAME.exec(main?.text ?? "")?.[1] ?? own])];
}

/** The parts of an answer that are about one installation. */
type Said = Pick<SnapshotResult, "blocked" | "findings" | "changes">;

/**
 * A server is held for what the proxy would withhold. Files are held for a block or a high finding, but not for a
 * change, since the agent itself is often their editor.
 */
function holdsIn(
  { blocked, findings, changes }: Said,
  isServer: boolean,
  blocks: Pick<Block, "decision" | "expiresAt">[],
): Hold[] {
  const about = (itemKind: string | undefined, item: string | undefined, hold: Hold): Hold[] => {
    if (!isServer || itemKind === undefined || itemKind === "launch" || itemKind === "package") return [hold];
    return itemKind === "tool" ? [{ ...hold, tool: item }] : [];
  };
  const expiryOf = (id: string): string | undefined => blocks.find(({ decision }) => decision === id)?.expiresAt;
  const open = changes.filter(({ state, after, undone }) => isServer && state === "open" && after !== null && !undone);
  return [
    ...blocked.flatMap(({ itemKind, item, decision }) =>
      about(itemKind, item, { state: "blocked", decision, expiresAt: expiryOf(decision) }),
    ),
    ...findings
      .filter(
        (each) =>
          isHigh(each) && (!isServer || each.itemKind === "tool" || each.risk === MALWARE_RISK || isInCode(each)),
      )
      .flatMap(({ itemKind, item, fingerprint, rule }) =>
        about(itemKind, item, { state: "finding", fingerprint, rule }),
      ),
    ...open
      .filter((each) =>
        each.itemKind === "package" ? isSuspectCode(each) : each.itemKind !== "launch" || each.rugPull,
      )
      .flatMap(({ itemKind, item, after, review }) =>
        about(itemKind, item, { state: "changed", fingerprint: after ?? undefined, review }),
      ),
  ];
}

/** The proxy would not start a server whose program, package or host was swapped. */
function swapOf(memory: Memory, sent: Observation, { changes }: Said): Hold[] {
  const launch = sent.definitions.find((definition) => definition.kind === "launch")?.body;
  const change = changes.find(({ itemKind, state, undone }) => itemKind === "launch" && state === "open" && !undone);
  if (!launch || !change || recall(memory, sent).acceptedTarget === launchTarget(launch)) return [];
  return [{ state: "changed", fingerprint: change.after ?? undefined, review: change.review }];
}

function callableOf(sent: Observation, recorded: RecordedObservation, holds: Hold[], earlier?: Callable): Callable {
  const { kind, name, user, source, project, agent, agents, plugin, path, complete, definitions } = sent;
  const launch = definitions.find((definition) => definition.kind === "launch")?.body;
  const listed = recorded.items.flatMap((item) =>
    item.kind === "tool" ? [[item.name, item.fingerprint] as const] : [],
  );
  // A scan that starts no server says nothing new about its tools.
  const tools = new Map([...(complete.includes("tool") ? [] : (earlier?.tools ?? [])), ...listed]);
  return {
    kind: kind as Callable["kind"],
    name,
    user,
    source,
    project,
    agents: [...new Set([agent, ...agents])],
    plugin: plugin?.name,
    aliases: aliasesOf(sent),
    path,
    target: launch && keyOf(launch.url ?? [launch.command, ...(launch.args ?? [])].join(" ")),
    subject: keyOf(recorded.subject),
    fingerprints: [recorded.fingerprint, recorded.launch ?? []].flat(),
    tools: [...tools],
    holds,
  };
}

function withBlocks(callables: Callable[], blocks: Block[]): Callable[] {
  const bySubject = groupBy(blocks, ({ subject }) => subject && keyOf(subject));
  return callables.map((callable) => {
    const { subject, fingerprints, tools, holds } = callable;
    const added = [subject, ""]
      .flatMap((key) => bySubject.get(key) ?? [])
      .flatMap(({ fingerprint, decision, expiresAt }): Hold[] => {
        const hold = { state: "blocked", decision, expiresAt } as const;
        if (fingerprint === "" || fingerprints.includes(fingerprint)) return [hold];
        return tools.flatMap(([tool, own]) => (own === fingerprint ? [{ ...hold, tool }] : []));
      });
    const keyOfHold = ({ state, tool, fingerprint, rule, decision }: Hold): string =>
      JSON.stringify([state, tool, fingerprint, rule, decision]);
    // In the schema's order of members, so that hearing the same again writes nothing.
    return { ...callable, holds: uniqueBy([...holds, ...added], keyOfHold).map((hold) => Hold.parse(hold)) };
  });
}

/** Call it after `rememberAnswer`, which works out whether a launch is accepted. */
export function rememberHolds(
  memory: Memory,
  { observations, sources }: Pick<Collection, "observations" | "sources">,
  result: SnapshotResult,
): Promise<Result<void>> {
  const { blocks = [], bans = [], lacksEarlier } = result;
  const byInstallation = <T extends { installation?: string }>(all: T[]) => groupBy(all, (each) => each.installation);
  const [blocked, findings, changes] = [
    byInstallation(result.blocked),
    byInstallation(result.findings),
    byInstallation(result.changes),
  ];
  const read = new Set(sources.flatMap(({ user, path, complete }) => (complete ? `${user} ${path}` : [])));
  const present = new Set(observations.map(identityOf));
  const isOfMachine = sources.length > 0 && !observations.some(({ scope }) => scope === "target");

  return updateFile(holdsFile(memory), Holds, (kept = NOTHING) => {
    const isGone = (each: Callable): boolean =>
      read.has(`${each.user} ${each.source}`) && !present.has(identityOf(each));
    const callables = new Map(kept.callables.filter((each) => !isGone(each)).map((each) => [identityOf(each), each]));
    for (const [index, sent] of observations.entries()) {
      const recorded = result.observations[index];
      if (!recorded || sent.agent === NO_AGENT || !CALLED_KINDS.some((kind) => kind === sent.kind)) continue;
      const id = recorded.installation;
      const said = { blocked: blocked.get(id) ?? [], findings: findings.get(id) ?? [], changes: changes.get(id) ?? [] };
      const earlier = callables.get(identityOf(sent));
      const isAnalysed = !result.failures.some(
        ({ subject }) => subject.kind === sent.kind && subject.name === sent.name,
      );
      // Silence lifts nothing if the worker has lost its history, or could not analyse.
      const standing = earlier?.holds.filter(({ state }) => lacksEarlier || (state === "finding" && !isAnalysed)) ?? [];
      const holds = [
        ...holdsIn(said, sent.kind === "server", [...blocks, ...bans]),
        ...swapOf(memory, sent, said),
        ...standing,
      ];
      callables.set(identityOf(sent), callableOf(sent, recorded, holds, earlier));
    }
    return {
      ...kept,
      isWhole: kept.isWhole || isOfMachine,
      callables: withBlocks([...callables.values()].slice(-KEPT), blocks),
    };
  });
}

function isLiftedBy(decision: Decision, { subject }: Callable, hold: Hold): boolean {
  if (decision.action === "block") return hold.decision === decision.id;
  function covers(target: DecisionTarget): boolean {
    const isSame = keyOf(target.subject ?? "") === subject && target.fingerprint === hold.fingerprint;
    if (decision.action === "suppress")
      return hold.state === "finding" && isSame && (target.rule ?? hold.rule) === hold.rule;
    return hold.state === "changed" && (target.review ? target.review === hold.review : isSame);
  }
  return holdsAt(decision, new Date()) && decision.targets.some(covers);
}

/** A ban of a whole package or of one URL names a subject. What else it covers is heard of at the next scan. */
function subjectBlockedBy(target: DecisionTarget): string {
  const banned = bannedBy(target);
  return banned && isWebUrl(banned) ? `url:${banned}` : (banned ?? target.subject ?? "");
}

/** For decisions that a command has just made, revoked or listed, which then count from the agent's next call. */
export function applyToHolds(memory: Memory, decisions: Decision[]): Promise<Result<void>> {
  const blocks = decisions.filter((decision) => decision.action === "block" && holdsAt(decision, new Date()));
  const lifting = decisions.filter((decision) => !blocks.includes(decision));
  return updateFile(holdsFile(memory), Holds, (kept = NOTHING) => {
    const callables = kept.callables.map((callable) => ({
      ...callable,
      holds: callable.holds.filter((hold) => !lifting.some((decision) => isLiftedBy(decision, callable, hold))),
    }));
    const added = blocks.flatMap(({ id, targets, expiresAt }) =>
      targets.map((target) => ({
        decision: id,
        subject: subjectBlockedBy(target),
        fingerprint: target.fingerprint ?? "",
        expiresAt,
      })),
    );
    return { ...kept, callables: withBlocks(callables, added) };
  });
}
