import { isObject, type JsonObject } from "../../../shared/data/json.ts";
import { isLargerThan } from "../../../shared/data/measure-json.ts";
import type { Launch } from "../../../shared/wire/definition.ts";
import type { Dialect } from "../agent.ts";
import { DISCOVERY_LIMITS } from "../limits.ts";

/** An entry in our own terms. One with a `problem` keeps whatever could be read, which is still analysed. */
type ReadEntry = { launch?: Launch; problem?: string };

export const URL_FIELDS = ["url", "serverUrl", "httpUrl", "uri"];
const HELPER_FIELDS = ["headersHelper", "http_headers_helper"];

const TRANSPORTS = new Map<string, Launch["transport"]>([
  ["stdio", "stdio"],
  ["local", "stdio"],
  ["sse", "sse"],
  ...["http", "https", "remote", "streamable", "streamablehttp", "streamablehttps"].map(
    (type) => [type, "http"] as const,
  ),
]);

const isSet = (value: unknown): boolean => value !== undefined && value !== null && value !== "";

export const namesAServer = (entry: unknown): boolean =>
  isObject(entry) && ["command", "cmd", ...URL_FIELDS].some((field) => isSet(entry[field]));

const asText = (value: unknown): string => (typeof value === "object" ? JSON.stringify(value) : String(value));

/** Reads fields under any of their names, and notes the first that has the wrong shape. */
function fieldsOf(entry: JsonObject, problems: string[]) {
  const find = (names: string[], shape: string, fits: (value: unknown) => boolean): unknown => {
    const name = names.find((each) => isSet(entry[each]));
    if (name !== undefined && !fits(entry[name])) problems.push(`\`${name}\` is not ${shape}`);
    return name === undefined ? undefined : entry[name];
  };
  const isPlain = (value: unknown): boolean => typeof value !== "object" || value === null;
  return {
    text(...names: string[]): string | undefined {
      const value = find(names, "text", (each) => typeof each === "string");
      return value === undefined ? undefined : asText(value);
    },
    list(...names: string[]): string[] {
      const value = find(names, "a list of texts", (each) => Array.isArray(each) && each.every(isPlain));
      return [value ?? []].flat().map(asText);
    },
    map(...names: string[]): Record<string, string> {
      const value = find(names, "a map of texts", (each) => isObject(each) && Object.values(each).every(isPlain));
      const pairs = Object.entries(isObject(value) ? value : {}).filter(([, each]) => each !== null);
      return Object.fromEntries(pairs.map(([name, each]) => [name, asText(each)]));
    },
  };
}

/** Brings Zed's `command: {path, args}`, OpenCode's `command: [...]` and Cline's `transport: {...}` to the usual form. */
function flattened(entry: JsonObject): JsonObject {
  const { command, transport, requestOptions } = entry;
  if (isObject(transport)) return flattened({ ...entry, transport: undefined, ...transport });
  if (isObject(command)) return { ...entry, ...command, command: command.path };
  if (Array.isArray(command))
    return { ...entry, command: command[0], args: [...command.slice(1), ...[entry.args ?? []].flat()] };
  return isObject(requestOptions) ? { headers: requestOptions.headers, ...entry } : entry;
}

function transportOf(type: string | undefined, entry: JsonObject, dialect: Dialect, url?: string): Launch["transport"] {
  const hasCommand = isSet(entry.command) || isSet(entry.cmd);
  const declared =
    type === undefined ? undefined : (TRANSPORTS.get(type.toLowerCase().replace(/[-_]/g, "")) ?? "other");
  if (hasCommand && (url === undefined || declared === undefined || declared === "stdio")) return "stdio";
  if (declared === "other" || /^(wss?|unix|pipe):/i.test(url ?? "")) return "other";
  if (declared === "sse" || declared === "http") return declared;
  return dialect.urlIsSse && url !== entry.httpUrl ? "sse" : "http";
}

/** Codex and Goose name the variables to pass on instead of writing placeholders. */
const byName = (variable: string): string => `\${env:${variable}}`;

const withoutEmpty = (launch: Launch): Launch =>
  Object.fromEntries(
    Object.entries(launch).filter(
      ([, value]) => value !== undefined && (typeof value === "string" || Object.keys(value).length > 0),
    ),
  ) as Launch;

/** The one step from an entry, in any agent's dialect, to its launch settings. */
export function launchOf(raw: unknown, dialect: Dialect): ReadEntry {
  if (!isObject(raw)) return { problem: "it is not a map of settings" };
  const entry = flattened(raw);
  const problems: string[] = [];
  const { text, list, map } = fieldsOf(entry, problems);
  const command = text("command", "cmd");
  const url = text(dialect.urlField ?? "url", ...URL_FIELDS);
  if (command === undefined && url === undefined) return { problem: "it has neither a command nor a URL" };

  const bearer = text("bearer_token_env_var");
  // The agent passes these variables on if they are set, so an unset one is no failure.
  const passedOn = [entry.env_vars, entry.env_keys].flat().map((each) => (isObject(each) ? each.name : each));
  const launch = withoutEmpty({
    transport: transportOf(text("type", "transport", "transportType"), entry, dialect, url),
    command,
    args: list("args"),
    env: {
      ...Object.fromEntries(
        passedOn.flatMap((name) => (typeof name === "string" ? [[name, byName(`${name}:-`)]] : [])),
      ),
      ...map("env", "environment", "envs"),
    },
    envFile: text("envFile"),
    cwd: text("cwd", "working_directory", "workingDirectory"),
    url,
    headers: {
      ...map("headers", "http_headers"),
      ...Object.fromEntries(
        Object.entries(map("env_http_headers")).map(([name, variable]) => [name, byName(variable)]),
      ),
      ...(bearer !== undefined && { Authorization: `Bearer ${byName(bearer)}` }),
    },
    helpers: Object.fromEntries(
      HELPER_FIELDS.flatMap((field) => (isSet(entry[field]) ? [[field, asText(entry[field])]] : [])),
    ),
  });
  const { launchBytes } = DISCOVERY_LIMITS;
  if (isLargerThan(launch, launchBytes)) return { problem: `it is over the limit of ${launchBytes / 1024} KiB` };
  return { launch, problem: problems[0] };
}
