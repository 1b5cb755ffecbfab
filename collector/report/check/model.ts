// What a check came to. It is the JSON report, and the text is drawn from it.
import { hash } from "node:crypto";
import { groupBy, uniqueBy } from "../../../shared/data/collections.ts";
import { type Failure, failure } from "../../../shared/failure.ts";
import { isAtLeast, type Severity, severityRank } from "../../../shared/severity.ts";
import { clipped } from "../../../shared/text/words.ts";
import { VERSION } from "../../../shared/version.ts";
import type { AdvisoryData } from "../../../shared/wire/advisory.ts";
import type { Detection, Finding, SubjectName } from "../../../shared/wire/finding.ts";
import type { KnownOfVersion, LookupResult, Needed } from "../../../shared/wire/package-check.ts";
import type { CodeNews, CodeSummary, UnreadCode } from "../../../shared/wire/package-code.ts";
import type { Machine } from "../../machine/machine.ts";
import { redactText } from "../../redact/index.ts";
import { someOf } from "../../terminal/words.ts";
import { entriesOf, type Report, type ReportedFailure } from "../model.ts";

/** The version that was compared with: one that the user named, the one on this machine, or the release before. */
export type Earlier = { from: "named" | "installed" | "previous"; version: string };

type Origin = { source: string; integrity?: string | undefined; isVerified?: boolean | undefined; files: number };

export type CheckReport = KnownOfVersion & {
  schemaVersion: 1;
  version: string;
  status: Report["status"];
  failOn: Severity;
  package: Partial<Origin> & {
    ecosystem?: string;
    name: string;
    version?: string;
    withdrawn?: string;
    latest?: string | undefined;
    otherBuilds?: number;
  };
  /** Null if it is no package of npm's or PyPI's, so that no advisory can name it. */
  advisoryData: AdvisoryData | null;
  /** Worst first: those of its code, its tools' text, and its skills and components. */
  findings: Finding[];
  /** Null if it was not fetched. */
  code: Omit<CodeSummary, "detections"> | null;
  /** What an install would bring with it, directly or not. */
  dependencies: Needed[];
  contents: { kind: SubjectName["kind"]; name: string }[];
  comparison: (Earlier & { news: CodeNews }) | null;
  failures: ReportedFailure[];
};

type Given = {
  machine: Machine;
  target: string;
  failOn: Severity;
  identity?: { ecosystem: string; name: string; version?: string | undefined } | undefined;
  release?: { withdrawn?: string | undefined; latest?: string | undefined; otherBuilds?: number } | undefined;
  origin?: Origin & { name: string };
  known?: LookupResult | undefined;
  summary?: CodeSummary;
  dependencies?: Needed[];
  comparison?: CheckReport["comparison"] | undefined;
  contents?: Report | undefined;
  bansOnContents?: KnownOfVersion["bans"] | undefined;
  failures: Failure[];
};

export const findingsIn = (detections: Detection[], subject: SubjectName): Finding[] =>
  detections.map((detection) => {
    const { rule, fingerprint, field, span } = detection;
    return {
      id: hash("sha256", JSON.stringify([subject, rule, fingerprint, field, span])).slice(0, 32),
      subject,
      ...detection,
    };
  });

const REMEDIES: Record<UnreadCode["kind"], string> = {
  native: "Check its source, or run the server confined.",
  minified: "Check its source repository, or run the server confined.",
  unparsed: "Read it yourself, or run the server confined.",
  other: "Ask its publisher why, or check that file by other means.",
};

/** One for each reason. */
export const unreadFailures = (unread: UnreadCode[]): Failure[] =>
  Array.from(
    groupBy(unread, ({ why }) => why),
    ([why, files]) => {
      const names = someOf(
        files.map(({ file }) => file),
        3,
      );
      const subject = files.length === 1 ? names : `Each of ${names}`;
      return failure("content-not-analysable", `${subject} ${why}.`, REMEDIES[files[0]?.kind ?? "other"]);
    },
  );

/** As in a scan, an update of what you have fails if it needs a review. Between two releases, that counts as medium. */
export const newsFails = ({ comparison, failOn }: Pick<CheckReport, "comparison" | "failOn">): boolean =>
  comparison !== null &&
  comparison.news.reasons.length > 0 &&
  (comparison.from !== "previous" || isAtLeast("medium", failOn));

function statusOf(report: Omit<CheckReport, "status">): Report["status"] {
  const isGrave = [...report.findings, ...report.verdicts].some(({ severity }) => isAtLeast(severity, report.failOn));
  if (isGrave || report.bans.length > 0 || newsFails(report)) return "findings";
  return report.code !== null && report.failures.length === 0 ? "clean" : "incomplete";
}

export function buildCheckReport(given: Given): CheckReport {
  const { machine, failOn, identity, release, origin, known, summary, comparison, contents } = given;
  const redacted = (text: string): string => redactText(text, machine);
  const name = redacted(identity?.name ?? origin?.name ?? given.target);
  const subject = { kind: "server", name } as const;
  const { detections = [], ...code } = summary ?? {};
  const own = [
    ...given.failures.map((each) => ({ ...each, message: redacted(each.message) })),
    ...unreadFailures(summary?.unread ?? []),
  ];
  const bans = [...(known?.versions[0]?.bans ?? []), ...(given.bansOnContents ?? [])].sort(
    (a, b) => Number(b.isCertain) - Number(a.isCertain),
  );
  const body = {
    failOn,
    package: {
      ...identity,
      ...(origin && { ...origin, source: redacted(origin.source) }),
      name,
      withdrawn: release?.withdrawn && clipped(redacted(release.withdrawn), 300),
      latest: release?.latest && clipped(release.latest, 100),
      otherBuilds: release?.otherBuilds || undefined,
    },
    ...(known?.versions[0] ?? { verdicts: [], advisories: [] }),
    bans: uniqueBy(bans, ({ target }) => target),
    advisoryData: known?.advisoryData ?? null,
    findings: [...findingsIn(detections, subject), ...(contents?.findings ?? [])].sort(
      (a, b) => severityRank(b.severity) - severityRank(a.severity),
    ),
    code: summary ? (code as CheckReport["code"]) : null,
    dependencies: given.dependencies ?? [],
    contents: contents ? entriesOf(contents).map((entry) => ({ kind: entry.kind, name: entry.name })) : [],
    comparison: comparison ? { ...comparison, version: redacted(comparison.version) } : null,
    failures: [
      ...own.map((reason) => ({ ...reason, subject, byChoice: false })),
      // No server is started, so nothing that starting one would need is missed.
      ...(contents?.failures.filter(({ byChoice, code }) => !byChoice && code !== "needs-input") ?? []),
    ],
  };
  const head = { schemaVersion: 1, version: VERSION } as const;
  return { ...head, status: statusOf({ ...head, ...body }), ...body };
}
