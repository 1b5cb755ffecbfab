import { sha256 } from "../../shared/data/digest.ts";
import { boundedDiff, notShown } from "../../shared/diff/fields.ts";
import { isAtLeast, type Severity } from "../../shared/severity.ts";
import {
  type ChangeKind,
  type FieldDiff,
  type Meaning,
  type Review,
  WITHHELD_CHANGED,
} from "../../shared/wire/change.ts";
import type { Detection } from "../../shared/wire/finding.ts";
import type { Installation } from "../../shared/wire/installation.ts";
import type { Fingerprinted } from "../analysis/engine/types.ts";
import { worstFirst } from "./findings.ts";
import { idOf } from "./fingerprint/identity.ts";
import type { ChangeDetails } from "./unsettled.ts";

const FINDINGS_KEPT = 50;

export const isHigh = ({ severity }: { severity: Severity }): boolean => isAtLeast(severity, "high");

/** Rewording an honest tool moves the evidence of its capability findings; only for high ones is that something new. */
const identityOf = (detection: Detection): string =>
  JSON.stringify([detection.rule, detection.item, detection.severity, isHigh(detection) ? detection.evidence : ""]);

export function missingFrom<T extends Detection>(others: Detection[], detections: T[]): T[] {
  const known = new Set(others.map(identityOf));
  return detections.filter((detection) => !known.has(identityOf(detection)));
}

export const isOfWithheldValue = ({ meanings }: Pick<Review, "meanings">): boolean =>
  meanings.some(({ code }) => code === WITHHELD_CHANGED);

/**
 * The fingerprint that a decision on this change names. A removal has no `after`, so it gets one of its own. So does a
 * change whose sides became equal when their secrets were removed, which the approval of its `before` must not close,
 * and a change of a withheld value, whose `after` can stand for different values on different devices.
 */
export async function outcomeOf(change: Pick<Review, "review" | "before" | "after" | "meanings">): Promise<string> {
  const { review, before, after } = change;
  if (before === after || isOfWithheldValue(change)) return sha256(`withheld:${review}`);
  return after ?? sha256(`removed:${before}`);
}

export const isOnlyWording = ({ meanings }: Pick<Review, "meanings">): boolean =>
  meanings.length === 1 && meanings[0]?.code === "wording-only";

const NOT_ANALYSED: Meaning = {
  code: "not-analysed",
  severity: "medium",
  summary: "It was not fully analysed when it changed, so it may bring more than is shown.",
};

const ONLY_LIVE_VALUES: Meaning = {
  code: "live-value",
  severity: "low",
  summary: "Only a count or date changed. Once that is approved, it may go on moving.",
};

export const wasAnalysed = ({ meanings }: Pick<Review, "meanings">): boolean =>
  meanings.every(({ code }) => code !== NOT_ANALYSED.code);

/** In characters, for the reviews of one answer. */
const ANSWER_ROOM = 4_000_000;

const LEFT_OUT = [notShown("This answer has no room for the diff. Ask for fewer changes at a time.")];

/** Gives a function for the reviews of one answer. Once that is full, each loses its diff and all but its gravest finding. */
export function answerRoom(): <T extends Review>(review: T) => T {
  let room = ANSWER_ROOM;
  return (review) => {
    const size = JSON.stringify(review).length;
    if (size > room) return { ...review, diff: LEFT_OUT, brought: review.brought.slice(0, 1), cleared: [] };
    room -= size;
    return review;
  };
}

export type ReviewFacts = {
  installation: Pick<Installation, "kind" | "name" | "subject" | "fingerprint">;
  kind: ChangeKind;
  /** Both absent when the whole installation came or went. */
  before?: Fingerprinted;
  after?: Fingerprinted;
  diff: FieldDiff[];
  brought: Detection[];
  cleared: Detection[];
  /** The analysis of what is there now failed or was cut short, so `brought` may lack something. */
  isUnanalysed?: boolean;
  livePlaces?: string[];
};

/** Roughly what reviewing a change costs, counted in characters. */
export const costOf = ({ before, after }: Pick<ReviewFacts, "before" | "after">): number =>
  500 + JSON.stringify([before?.body, after?.body]).length;

export async function reviewOf(facts: ReviewFacts): Promise<Review> {
  const { explainChange } = await import("../analysis/meaning/index.ts");
  const { installation, kind, diff } = facts;
  const definition = facts.after ?? facts.before;
  const whole = (side: ChangeKind): string | null => (!definition && kind === side ? installation.fingerprint : null);
  const [before, after] = [facts.before?.fingerprint ?? whole("removed"), facts.after?.fingerprint ?? whole("added")];
  const itemKind = definition?.kind ?? installation.kind;
  const brought = worstFirst(facts.brought).slice(0, FINDINGS_KEPT);
  const evidence = brought.filter(isHigh).map((detection) => detection.evidence);
  const explained = explainChange({ kind, itemKind, before: facts.before, after: facts.after, diff, evidence });
  const isInDoubt = facts.isUnanalysed === true && kind !== "removed" && !brought.some(isHigh);
  const isLive = !isInDoubt && brought.length === 0 && Boolean(facts.livePlaces?.length);
  const doubted = [...explained.filter(({ code }) => code !== "wording-only"), NOT_ANALYSED];
  const meanings = isInDoubt ? doubted : isLive ? [ONLY_LIVE_VALUES] : explained;
  const rugPull = definition !== undefined && brought.some(isHigh);
  // What a change brings can depend on a device's other servers, and one review must not stand for another's findings.
  const rules = [...new Set(brought.map(({ severity, rule }) => `${severity} ${rule}`))].sort();
  const harm = rules.length > 0 ? [isInDoubt, rules] : isInDoubt && "unanalysed";
  return {
    review: await idOf(installation.subject, before, after, harm),
    kind,
    subject: { kind: installation.kind, name: installation.name, id: installation.subject },
    itemKind,
    item: definition?.name ?? installation.name,
    before,
    after,
    severity: rugPull ? "critical" : (worstFirst([...meanings, ...brought])[0]?.severity ?? "low"),
    rugPull,
    meanings,
    diff: boundedDiff(diff),
    brought,
    cleared: worstFirst(facts.cleared).slice(0, FINDINGS_KEPT),
    ...(isLive && { livePlaces: facts.livePlaces }),
  };
}

export type NewChange = {
  installation: Installation;
  review: Review;
  details: ChangeDetails;
  isRevert: boolean;
  /** It is recorded as accepted, and needs no decision. */
  isRoutine: boolean;
  /** Set once its review has been stored ahead, to the id of its effect. */
  storedEffect?: string;
};
