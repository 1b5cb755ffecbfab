// Everything that the proxy asks or tells the worker. It is all redacted here.
import { randomUUID } from "node:crypto";
import type { Definition } from "../../shared/definition.ts";
import type { Result } from "../../shared/failure.ts";
import { byteLength, isNestedDeeperThan } from "../../shared/json.ts";
import { LIMITS } from "../../shared/limits.ts";
import type { RefusedCall } from "../../shared/refusal.ts";
import { AnalyzeResult, type SnapshotResult } from "../../shared/result.ts";
import type { Observation } from "../../shared/snapshot.ts";
import type { FoundServer } from "../discovery/types.ts";
import type { Listing } from "../inspect/types.ts";
import { clip } from "../redact/bounds.ts";
import { redactReading, type ServerOutcome, type ServerRedactor } from "../redact/index.ts";
import type { FullSnapshot } from "../send/deliver.ts";
import { sendReading, sendRefusal, sendSnapshot } from "../send/send.ts";
import { makeSnapshot, type Sender } from "../send/snapshot.ts";
import { deviceId } from "../state/sequence.ts";
import type { Notes } from "./notes.ts";
import { openVerdictCache, verdictFile } from "./verdict-cache.ts";
import { isHigh, type Judgement, judgementOf, type Verdict, verdictKey } from "./verdicts.ts";
import type { WorkerLink } from "./worker-link.ts";

/** What a connection has shown, unredacted. */
export type Sighting = { listing: Omit<Listing, "secrets" | "diagnostics">; afterCalls: number };

/** A verdict for each definition of a sighting. */
export type Standing = { isBlocked: boolean; isFromWorker: boolean; verdicts: Map<Definition, Verdict> };

/** Asks how a sighting stands now. It is recorded by the first question that arrives, and by no later one. */
export type Case = (onLateAnswer: () => void) => Promise<Standing>;

export type Judge = {
  /** Whether the server is blocked, going by its launch settings alone. */
  isBlocked(): Promise<boolean>;
  open(sighting: Sighting): Case;
  /** Has text that is no definition analysed, and stores none of it. With `remember`, the verdict is cached. */
  screen(value: unknown, remember?: boolean): Promise<Verdict>;
  alert(call: Pick<RefusedCall, "tool" | "reason" | "fingerprint" | "rule">): void;
};

export type JudgeOptions = {
  found: FoundServer;
  /** Credentials that the server was given beyond those in its entry. */
  secrets: () => string[];
  redactor: () => ServerRedactor;
  isObserving: boolean;
  worker: WorkerLink;
  sender: Sender;
  notes: Notes;
};

/** An agent that keeps trying a refused call raises one alert in this long. */
const ALERT_EVERY_MS = 60_000;
const ALERTS_REMEMBERED = 100;
/** Levels that the request puts around a screened value. */
const WRAPPING_DEPTH = 1;

export function createJudge({ found, secrets, redactor, worker, sender, notes, isObserving }: JudgeOptions): Judge {
  const { client } = worker;
  const read = (server: ServerOutcome) =>
    redactReading({ servers: [server], skills: [], sources: [], failures: [] }, sender.machine);
  const place = read({ found }).observations[0] as Observation;
  const cache = openVerdictCache(verdictFile(sender.stateFolder, client.url, place), notes.problem);
  const alerted = new Map<string, number>();

  /** An analyser's failure is no verdict, so an earlier one stands. */
  function withCache(fresh: Judgement | undefined): (key: string) => Verdict {
    let cached: Judgement | undefined;
    return (key) => {
      const verdict = fresh?.verdicts.get(key);
      if (verdict && verdict.state !== "unchecked") return verdict;
      cached ??= cache.recall();
      return cached.verdicts.get(key) ?? { state: "unchecked" };
    };
  }

  async function isBlocked(): Promise<boolean> {
    const reading = read({ found, view: { via: "live", afterCalls: 0 } });
    const answer = await worker.promptly(sendReading(client, reading, sender, { onProblem: notes.problem }));
    if (!answer.ok) return cache.recall().isBlocked;
    const fresh = judgementOf(place, answer.value, 0);
    await cache.keep(fresh);
    return fresh.isBlocked;
  }

  function open({ listing, afterCalls }: Sighting): Case {
    const view = { via: "live", afterCalls } as const;
    const reading = read({ found, listing: { ...listing, diagnostics: [], secrets: secrets() }, view });
    const sent = reading.observations[0] as Observation;
    const sentKeys = new Set(sent.definitions.map(verdictKey));
    const { definition: redact } = redactor();
    const keys = listing.definitions.map((definition) => [definition, verdictKey(redact(definition))] as const);
    let snapshot: FullSnapshot | undefined;
    let hasReportedAnalysis = false;

    async function send(): Promise<Result<SnapshotResult>> {
      if (snapshot) return sendSnapshot(client, snapshot, sender, { onProblem: notes.problem });
      const made = await makeSnapshot(reading, sender);
      if (!made.ok) return made;
      snapshot = made.value;
      return sendSnapshot(client, snapshot, sender, { spool: true, onProblem: notes.problem });
    }

    return async (onLateAnswer) => {
      const sending = send();
      const answer = await worker.promptly(sending);
      if (!answer.ok) void sending.then((late) => late.ok && onLateAnswer());
      const fresh = answer.ok ? judgementOf(sent, answer.value, 0) : undefined;
      if (fresh) await cache.keep(fresh);
      const [failed] = answer.ok ? answer.value.failures : [];
      if (failed && !hasReportedAnalysis) notes.problem(failed);
      hasReportedAnalysis ||= failed !== undefined;

      const verdictOf = withCache(fresh);
      return {
        isFromWorker: answer.ok && !failed,
        isBlocked: (fresh ?? cache.recall()).isBlocked,
        verdicts: new Map(keys.map(([raw, key]) => [raw, sentKeys.has(key) ? verdictOf(key) : { state: "too-large" }])),
      };
    };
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
    await cache.keep({ verdicts: new Map([[key, verdict]]) });
    return verdict;
  }

  async function sendAlert(call: Parameters<Judge["alert"]>[0]): Promise<Result<unknown>> {
    const { hostname } = sender.machine;
    const id = await deviceId(sender.stateFolder, hostname);
    if (!id.ok) return id;
    const refused: RefusedCall = {
      ...call,
      ...(isObserving && { reason: `observed-${call.reason}` }),
      id: randomUUID(),
      device: { id: id.value, hostname },
      at: new Date().toISOString(),
      server: place.name,
      subject: cache.recall().subject,
      tool: clip(redactor().text(call.tool), LIMITS.nameLength),
    };
    return sendRefusal(client, refused, sender, { spool: true, onProblem: notes.problem });
  }

  return {
    isBlocked,
    open,
    screen,
    alert(call) {
      const key = `${call.reason} ${call.tool}`;
      if (performance.now() - (alerted.get(key) ?? Number.NEGATIVE_INFINITY) < ALERT_EVERY_MS) return;
      if (alerted.size >= ALERTS_REMEMBERED) alerted.clear();
      alerted.set(key, performance.now());
      void worker.promptly(sendAlert(call));
    },
  };
}
