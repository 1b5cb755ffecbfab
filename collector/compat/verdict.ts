// Agent Scan's failure codes, ignore lists and exit codes.
import { ISSUES, issueOf } from "../../shared/compat/risks.ts";
import type { FailureCode } from "../../shared/failure.ts";
import type { Finding } from "../../shared/wire/finding.ts";
import { addressedServer } from "../discovery/targets/address.ts";
import { changeFails, type Report, type ReportedFailure, statusOf } from "../report/model.ts";
import type { AgentScanFlags, Line } from "./flags.ts";

export const CATEGORIES = {
  X001: "server_startup",
  X002: "skill_scan_error",
  X003: "file_not_found",
  X004: "unknown_config",
  X005: "parse_error",
  X006: "server_http_error",
  X007: "analysis_error",
  X008: null,
  X009: "user_declined",
} as const;

type XCode = keyof typeof CATEGORIES;

const X_CODES: Partial<Record<FailureCode, XCode>> = {
  "target-not-found": "X003",
  "target-unsupported": "X004",
  "nothing-to-scan": "X004",
  "config-invalid": "X005",
  "entry-invalid": "X005",
  "http-error": "X006",
  "sign-in-required": "X006",
  "analysis-failed": "X007",
  "consent-declined": "X009",
  "consent-required": "X009",
  "other-user": "X009",
};
/** Whatever else is read from disk fails as a skill does, with X002. */
const BY_SUBJECT: Record<string, XCode> = { server: "X001", source: "X008", scan: "X007" };

export function xCodeOf({ code, subject, byChoice }: ReportedFailure): XCode {
  if (byChoice) return "X009";
  // Agent Scan passes over a file that is no config, but aborts on a target such as `nuget:NAME`.
  if (code === "target-unsupported" && addressedServer(subject.name) !== undefined) return "X008";
  return X_CODES[code as FailureCode] ?? BY_SUBJECT[subject.kind] ?? "X002";
}

export const isFailure = (reason: ReportedFailure): boolean =>
  !reason.byChoice && !["X003", "X004"].includes(xCodeOf(reason));

const ignoredCodes = (flags: AgentScanFlags): string[] => [
  ...(flags.ignoreIssuesCodes ?? []),
  ...(flags.ignoreFailureCodes ?? []),
];

const unignored = ({ failures }: Pick<Report, "failures">, flags: AgentScanFlags): ReportedFailure[] =>
  failures.filter((reason) => !ignoredCodes(flags).includes(xCodeOf(reason)));

/** Removes ignored findings. Ignored failures are still listed, but do not affect the status. */
export function withoutIgnored(report: Report, flags: AgentScanFlags): Report {
  const isKept = (finding: Finding): boolean => {
    const { code = "", risk = finding.risk } = issueOf(finding) ?? {};
    return !flags.ignoreIssuesCodes?.includes(code) && !flags.ignoreRisks?.includes(risk);
  };
  const kept = { ...report, findings: report.findings.filter(isKept) };
  return { ...kept, status: statusOf({ ...kept, failures: unignored(kept, flags) }) };
}

/** The names in the ignore lists that Agent Scan does not know. */
export function unknownIgnores({
  ignoreRisks = [],
  ignoreIssuesCodes = [],
  ignoreFailureCodes = [],
}: AgentScanFlags): string[] {
  const issues = Object.values(ISSUES).flat();
  const risks = ["dangerous_words", ...issues.map(({ risk }) => risk)];
  const failures = [...Object.keys(CATEGORIES), "X010"];
  const codes = [...issues.map(({ code }) => code), "W003", "W004", "W005", "W006", ...failures];
  return [
    ...ignoreRisks.filter((name) => !risks.includes(name)),
    ...ignoreIssuesCodes.filter((code) => !codes.includes(code)),
    ...ignoreFailureCodes.filter((code) => !failures.includes(code)),
  ];
}

/** Agent Scan exits 0 whatever it found, unless it was given `--ci`, and then it has no threshold. */
export function failsAgentScan(report: Report, flags: AgentScanFlags, line: Line): boolean {
  const isShown = (finding: Finding): boolean => issueOf(finding)?.[line === "0.5" ? "code" : "risk"] !== undefined;
  const hasProblem =
    report.findings.some(isShown) ||
    report.changes.some((change) => changeFails(change, report)) ||
    report.blocked.length > 0 ||
    unignored(report, flags).some(isFailure);
  const breaksLock = report.comparison?.against === "lockfile" && report.changes.length > 0;
  return breaksLock || (flags.ci === true && hasProblem);
}
