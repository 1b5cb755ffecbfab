// `scan` and `inspect` when they are given any of Agent Scan's flags.
import { ok } from "../../shared/failure.ts";
import { withHome } from "../../shared/redaction/home.ts";
import { printInspection } from "../cli/actions/inspect.ts";
import { printScan, runScan, type ScanInput, type Scanned } from "../cli/actions/scan.ts";
import type { Action, Outcome } from "../cli/command.ts";
import type { Context } from "../cli/context.ts";
import { EXIT } from "../report/exit-code.ts";
import { drawError } from "../report/failures.ts";
import { drawDefinitions } from "../report/inspection.ts";
import { formatJson } from "../report/json.ts";
import { page } from "../report/layout.ts";
import { buildReport, changeFails, type Report } from "../report/model.ts";
import { collect } from "../scan/collect.ts";
import { pushToControlServers } from "./control-servers.ts";
import { byPath, type Expand, inspectedResult, resultWithIssues, resultWithRisks } from "./documents.ts";
import { pathResultsOf } from "./paths.ts";
import { type Flags, prepareRun } from "./run.ts";
import { failsAgentScan, withoutIgnored } from "./verdict.ts";

const wantsTheirJson = (flags: Flags): boolean =>
  flags.compat !== undefined && (flags.json === true || flags.format === "json");

const expanding =
  ({ machine }: Context): Expand =>
  (path, place) =>
    (place?.user ?? machine.user) === machine.user ? withHome(path, machine.home) : path;

const exitOf = (report: Report, flags: Flags): Outcome =>
  ok(
    flags.compat === undefined
      ? EXIT[report.status]
      : failsAgentScan(report, flags, flags.compat)
        ? EXIT.findings
        : EXIT.clean,
  );

/** A run with a push key is not meant to start servers, so those that it left alone are no failure. */
const leftAloneByChoice = (report: Report): Report => ({
  ...report,
  failures: report.failures.map((reason) =>
    reason.code === "consent-required" ? { ...reason, byChoice: true } : reason,
  ),
});

/** Agent Scan has no exit code 3. */
const withItsExitCodes =
  <Input extends Flags>(action: Action<Input>): Action<Input> =>
  async (context, flags) => {
    const outcome = await action(context, flags);
    if (outcome.ok || flags.compat === undefined || outcome.failure.code === "usage") return outcome;
    context.stderr.write(page([drawError(outcome.failure, context.stderr.style)]));
    return ok(EXIT.findings);
  };

export const scan = withItsExitCodes<ScanInput & Flags>(async (given, flags) => {
  const run = await prepareRun(given, flags, true);
  if (!run.ok) return run;
  const { context, input, isUnattended } = run.value;
  const scanned = await runScan(context, input);
  if (!scanned.ok) return scanned;
  const { reading } = scanned.value;
  const report = withoutIgnored(isUnattended ? leftAloneByChoice(scanned.value.report) : scanned.value.report, input);

  const results = pathResultsOf(report, reading, input.targets, context.machine);
  if (!wantsTheirJson(input)) {
    const isText = !input.json && input.format === "text";
    if (input.showFullDiscovery && isText) {
      context.stdout.write(`${page(drawDefinitions(reading, input.all === true, context.stdout.style))}\n`);
    }
    await printScan(context, input, { ...scanned.value, report });
  } else if (input.compat === "0.5") {
    context.stdout.write(
      formatJson(byPath(results.map((result) => resultWithIssues(result, expanding(context), true)))),
    );
  } else {
    context.stdout.write(formatJson({ scan_path_responses: results.map(resultWithRisks) }));
  }
  if (wantsTheirJson(input) && report.changes.some((change) => changeFails(change, report))) {
    context.stderr.write("There are open changes, for which this format has no place. See `defwatch diff`.\n");
  }
  if (input.compat === "0.5") {
    await pushToControlServers(
      context,
      input,
      results.map((result) => resultWithIssues(result, (path) => path, true)),
    );
  }
  return exitOf(report, input);
});

export const inspect = withItsExitCodes<Flags>(async (given, flags) => {
  const run = await prepareRun(given, flags, false);
  if (!run.ok) return run;
  const { context, input } = run.value;
  const collected = await collect(context, input);
  if (!collected.ok) return collected;
  const reading = collected.value;
  const inspected: Scanned = { reading, report: withoutIgnored(buildReport({ reading }), input) };

  if (wantsTheirJson(input)) {
    const expand = expanding(context);
    const results = pathResultsOf(inspected.report, reading, input.targets, context.machine).map((result) =>
      input.compat === "0.5" ? resultWithIssues(result, expand, false) : inspectedResult(result, expand),
    );
    context.stdout.write(formatJson(byPath(results)));
  } else {
    printInspection(context, input, inspected);
  }
  return exitOf(inspected.report, input);
});
