import type { Failure, Result } from "../../shared/failure.ts";
import type { Severity } from "../../shared/severity.ts";
import type { Collection } from "../../shared/wire/snapshot.ts";
import type { Machine } from "../machine/machine.ts";
import { redactText } from "../redact/index.ts";
import { buildReport, type Comparison, type Report } from "../report/model.ts";
import { type Accepted, acceptableFiles, withAcceptedFindings } from "./accepted.ts";
import { type Compared, resultOf } from "./pairs.ts";

/** `accepted` is absent for a scan that reads no accepted file. */
type Given = {
  machine: Machine;
  collection: Collection;
  failOn: Severity;
  comparison: Comparison;
  accepted?: Accepted;
  failures?: Failure[];
};

/** `compared` begins with the observations of `collection`, in their order. */
export function reportOn(compared: Result<Compared[]>, { machine, accepted, ...given }: Given): Report {
  if (!compared.ok) {
    const message = redactText(compared.failure.message, machine);
    return buildReport({ ...given, failures: [...(given.failures ?? []), { ...compared.failure, message }] });
  }
  const result = resultOf(compared.value);
  if (accepted === undefined) return buildReport({ ...given, result });
  const unreadFiles = acceptableFiles(given.collection);
  const comparison = { ...given.comparison, ...(unreadFiles.length > 0 && { unreadFiles }) };
  return buildReport({ ...given, comparison, result: withAcceptedFindings(result, accepted) });
}
