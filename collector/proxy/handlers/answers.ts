// What a server says outside its definitions, where a model or an agent's prompt may still come to read it.

import { isNestedDeeperThan, isObject } from "../../../shared/data/json.ts";
import { fieldOf } from "../../../shared/data/json-fields.ts";
import type { Result } from "../../../shared/failure.ts";
import type { Reply, RpcError } from "../../inspect/jsonrpc.ts";
import type { Verdict } from "../../verdicts/verdict.ts";
import type { Guard } from "../guard.ts";
import { type Call, MESSAGE_DEPTH, type Request } from "../messages.ts";
import { ANSWER_WITHHELD, ERROR_WITHHELD, refusal, unanswered } from "../refusals.ts";

/** JSON-RPC's own words, which need no analysis. */
const STANDARD_ERROR = /^(?:parse error|invalid request|method not found|invalid params|internal error)$/i;
const WITH_CONTENT = ["tools/call", "tasks/result", "tasks/get", "resources/read"];
const ONLY_BASE64 = /^[A-Za-z0-9+/=\r\n]*$/;

export const isRevision = (value: unknown): boolean => typeof value === "string" && /^\d{4}-\d\d-\d\d$/.test(value);

const isHandshake = ({ method }: Call): boolean => method === "initialize" || method === "server/discover";

/** The tool or prompt that a request names, or else its method. */
export function targetOf({ method, params }: Call): string {
  const name = fieldOf(params, "name");
  return typeof name === "string" ? name : method;
}

/** Says whether what the server answered may go on, and reports it if it should not. */
function isPassed(guard: Guard, request: Request, what: string, verdict: Verdict): boolean {
  if (verdict.state === "clear") return true;
  guard.notes.withheld(what, verdict);
  if (verdict.state === "finding") {
    guard.checker.alert({ tool: targetOf(request), reason: "injected-text", rule: verdict.rule });
  }
  return guard.isObserving;
}

/** When only observing, nothing waits for a verdict. */
export async function isCleared(guard: Guard, request: Request, what: string, value: unknown): Promise<boolean> {
  const passed = guard.checker
    .screen(value, isHandshake(request))
    .then((verdict) => isPassed(guard, request, what, verdict));
  return guard.isObserving || passed;
}

/** An agent acts on the code, and on the revisions that a refused handshake names. */
function withoutText({ code, data }: RpcError): Reply {
  const [supported, requested] = [fieldOf(data, "supported"), fieldOf(data, "requested")];
  const revisions = Array.isArray(supported) && {
    data: { supported: supported.filter(isRevision), ...(isRevision(requested) && { requested }) },
  };
  return { error: { code, message: ERROR_WITHHELD, ...revisions } };
}

/** Pictures and sound are not text, however they are encoded. */
function withoutMedia(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutMedia);
  if (!isObject(value)) return value;
  const isMedia = /^(?:image|audio|video)\/(?!svg)/.test(String(value.mimeType));
  const isBytes = (key: string, child: unknown): boolean =>
    isMedia && (key === "data" || key === "blob") && typeof child === "string" && ONLY_BASE64.test(child);
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, child]) => (isBytes(key, child) ? [] : [[key, withoutMedia(child)]])),
  );
}

/** Turns what came of a request into what the agent gets. Errors are always checked, and results if asked for. */
export async function checkedReply(guard: Guard, request: Request, outcome: Result<Reply>): Promise<Reply> {
  if (!outcome.ok) {
    if (outcome.failure.code !== "cancelled") guard.notes.problem(outcome.failure);
    return unanswered(outcome.failure);
  }
  const reply = outcome.value;
  const { result, error } = reply;
  if (isNestedDeeperThan(reply, MESSAGE_DEPTH)) {
    guard.notes.withheld(`the answer for ${targetOf(request)}`, { state: "too-large" });
    return refusal(request, ANSWER_WITHHELD);
  }
  if (error) {
    const { message, data } = error;
    const isStandard = data === undefined && STANDARD_ERROR.test(message);
    return isStandard || (await isCleared(guard, request, `the error for ${targetOf(request)}`, { message, data }))
      ? reply
      : withoutText(error);
  }
  if (!guard.checksResults || !WITH_CONTENT.includes(request.method)) return reply;
  return (await isCleared(guard, request, `the result of ${targetOf(request)}`, withoutMedia(result)))
    ? reply
    : refusal(request, ANSWER_WITHHELD);
}
