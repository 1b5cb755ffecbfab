// `scan` and `inspect` when they are given any of Agent Scan's flags.
import { ok } from "../../../shared/failure.ts";
import { withHome } from "../../../shared/redaction/home.ts";
import { collect } from "../../collect/collect.ts";
import type { ScanInput, Scanned } from "../../collect/scan-input.ts";
import { pushToControlServers } from "../../compat/control-servers.ts";
import { byPath, type Expand, inspectedResult, resultWithIssues, resultWithRisks } from "../../compat/documents.ts";
import { pathResultsOf } from "../../compat/paths.ts";
import { type Flags, prepareRun } from "../../compat/run.ts";
import { failsAgentScan, withoutIgnored } from "../../compat/verdict.ts";
import type { Context } from "../../context.ts";
import { EXIT } from "../../report/exit-code.ts";
import { drawError } from "../../report/failures.ts";
import { formatJson } from "../../report/formats/json.ts";
import { drawDefinitions } from "../../report/inspection.ts";
import { buildReport, changeFails, type Report } from "../../report/model.ts";
import { printScan, runScan } from "../../scan/run.ts";
import { page } from "../../terminal/layout.ts";
import type { Action, Outcome } from "../command.ts";
import { printInspection } from "./inspect.ts";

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
  const scanned = await runScan(context, { ...input, components: false });
  if (!scanned.ok) return scanned;
  const { collection } = scanned.value;
  const report = withoutIgnored(isUnattended ? leftAloneByChoice(scanned.value.report) : scanned.value.report, input);

  const results = pathResultsOf(report, collection, input.targets, context.machine);
  if (!wantsTheirJson(input)) {
    const isText = !input.json && input.format === "text";
    if (input.showFullDiscovery && isText) {
      context.stdout.write(`${page(drawDefinitions(collection, input.all === true, context.stdout.style))}\n`);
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
  const collected = await collect(context, { ...input, components: false });
  if (!collected.ok) return collected;
  const collection = collected.value;
  const inspected: Scanned = { collection, report: withoutIgnored(buildReport({ collection }), input) };

  if (wantsTheirJson(input)) {
    const expand = expanding(context);
    const results = pathResultsOf(inspected.report, collection, input.targets, context.machine).map((result) =>
      input.compat === "0.5" ? resultWithIssues(result, expand, false) : inspectedResult(result, expand),
    );
    context.stdout.write(formatJson(byPath(results)));
  } else {
    printInspection(context, input, inspected);
  }
  return exitOf(inspected.report, input);
});
