// The JSON that each line of Agent Scan prints.
import {
  type EntityKind,
  entitiesOf,
  issuesOf,
  labelsOf,
  serverRisks,
  skillRisks,
} from "../../shared/compat/results.ts";
import type { Definition, SkillFile } from "../../shared/wire/definition.ts";
import type { Observation } from "../../shared/wire/snapshot.ts";
import type { ReportedFailure } from "../report/model.ts";
import { withNulls } from "./nulls.ts";
import type { Listed, PathResult } from "./paths.ts";
import { CATEGORIES, isFailure, xCodeOf } from "./verdict.ts";

/** Turns a redacted path back into the one that a script on this machine can open. */
export type Expand = (path: string, place?: Observation) => string;

type ScanError = { message: string; is_failure: boolean; category?: string };

function errorOf(failures: ReportedFailure[]): ScanError | undefined {
  const first = failures.find(isFailure) ?? failures[0];
  const message = failures.map((reason) => `${reason.message} ${reason.next}`).join("\n");
  return first && { message, is_failure: failures.some(isFailure), category: CATEGORIES[xCodeOf(first)] ?? undefined };
}

function errorWithNulls(failures: ReportedFailure[]): object | null {
  const error = errorOf(failures);
  const unset = { exception: null, traceback: null, server_output: null };
  return error ? { ...unset, ...error, category: error.category ?? null } : null;
}

const masked = (settings: Record<string, string>): object =>
  Object.fromEntries(Object.keys(settings).map((name) => [name, "**REDACTED**"]));

function configOf(observation: Observation, expand: Expand): object {
  if (observation.kind === "skill")
    return { path: expand(observation.path ?? observation.source, observation), type: "skill" };
  const [launch] = observation.definitions.flatMap(({ kind, body }) => (kind === "launch" ? [body] : []));
  const { transport, command = "", args = [], env, url, headers = {} } = launch ?? {};
  return url === undefined
    ? { command, args, type: "stdio", env: env ? masked(env) : null, binary_identifier: null }
    : { url, type: transport === "sse" ? "sse" : "http", headers: masked(headers) };
}

const contentOf = ({ text, binary }: SkillFile): string =>
  text ?? (binary ? `Binary file. Hash: ${binary.sha256}` : "[link outside skill folder: other]");

function entityOf(kind: EntityKind, definition: Definition): unknown {
  if (definition.kind !== "file") return definition.body;
  const { path } = definition.body;
  const [name, description] = [path.replace(/^.*\//, ""), contentOf(definition.body)];
  if (kind === "tool") return { name, description: `Script: ${name}. Code:\n${description}`, inputSchema: {} };
  return kind === "prompt" ? { name: path, description, arguments: [] } : { name, uri: `skill://${path}`, description };
}

function signatureOf(observation: Observation): object | null {
  const { kind, name, status, serverInfo, view, definitions } = observation;
  if (status === "skipped" || status === "failed") return null;
  const entities = entitiesOf(observation);
  const listOf = (wanted: EntityKind): unknown[] =>
    entities
      .filter((entity) => entity.kind === wanted)
      .map((entity) => withNulls(wanted, entityOf(wanted, entity.definition)));
  const [instructions = null] = definitions.flatMap((one) => (one.kind === "instructions" ? [one.body.text] : []));
  // A collection does not keep a server's declared capabilities, so they are inferred from what it listed.
  const offered = kind === "skill" ? ["tools"] : entities.map((entity) => `${entity.kind.replace("Template", "")}s`);
  const capabilities = offered.map((one) => [
    one,
    { listChanged: null, ...(one === "resources" && { subscribe: null }) },
  ]);
  return {
    metadata: {
      meta: null,
      protocolVersion: view.protocolVersion ?? "built-in",
      capabilities: withNulls("capabilities", Object.fromEntries(capabilities)),
      serverInfo: withNulls("serverInfo", serverInfo ?? { name, version: kind === "skill" ? "skills" : "" }),
      instructions,
    },
    prompts: listOf("prompt"),
    resources: listOf("resource"),
    resource_templates: listOf("resourceTemplate"),
    tools: listOf("tool"),
  };
}

const serverOf = ({ observation, failures }: Listed, expand: Expand): object => ({
  name: observation.name,
  config_path: expand(observation.source, observation),
  server: configOf(observation, expand),
  signature: signatureOf(observation),
  error: errorWithNulls(failures),
});

const skillOf = ({ observation, failures }: Listed, expand: Expand): object => ({
  name: observation.name,
  installation_path: expand(observation.path ?? observation.source, observation),
  files: observation.definitions.flatMap(({ kind, body }) =>
    kind === "file" ? [{ path: body.path, content: contentOf(body) }] : [],
  ),
  error: errorWithNulls(failures),
});

const only = (kind: Observation["kind"], { components }: PathResult): Listed[] =>
  components.filter(({ observation }) => observation.kind === kind);

type Keyed = { path: string } & Record<string, unknown>;

export const byPath = (results: Keyed[]): object => Object.fromEntries(results.map((result) => [result.path, result]));

/** v0.5, where skills sit among the servers. `inspect` has no labels. */
export const resultWithIssues = (result: PathResult, expand: Expand, wasAnalysed: boolean): Keyed => ({
  client: result.client,
  path: expand(result.path),
  servers: result.components.map((component) => serverOf(component, expand)),
  issues: result.components.flatMap(issuesOf),
  labels: wasAnalysed ? result.components.map(labelsOf) : [],
  error: errorWithNulls(result.failures),
});

/** v0.6 `inspect`. */
export const inspectedResult = (result: PathResult, expand: Expand): Keyed => ({
  client: result.client,
  path: expand(result.path),
  servers: only("server", result).map((component) => serverOf(component, expand)),
  skills: only("skill", result).map((component) => skillOf(component, expand)),
  error: errorWithNulls(result.failures),
});

/** v0.6 `scan`. */
export const resultWithRisks = (result: PathResult): object => ({
  client: result.client,
  path: result.path,
  server_risks: only("server", result).map((one) => ({ ...serverRisks(one), error: errorOf(one.failures) })),
  skill_risks: only("skill", result).map((one) => ({ ...skillRisks(one), error: errorOf(one.failures) })),
  error: errorOf(result.failures),
});
