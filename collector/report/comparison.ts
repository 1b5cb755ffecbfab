// What a report says in place of `approve` and `suppress`, when it rests on no history.
import { uniqueBy } from "../../shared/data/collections.ts";
import { isAtLeast } from "../../shared/severity.ts";
import { visible } from "../../shared/text/visible.ts";
import { counted, shortFingerprint } from "../../shared/text/words.ts";
import { paragraph } from "../terminal/layout.ts";
import type { Style } from "../terminal/style.ts";
import { itemPath, someOf } from "../terminal/words.ts";
import { changeFails, type Report } from "./model.ts";
import { ACCEPTED_FILE, LOCKFILE } from "./repository-files.ts";

function outcomeOf({ comparison, changes, failures }: Report): string {
  if (comparison?.against === "base") {
    const { ref, commit, unchanged } = comparison;
    const base = commit === null ? "an empty repository" : `${ref} (${shortFingerprint(commit)})`;
    return `Compared with ${base}: ${counted(changes.length, "change")}${unchanged > 0 ? `, ${unchanged} untouched and not shown` : ""}.`;
  }
  if (comparison?.against !== "lockfile") return "No history was read or kept.";
  if (changes.length > 0) {
    return `${counted(changes.length, "difference")} from ${LOCKFILE}. To approve, run \`defwatch lock\` and commit the result.`;
  }
  if (comparison.isOutdated) {
    return `What could be compared matches ${LOCKFILE}. An earlier defwatch wrote it, which left out hooks, rules and the values of variables and headers, and may have left secrets in. Run \`defwatch lock\` and commit the result.`;
  }
  return failures.length > 0 ? `What was read matches ${LOCKFILE}.` : `Everything matches ${LOCKFILE}.`;
}

export function comparisonSentences(report: Report): string[] {
  if (report.comparison === undefined) return [];
  const { ignored } = report.comparison;
  const accepted = report.failures.flatMap(({ code, subject }) => (code === "accepted-unread" ? [subject.name] : []));
  const replacing = report.changes.filter(
    (change) => report.comparison?.against === "base" && changeFails(change, report),
  );
  const names = [...new Set(replacing.map(({ subject }) => subject.name))];
  const advice = `To accept that, add the changed file's SHA-256 and a reason to "files" in ${ACCEPTED_FILE} on the base branch.`;
  return [
    outcomeOf(report),
    ...(names.length > 0
      ? [`A setting was replaced, or a credential goes to a new host, in ${someOf(names, 4)}. ${advice}`]
      : []),
    ...(accepted.length > 0 ? [`Accepted with unread files: ${someOf(accepted, 4)}.`] : []),
    ...(ignored.length > 0 ? [`Left out, as git ignores them: ${someOf(ignored, 4)}.`] : []),
  ];
}

function drawOffer(what: string, entries: string[], { comparison }: Report, style: Style): string[] {
  if (entries.length === 0) return [];
  const where = comparison?.against === "base" ? " on the base branch" : "";
  return [
    ...paragraph(`To accept ${what} in ${ACCEPTED_FILE}${where}:`, style.width),
    ...entries.map((entry) => visible(`  ${entry}`)),
  ];
}

/** The ids of the findings that fail a gate. */
export function drawAcceptance(report: Report, style: Style): string[] {
  const { comparison, findings, failOn } = report;
  if (comparison === undefined || comparison.against === "nothing") return [];
  const failing = findings.filter(({ severity }) => isAtLeast(severity, failOn));
  const entries = uniqueBy(failing, ({ id }) => id).map((one) => `${one.id}  ${one.rule}, ${itemPath(one)}`);
  return drawOffer('a finding, add its id and a reason to "findings"', entries, report, style);
}

/** The hashes of the files that leave a gate incomplete. */
export function drawFileAcceptance(report: Report, style: Style): string[] {
  const entries = (report.comparison?.unreadFiles ?? []).map(
    ({ skill, path, sha256 }) => `${sha256}  ${skill} › ${path}`,
  );
  return drawOffer('a file unread, add its sha256 and a reason to "files"', entries, report, style);
}
