// Scans that keep no history, and so give the same answer on every machine.
import { type Failure, ok, type Result } from "../../shared/failure.ts";
import type { Reading } from "../../shared/snapshot.ts";
import type { ScanInput, Scanned } from "../cli/actions/scan.ts";
import type { Context } from "../cli/context.ts";
import type { Redacted } from "../redact/index.ts";
import type { Report } from "../report/model.ts";
import { collect } from "../scan/collect.ts";
import { scanAgainstBase } from "./base.ts";
import { scanAgainstLockfile } from "./locked.ts";
import { judge, match } from "./pairs.ts";
import { reportOn } from "./report.ts";

/** `failures` are what has gone wrong with the run so far. */
export async function analyseAlone(
  context: Context,
  input: ScanInput,
  reading: Redacted<Reading>,
  failures: Failure[] = [],
): Promise<Report> {
  const judged = await judge(context, input, match(reading.observations, reading.observations));
  const comparison = { against: "nothing", ignored: [] as string[] } as const;
  return reportOn(judged, { machine: context.machine, reading, failOn: input.failOn, comparison, failures });
}

export async function scanWithoutHistory(context: Context, input: ScanInput): Promise<Result<Scanned>> {
  if (input.base !== undefined) return scanAgainstBase(context, input, input.base);
  if (input.locked) return scanAgainstLockfile(context, input);
  const collected = await collect(context, input);
  if (!collected.ok) return collected;
  return ok({ reading: collected.value, report: await analyseAlone(context, input, collected.value) });
}
