// Answers in the place of a local server that is blocked, so that its agent starts as usual and its code never runs.
import type { JsonObject } from "../../shared/json.ts";
import { META, type Reply } from "../inspect/jsonrpc.ts";
import { LISTS } from "../inspect/lists.ts";
import { fieldOf } from "../json-fields.ts";
import type { AgentHandlers } from "./agent.ts";
import { isModern, type Request, resultFor } from "./messages.ts";
import { refusal } from "./refusals.ts";

const UNCACHED = { ttlMs: 0, cacheScope: "private" };

function resultOf(request: Request, name: string): JsonObject | undefined {
  const { method, params } = request;
  const [capabilities, serverInfo] = [{ tools: {} }, { name, version: "0" }];
  if (method === "ping") return {};
  if (method === "initialize") return { protocolVersion: fieldOf(params, "protocolVersion"), capabilities, serverInfo };
  if (method === "server/discover" && isModern(request)) {
    const supportedVersions = [fieldOf(params, "_meta", META.protocolVersion)];
    return { supportedVersions, capabilities, ...UNCACHED, _meta: { [META.serverInfo]: serverInfo } };
  }
  const list = LISTS.find((each) => each.method === method);
  return list && { [list.field]: [], ...(isModern(request) && UNCACHED) };
}

export const standIn = (name: string): AgentHandlers => ({
  async onRequest(request): Promise<Reply> {
    const result = resultOf(request, name);
    return result ? resultFor(request, result) : refusal(request);
  },
  onNotification: () => {},
  onResponse: () => {},
});
