import type { Failure, Result } from "../../shared/failure.ts";
import type { Severity } from "../../shared/severity.ts";
import type { Reading } from "../../shared/snapshot.ts";
import type { Machine } from "../machine.ts";
import { redactText } from "../redact/index.ts";
import { buildReport, type Comparison, type Report } from "../report/model.ts";
import { type Accepted, acceptableFiles, withAcceptedFindings } from "./accepted.ts";
import { type Judged, resultOf } from "./pairs.ts";

/** `accepted` is absent for a scan that reads no accepted file. */
type Given = {
  machine: Machine;
  reading: Reading;
  failOn: Severity;
  comparison: Comparison;
  accepted?: Accepted;
  failures?: Failure[];
};

/** `judged` begins with the observations of `reading`, in their order. */
export function reportOn(judged: Result<Judged[]>, { machine, accepted, ...given }: Given): Report {
  if (!judged.ok) {
    const message = redactText(judged.failure.message, machine);
    return buildReport({ ...given, failures: [...(given.failures ?? []), { ...judged.failure, message }] });
  }
  const result = resultOf(judged.value);
  if (accepted === undefined) return buildReport({ ...given, result });
  const unreadFiles = acceptableFiles(given.reading);
  const comparison = { ...given.comparison, ...(unreadFiles.length > 0 && { unreadFiles }) };
  return buildReport({ ...given, comparison, result: withAcceptedFindings(result, accepted) });
}
