// Our findings in Agent Scan's terms. Its CI mode fails on any finding at all, so one that it has no name for is passed
// on only when it is high, under the nearest name; the client would drop an unknown one without a word.
import { groupBy } from "../data/collections.ts";
import { isAtLeast, type Severity } from "../severity.ts";
import { itemName } from "../wire/definition.ts";
import type { Finding } from "../wire/finding.ts";
import type { Blocked } from "../wire/result.ts";
import type { Observation } from "../wire/snapshot.ts";

/** A v0.5 issue code, the severity that Agent Scan gives it, and its v0.6 risk if it has one. */
type Issue = { code: string; severity: Severity; risk?: string };

const issue = (code: string, severity: Severity, risk?: string): Issue => ({ code, severity, risk });

const SERVER_INJECTION = issue("E001", "critical", "prompt_injection_tool_desc");
const SKILL_INJECTION = issue("E004", "critical", "prompt_injection_skill_instructions");
const DESTRUCTIVE = issue("W019", "medium", "destructive_capabilities");
const SHADOWING = issue("E002", "high");
const PRESSURE = issue("W001", "low");
const INVISIBLE = issue("W021", "medium");

/** Where a risk has two codes, the stronger comes first. */
export const ISSUES: Record<"server" | "skill", Issue[]> = {
  server: [
    SERVER_INJECTION,
    SHADOWING,
    PRESSURE,
    issue("W015", "medium", "untrusted_content"),
    issue("W016", "low", "untrusted_content"),
    issue("W017", "medium", "private_data"),
    issue("W018", "low", "private_data"),
    DESTRUCTIVE,
    issue("W020", "low", "destructive_capabilities"),
    INVISIBLE,
  ],
  skill: [
    SKILL_INJECTION,
    issue("E005", "critical", "suspicious_download_url"),
    issue("E006", "critical", "malicious_code"),
    issue("W007", "high", "insecure_credential_handling"),
    issue("W008", "high", "secret_detection"),
    issue("W009", "medium", "direct_money_access"),
    issue("W011", "medium", "third_party_content_exposure"),
    issue("W012", "high", "unverifiable_dependencies"),
    issue("W013", "medium", "modifying_system_services"),
    issue("W014", "low", "missing_skill_md"),
    INVISIBLE,
  ],
};

export const SCORES: Record<Severity, number> = { low: 100, medium: 300, high: 600, critical: 1000 };

const injectionOf = (kind: Observation["kind"]): Issue => (kind === "server" ? SERVER_INJECTION : SKILL_INJECTION);

type Classified = Pick<Finding, "rule" | "risk" | "severity" | "confidence" | "itemKind"> & {
  subject: Pick<Finding["subject"], "kind">;
};

function ownIssueOf({ rule, risk, severity, subject }: Classified): Issue | undefined {
  if (risk === "dangerous_words") return PRESSURE;
  if (risk === "tool_shadowing") return isAtLeast(severity, "high") ? SHADOWING : undefined;
  if (/hidden-unicode$|terminal-escape$/.test(rule)) return INVISIBLE;
  return ISSUES[subject.kind === "server" ? "server" : "skill"]
    .filter((known) => known.risk === risk)
    .at(severity === "low" ? -1 : 0);
}

/** Nothing for a finding that Agent Scan's formats leave out. `risk` is absent for one that only v0.5 shows. */
export function issueOf(finding: Classified): Issue | undefined {
  const { severity, confidence, itemKind, subject } = finding;
  const own = ownIssueOf(finding);
  if (isAtLeast(severity, "high")) {
    const nearest = itemKind === "launch" ? DESTRUCTIVE : injectionOf(subject.kind);
    const { code, severity: usual, risk = nearest.risk } = own ?? nearest;
    return issue(code, isAtLeast(usual, severity) ? usual : severity, risk);
  }
  // A doubtful sign of an attack must not come out as a critical one.
  if (own?.code.startsWith("E")) return confidence === "low" ? undefined : { ...own, severity };
  return own;
}

/** A finding or a block, as either line of Agent Scan needs it. */
export type Concern = Issue & {
  message: string;
  evidence: string;
  /** Indexes into the observation's definitions. None when it is about the whole server or skill. */
  definitions: number[];
  line?: number;
};

/** A finding points at every definition of its name. Unbounded, thousands of one name would square the answer. */
const NAMESAKES_SHOWN = 20;

export function concernsOf(observation: Observation, findings: Finding[], blocked: Blocked[]): Concern[] {
  const keys = observation.definitions.map((definition) => `${definition.kind} ${itemName(definition)}`);
  const indexes = groupBy([...keys.keys()], (index) => keys[index]);
  const named = (kind?: string, item?: string): number[] =>
    indexes.get(`${kind} ${item}`)?.slice(0, NAMESAKES_SHOWN) ?? [];
  return [
    ...blocked.map(({ by, reason, itemKind, item }) => ({
      ...injectionOf(observation.kind),
      message: `Blocked by ${by}${reason === "" ? "." : `: ${reason}`}`,
      evidence: "",
      definitions: named(itemKind, item),
    })),
    ...findings.flatMap((finding) => {
      const { title, rule, evidence, itemKind, item, context } = finding;
      const known = issueOf(finding);
      const message = `${title} (${rule}): ${evidence}`;
      return known ? [{ ...known, message, evidence, definitions: named(itemKind, item), line: context.line }] : [];
    }),
  ];
}
