import { createHash } from "node:crypto";
import { isAtLeast } from "../../../shared/severity.ts";
import { itemName } from "../../../shared/wire/definition.ts";
import { tools } from "../../../worker/analysis/engine/examples.ts";
import { analyseUnit } from "../../../worker/analysis/index.ts";

export const fingerprinted = (definitions) =>
  definitions.map((definition) => ({
    ...definition,
    name: itemName(definition),
    fingerprint: createHash("sha256").update(JSON.stringify(definition)).digest("hex"),
  }));

/** `{ mail: [tool, ...] }` as the servers of one agent. */
export const agentOf = (servers) =>
  Object.entries(servers).map(([name, bodies]) => ({ name, definitions: fingerprinted(tools(...bodies)) }));

export const analyseTools = (...bodies) =>
  analyseUnit({ kind: "server", definitions: fingerprinted(tools(...bodies)) });

export const serious = (detections) => detections.filter(({ severity }) => isAtLeast(severity, "high"));
