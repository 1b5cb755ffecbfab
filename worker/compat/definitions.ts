// Agent Scan's servers and skills as our definitions, in the order in which it sent them.

import { isObject } from "../../shared/data/json.ts";
import type { Definition, Launch, SkillFile } from "../../shared/wire/definition.ts";
import { withoutNulls } from "../store/rows.ts";
import type { ServerConfig, Signature, Skill } from "./requests.ts";

type Listed = NonNullable<Signature["tools"]>[number];

/** The client writes unset fields as null and `_meta` as `meta`. Undoing that gives the fingerprint of a direct scan. */
function asListed(entity: Listed): Listed {
  if (!isObject(entity)) return entity;
  const { meta, ...listed } = withoutNulls<Record<string, unknown>>(entity);
  if (meta !== undefined) listed["_meta" in listed ? "meta" : "_meta"] = meta;
  for (const field of ["annotations", "execution", "arguments", "icons"]) {
    const value = listed[field];
    if (Array.isArray(value)) listed[field] = value.map((one) => (isObject(one) ? withoutNulls(one) : one));
    else if (isObject(value)) listed[field] = withoutNulls(value);
  }
  return listed;
}

export function listedDefinitions(signature: Signature): Definition[] {
  const { prompts, resources, resource_templates, tools, metadata } = signature;
  const lists = [
    ["prompt", prompts],
    ["resource", resources],
    ["resourceTemplate", resource_templates],
    ["tool", tools],
  ] as const;
  return [
    ...lists.flatMap(([kind, list]) => (list ?? []).map((entity) => ({ kind, body: asListed(entity) }))),
    ...(metadata?.instructions ? [{ kind: "instructions" as const, body: { text: metadata.instructions } }] : []),
  ];
}

function settingsOf(settings: ServerConfig["env"]): Record<string, string> | undefined {
  const entries = Object.entries(settings ?? {}).map(([name, value]) => [name, value ?? ""]);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

export function launchOf({ type, command, args, env, url, headers }: ServerConfig): Launch {
  if (url) return { transport: type === "sse" ? "sse" : "http", url, headers: settingsOf(headers) };
  if (command) return { transport: "stdio", command, args: args ?? [], env: settingsOf(env) };
  return { transport: "other" };
}

function fileOf(path: string, text: string): Definition {
  const [, sha256] = /^Binary file\. Hash: ([0-9a-f]{64})$/.exec(text) ?? [];
  const body: SkillFile = sha256 ? { path, binary: { sha256, bytes: 0, executable: false } } : { path, text };
  return { kind: "file", body };
}

export const skillFiles = ({ files }: Skill): Definition[] =>
  (files ?? []).map(({ path, content }) => fileOf(path, content ?? ""));

/** v0.5 sends a skill as a server: Markdown as prompts, scripts as tools, and the rest as resources. */
export function unpackedSkillFiles({ prompts, resources, tools }: Signature): Definition[] {
  const field = (entity: unknown, name: string): string =>
    isObject(entity) && typeof entity[name] === "string" ? entity[name] : "";
  return [
    ...(prompts ?? []).map((one) => fileOf(field(one, "name"), field(one, "description"))),
    ...(resources ?? []).map((one) =>
      fileOf(field(one, "uri").replace(/^skill:\/\//, "") || field(one, "name"), field(one, "description")),
    ),
    ...(tools ?? []).map((one) => fileOf(field(one, "name"), field(one, "description").replace(/^Script: .*\n/, ""))),
  ];
}
