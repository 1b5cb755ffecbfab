import { CompareRequest, CompareResult } from "../../shared/comparison.ts";
import { ok } from "../../shared/failure.ts";
import { AnalyzeRequest, AnalyzeResult, SnapshotResult } from "../../shared/result.ts";
import { ManifestReceipt, ManifestUpload, Snapshot } from "../../shared/snapshot.ts";
import { receiveOwnManifests, recordOwnSnapshot } from "../access/own.ts";
import { analyze } from "../findings/analyze.ts";
import { compare } from "../findings/compare.ts";
import { deviceOf } from "../fingerprint/identity.ts";
import { receiveManifests } from "../history/receive.ts";
import { recordSnapshot } from "../history/record-snapshot.ts";
import { receiveRedacted, recordRedacted, redactAnalyzeRequest, redactComparison } from "../redaction/incoming.ts";
import { ANY_ROLE, type Endpoint, endpoint } from "./endpoint.ts";

export const uploadEndpoints: Endpoint[] = [
  endpoint({
    method: "post",
    path: "/v1/snapshots",
    summary: "Record and analyse one collector run. A retry adds nothing.",
    roles: ["device", "admin"],
    body: Snapshot,
    workIn: ({ observations }) => observations.map((seen) => ("definitions" in seen ? seen.definitions : undefined)),
    answer: SnapshotResult,
    status: 201,
    handle: async ({ deps, principal, body }) =>
      recordRedacted(deps, body, async (snapshot) =>
        principal.role === "device"
          ? recordOwnSnapshot(deps, principal.device, snapshot)
          : recordSnapshot(deps, await deviceOf(snapshot), snapshot),
      ),
  }),
  endpoint({
    method: "post",
    path: "/v1/manifests",
    summary: "Send definitions ahead of a large snapshot",
    roles: ["device", "admin"],
    body: ManifestUpload,
    workIn: ({ manifests }) => manifests.map(({ definitions }) => definitions),
    answer: ManifestReceipt,
    handle: ({ deps, principal, body }) =>
      receiveRedacted(deps, body, (upload) =>
        principal.role === "device"
          ? receiveOwnManifests(deps, principal.device, upload)
          : receiveManifests(deps, upload),
      ),
  }),
  endpoint({
    method: "post",
    path: "/v1/analyze",
    summary: "Analyse servers and skills without keeping history",
    roles: ANY_ROLE,
    body: AnalyzeRequest,
    workIn: ({ servers = [], skills = [] }) => [
      ...servers.flatMap(({ tools, prompts, resources, resourceTemplates }) => [
        tools,
        prompts,
        resources,
        resourceTemplates,
      ]),
      ...skills.map(({ files }) => files),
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
