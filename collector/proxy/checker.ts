// Everything that the proxy asks or tells the worker. It is all redacted here.

import { hash } from "node:crypto";
import { byteLength, isNestedDeeperThan } from "../../shared/data/json.ts";
import { failure, type Result } from "../../shared/failure.ts";
import { LIMITS } from "../../shared/limits.ts";
import type { Definition } from "../../shared/wire/definition.ts";
import type { Grants, ProxyMode } from "../../shared/wire/fleet-profile.ts";
import type { RefusedCall } from "../../shared/wire/refusal.ts";
import { AnalyzeResult, type SnapshotResult } from "../../shared/wire/result.ts";
import type { Collection, Observation } from "../../shared/wire/snapshot.ts";
import type { FoundServer } from "../discovery/types.ts";
import type { Listing } from "../inspect/types.ts";
import { clip } from "../redact/bounds.ts";
import type { Redacted } from "../redact/collection.ts";
import { redactServer, type ServerRedactor } from "../redact/index.ts";
import type { FullSnapshot } from "../send/deliver.ts";
import { reportRefusal } from "../send/refusal.ts";
import { sendSnapshot } from "../send/send.ts";
import { makeSnapshot, type Sender } from "../send/snapshot.ts";
import { blocksStamp } from "../verdicts/blocks.ts";
import { type Forbidden, forbiddenIn, harmfulCode, whyForbidden } from "../verdicts/forbidden.ts";
import { type Recalled, recall, rememberVerdict } from "../verdicts/index.ts";
import { launchTarget } from "../verdicts/launch-target.ts";
import {
  type CodeUpdate,
  isHigh,
  type ServerVerdicts,
  serverVerdictsOf,
  type Verdict,
  verdictKey,
} from "../verdicts/verdict.ts";
import type { Notes } from "./notes.ts";
import type { WorkerLink } from "./worker-link.ts";

/** What a connection has shown, unredacted. */
export type LiveListing = { listing: Omit<Listing, "secrets" | "diagnostics">; afterCalls: number };

/** A verdict for each definition of a sighting. */
export type ListingVerdicts = {
  isBlocked: boolean;
  isFromWorker: boolean;
  codeUpdate?: CodeUpdate;
  verdicts: Map<Definition, Verdict>;
};

/** Asks how a sighting stands now. It is recorded by the first question that arrives, and by no later one. */
export type ListingCheck = (onLateAnswer: () => void) => Promise<ListingVerdicts>;

/** Why a server may not be started or contacted. */
export type Hold = "blocked" | "changed" | "code-changed" | "unchecked" | Forbidden | Forbidden<"finding">;

export type Checker = {
  /** Goes by the launch settings alone, which the first question records. */
  holdOnServer(): Promise<Hold | undefined>;
  /** Differs whenever any command on this machine has heard that a block came or went. */
  blocksStamp(): string;
  /** What the worker last granted the server. */
  grants(): Grants | undefined;
  /** From now on, readings say that this profile of the fleet's is enforced. */
  enforcing(profile: string): void;
  /** Opens a change for a host that was refused. Asked again, it fetches what has been decided since. */
  wish(host: string): Promise<unknown>;
  open(listing: LiveListing): ListingCheck;
  /** Has text that is no definition analysed, and stores none of it. With `remember`, the verdict is cached. */
  screen(value: unknown, remember?: boolean): Promise<Verdict>;
  /** True the first time that any proxy of this server on this machine asks about `topic`. */
  isNews(topic: string): Promise<boolean>;
  alert(call: Pick<RefusedCall, "tool" | "reason" | "fingerprint" | "rule">): void;
  /** Sends a refusal as it is given, so it must be redacted. */
  report(refused: Omit<RefusedCall, "id" | "device" | "at" | "server" | "subject">): Promise<Result<unknown>>;
};

type CheckerOptions = {
  found: FoundServer;
  /** Credentials that the server was given beyond those in its entry. */
  secrets: () => string[];
  redactor: () => ServerRedactor;
  isObserving: boolean;
  mode: ProxyMode;
  worker: WorkerLink;
  sender: Sender;
  notes: Notes;
};

/** An agent that keeps trying a refused call raises one alert in this long. */
const ALERT_EVERY_MS = 60_000;
const ALERTS_REMEMBERED = 100;
const WISH_AGAIN_MS = 2_000;
const ONLY_A_WISH = failure("not-connected", "The proxy reported only a refused connection.", "Run `defwatch scan`.");
/** Levels that the request puts around a screened value. */
const WRAPPING_DEPTH = 1;

export function createChecker({
  found,
  secrets,
  redactor,
  worker,
  sender,
  notes,
  isObserving,
  mode,
}: CheckerOptions): Checker {
  const { client } = worker;

  const launchCollection = redactServer({ found, view: { via: "live", afterCalls: 0 }, runs: { proxy: mode } }, sender);
  const runs = { proxy: mode, enforces: "" };
  const place = launchCollection.observations[0] as Observation;
  const memory = { stateFolder: sender.stateFolder, worker: client.url };
  const recalled = (): Recalled => recall(memory, place);
  const forbiddenHere = (): Forbidden[] => whyForbidden(found, place, sender.machine, memory);
  function isStoppedHere(): boolean {
    const { isBlocked, codeFinding, codeUpdate } = recalled();
    return isBlocked || codeUpdate?.isSuspect || codeFinding !== undefined || forbiddenHere().length > 0;
  }
  const alerted = new Map<string, number>();

  /** An analyser's failure is no verdict, so an earlier one stands. */
  function withCache(fresh: ServerVerdicts | undefined): (key: string) => Verdict {
    let cached: ServerVerdicts | undefined;
    return (key) => {
      const verdict = fresh?.verdicts.get(key);
      if (verdict && verdict.state !== "unchecked") return verdict;
      cached ??= recalled();
      return cached.verdicts.get(key) ?? { state: "unchecked" };
    };
  }

  /** Sends a reading when it is first called, and after that only asks how the same snapshot stands. */
  function senderOf(collection: Redacted<Collection>, spool = true): () => Promise<Result<SnapshotResult>> {
    let snapshot: FullSnapshot | undefined;
    return async () => {
      if (snapshot) return sendSnapshot(client, snapshot, sender, { onProblem: notes.problem });
      const made = await makeSnapshot(collection, sender, notes.problem);
      if (!made.ok) return made;
      snapshot = made.value;
      return sendSnapshot(client, snapshot, sender, { spool, onProblem: notes.problem });
    };
  }

  const launch = place.definitions.find((definition) => definition.kind === "launch");
  const target = launch && launchTarget(launch.body);
  // With the worker down, only a start that is refused is worth a place in the spool.
  const sendLaunch = senderOf(launchCollection, recalled().acceptedTarget !== target);

  async function holdOnServer(): Promise<Hold | undefined> {
    const answer = await worker.promptly(sendLaunch());
    const fresh = answer.ok && answer.value.bans && !answer.value.lacksEarlier ? answer.value : undefined;
    // What this machine cannot tell, such as an image's digest, the worker may know from a scan.
    const [forbidden] = fresh
      ? [...forbiddenHere().filter(({ isCertain }) => isCertain), ...forbiddenIn(fresh)]
      : forbiddenHere();
    if (forbidden) return forbidden;
    const { isBlocked, isKnown, acceptedTarget, verdicts, codeFinding, codeUpdate } = recalled();
    if (isBlocked) return "blocked";
    if (codeFinding !== undefined) return harmfulCode(codeFinding);
    if (codeUpdate?.isSuspect) return "code-changed";
    if (!isKnown) return launch && verdicts.get(verdictKey(launch))?.state === "clear" ? undefined : "unchecked";
    return acceptedTarget === target ? undefined : "changed";
  }

  function open({ listing, afterCalls }: LiveListing): ListingCheck {
    const view = { via: "live", afterCalls } as const;
    const collection = redactServer(
      { found, listing: { ...listing, diagnostics: [], secrets: secrets() }, view, runs },
      sender,
    );
    const sent = collection.observations[0] as Observation;
    const sentKeys = new Set(sent.definitions.map(verdictKey));
    const { definition: redact } = redactor();
    const keys = listing.definitions.map((definition) => [definition, verdictKey(redact(definition))] as const);
    const send = senderOf(collection);
    let hasReportedAnalysis = false;

    return async (onLateAnswer) => {
      const sending = send();
      const answer = await worker.promptly(sending);
      if (!answer.ok) void sending.then((late) => late.ok && onLateAnswer());
      const fresh = answer.ok && !answer.value.lacksEarlier ? serverVerdictsOf(sent, answer.value, 0) : undefined;
      const [failed] = answer.ok ? answer.value.failures : [];
      if (failed && !hasReportedAnalysis) notes.problem(failed);
      hasReportedAnalysis ||= failed !== undefined;

      const verdictOf = withCache(fresh);
      return {
        isFromWorker: fresh !== undefined && !failed,
        isBlocked: fresh ? fresh.isBlocked : isStoppedHere(),
        codeUpdate: (fresh ?? recalled()).codeUpdate,
        verdicts: new Map(keys.map(([raw, key]) => [raw, sentKeys.has(key) ? verdictOf(key) : { state: "too-large" }])),
      };
    };
  }

  const wishes = new Map<string, { send: () => Promise<unknown>; askedAt: number }>();

  async function wish(host: string): Promise<unknown> {
    const earlier = wishes.get(host);
    if (earlier && performance.now() - earlier.askedAt < WISH_AGAIN_MS) return;
    const definitions: Definition[] = [{ kind: "connection", body: { host } }];
    const listing: Listing = {
      status: "partial",
      definitions,
      complete: [],
      failures: [ONLY_A_WISH],
      capabilities: [],
      diagnostics: [],
      secrets: secrets(),
    };
    const send = earlier?.send ?? senderOf(redactServer({ found, listing, view: { via: "live" }, runs }, sender));
    wishes.set(host, { send, askedAt: performance.now() });
    return send();
  }

  async function screen(value: unknown, remember = false): Promise<Verdict> {
    if (isNestedDeeperThan(value, LIMITS.jsonDepth - WRAPPING_DEPTH)) return { state: "too-large" };
    // Of the kinds that analysis takes, a prompt is the one that is plain text for the model.
    const definition = redactor().definition({ kind: "prompt", body: { name: "message", value } });
    if (byteLength(JSON.stringify(definition)) > LIMITS.definitionBytes) return { state: "too-large" };
    const request = { servers: [{ name: place.name, prompts: [definition.body] }] };
    const answer = await worker.promptly(client.post("/v1/analyze", AnalyzeResult, request));

    const rule = answer.ok ? answer.value.findings.find(isHigh)?.rule : undefined;
    const isAnalysed = answer.ok && answer.value.failures.length === 0;
    const verdict: Verdict = rule ? { state: "finding", rule } : { state: isAnalysed ? "clear" : "unchecked" };
    if (!remember) return verdict;
    const key = verdictKey(definition);
    if (verdict.state === "unchecked") return withCache(undefined)(key);
    await rememberVerdict(memory, place, key, verdict);
    return verdict;
  }

  const report: Checker["report"] = (refused) =>
    reportRefusal(client, { ...refused, server: place.name, subject: recalled().subject }, sender, notes.problem);

  let lastTopic: string | undefined;

  async function isNews(topic: string): Promise<boolean> {
    if (topic === lastTopic) return false;
    lastTopic = topic;
    const key = `told ${hash("sha256", topic)}`;
    if (recalled().verdicts.has(key)) return false;
    await rememberVerdict(memory, place, key, { state: "clear" });
    return true;
  }

  return {
    holdOnServer,
    grants: () => recalled().grants,
    enforcing(profile) {
      runs.enforces = profile;
    },
    wish,
    isNews,
    blocksStamp: () => blocksStamp(memory),
    open,
    screen,
    report,
    alert(call) {
      const key = `${call.reason} ${call.tool}`;
      if (performance.now() - (alerted.get(key) ?? Number.NEGATIVE_INFINITY) < ALERT_EVERY_MS) return;
      if (alerted.size >= ALERTS_REMEMBERED) alerted.clear();
      alerted.set(key, performance.now());
      const reason = isObserving ? `observed-${call.reason}` : call.reason;
      void worker.promptly(report({ ...call, reason, tool: clip(redactor().text(call.tool), LIMITS.nameLength) }));
    },
  };
}
