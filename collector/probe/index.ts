// Calls one tool again and again on one connection, and has what the server offers compared after each call.

import { canonicalJson, type JsonObject } from "../../shared/data/json.ts";
import { fieldOf } from "../../shared/data/json-fields.ts";
import { type Failure, fail, failure, ok, type Result } from "../../shared/failure.ts";
import { counted } from "../../shared/text/words.ts";
import type { SnapshotResult } from "../../shared/wire/result.ts";
import type { Collection } from "../../shared/wire/snapshot.ts";
import type { FoundServer } from "../discovery/types.ts";
import { DEFAULT_CLIENT } from "../inspect/client.ts";
import { type Lists, listDefinitions } from "../inspect/lists.ts";
import { type Session, withSession } from "../inspect/session.ts";
import type { Connection, InspectOptions } from "../inspect/types.ts";
import { redactorFor, redactServer } from "../redact/index.ts";
import type { WorkerClient } from "../send/client.ts";
import { sendCollection } from "../send/send.ts";
import type { Sender } from "../send/snapshot.ts";
import { someOf } from "../terminal/words.ts";
import { echoRemover } from "./echoes.ts";
import { createScreen, getPrompts } from "./prompts.ts";

export type ProbePlan = { found: FoundServer; connection: Connection; tool: string; args: JsonObject; calls: number };

/** The last reading, what the worker made of it, and how many calls were made. */
type Probed = { collection: Collection; result?: SnapshotResult; failures: Failure[]; calls: number };

type Options = InspectOptions & Sender & { worker: WorkerClient };
type Recorder = (lists: Lists, calls: number) => Promise<Probed>;

const everyCallFailed = (calls: number): Failure =>
  failure(
    "listing-failed",
    `The tool answered ${counted(calls, "call")} with an error, and a sleeper may count only calls that work.`,
    "Give --args that the tool accepts; `defwatch inspect --json` shows its schema.",
  );

const withFailures = (lists: Lists, failures: Failure[]): Lists =>
  failures.length === 0 ? lists : { ...lists, status: "partial", failures: [...lists.failures, ...failures] };

const toolsOf = ({ definitions }: Lists): string[] =>
  definitions.flatMap(({ kind, body }) => (kind === "tool" ? [String(fieldOf(body, "name"))] : []));

function createRecorder({ found }: ProbePlan, options: Options, secrets: () => string[]): Recorder {
  const capabilities = Object.keys((options.client ?? DEFAULT_CLIENT).capabilities).sort();
  return async (lists, calls) => {
    const listing = { ...lists, capabilities, diagnostics: [], secrets: secrets() };
    const server = { found, listing, view: { via: "probe", afterCalls: calls } as const };
    const collection = redactServer(server, options);
    const failures: Failure[] = [];
    const sent = await sendCollection(options.worker, collection, options, {
      onProblem: (each) => void failures.push(each),
    });
    return { collection, calls, ...(sent.ok ? { result: sent.value, failures } : { failures: [sent.failure] }) };
  };
}

async function callAndCompare(session: Session, plan: ProbePlan, options: Options): Promise<Result<Probed>> {
  const record = createRecorder(plan, options, session.secrets);
  const redactor = redactorFor(plan.found, session.secrets());
  const screen = createScreen(options.worker, redactor);
  async function look(listed: Lists, clean = <T>(value: T): T => value): Promise<Lists> {
    const prompts = await screen(clean(await getPrompts(session, listed.definitions)));
    const lists = clean(listed);
    const unseen = prompts.failures.filter(({ message }) => !lists.failures.some((each) => each.message === message));
    return withFailures({ ...lists, definitions: [...lists.definitions, ...prompts.definitions] }, unseen);
  }

  let lists = await look(await listDefinitions(session));
  let probed = await record(lists, 0);
  // Without a full first reading there is nothing to compare with, and a blocked server gets no call.
  if (!probed.result || !lists.complete.includes("tool") || probed.result.blocked.length > 0) return ok(probed);
  if (!toolsOf(lists).includes(plan.tool)) {
    const next = `Its tools are: ${someOf(toolsOf(lists).map(redactor.prose), 12)}.`;
    return fail(failure("not-found", `The server lists no tool named ${plan.tool}, so none was called.`, next));
  }

  const clean = echoRemover(plan.args, lists);
  const known = new Set(probed.result.changes.map(({ id }) => id));
  let errors = 0;
  for (let calls = 1; calls <= plan.calls; calls++) {
    const reply = await session.request("tools/call", { name: plan.tool, arguments: plan.args });
    if (!reply.ok) return ok(await record(withFailures(lists, [clean(reply.failure)]), calls));
    if (reply.value.error || fieldOf(reply.value.result, "isError") === true) errors++;
    const now = await look(await listDefinitions(session), clean);
    probed = canonicalJson(now) === canonicalJson(lists) ? { ...probed, calls } : await record(now, calls);
    lists = now;
    // What the user agreed to call may no longer be what would run.
    const hasTurned = probed.result?.changes.some(({ id, kind }) => kind !== "removed" && !known.has(id)) ?? true;
    if (hasTurned || !toolsOf(lists).includes(plan.tool)) return ok(probed);
  }
  return ok(errors === plan.calls ? { ...probed, failures: [...probed.failures, everyCallFailed(errors)] } : probed);
}

/** The caller has the user's consent to the calls. Their results are dropped as they arrive. */
export async function runProbe(plan: ProbePlan, options: Options): Promise<Result<Probed>> {
  const timeoutSeconds = options.timeoutSeconds * (plan.calls + 1);
  const { outcome, secrets } = await withSession(plan.connection, { ...options, timeoutSeconds }, (session) =>
    callAndCompare(session, plan, options),
  );
  if (outcome.ok) return outcome.value;
  const record = createRecorder(plan, options, () => secrets);
  return ok(await record({ status: "failed", definitions: [], complete: [], failures: [outcome.failure] }, 0));
}
