import { type Failure, type FailureCode, ok, type Result } from "../../../shared/failure.ts";
import type { Severity } from "../../../shared/severity.ts";
import type { Reading } from "../../../shared/snapshot.ts";
import { withFleetSettings } from "../../fleet/scan-options.ts";
import { keepsHistory } from "../../gate/choice.ts";
import { redactText } from "../../redact/index.ts";
import { EXIT } from "../../report/exit-code.ts";
import { FORMATS, type FormatName } from "../../report/formats.ts";
import { buildReport, type Report } from "../../report/model.ts";
import { type CollectOptions, collect } from "../../scan/collect.ts";
import { whileShowing } from "../../scan/progress.ts";
import { sendReading } from "../../send/send.ts";
import { undelivered } from "../../send/set-aside.ts";
import { spoolFolder } from "../../send/spool.ts";
import { rememberSources } from "../../state/sources.ts";
import type { Action } from "../command.ts";
import type { Context } from "../context.ts";
import type { WorkerFlags } from "../options.ts";
import { showWhatToRotateOnce } from "../rotation-notice.ts";
import { actsAsDevice, chooseWorker, standingConnection } from "../worker.ts";

export type ScanInput = CollectOptions &
  WorkerFlags & {
    json?: boolean;
    format: FormatName;
    failOn: Severity;
    all?: boolean;
    machineId?: string;
    base?: string;
    locked?: boolean;
    history?: boolean;
  };

/** `root` is set where paths are relative to it. */
export type Scanned = { reading: Reading; report: Report; root?: string };

const STATE_FAULTS: readonly string[] = ["state-unwritable", "state-damaged", "store-too-new"] satisfies FailureCode[];

export async function runScan(context: Context, input: ScanInput): Promise<Result<Scanned>> {
  // A mistake in the worker's URL should not wait until every server has been started.
  const chosen = chooseWorker(context, input);
  if (!chosen.ok) return chosen;
  if (!keepsHistory(context, input, chosen.value)) {
    return (await import("../../gate/index.ts")).scanWithoutHistory(context, input);
  }
  const collected = await collect(context, await withFleetSettings(context, chosen.value, input));
  if (!collected.ok) return collected;

  const reading = collected.value;
  const problems: Failure[] = [];
  const onProblem = (problem: Failure): void =>
    void problems.push({ ...problem, message: redactText(problem.message, context.machine) });
  const sender = { ...context, machineId: input.machineId };
  const { client, close } = standingConnection(context, chosen.value, input);
  const sent = await whileShowing(context.stderr, "Analysing…", () =>
    sendReading(client, reading, sender, { spool: "on-failure", onProblem }).finally(close),
  );
  if (sent.ok) await rememberSources(context.stateFolder, reading);
  else onProblem(sent.failure);
  undelivered(spoolFolder(context.stateFolder, client.url)).forEach(onProblem);
  const given = { reading, failOn: input.failOn, failures: problems };
  if (sent.ok) return ok({ reading, report: buildReport({ ...given, result: sent.value }) });
  // Whoever can damage the history must not thereby switch off the rules too.
  if (!STATE_FAULTS.includes(sent.failure.code)) return ok({ reading, report: buildReport(given) });
  const { analyseAlone } = await import("../../gate/index.ts");
  return ok({ reading, report: await analyseAlone(context, input, reading, problems) });
}

export async function printScan(context: Context, input: ScanInput, { reading, report, root }: Scanned): Promise<void> {
  const format = await FORMATS[input.json ? "json" : input.format]();
  const { stdout, machine } = context;
  const isEnrolled = report.changes.length > 0 && actsAsDevice(context, input);
  stdout.write(format(report, { reading, all: input.all === true, style: stdout.style, machine, root, isEnrolled }));
}

export const scan: Action<ScanInput> = async (context, input) => {
  const scanned = await runScan(context, input);
  if (!scanned.ok) return scanned;
  await printScan(context, input, scanned.value);
  await showWhatToRotateOnce(context, input);
  return ok(EXIT[scanned.value.report.status]);
};
