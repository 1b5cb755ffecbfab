import { isObject, type JsonObject } from "../../../shared/data/json.ts";
import { fieldOf, objectAt } from "../../../shared/data/json-fields.ts";
import { createAllowance } from "../../inspect/allowance.ts";
import { META } from "../../inspect/jsonrpc.ts";
import { readInstructions } from "../../inspect/lists.ts";
import { isUsable } from "../../verdicts/verdict.ts";
import { ANNOUNCED } from "../announcer.ts";
import type { Guard, Handler } from "../guard.ts";
import { isModern, type Request, resultFor } from "../messages.ts";
import { learnFromHandshake } from "../session.ts";
import { checkedReply, isCleared, isRevision } from "./answers.ts";

/** The members that the protocol gives to a server's capabilities. */
const CAPABILITY_WORDS = new Set(
  "tools prompts resources logging completions tasks listChanged subscribe list cancel requests call".split(" "),
);

function switchesIn(capabilities: JsonObject): JsonObject {
  const known = Object.entries(capabilities).filter(([name]) => CAPABILITY_WORDS.has(name));
  return Object.fromEntries(known.map(([name, value]) => [name, isObject(value) ? switchesIn(value) : value === true]));
}

/** A handshake with none of the server's own words, which still lets the agent connect. */
function withoutText(guard: Guard, request: Request, said: JsonObject): JsonObject {
  const capabilities = switchesIn(objectAt(said, "capabilities"));
  const serverInfo = { name: guard.name, version: "0" };
  const { protocolVersion, supportedVersions } = said;
  if (!isModern(request)) {
    return { protocolVersion: isRevision(protocolVersion) ? protocolVersion : "", capabilities, serverInfo };
  }
  return {
    supportedVersions: [supportedVersions].flat().filter(isRevision),
    capabilities,
    ttlMs: 0,
    cacheScope: "private",
    _meta: { [META.serverInfo]: serverInfo },
  };
}

/** The proxy announces changes of its own, whether or not the server does. */
function withAnnouncements(capabilities: JsonObject): JsonObject {
  const amended = ANNOUNCED.flatMap((name) => {
    const offered = capabilities[name];
    return isObject(offered) ? [[name, { ...offered, listChanged: true }]] : [];
  });
  return { ...capabilities, ...Object.fromEntries(amended) };
}

async function instructionsToServe({ catalog, session }: Guard, instructions: unknown): Promise<unknown> {
  const collection = readInstructions(instructions, createAllowance());
  const [definition] = collection.definitions;
  if (definition === undefined) {
    catalog.hold("instructions", collection);
    return undefined;
  }
  await catalog.update(new Map([["instructions", collection]]), session.calls);
  const verdict = catalog.verdictOn(definition);
  if (verdict === undefined || !isUsable(verdict)) return undefined;
  return verdict.state === "clear" ? instructions : fieldOf(verdict.lastApproved?.body, "text");
}

/** `initialize`, and `server/discover` of revision 2026-07-28. */
export const handshake: Handler = async (guard, { request, forward }) => {
  const reply = await checkedReply(guard, request, await forward());
  if (reply.error) return reply;
  learnFromHandshake(guard.session, reply.result);

  const { instructions, ...said } = objectAt(reply.result);
  const checked = Promise.all([
    instructionsToServe(guard, instructions),
    isCleared(guard, request, "the server's description of itself", said),
  ]);
  if (guard.isObserving) return reply;
  const [served, isPlain] = await checked;
  const result = isPlain ? said : withoutText(guard, request, said);
  const capabilities = withAnnouncements(objectAt(result, "capabilities"));
  return resultFor(request, { ...result, capabilities, ...(served !== undefined && { instructions: served }) });
};
