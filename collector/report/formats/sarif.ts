// SARIF 2.1.0, in the subset that GitHub code scanning reads.
import { createHash } from "node:crypto";
import { describeAdvisoryData } from "../../../shared/advisories/age.ts";
import { groupsOf } from "../../../shared/data/collections.ts";
import { isAtLeast, type Severity, severityRank } from "../../../shared/severity.ts";
import { visible } from "../../../shared/text/visible.ts";
import { CHANGE_VERBS } from "../../../shared/update.ts";
import type { Change } from "../../../shared/wire/change.ts";
import type { Finding } from "../../../shared/wire/finding.ts";
import { itemPath } from "../../terminal/words.ts";
import { EXIT } from "../exit-code.ts";
import { sortFindings } from "../findings.ts";
import { changeFails, type Report, type ReportedFailure } from "../model.ts";
import type { LocatingFormat } from "./format.ts";
import { formatJson } from "./json.ts";
import { type Locator, locatorFor, type Spot } from "./locate.ts";
import { codeSpan } from "./quote.ts";

type Level = "error" | "warning" | "note";
type Rule = { id: string; title: string; why: string; next: string };

/** `identity` is what stays the same when lines move. A result with a `severity` is a security alert. */
type Item = {
  rule: Rule;
  level: Level;
  severity?: Severity;
  text: string;
  spot: Spot;
  identity: unknown[];
  id?: string;
};

/** In the middle of the ranges that GitHub shows under the same names. */
const SECURITY_SEVERITY: Record<Severity, string> = { critical: "9.5", high: "8.0", medium: "5.5", low: "2.0" };

/** GitHub refuses a run with more. */
const MOST_RESULTS = 25_000;
const LEVELS: Level[] = ["error", "warning", "note"];

const OWN_RULES = {
  change: {
    id: "definition-changed",
    title: "A server or skill was added, changed or removed",
    why: "An agent will read or run something other than what was last reviewed.",
    next: "Read the diff in the text or Markdown report before you accept it.",
  },
  blocked: {
    id: "blocked",
    title: "A server or skill is blocked",
    why: "An administrator has decided that it must not be used.",
    next: "Remove it, or have the block lifted.",
  },
  unread: {
    id: "not-checked",
    title: "Something could not be checked",
    why: "What was not read or not analysed is not known to be safe.",
    next: "Remove the cause that the message names, then scan again.",
  },
} satisfies Record<string, Rule>;

/** In a message, brackets make a link and braces a placeholder. */
const escaped = (text: string): string => text.replace(/[\\[\]]/g, "\\$&").replace(/[{}]/g, "$&$&");

/** Scanned text, inert both by SARIF's rules and where a viewer takes the message for Markdown. */
const quoted = (text: string): string => escaped(codeSpan(text.length > 300 ? `${text.slice(0, 300)}…` : text));

/** A worker's prose can come from a model that has read scanned text. */
const prose = (text: string): string =>
  /[[\]<>*`@]|:\/\/|www\./.test(text) ? quoted(text) : escaped(visible(text).slice(0, 1_000));

function ofFinding(finding: Finding, { failOn }: Report, locator: Locator): Item {
  const { id, rule, severity, title, why, next, subject, item, field, evidence } = finding;
  return {
    rule: { id: rule, title, why, next },
    level: isAtLeast(severity, failOn) ? "error" : severity === "low" ? "note" : "warning",
    severity,
    text: `${prose(title)}. In ${quoted(itemPath(finding))}: ${quoted(evidence)}`,
    spot: locator.ofFinding(finding),
    identity: [subject, item, field.replace(/\[\d+\]/g, ""), evidence],
    id,
  };
}

const ofChange = (change: Change, report: Report, locator: Locator): Item => ({
  rule: OWN_RULES.change,
  level: changeFails(change, report) ? "error" : "note",
  text: [
    `${quoted(itemPath(change))} was ${CHANGE_VERBS[change.kind]}.`,
    ...change.meanings.map(({ summary }) => quoted(summary)),
  ].join(" "),
  spot: locator.ofChange(change),
  identity: [change.subject.name, change.item, change.before, change.after],
});

const failureText = ({ subject, message, next }: ReportedFailure): string =>
  `${quoted(subject.name)} was not fully checked: ${quoted(message)} ${prose(next)}`;

function itemsOf(report: Report, all: boolean, locator: Locator): Item[] {
  const { shown, summarised } = sortFindings(report.findings, report.failOn, all);
  const blocked = report.blocked.map(({ subject, item, by, reason, decision }): Item => {
    const spot = locator.ofSubject(subject) ?? { file: subject.name, line: 1 };
    const text = `${quoted(subject.name)} was blocked by ${quoted(by)}: ${quoted(reason)}`;
    return {
      rule: OWN_RULES.blocked,
      level: "error",
      severity: "critical",
      text,
      spot,
      identity: [decision, subject, item],
    };
  });
  // GitHub shows notifications only on its tool status page, so what makes a scan incomplete is a result as well.
  const unread = report.failures.flatMap((reason): Item[] => {
    const spot = reason.byChoice ? undefined : locator.ofFailure(reason);
    const identity = [reason.subject.kind === "source" ? "" : reason.subject, reason.code];
    return spot ? [{ rule: OWN_RULES.unread, level: "error", text: failureText(reason), spot, identity }] : [];
  });
  return [
    ...blocked,
    ...[...shown, ...summarised].flat().map((finding) => ofFinding(finding, report, locator)),
    ...unread,
    ...report.changes.map((change) => ofChange(change, report, locator)),
  ].sort((a, b) => LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level));
}

function locationOf({ file, line }: Spot): object {
  const path = file.toWellFormed().split("/").map(encodeURIComponent).join("/");
  const uri = file.startsWith("/") ? `file://${path}` : path;
  return { physicalLocation: { artifactLocation: { uri }, region: { startLine: line } } };
}

/** GitHub keeps one severity for a rule, so a rule has that of its worst result. */
function ruleOf(items: [Item, ...Item[]]): object {
  const { id, title, why, next } = items[0].rule;
  const [worst] = items.flatMap(({ severity }) => severity ?? []).sort((a, b) => severityRank(b) - severityRank(a));
  return {
    id,
    shortDescription: { text: prose(title) },
    fullDescription: { text: prose(why) },
    help: { text: `${prose(why)} ${prose(next)}` },
    defaultConfiguration: { level: items[0].level },
    properties: worst ? { tags: ["security"], "security-severity": SECURITY_SEVERITY[worst] } : {},
  };
}

function resultsOf(items: Item[]): object[] {
  const counts = new Map<string, number>();
  return items.map(({ rule, level, severity, text, spot, identity, id }) => {
    const hash = createHash("sha256")
      .update(JSON.stringify([rule.id, spot.file, identity]))
      .digest("hex")
      .slice(0, 16);
    counts.set(hash, (counts.get(hash) ?? 0) + 1);
    const fingerprint = `${hash}:${counts.get(hash)}`;
    return {
      ruleId: rule.id,
      level,
      message: { text },
      locations: [locationOf(spot)],
      // GitHub reads only the first of these.
      partialFingerprints: { primaryLocationLineHash: fingerprint, "defwatch/v1": fingerprint },
      properties: { severity, findingId: id },
    };
  });
}

export const formatSarif: LocatingFormat = (report, { all, machine, root }) => {
  const everything = itemsOf(report, all, locatorFor(report, machine, root));
  const items = everything.slice(0, MOST_RESULTS);
  const notifications = report.failures.map((reason) => ({
    level: reason.byChoice ? "note" : "error",
    descriptor: { id: reason.code },
    message: { text: failureText(reason) },
  }));
  if (items.length < everything.length) {
    const text = `Only the first ${MOST_RESULTS} of ${everything.length} results are included.`;
    notifications.push({ level: "error", descriptor: { id: "limit-exceeded" }, message: { text } });
  }
  if (report.advisories) {
    const text = escaped(describeAdvisoryData(report.advisories, new Date()));
    notifications.push({ level: "note", descriptor: { id: "advisories" }, message: { text } });
  }
  const invocation = {
    executionSuccessful: report.failures.every(({ subject }) => subject.kind !== "scan"),
    exitCode: EXIT[report.status],
    toolExecutionNotifications: notifications,
  };
  const rules = groupsOf(items, ({ rule }) => rule.id).map(ruleOf);
  const driver = { name: "defwatch", semanticVersion: report.version, rules };
  return formatJson({
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [
      {
        tool: { driver },
        invocations: [invocation],
        results: resultsOf(items),
        properties: { advisories: report.advisories },
      },
    ],
  });
};
