// One of Agent Scan's results as what a collector would have read, redacted.

import { agentOfClient } from "../../shared/compat/clients.ts";
import { uniqueBy } from "../../shared/data/collections.ts";
import { type Failure, type FailureCode, failure } from "../../shared/failure.ts";
import type { DefinitionKind } from "../../shared/kinds.ts";
import { LIMITS } from "../../shared/limits.ts";
import type { Reviser } from "../../shared/redaction/revisions.ts";
import type { Definition } from "../../shared/wire/definition.ts";
import { type Collection, NO_AGENT, type Observation, type Place } from "../../shared/wire/snapshot.ts";
import { launchOf, listedDefinitions, skillFiles, unpackedSkillFiles } from "./definitions.ts";
import { redactReported, redactReportedText } from "./redact.ts";
import type { ScanError, ScanPath, Server, Skill } from "./requests.ts";

const CODES = new Map<unknown, FailureCode>([
  ["server_startup", "server-exited"],
  ["server_http_error", "http-error"],
  ["skill_scan_error", "skill-invalid"],
  ["file_not_found", "target-not-found"],
  ["unknown_config", "target-unsupported"],
  ["parse_error", "config-invalid"],
  ["user_declined", "consent-declined"],
]);

const NEXT = "Run Agent Scan with --print-errors on that machine.";
const NOT_STARTED = failure(
  "not-connected",
  "Agent Scan did not start the server, so its tools were not checked.",
  NEXT,
);

/** A traceback and a server's output can hold anything, and are dropped. */
const failuresOf = (error: ScanError): Failure[] =>
  error ? [failure(CODES.get(error.category) ?? "listing-failed", error.message ?? "It could not be read.", NEXT)] : [];

const HOME = /^(?:\/root(?=\/)|(?:\/home|\/Users|(?:[A-Za-z]:|\/mnt\/[a-z])[\\/]Users)[\\/]([^\\/]+))/;

/** The client does not say whose a file is, so that is taken from its path. */
function ownerOf(path: string, scanner: string): { user: string; home: string } {
  const [home, user = "root"] = HOME.exec(path) ?? [];
  return home === undefined ? { user: scanner, home: "" } : { user, home };
}

const parentOf = (path: string): string => path.replace(/[\\/][^\\/]*[\\/]?$/, "");

type PartialObservation = Pick<
  Observation,
  "kind" | "name" | "source" | "path" | "status" | "failures" | "serverInfo"
> & {
  definitions: Definition[];
  complete: DefinitionKind[];
};

function readSkill(name: string, folder: string, definitions: Definition[], error: ScanError): PartialObservation {
  const status = !error ? "inspected" : definitions.length > 0 ? "partial" : "failed";
  const place = { kind: "skill", name, source: parentOf(folder), path: folder } as const;
  return { ...place, status, failures: failuresOf(error), definitions, complete: error ? [] : ["file"] };
}

function readServer({ name, config_path, server, signature, error }: Server, scanned: string): PartialObservation {
  if (server?.type === "skill") {
    return readSkill(name ?? "", server.path ?? scanned, signature ? unpackedSkillFiles(signature) : [], error);
  }
  const definitions = [
    ...(signature ? listedDefinitions(signature) : []),
    { kind: "launch" as const, body: launchOf(server ?? {}) },
  ];
  const info = signature?.metadata?.serverInfo;
  const isSkipped = !error || error.category === "user_declined";
  return {
    kind: "server",
    name: name ?? "",
    source: config_path ?? scanned,
    status: signature ? (error ? "partial" : "inspected") : isSkipped ? "skipped" : "failed",
    failures: signature || error ? failuresOf(error) : [NOT_STARTED],
    serverInfo: info ? { name: info.name ?? "", version: info.version ?? "" } : undefined,
    definitions,
    // The client sends a list that failed as an empty one, so an empty one removes nothing.
    complete: [...new Set([...definitions.map(({ kind }) => kind), ...(signature ? ["instructions" as const] : [])])],
  };
}

const readOfSkill = (skill: Skill, scanned: string): PartialObservation =>
  readSkill(skill.name, skill.installation_path ?? `${scanned}/${skill.name}`, skillFiles(skill), skill.error);

/** The observations are the result's servers, then its skills, in its order. */
export function collectionOf(result: ScanPath, scanner: string, revise: Reviser): Collection {
  const agent = agentOfClient(result.client ?? "");
  const loadedBy: Pick<Place, "agent" | "agents" | "scope"> = agent
    ? { agent, agents: [agent], scope: "user" }
    : { agent: NO_AGENT, agents: [], scope: "target" };
  const observations = [
    ...(result.servers ?? []).map((server) => readServer(server, result.path)),
    ...(result.skills ?? []).map((skill) => readOfSkill(skill, result.path)),
  ].map((read) => {
    const { user, home } = ownerOf(read.path ?? read.source, scanner);
    const seen = { user: user.slice(0, LIMITS.nameLength), view: { via: "compat" as const, capabilities: [] } };
    return redactReported({ ...read, ...loadedBy, ...seen }, home, revise);
  });

  const { home } = ownerOf(result.path, scanner);
  const scanned = redactReportedText(result.path, home);
  return {
    observations,
    sources: uniqueBy(observations, ({ user, source }) => `${user} ${source}`).map(({ kind, user, source }) => {
      // One skill that was named as a target is reported under its parent folder, whose other skills were not read.
      const mayBeOneOfMany = kind === "skill" && (agent === undefined || source === scanned);
      return { user, path: source, complete: !result.error && !mayBeOneOfMany };
    }),
    failures: failuresOf(result.error).map((reason) => ({
      ...reason,
      message: redactReportedText(reason.message, home),
      source: scanned,
    })),
  };
}
