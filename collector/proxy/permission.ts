// Asks the user, through the agent, whether one call may go ahead.
import { createHash, randomUUID } from "node:crypto";
import { canonicalJson, type JsonObject } from "../../shared/data/json.ts";
import { fieldOf, objectAt } from "../../shared/data/json-fields.ts";
import { visible } from "../../shared/text/visible.ts";
import type { Reply } from "../inspect/jsonrpc.ts";
import type { Agent } from "./agent.ts";
import { isModern, type Request } from "./messages.ts";

export type Permission =
  | { outcome: "granted"; request: Request }
  /** Revision 2026-07-28 asks by answering, and the agent then sends the call again. */
  | { outcome: "asking"; reply: Reply }
  | { outcome: "declined" | "cannot-ask" };

export type Permissions = {
  seek(request: Request, capabilities: JsonObject, signal: AbortSignal): Promise<Permission>;
  /** A server may answer a granted call with questions of its own. The call that answers them is the same call. */
  follow(request: Request, reply: Reply): void;
};

const QUESTION = "defwatch";
const SHOWN_LENGTH = { name: 100, arguments: 600 };
const OPEN_QUESTIONS = 100;

const shown = (text: string, length: number): string =>
  visible(text.length > length ? `${text.slice(0, length)}… (${text.length - length} more characters)` : text);

function question(server: string, params: JsonObject): JsonObject {
  const tool = shown(String(params.name), SHOWN_LENGTH.name);
  const given = shown(JSON.stringify(params.arguments ?? {}), SHOWN_LENGTH.arguments);
  return {
    message: `defwatch: allow this call to ${tool} of ${visible(server)}?\n${given}`,
    // Some agents accept a form with no fields by themselves.
    requestedSchema: {
      type: "object",
      properties: { allow: { type: "boolean", title: "Allow this call" } },
      required: ["allow"],
    },
  };
}

const isYes = (answer: unknown): boolean =>
  fieldOf(answer, "action") === "accept" && fieldOf(answer, "content", "allow") === true;

function canShowForms(capabilities: JsonObject): boolean {
  const modes = objectAt(capabilities, "elicitation");
  return "elicitation" in capabilities && ("form" in modes || !("url" in modes));
}

/** Binds an answer to the call that it was given for. */
const keyOf = (params: unknown, state: unknown): string =>
  createHash("sha256")
    .update(canonicalJson([fieldOf(params, "name"), fieldOf(params, "arguments"), state]))
    .digest("hex");

export function createPermissions(agent: Agent, server: string): Permissions {
  const expected = new Map<string, { own?: JsonObject }>();

  function expect(key: string, own?: JsonObject): void {
    expected.set(key, { own });
    for (const oldest of expected.keys()) if (expected.size > OPEN_QUESTIONS) expected.delete(oldest);
  }

  function seekByAnswering(request: Request): Permission {
    const { inputResponses, requestState, ...params } = objectAt(request.params);
    const key = keyOf(params, requestState);
    const earlier = expected.get(key);
    expected.delete(key);
    if (earlier && !earlier.own) return { outcome: "granted", request };
    if (earlier) {
      if (!isYes(fieldOf(inputResponses, QUESTION))) return { outcome: "declined" };
      return { outcome: "granted", request: { ...request, params: { ...params, ...earlier.own } } };
    }
    const state = randomUUID();
    expect(keyOf(params, state), { inputResponses, requestState });
    const inputRequests = { [QUESTION]: { method: "elicitation/create", params: question(server, params) } };
    return {
      outcome: "asking",
      reply: { result: { resultType: "input_required", inputRequests, requestState: state } },
    };
  }

  return {
    async seek(request, capabilities, signal) {
      if (!canShowForms(capabilities)) return { outcome: "cannot-ask" };
      if (isModern(request)) return seekByAnswering(request);
      const reply = await agent.ask("elicitation/create", question(server, objectAt(request.params)), signal);
      return isYes(reply?.result) ? { outcome: "granted", request } : { outcome: "declined" };
    },
    follow({ params }, { result }) {
      const state = fieldOf(result, "requestState");
      // Without a state, the next call with these arguments could not be told from a new one.
      if (fieldOf(result, "resultType") === "input_required" && typeof state === "string") expect(keyOf(params, state));
    },
  };
}
