import { ok } from "../../shared/failure.ts";
import { CompareRequest, CompareResult } from "../../shared/wire/comparison.ts";
import { CodeReceipt } from "../../shared/wire/package.ts";
import { PackageCode } from "../../shared/wire/package-code.ts";
import { AnalyzeRequest, AnalyzeResult, SnapshotAnswer } from "../../shared/wire/result.ts";
import { ManifestReceipt, ManifestUpload, Snapshot } from "../../shared/wire/snapshot.ts";
import { deviceScope } from "../access/principal.ts";
import { SNAPSHOTS_PATH } from "../access/token-use.ts";
import { analyze } from "../findings/analyze.ts";
import { compare } from "../findings/compare.ts";
import { ingestManifests, ingestSnapshot } from "../ingest/ingest.ts";
import { parseRecognising } from "../ingest/recognise.ts";
import { redactAnalyzeRequest, redactComparison } from "../ingest/redact.ts";
import { ingestCode } from "../ingest/running.ts";
import { forRoutine } from "../store/store.ts";
import { ANY_ROLE, type Endpoint, endpoint } from "./endpoint.ts";

export const uploadEndpoints: Endpoint[] = [
  endpoint({
    method: "post",
    path: SNAPSHOTS_PATH,
    summary: "Record and analyse one collector run. A retry adds nothing.",
    roles: ["device", "admin"],
    body: Snapshot,
    parse: parseRecognising,
    workIn: ({ observations }, recognition) => [
      ...observations.map((seen) => ("definitions" in seen ? seen.definitions : undefined)),
      ...recognition.map((one) => ({ length: one?.known?.count ?? 0 })),
    ],
    answer: SnapshotAnswer,
    status: 201,
    handle: ({ deps, principal, body, noted }) =>
      ingestSnapshot({ ...deps, store: forRoutine(deps.store) }, deviceScope(principal), body, noted),
  }),
  endpoint({
    method: "post",
    path: "/v1/manifests",
    summary: "Send definitions ahead of a large snapshot",
    roles: ["device", "admin"],
    body: ManifestUpload,
    workIn: ({ manifests }) => manifests.map(({ definitions }) => definitions),
    answer: ManifestReceipt,
    handle: ({ deps, principal, body }) => ingestManifests(deps, deviceScope(principal), body),
  }),
  endpoint({
    method: "post",
    path: "/v1/code",
    summary: "Send the code of a server's package ahead of the snapshot that names it",
    roles: ["device", "admin"],
    body: PackageCode,
    workIn: ({ files }) => [files],
    answer: CodeReceipt,
    handle: ({ deps, body }) => ingestCode(deps, body),
  }),
  endpoint({
    method: "post",
    path: "/v1/analyze",
    summary: "Analyse servers and skills without keeping history",
    roles: ANY_ROLE,
    body: AnalyzeRequest,
    workIn: ({ servers = [], skills = [], components = [] }) => [
      ...servers.flatMap(({ tools, prompts, resources, resourceTemplates }) => [
        tools,
        prompts,
        resources,
        resourceTemplates,
      ]),
      ...[...skills, ...components].map(({ files }) => files),
    ],
    answer: AnalyzeResult,
    handle: async ({ deps, body }) => ok(await analyze(deps, redactAnalyzeRequest(body))),
  }),
  endpoint({
    method: "post",
    path: "/v1/compare",
    summary: "Analyse and diff two states of servers and skills without keeping history",
    roles: ANY_ROLE,
    body: CompareRequest,
    workIn: ({ pairs }) =>
      pairs.map(({ before, after }) => ((before?.length ?? 0) > (after?.length ?? 0) ? before : after)),
    answer: CompareResult,
    handle: async ({ deps, body }) => ok(await compare(deps, redactComparison(body))),
  }),
];
