import { uniqueBy } from "../../shared/data/collections.ts";
import { withAccepted } from "../../shared/unread.ts";
import type { Installation } from "../../shared/wire/installation.ts";
import { type Advised, adviseOnRecords } from "../advisories/installed.ts";
import type { Analysis } from "../findings/bounds.ts";
import { addCodeFindings } from "../findings/installed-code.ts";
import type { IdentifiedObservation } from "../history/advance.ts";
import { packageDefinition } from "../history/code.ts";
import { type DecisionsInForce, indexDecisions } from "../history/decisions.ts";
import type { DeviceState } from "../history/device.ts";
import { findingsOf } from "../history/findings.ts";
import type { InstallationRecord } from "../history/record.ts";
import { loadDecisionsInForce } from "../store/queries/decisions.ts";
import type { Assessed } from "../store/queries/finding-lists.ts";
import { together } from "../store/together.ts";
import type { IngestTools } from "./receive.ts";

/** Without this mark, the fleet's inventory would show it as read in full, with nothing found. */
function markUnanalysed(installation: Installation, { failures }: Analysis): void {
  if (failures.length === 0) return;
  installation.failures = uniqueBy([...installation.failures, ...failures], ({ message }) => message);
  if (installation.status === "inspected") installation.status = "partial";
}

type Assessment = {
  analyses: Map<string, Analysis>;
  inForce: DecisionsInForce;
  assessed: Assessed[];
  advised: Advised;
};

/** Finds what today's rules, advisories and decisions say of `records`, and notes in each what is accepted or was not analysed. */
export async function assessRecords(
  { deps, contents, analyst }: IngestTools,
  records: InstallationRecord[],
  device: DeviceState,
  seen: IdentifiedObservation[],
): Promise<Assessment> {
  const subjects = records.map(({ installation }) => installation.subject);
  const sentLists = seen.flatMap(({ dependencyList, dependencies }) =>
    Array.isArray(dependencies) ? [[dependencyList, dependencies] as const] : [],
  );
  const analyses = await analyst.assess(records, [...device.records.values()]);
  const [inForce, advised] = await together(
    deps.store,
    (store) => loadDecisionsInForce(store, subjects, deps.now()).then(indexDecisions),
    (store) => adviseOnRecords({ ...deps, store }, contents, records, analyses, new Map(sentLists)),
  );
  await addCodeFindings(deps, records, analyses);
  for (const [id, { detections }] of advised.advice) analyses.get(id)?.detections.push(...detections);
  const assessed: Assessed[] = [];
  for (const record of records) {
    const { installation } = record;
    const analysis = analyses.get(installation.id) ?? { detections: [], failures: [] };
    if (installation.failures.some(({ file }) => file)) {
      const { items } = contents.manifest(installation.fingerprint);
      installation.failures = withAccepted(installation.failures, inForce.acceptedAmong(installation.subject, items));
    }
    // Only a change stores a package's definition, which a finding needs too for its links.
    if (record.code && analysis.detections.some(({ itemKind }) => itemKind === "package"))
      await contents.receive(installation.kind, [packageDefinition(record.code.package)]);
    markUnanalysed(installation, analysis);
    const { detections } = analysis;
    assessed.push({ record, detections, findings: await findingsOf(detections, installation, installation.id) });
  }
  return { analyses, inForce, assessed, advised };
}
