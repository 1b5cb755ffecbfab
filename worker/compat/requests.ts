// What Agent Scan sends. Unknown fields are kept, because a v0.5 answer is its request with the issues filled in.
import * as z from "zod";
import { LIMITS } from "../../shared/limits.ts";
import { RawJson, recordOf } from "../../shared/wire/definition.ts";

const Text = z.string().nullish();
const Texts = recordOf(z.string().nullable()).nullish();
const listOf = <T extends z.ZodType>(entry: T): z.ZodOptional<z.ZodNullable<z.ZodArray<T>>> =>
  z.array(entry).max(LIMITS.definitionsPerInstallation).nullish();

const ScanError = z.looseObject({ message: Text, category: Text, is_failure: z.boolean().nullish() }).nullish();
export type ScanError = z.infer<typeof ScanError>;

const Signature = z.looseObject({
  metadata: z
    .looseObject({
      protocolVersion: z.union([z.string(), z.number()]).nullish(),
      serverInfo: z.looseObject({ name: Text, version: Text }).nullish(),
      instructions: Text,
    })
    .nullish(),
  prompts: listOf(RawJson),
  resources: listOf(RawJson),
  resource_templates: listOf(RawJson),
  tools: listOf(RawJson),
});
export type Signature = z.infer<typeof Signature>;

/** A stdio or remote server, a v0.5 skill, or a form that is none of these. */
const ServerConfig = z.looseObject({
  type: Text,
  command: Text,
  args: z.array(z.string()).nullish(),
  env: Texts,
  url: Text,
  headers: Texts,
  path: Text,
});
export type ServerConfig = z.infer<typeof ServerConfig>;

const Server = z.looseObject({
  name: Text,
  config_path: Text,
  server: ServerConfig.nullish(),
  signature: Signature.nullish(),
  error: ScanError,
});
export type Server = z.infer<typeof Server>;

const Skill = z.looseObject({
  name: z.string(),
  installation_path: Text,
  files: listOf(z.object({ path: z.string(), content: Text })),
  error: ScanError,
});
export type Skill = z.infer<typeof Skill>;

/** One agent of one user, or one target. */
const ScanPath = z.looseObject({
  client: Text,
  path: z.string(),
  servers: listOf(Server),
  skills: listOf(Skill),
  error: ScanError,
});
export type ScanPath = z.infer<typeof ScanPath>;

export const AnalysisRequest = z
  .looseObject({
    scan_path_results: listOf(ScanPath).meta({ description: "Version 2025-09-02" }),
    scan_path_requests: listOf(ScanPath).meta({ description: "Version 2026-07-10" }),
    scan_user_info: z
      .looseObject({ hostname: Text, username: z.union([z.array(z.string()), Text]), identifier: Text })
      .nullish(),
    scan_metadata: z.looseObject({ cli_version: Text }).nullish(),
  })
  .refine((body) => !body.scan_path_results !== !body.scan_path_requests, {
    error: "must have one of scan_path_results and scan_path_requests",
  })
  .meta({ id: "AgentScanRequest" });
export type AnalysisRequest = z.infer<typeof AnalysisRequest>;

/** Every list of servers, skills and their definitions. */
export const listsIn = (request: AnalysisRequest): (unknown[] | null | undefined)[] =>
  (request.scan_path_requests ?? request.scan_path_results ?? []).flatMap(({ servers, skills }) => [
    servers,
    skills,
    ...(skills ?? []).map(({ files }) => files),
    ...(servers ?? []).flatMap(({ signature: listed }) =>
      listed ? [listed.prompts, listed.resources, listed.resource_templates, listed.tools] : [],
    ),
  ]);
