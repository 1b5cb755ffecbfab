// Writes launch settings into an entry, in the field names that the entry and its agent use.

import { isObject, type JsonObject } from "../../shared/data/json.ts";
import { objectAt } from "../../shared/data/json-fields.ts";
import type { Launch } from "../../shared/wire/definition.ts";
import { URL_FIELDS } from "../discovery/servers/launch.ts";

type Fields = { command: string; env: string; url: string; headers: string; local: string; http: string; sse: string };

const USUAL: Fields = {
  command: "command",
  env: "env",
  url: "url",
  headers: "headers",
  local: "stdio",
  http: "http",
  sse: "sse",
};

const BY_AGENT: Record<string, Partial<Fields>> = {
  antigravity: { url: "serverUrl" },
  cline: { http: "streamableHttp" },
  codex: { headers: "http_headers" },
  continue: { http: "streamable-http" },
  goose: { command: "cmd", env: "envs", url: "uri", http: "streamable_http" },
  opencode: { env: "environment", local: "local", http: "remote", sse: "remote" },
  "roo-code": { http: "streamable-http" },
  windsurf: { url: "serverUrl" },
};

const HEADER_FIELDS = ["headers", "http_headers"];
const TYPE_FIELDS = ["type", "transport", "transportType"];

const without = (map: JsonObject, ...keys: string[]): JsonObject =>
  Object.fromEntries(Object.entries(map).filter(([key]) => !keys.includes(key)));

const fieldIn = (entry: JsonObject, names: string[]): string | undefined => names.find((name) => name in entry);

/** `like` says whether an empty list of arguments is written out. */
function withWords(entry: JsonObject, words: unknown[], fields: Fields, like: JsonObject): JsonObject {
  if (Array.isArray(entry.command)) return { ...without(entry, "args"), command: words };
  const [command, ...args] = words;
  const field = fieldIn(entry, ["command", "cmd", "path"]) ?? fields.command;
  return { ...without(entry, "args"), [field]: command, ...((args.length > 0 || "args" in like) && { args }) };
}

function toLocal(entry: JsonObject, { command, args = [], env }: Launch, agent: string): JsonObject {
  const fields = { ...USUAL, ...BY_AGENT[agent] };
  const type = fieldIn(entry, TYPE_FIELDS);
  const added = Object.entries(env ?? {}).filter(([name]) => name.startsWith("DEFWATCH_PROXY_"));
  const rest = {
    ...without(entry, ...URL_FIELDS, ...HEADER_FIELDS),
    ...(type && { [type]: fields.local }),
    ...(agent === "opencode" && { command: [] }),
  };
  return {
    ...withWords(rest, [command, ...args], fields, {}),
    ...(added.length > 0 && { [fields.env]: { ...objectAt(entry, fields.env), ...Object.fromEntries(added) } }),
  };
}

function toRemote(entry: JsonObject, launch: Launch, agent: string, like: JsonObject): JsonObject {
  const fields = { ...USUAL, ...BY_AGENT[agent] };
  const type = fieldIn(entry, TYPE_FIELDS);
  const env = Object.entries(objectAt(entry, fields.env)).filter(([name]) => name in (launch.env ?? {}));
  const isHttpUrl = ["gemini-cli", "qwen-code"].includes(agent) && launch.transport === "http";
  return {
    ...without(entry, "command", "cmd", "args", fields.env),
    ...(type && { [type]: like[type] ?? fields[launch.transport === "sse" ? "sse" : "http"] }),
    [fieldIn(like, URL_FIELDS) ?? (isHttpUrl ? "httpUrl" : fields.url)]: launch.url,
    ...(launch.headers && { [fieldIn(like, HEADER_FIELDS) ?? fields.headers]: launch.headers }),
    ...(env.length > 0 && { [fields.env]: Object.fromEntries(env) }),
  };
}

/** The entry that has the settings `to` in place of `from`. `like` is how it was written before it was wrapped. */
export function withLaunch(
  entry: JsonObject,
  from: Launch,
  to: Launch,
  agent: string,
  like: JsonObject = {},
): JsonObject {
  // Cline and Zed may keep the settings one level down.
  const inner = ["transport", "command"].find((field) => isObject(entry[field]));
  if (inner) return { ...entry, [inner]: withLaunch(objectAt(entry, inner), from, to, agent, objectAt(like, inner)) };
  if (from.transport !== "stdio") return toLocal(entry, to, agent);
  if (to.transport !== "stdio") return toRemote(entry, to, agent, like);

  // Arguments that stay are kept as they are written: a number is still a number.
  const written = [entry.command, entry.args ?? []].flat().slice(1);
  const words = [to.command, ...(to.args ?? [])].map((word, index, all) => {
    const same = written[index + written.length - all.length];
    return String(same) === word ? same : word;
  });
  return withWords(entry, words, USUAL, like);
}
