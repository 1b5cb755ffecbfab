// Answers in the place of a server that may not be started or contacted, so that its agent starts as usual.
import type { JsonObject } from "../../shared/data/json.ts";
import { fieldOf } from "../../shared/data/json-fields.ts";
import { META, type Reply } from "../inspect/jsonrpc.ts";
import { LISTS } from "../inspect/lists.ts";
import { ANNOUNCED } from "./announcer.ts";
import type { Hold } from "./checker.ts";
import { isModern, type Request, resultFor } from "./messages.ts";
import { FORBIDDEN, NOT_STARTED, refusal } from "./refusals.ts";

const UNCACHED = { ttlMs: 0, cacheScope: "private" };

function resultOf(request: Request, name: string, instructions: string | undefined): JsonObject | undefined {
  const { method, params } = request;
  const capabilities = Object.fromEntries(ANNOUNCED.map((capability) => [capability, { listChanged: true }]));
  const [said, serverInfo] = [
    { capabilities, ...(instructions && { instructions }) },
    { name, version: "0" },
  ];
  if (method === "ping") return {};
  if (method === "initialize") return { protocolVersion: fieldOf(params, "protocolVersion"), ...said, serverInfo };
  if (method === "server/discover" && isModern(request)) {
    const supportedVersions = [fieldOf(params, "_meta", META.protocolVersion)];
    return { supportedVersions, ...said, ...UNCACHED, _meta: { [META.serverInfo]: serverInfo } };
  }
  const list = LISTS.find((each) => each.method === method);
  return list && { [list.field]: [], ...(isModern(request) && UNCACHED) };
}

export function standInReply(request: Request, name: string, hold: Hold): Reply {
  const why =
    typeof hold === "object" ? FORBIDDEN : hold === "changed" || hold === "code-changed" ? NOT_STARTED : undefined;
  const result = resultOf(request, name, why);
  return result ? resultFor(request, result) : refusal(request, why);
}
