// A sleeper can also turn what `prompts/get` answers. As in the proxy, only a result with a high finding is kept.

import { canonicalJson, isNestedDeeperThan } from "../../shared/data/json.ts";
import { fieldOf } from "../../shared/data/json-fields.ts";
import { type Failure, failure } from "../../shared/failure.ts";
import { LIMITS } from "../../shared/limits.ts";
import type { Definition } from "../../shared/wire/definition.ts";
import { AnalyzeResult } from "../../shared/wire/result.ts";
import type { Session } from "../inspect/session.ts";
import type { ServerRedactor } from "../redact/index.ts";
import type { WorkerClient } from "../send/client.ts";
import { isHigh } from "../verdicts/verdict.ts";

type PromptResults = { definitions: Definition[]; failures: Failure[] };

const MOST_PROMPTS = 50;
/** Levels that a definition and a request put around a result. */
const WRAPPING_DEPTH = 2;

const unchecked = (why: string): Failure =>
  failure("listing-failed", `The result of a prompt was not checked: ${why}.`, "Check it through `defwatch proxy`.");

/** Nothing is made up for a prompt's arguments, so one that requires any is not asked for. */
function needsNothing({ kind, body }: Definition): boolean {
  const wanted = [fieldOf(body, "arguments") ?? []].flat();
  return kind === "prompt" && !wanted.some((each) => fieldOf(each, "required") === true);
}

export async function getPrompts(session: Session, listed: Definition[]): Promise<PromptResults> {
  const names = listed.filter(needsNothing).map(({ body }) => fieldOf(body, "name"));
  const got: PromptResults = { definitions: [], failures: [] };
  if (names.length > MOST_PROMPTS) got.failures.push(unchecked(`only the first ${MOST_PROMPTS} are asked for`));
  for (const name of names.filter((each) => typeof each === "string").slice(0, MOST_PROMPTS)) {
    const reply = await session.request("prompts/get", { name });
    if (!reply.ok) return { ...got, failures: [reply.failure] };
    // An agent shows an error's text to the model too.
    const result = reply.value.error ?? reply.value.result ?? null;
    if (isNestedDeeperThan(result, LIMITS.jsonDepth - WRAPPING_DEPTH)) got.failures = [unchecked("it is too deep")];
    else got.definitions.push({ kind: "promptResult", body: { name, result } });
  }
  return got;
}

/** Keeps the results that have a high finding. Each text is analysed once, without history. */
export function createScreen(client: WorkerClient, redactor: ServerRedactor) {
  const flagged = new Map<string, boolean>();
  return async ({ definitions, failures }: PromptResults): Promise<PromptResults> => {
    const kept: Definition[] = [];
    for (const definition of definitions) {
      const key = canonicalJson(definition);
      if (!flagged.has(key)) {
        const servers = [{ name: "probe", prompts: [redactor.definition(definition).body] }];
        const answer = await client.post("/v1/analyze", AnalyzeResult, { servers });
        const problem = answer.ok ? answer.value.failures[0] : answer.failure;
        if (problem) return { definitions: kept, failures: [...failures, problem] };
        flagged.set(key, answer.ok && answer.value.findings.some(isHigh));
      }
      if (flagged.get(key)) kept.push(definition);
    }
    return { definitions: kept, failures };
  };
}
