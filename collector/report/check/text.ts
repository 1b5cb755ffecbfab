import { isAtLeast, SEVERITIES } from "../../../shared/severity.ts";
import { visible } from "../../../shared/text/visible.ts";
import { counted, timeOf } from "../../../shared/text/words.ts";
import type { PackageVerdict } from "../../../shared/wire/package-check.ts";
import { labelled } from "../../terminal/layout.ts";
import { SEVERITY_INK, type Style } from "../../terminal/style.ts";
import { drawFailures } from "../failures.ts";
import { drawFindings, drawSummarised, ruleTag, type SortedFindings, sortFindings } from "../findings.ts";
import { drawClosing } from "../summary.ts";
import { drawFacts, placeOf } from "./facts.ts";
import type { CheckReport } from "./model.ts";
import { drawNews } from "./news.ts";

const drawVerdict = ({ id, severity, title, label, why, next }: PackageVerdict, style: Style): string[] => [
  `${ruleTag({ severity, rule: id }, style)} ${style.paint("bold", visible(title))}`,
  ...labelled("what", label, style),
  ...labelled("why", why, style),
  ...labelled("next", next, style),
];

const drawBan = ({ target, by, at, reason, isCertain }: CheckReport["bans"][number], style: Style): string[] => [
  `${style.paint(SEVERITY_INK.critical, "banned")}  ${style.paint("bold", visible(target))}`,
  ...labelled("why", `Banned by ${by} on ${timeOf(at)}${reason === "" ? "." : `: ${reason}`}`, style),
  ...labelled("next", isCertain ? "Do not install it." : "It may fetch a banned version. Pin another first.", style),
];

function closingOf(report: CheckReport, { shown, summarised, hidden }: SortedFindings): string[] {
  const listed = [...report.verdicts, ...[...shown, ...summarised].map(([finding]) => finding)];
  const bySeverity = SEVERITIES.toReversed().flatMap((severity) => {
    const count = listed.filter((each) => each.severity === severity).length;
    return count > 0 ? [`${count} ${severity}`] : [];
  });
  const none = report.failures.length > 0 ? "No findings in what was read" : "No findings";
  const tally = listed.length > 0 ? `${counted(listed.length, "finding")} (${bySeverity.join(", ")})` : none;
  if (report.code === null) return [report.bans.length > 0 ? "Banned." : `${tally}.`, "It was not downloaded."];
  return [
    ...(report.bans.length > 0 ? ["Banned."] : []),
    `${tally}${hidden.length > 0 ? `, ${hidden.length} low-confidence hidden (--all)` : ""}.`,
    ...(report.comparison?.news.reasons.length ? ["Look at what is new."] : []),
    ...(report.failures.length > 0 ? ["Incomplete: not all of it could be read."] : []),
    report.code.dependencies.some(({ isBundled }) => !isBundled)
      ? "Nothing was run, and its dependencies' code was not read."
      : "Nothing was run.",
  ];
}

/** From the routine to the urgent, since the end of a report is what stays on the screen. */
export function drawCheck(report: CheckReport, all: boolean, style: Style): string[][] {
  const findings = sortFindings(report.findings, report.failOn, all);
  const tools = new Map(report.code?.tools.map((tool) => [tool.name, placeOf(tool)]));
  const ofGravity = (areUrgent: boolean): string[][] => [
    ...drawFindings(
      findings.shown.filter(([{ severity }]) => isAtLeast(severity, "high") === areUrgent),
      ({ itemKind, item }) => (itemKind === "tool" ? tools.get(item) : undefined),
      style,
    ),
    ...report.verdicts
      .filter(({ severity }) => isAtLeast(severity, "high") === areUrgent)
      .map((each) => drawVerdict(each, style)),
  ];
  return [
    drawFacts(report, all, style),
    drawSummarised(findings.summarised, style),
    ...drawFailures(report.failures, style),
    ...ofGravity(false),
    drawNews(report, all, style),
    ...ofGravity(true),
    ...report.bans.map((ban) => drawBan(ban, style)),
    drawClosing(closingOf(report, findings), report, style),
  ];
}
