import { createHash } from "node:crypto";
import * as z from "zod";
import { groupBy } from "../../shared/data/collections.ts";
import { canonicalJson } from "../../shared/data/json.ts";
import { isAtLeast, type Severity } from "../../shared/severity.ts";
import { mattersIn } from "../../shared/update.ts";
import { MALWARE_RISK } from "../../shared/wire/advisory.ts";
import type { Change } from "../../shared/wire/change.ts";
import { type Definition, type Item, itemName } from "../../shared/wire/definition.ts";
import type { Finding } from "../../shared/wire/finding.ts";
import { LastApproved, type RecordedObservation, type SnapshotResult } from "../../shared/wire/result.ts";
import type { Observation } from "../../shared/wire/snapshot.ts";

/** Gravest first. Anything but `clear` is withheld, though another definition may be served in its place. */
const STATES = ["blocked", "finding", "changed", "too-large", "unchecked", "clear"] as const;

/** What the worker said of one definition. */
export const Verdict = z.object({
  state: z.enum(STATES),
  /** Of one that is blocked: its state once the block is lifted. */
  unblocked: z.enum(STATES).optional(),
  fingerprint: z.string().optional(),
  /** Of the high finding. */
  rule: z.string().optional(),
  /** Absent where the worker was not asked, as in a scan. */
  isDestructive: z.boolean().optional(),
  /** Of one that has changed: what may be served instead. Absent where the worker was not asked. */
  lastApproved: LastApproved.omit({ replaces: true }).nullish(),
});
export type Verdict = z.infer<typeof Verdict>;

/** Whether requests for it may go through. */
export const isUsable = ({ state, lastApproved }: Verdict): boolean =>
  state === "clear" || (state === "changed" && Boolean(lastApproved));

/** A change of a server's code that awaits review. */
export const CodeUpdate = z.object({ review: z.string(), isSuspect: z.boolean() });
export type CodeUpdate = z.infer<typeof CodeUpdate>;

/** What the worker said of one server. Verdicts go by `verdictKey`. */
export type ServerVerdicts = {
  isBlocked: boolean;
  subject?: string;
  codeUpdate?: CodeUpdate;
  verdicts: Map<string, Verdict>;
};

/** Takes a redacted definition. It is only a key: the worker computes every fingerprint itself. */
export const verdictKey = (definition: Definition): string =>
  createHash("sha256").update(canonicalJson(definition)).digest("hex");

export const isHigh = ({ severity }: { severity: Severity }): boolean => isAtLeast(severity, "high");

/** A high finding in the code behind a server. It is in every tool, so no part of the server can be served. */
export const isInCode = (finding: Finding): boolean => finding.itemKind === "package" && isHigh(finding);

/**
 * It brought a finding, differs under the same version, or cannot be read. A definition that does is withheld, and code has
 * no approved version to serve meanwhile. A new power or destination alone is common in honest releases, and stops nothing.
 */
export const isSuspectCode = (change: Change): boolean =>
  change.itemKind === "package" && mattersIn([change]).some(({ concern }) => concern === "finding");

function codeUpdateIn({ changes }: SnapshotResult, { installation }: RecordedObservation): CodeUpdate | undefined {
  const open = changes.filter(
    (each) =>
      each.installation === installation && each.itemKind === "package" && each.state === "open" && !each.undone,
  );
  return open[0] && { review: open[0].review, isSuspect: open.some(isSuspectCode) };
}

const slotOf = (kind: string | undefined, name: string | undefined): string => `${kind}:${name}`;

function itemVerdicts(
  result: SnapshotResult,
  recorded: RecordedObservation,
  isAnalysed: boolean,
): (item: Item) => Verdict {
  const own = <T extends { installation?: string }>(all: T[]): T[] =>
    all.filter(({ installation }) => installation === recorded.installation);
  const blocked = new Set(own(result.blocked).map(({ itemKind, item }) => slotOf(itemKind, item)));
  const rules = new Map(own(result.findings.filter(isHigh)).map(({ fingerprint, rule }) => [fingerprint, rule]));
  const changed = new Set(own(result.changes).map(({ after }) => after));
  const destructive = recorded.destructive && new Set(recorded.destructive);

  const approved =
    recorded.lastApproved && new Map(recorded.lastApproved.map(({ replaces, ...one }) => [replaces, one]));
  const blockedItself = new Set(result.blocks?.map(({ fingerprint }) => fingerprint));

  function stateOf(fingerprint: string): Verdict["state"] {
    if (rules.has(fingerprint)) return "finding";
    if (changed.has(fingerprint)) return "changed";
    return isAnalysed ? "clear" : "unchecked";
  }

  return ({ kind, name, fingerprint }) => {
    const state = stateOf(fingerprint);
    const lastApproved =
      approved && state === "changed" ? (isAnalysed && approved.get(fingerprint)) || null : undefined;
    const known = {
      fingerprint,
      rule: rules.get(fingerprint),
      isDestructive: destructive?.has(fingerprint),
      lastApproved,
    };
    // The block may be on another definition of this name, and then nothing here says when it ends.
    const unblocked = blockedItself.has(fingerprint) ? state : undefined;
    return blocked.has(slotOf(kind, name)) ? { ...known, state: "blocked", unblocked } : { ...known, state };
  };
}

/** A call names a tool and not one copy of it, so definitions that share a name share the gravest verdict. */
function gravest(verdicts: Verdict[]): Verdict {
  const [first = { state: "unchecked" }] = verdicts.toSorted(
    (a, b) => STATES.indexOf(a.state) - STATES.indexOf(b.state),
  );
  if (verdicts.length === 1) return first;
  return {
    ...first,
    lastApproved: null,
    ...(verdicts.some(({ isDestructive }) => isDestructive) && { isDestructive: true }),
  };
}

/** Reads from the worker's answer what it says of `sent`, the snapshot's observation at `index`. */
export function serverVerdictsOf(sent: Observation, result: SnapshotResult, index: number): ServerVerdicts {
  const recorded = result.observations[index];
  if (recorded === undefined) return { isBlocked: false, verdicts: new Map() };
  const isAnalysed = !result.failures.some(({ subject }) => subject.kind === sent.kind && subject.name === sent.name);
  const verdictOf = itemVerdicts(result, recorded, isAnalysed);
  const slots = groupBy(recorded.items, ({ kind, name }) => slotOf(kind, name));
  const bySlot = new Map([...slots].map(([slot, items]) => [slot, gravest(items.map(verdictOf))]));
  const codeUpdate = codeUpdateIn(result, recorded);
  return {
    subject: recorded.subject,
    codeUpdate,
    isBlocked:
      codeUpdate?.isSuspect ||
      result.findings.some(
        (each) => each.installation === recorded.installation && (each.risk === MALWARE_RISK || isInCode(each)),
      ) ||
      result.blocked.some(
        ({ installation, itemKind = "launch" }) =>
          installation === recorded.installation && ["launch", "package"].includes(itemKind),
      ),
    verdicts: new Map(
      sent.definitions.map((definition) => [
        verdictKey(definition),
        bySlot.get(slotOf(definition.kind, itemName(definition))) ?? { state: "unchecked" },
      ]),
    ),
  };
}
