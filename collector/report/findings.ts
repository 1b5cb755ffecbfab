import { groupsOf } from "../../shared/data/collections.ts";
import { isAtLeast, type Severity } from "../../shared/severity.ts";
import { visible } from "../../shared/text/visible.ts";
import type { Finding } from "../../shared/wire/finding.ts";
import {
  clip,
  columnsOf,
  LINE_BREAK,
  labelled,
  labelledCommand,
  overlap,
  paragraph,
  split,
  underline,
  wrap,
} from "../terminal/layout.ts";
import { SEVERITY_INK, type Style } from "../terminal/style.ts";
import { commandLine, itemPath, someOf } from "../terminal/words.ts";

/** One finding, and the same again from each other place where the same thing is installed. */
export type FindingGroup = [Finding, ...Finding[]];

export type SortedFindings = { shown: FindingGroup[]; summarised: FindingGroup[]; hidden: FindingGroup[] };

/** Risks that say what something is able to do, which honest servers and skills have too. */
const CAPABILITIES = new Set([
  "command_execution",
  "untrusted_content",
  "private_data",
  "destructive_capabilities",
  "third_party_content_exposure",
]);

/** Whatever sets the exit code is always shown in full. */
export function sortFindings(findings: Finding[], failOn: Severity, all: boolean): SortedFindings {
  const treatmentOf = ({ severity, confidence, risk }: Finding): keyof SortedFindings => {
    if (all || isAtLeast(severity, failOn)) return "shown";
    if (confidence === "low") return "hidden";
    if (isAtLeast(severity, "high")) return "shown";
    return severity === "low" || CAPABILITIES.has(risk) ? "summarised" : "shown";
  };
  const sorted: SortedFindings = { shown: [], summarised: [], hidden: [] };
  const groups = groupsOf(findings, (one) => [one.subject, one.rule, one.fingerprint, one.field, one.span, one.flow]);
  for (const group of groups) sorted[treatmentOf(group[0])].push(group);
  return sorted;
}

export const ruleTag = ({ severity, rule }: { severity: Severity; rule: string }, style: Style): string =>
  style.paint(SEVERITY_INK[severity], visible(`${severity}[${rule}]`));

const CONTEXT_LENGTH = 60;

function drawEvidence({ context, evidence, label, confidence, severity }: Finding, style: Style): string[] {
  const fullBefore = context.before.split(LINE_BREAK).at(-1) ?? "";
  const fullAfter = context.after.split(LINE_BREAK)[0] ?? "";
  const before =
    fullBefore.length > CONTEXT_LENGTH ? `…${fullBefore.slice(-CONTEXT_LENGTH).replace(/^\S{0,20} /, "")}` : fullBefore;
  const after =
    fullAfter.length > CONTEXT_LENGTH ? `${fullAfter.slice(0, CONTEXT_LENGTH).replace(/ \S{0,20}$/, "")}…` : fullAfter;
  const span = { start: before.length, end: before.length + evidence.length };

  const lines = split(before + evidence + after, LINE_BREAK);
  const digits = `${context.line + lines.length - 1}`.length;
  const width = style.width - digits - 5;
  const gutter = (number = ""): string => style.paint("dim", `  ${number.padStart(digits)} │`);
  const rows = lines.flatMap((line, index) =>
    wrap(line, width)
      .filter((row) => /[^ ]/.test(row.text))
      .map((row, position) => ({ row, number: position === 0 ? `${context.line + index}` : "" })),
  );
  const last = rows.findLast(({ row }) => overlap(row, span));
  const drawn = rows.flatMap((entry) => {
    const marked = overlap(entry.row, span);
    const caption = entry === last ? `${label} (${confidence} confidence)` : "";
    const carets = marked ? underline(entry.row.text, marked, caption, width) : [];
    return [
      `${gutter(entry.number)} ${visible(entry.row.text)}`.trimEnd(),
      ...carets.map((line) => `${gutter()} ${style.paint(SEVERITY_INK[severity], line)}`),
    ];
  });
  const unmarkedLabel = last === undefined ? [`${gutter()} ${visible(label)} (${confidence} confidence)`] : [];
  return [gutter(), ...drawn, ...unmarkedLabel, gutter()];
}

function drawFlow(flow: NonNullable<Finding["flow"]>, style: Style): string[] {
  const legs = { "untrusted input": flow.untrustedInput, "private data": flow.privateData, "a way out": flow.wayOut };
  return Object.entries(legs).map(([leg, tools]) => {
    const names = tools.map(({ server, tool }) => `${server} › ${tool}`);
    return `${style.paint("dim", `    │ ${leg.padEnd(16)}`)} ${visible(someOf(names, 3))}`;
  });
}

/** Says where a finding's installation is configured. */
type PlaceOf = (finding: Finding) => string | undefined;

function drawOccurrence(group: FindingGroup, placeOf: PlaceOf, style: Style): string[] {
  const [finding] = group;
  const at = [itemPath(finding), finding.field].filter(Boolean).join(" › ");
  const places = group.flatMap((each) => placeOf(each) ?? []);
  const where = places.length > 0 ? `(${someOf(places, 3)})` : "";
  const gap = columnsOf(at + where) + 9 <= style.width ? "   " : "\n      ";
  return [
    `  ${style.paint("dim", "at")}  ${clip(at, 2 * style.width)}${where && gap + style.paint("dim", where)}`,
    ...(finding.flow ? drawFlow(finding.flow, style) : drawEvidence(finding, style)),
  ];
}

function drawTitle(finding: Finding, style: Style): string[] {
  const title = style.paint("bold", visible(finding.title));
  const fits = columnsOf(`${finding.severity}[${finding.rule}] ${finding.title}`) <= style.width;
  return fits ? [`${ruleTag(finding, style)} ${title}`] : [ruleTag(finding, style), `  ${title}`];
}

/** One block for each rule, so that its advice is given once, under all of its evidence. */
export const drawFindings = (groups: FindingGroup[], placeOf: PlaceOf, style: Style): string[][] =>
  groupsOf(groups, ([{ rule, severity, title, why, next }]) => [rule, severity, title, why, next]).map((alike) => {
    const [[finding]] = alike;
    return [
      ...drawTitle(finding, style),
      ...alike.flatMap((group) => drawOccurrence(group, placeOf, style)),
      ...labelled("why", finding.why, style),
      ...labelled("next", finding.next, style),
      labelledCommand("more", commandLine("explain", finding.rule), style),
    ];
  });

/** Two lines for each rule, however many tools it applies to. */
export function drawSummarised(groups: FindingGroup[], style: Style): string[] {
  if (groups.length === 0) return [];
  const byRule = groupsOf(
    groups.map(([finding]) => finding),
    ({ rule, severity }) => [rule, severity],
  );
  return [
    `${style.paint("bold", "Worth knowing")} ${style.paint("dim", "(--all shows the evidence)")}`,
    ...byRule.flatMap((findings) => {
      const subjects = groupsOf(findings, ({ subject }) => subject).map((own) => {
        const items = own.filter(({ itemKind }) => itemKind !== "launch").map(({ item }) => item);
        return `${own[0].subject.name}${items.length > 0 ? ` (${someOf(items, 3)})` : ""}`;
      });
      return [
        `  ${ruleTag(findings[0], style)} ${visible(findings[0].title)}`,
        ...paragraph(someOf(subjects, 6), style.width - 4).map((line) => style.paint("dim", `    ${line}`)),
      ];
    }),
  ];
}
