import { ok } from "../../../shared/failure.ts";
import { perFamily } from "../../../shared/kinds.ts";
import { type CollectOptions, collect } from "../../collect/collect.ts";
import type { Scanned } from "../../collect/scan-input.ts";
import type { Context } from "../../context.ts";
import { EXIT } from "../../report/exit-code.ts";
import { formatJson } from "../../report/formats/json.ts";
import { formatInspection } from "../../report/inspection.ts";
import { buildReport } from "../../report/model.ts";
import { describeCollector } from "../../send/snapshot.ts";
import type { Action } from "../command.ts";

type InspectInput = CollectOptions & { json?: boolean; all?: boolean };

export function printInspection(context: Context, input: InspectInput, { collection, report }: Scanned): void {
  // No `findings` or `changes`: an empty list would claim that some were looked for.
  const { schemaVersion, version, status, coverage, failures } = report;
  const snapshot = { ...describeCollector(context.machine), ...collection };
  context.stdout.write(
    input.json
      ? formatJson({
          schemaVersion,
          version,
          status,
          coverage,
          ...perFamily((family) => report[family]),
          failures,
          snapshot,
        })
      : formatInspection(report, { collection, all: input.all === true, style: context.stdout.style }),
  );
}

export const inspect: Action<InspectInput> = async (context, input) => {
  const collected = await collect(context, input);
  if (!collected.ok) return collected;
  const collection = collected.value;
  const report = buildReport({ collection });
  printInspection(context, input, { collection, report });
  return ok(EXIT[report.status]);
};
