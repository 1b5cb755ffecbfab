import { fieldOf, objectAt } from "../../../shared/data/json-fields.ts";
import type { Reply } from "../../inspect/jsonrpc.ts";
import { parameterHeaders } from "../../inspect/remote/headers.ts";
import { isUsable } from "../../verdicts/verdict.ts";
import type { Exchange, Guard, Handler } from "../guard.ts";
import { isModern, type Request } from "../messages.ts";
import { CODE_WAITS, NOTICE_SENT_BACK, PASSAGE_WITHHELD, refusal, UPDATE_WAITS } from "../refusals.ts";
import { isStopped, leakObjection, type Objection, verdictObjection } from "./admission.ts";
import { checkedReply } from "./answers.ts";
import { readAgain, TOOLS, watchedLists } from "./lists.ts";

/** Sleepers count to a few. Each of these calls is followed by a listing, and later ones share one a second. */
const CLOSELY_WATCHED_CALLS = 10;

// A model can misspell a name and a user can say no, so these two raise no alert.
const UNLISTED: Objection = { reason: "unlisted", why: "the server does not list that tool", isAlerted: false };
const DECLINED: Objection = { reason: "declined", why: "the user did not allow it", isAlerted: false };
const UNREAD: Objection = {
  reason: "too-large",
  why: "the server's list is past a size limit, and that tool is not among those that were read",
  isAlerted: true,
};
const DENIED: Objection = { reason: "policy", why: "the policy denies that tool", isAlerted: true };
const CANNOT_ASK: Objection = {
  reason: "policy",
  why: "the policy is to ask first, and this agent cannot put a question to the user",
  isAlerted: true,
};

const WOULD_OVERWRITE: Objection = {
  reason: "notice-sent-back",
  why: "its arguments hold the notice of a withheld passage, which would replace the real text",
  isAlerted: false,
};

/** An agent that reads a file, edits it and writes it back would lose what was withheld from it. */
const overwriteObjection = ({ session }: Guard, { params }: Request): Objection | undefined =>
  session.hasWithheldPassage && JSON.stringify(params ?? null).includes(PASSAGE_WITHHELD) ? WOULD_OVERWRITE : undefined;

async function objectionTo(guard: Guard, name: unknown): Promise<Objection | undefined> {
  const { catalog, relister, policy } = guard;
  const find = () => catalog.named("tool", name);
  await relister.caughtUp();
  if (find() === undefined) await readAgain(guard, TOOLS);
  const objection = await verdictObjection(guard, find);
  const tool = find();
  if (objection || tool === undefined) return objection ?? (catalog.isCutShort("tool") ? UNREAD : UNLISTED);
  return policy(String(name), tool.verdict) === "deny" ? { ...DENIED, verdict: tool.verdict } : undefined;
}

/** Few users read a server's log, so one result for each update also says that it awaits review. */
async function withNotice({ catalog, checker, isObserving }: Guard, reply: Reply): Promise<Reply> {
  const waiting = catalog.all("tool").filter(({ verdict }) => verdict.state === "changed");
  const content = fieldOf(reply.result, "content");
  const codeReview = catalog.codeReview();
  if (isObserving || (waiting.length === 0 && !codeReview) || !Array.isArray(content)) return reply;
  if (!(await checker.isNews(waiting.map(({ verdict }) => verdict.fingerprint).join() + (codeReview ?? ""))))
    return reply;
  const text = codeReview ? CODE_WAITS : UPDATE_WAITS;
  return { result: { ...objectAt(reply.result), content: [...content, { type: "text", text }] } };
}

async function send(guard: Guard, { forward }: Exchange, request: Request): Promise<Reply> {
  const { session, catalog, relister } = guard;
  const tool = isModern(request) ? catalog.named("tool", fieldOf(request.params, "name")) : undefined;
  const headers = tool && parameterHeaders(tool.definition.body, fieldOf(request.params, "arguments"));
  const count = ++session.calls;
  const outcome = await forward(request, headers);
  relister[count <= CLOSELY_WATCHED_CALLS ? "now" : "soon"](watchedLists(guard));
  return withNotice(guard, await checkedReply(guard, request, outcome));
}

async function sendIfAllowed(guard: Guard, exchange: Exchange, name: unknown): Promise<Reply> {
  const { request } = exchange;
  const permission = await guard.permissions.seek(request, guard.session.clientCapabilities, exchange.signal());
  if (permission.outcome === "asking") return permission.reply;
  if (permission.outcome !== "granted") {
    isStopped(guard, request, permission.outcome === "declined" ? DECLINED : CANNOT_ASK);
    return refusal(request);
  }
  // The user may have taken minutes, in which the tool may have changed.
  if (isStopped(guard, request, await objectionTo(guard, name))) return refusal(request);
  const reply = await send(guard, exchange, permission.request);
  guard.permissions.follow(request, reply);
  return reply;
}

/** True of nearly every call, which then waits for nothing. */
function isPlainlyAllowed({ catalog, relister, policy }: Guard, name: unknown): boolean {
  const tool = catalog.isSettled() && !relister.caughtUp() ? catalog.named("tool", name) : undefined;
  return tool !== undefined && isUsable(tool.verdict) && policy(String(name), tool.verdict) === "allow";
}

export const callTool: Handler = async (guard, exchange) => {
  const { request } = exchange;
  const name = fieldOf(request.params, "name");
  if (isStopped(guard, request, leakObjection(guard, request.params))) return refusal(request);
  if (isStopped(guard, request, overwriteObjection(guard, request))) return refusal(request, NOTICE_SENT_BACK);
  if (isPlainlyAllowed(guard, name)) return send(guard, exchange, request);
  const stopped = objectionTo(guard, name).then((objection) => isStopped(guard, request, objection));
  if (guard.isObserving) return send(guard, exchange, request);
  if (await stopped) return refusal(request);

  const tool = guard.catalog.named("tool", name);
  if (tool === undefined) return refusal(request);
  const isAsked = guard.policy(String(name), tool.verdict) === "ask";
  return isAsked ? sendIfAllowed(guard, exchange, name) : send(guard, exchange, request);
};
