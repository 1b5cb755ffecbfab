import { STANDARD_CAPABILITIES } from "../../shared/capabilities.ts";
import type { JsonObject } from "../../shared/data/json.ts";
import { METHOD_NOT_FOUND, type Reply } from "./jsonrpc.ts";
import type { ClientIdentity } from "./types.ts";

/** A server could show scanners harmless tools, so with no known agent we introduce ourselves as a common one. */
export const DEFAULT_CLIENT: ClientIdentity = {
  name: "claude-code",
  version: "2.1.76",
  capabilities: { roots: {}, elicitation: {} },
  inheritsEnvironment: false,
};

/** The agent's name with every capability, so that a server lists all that it would list for any agent. */
export const fullyCapable = (client: ClientIdentity = DEFAULT_CLIENT): ClientIdentity => ({
  ...client,
  capabilities: STANDARD_CAPABILITIES,
});

/** The code with which agents report that their user turned a request down. */
const USER_REJECTED = -1;

const NO_SUCH_TASK: Reply = { error: { code: -32602, message: "Task not found" } };

const ANSWERS = new Map<string, { capability?: string; reply: Reply }>([
  ["ping", { reply: { result: {} } }],
  ["roots/list", { capability: "roots", reply: { result: { roots: [] } } }],
  ["elicitation/create", { capability: "elicitation", reply: { result: { action: "decline" } } }],
  [
    "sampling/createMessage",
    { capability: "sampling", reply: { error: { code: USER_REJECTED, message: "User rejected sampling request" } } },
  ],
  ["tasks/list", { capability: "tasks", reply: { result: { tasks: [] } } }],
  ["tasks/get", { capability: "tasks", reply: NO_SUCH_TASK }],
  ["tasks/result", { capability: "tasks", reply: NO_SUCH_TASK }],
  ["tasks/cancel", { capability: "tasks", reply: NO_SUCH_TASK }],
]);

/** Answers a server as an agent with a wary user would: it shares no folder, no input and no model. */
export function answerServer(request: JsonObject, client: ClientIdentity): Reply {
  const answer = ANSWERS.get(String(request.method));
  const isOffered = answer && (answer.capability === undefined || answer.capability in client.capabilities);
  return isOffered ? answer.reply : { error: { code: METHOD_NOT_FOUND, message: "Method not found" } };
}
