// Reviews, changes, versions and decisions. No row of history is dropped, though two reviews can become one.

import { sha256 } from "../../shared/data/digest.ts";
import { boundedDiff, diffFields } from "../../shared/diff/fields.ts";
import { redactName, redactPath } from "../../shared/redaction/observation.ts";
import type { Review } from "../../shared/wire/change.ts";
import { exposureAlert } from "../alerts/exposed-secrets.ts";
import { explainChange } from "../analysis/meaning/index.ts";
import { idOf } from "../history/fingerprint/identity.ts";
import { isHigh, outcomeOf } from "../history/review.ts";
import type { ChangeDetails } from "../history/unsettled.ts";
import { alertWrites } from "../store/queries/alerts.ts";
import { loadRenamesByStart, type RenameRow, renameWrites } from "../store/queries/clean-up.ts";
import { loadHostnames } from "../store/queries/devices.ts";
import {
  type Effect,
  type EffectRow,
  effectOf,
  effectWrites,
  loadEffects,
  loadReviews,
} from "../store/queries/review-bodies.ts";
import { loadQuoted, requoted } from "./evidence.ts";
import { citingStep, type Page, type Step } from "./page.ts";
import { renameRow } from "./renames.ts";

const quotedIn = ({ brought, cleared }: Effect): string[] =>
  [...brought, ...cleared].map(({ fingerprint }) => fingerprint);

const withNewQuotes = <T extends Effect>(page: Page<unknown>, effect: T): T => ({
  ...effect,
  brought: effect.brought.map((detection) => requoted(page, detection)),
  cleared: effect.cleared.map((detection) => requoted(page, detection)),
});

const ONLY_WITHHELD = { code: "content-changed", summary: "It differs only in a value that is now withheld." };

/** The definitions that a review compares, if either has lost a secret. */
function redactedSides({ renames }: Page<unknown>, { itemKind, subject, before, after }: Review): string[] {
  const sides = [before ?? [], after ?? []].flat();
  const isRedacted = itemKind !== subject.kind && sides.some((side) => renames.get(side));
  return isRedacted ? sides.map((side) => renames.of(side)) : [];
}

/** A review's id also hashes how harmful the change was, which is not stored. Each value is tried to recover it. */
async function newReviewId(was: Review, is: Review): Promise<string> {
  const idWith = ({ subject, before, after }: Review, harm: boolean | string): Promise<string> =>
    idOf(subject.id, before, after, harm);
  for (const harm of [true, "finding"]) if ((await idWith(was, harm)) === was.review) return idWith(is, harm);
  return idWith(is, false);
}

async function redactReview(page: Page<unknown>, was: Review, seenAt: string): Promise<Review> {
  const { renames, contents } = page;
  const is: Review = {
    ...withNewQuotes(page, was),
    subject: { ...was.subject, name: redactName(was.subject.name), id: renames.subject(was.subject.id) },
    item: renames.itemName(was.after ?? was.before, was.item),
    before: was.before && renames.of(was.before),
    after: was.after && renames.of(was.after),
  };
  if (redactedSides(page, was).length > 0) {
    const [before, after] = [is.before, is.after].map((side) => (side ? contents.definition(side) : undefined));
    const diff = diffFields(before?.body ?? {}, after?.body ?? {});
    const evidence = is.brought.filter(isHigh).map((detection) => detection.evidence);
    is.diff = boundedDiff(diff);
    is.meanings =
      is.before === is.after
        ? [{ ...ONLY_WITHHELD, severity: "low" }]
        : explainChange({ kind: is.kind, itemKind: is.itemKind, before, after, diff, evidence });
  }
  const isSame = is.subject.id === was.subject.id && is.before === was.before && is.after === was.after;
  if (isSame) return is;
  // Several changes of one secret would otherwise become one review, and share a decision.
  const review = is.before === is.after ? await idOf(is.subject.id, is.after, seenAt) : await newReviewId(was, is);
  return { ...is, review };
}

type ReviewRow = {
  id: string;
  subject: string;
  replaced: string | null;
  outcome: string;
  first_seen_at: string;
  body: string;
};

export const reviewsStep: Step = citingStep<ReviewRow>("reviews", {
  async rewrite(page) {
    const stored = page.rows.map((row) => ({ row, was: JSON.parse(row.body) as Review }));
    await loadQuoted(
      page,
      stored.flatMap(({ was }) => quotedIn(was)),
    );
    await page.contents.loadDefinitions(stored.flatMap(({ was }) => redactedSides(page, was)));
    const renamed: RenameRow[] = [];
    const rows: ReviewRow[] = [];
    for (const { row, was } of stored) {
      const is = await redactReview(page, was, row.first_seen_at);
      const [body, outcome] = [JSON.stringify(is), await outcomeOf(is)];
      rows.push({ ...row, id: is.review, subject: is.subject.id, replaced: is.before, outcome, body });
      // Decisions also name a removal, and a version that was undone, by hashes that are made from a fingerprint.
      renamed.push(
        ...renameRow(row.id, is.review, { size: body.length }),
        ...(is.after === null ? renameRow(row.outcome, outcome) : []),
        ...(is.before === is.after ? renameRow(row.outcome, outcome, { isOutcome: true }) : []),
        ...renameRow(await sha256(`undone:${was.after}`), await sha256(`undone:${is.after}`)),
      );
    }
    return { rows, writes: renameWrites(renamed) };
  },
});

type HistoryRow = { installation: string; device: string; name: string; subject: string };
type ChangeRow = HistoryRow & { review: string; effect: string | null; sighting: string };

const redactHistoryRow = <R extends HistoryRow>({ renames }: Page<unknown>, row: R): R => ({
  ...row,
  installation: renames.text(row.installation),
  name: redactName(row.name),
  subject: renames.subject(row.subject),
});

export const changesStep: Step = citingStep<ChangeRow, Map<string, Effect>>("changes", {
  load: ({ store }, rows) =>
    loadEffects(
      store,
      rows.flatMap(({ effect }) => effect ?? []),
    ),
  cites: ({ effect }, effects) => [effects.get(effect ?? "") ?? []].flat().flatMap(quotedIn),
  async rewrite(page, effects) {
    const { deps, renames } = page;
    const reviews = await loadReviews(
      deps,
      page.rows.flatMap(({ review }) => renames.get(review)?.becomes ?? []),
    );
    await loadQuoted(page, page.rows.flatMap(({ effect }) => effects.get(effect ?? "") ?? []).flatMap(quotedIn));
    const [fresh, renamed, rows]: [EffectRow[], RenameRow[], ChangeRow[]] = [[], [], []];
    for (const row of page.rows) {
      const review = renames.of(row.review);
      const was = effects.get(row.effect ?? "");
      const meanings = review === row.review ? undefined : reviews.get(review)?.meanings;
      const effect = was && (await effectOf({ ...withNewQuotes(page, was), meanings: meanings ?? was.meanings }));
      if (effect && row.effect && effect.id !== row.effect) {
        fresh.push(effect);
        renamed.push(...renameRow(row.effect, effect.id));
      }
      const seen: ChangeDetails = JSON.parse(row.sighting);
      const [before, after] = [seen.before, seen.after].map((item) => item && renames.item(item));
      const sighting = JSON.stringify({ ...seen, source: redactPath(seen.source), before, after });
      rows.push({ ...redactHistoryRow(page, row), review, effect: effect?.id ?? row.effect, sighting });
    }
    return { rows, writes: [...effectWrites(fresh), ...renameWrites(renamed)] };
  },
});

/** Versions say which device had which manifest, so this step also says what to rotate. */
export const versionsStep: Step = citingStep<HistoryRow & { source: string; manifest: string }>("versions", {
  async rewrite(page) {
    const { deps, renames } = page;
    const versions = page.rows.map((row) => ({
      row: { ...redactHistoryRow(page, row), source: redactPath(row.source), manifest: renames.of(row.manifest) },
      secrets: renames.get(row.manifest)?.secrets ?? [],
    }));
    const exposed = versions.filter(({ secrets }) => secrets.length > 0);
    const hostnames = await loadHostnames(
      deps.store,
      exposed.map(({ row }) => row.device),
    );
    const alerts = exposed.map(({ row: { device: id, name, subject }, secrets }) =>
      exposureAlert({ device: { id, hostname: hostnames.get(id) ?? id }, name, subject }, secrets),
    );
    return { rows: versions.map(({ row }) => row), writes: alertWrites(await Promise.all(alerts), deps.now()) };
  },
});

type TargetRow = { subject: string; fingerprint: string; rule: string; item: string; review: string };

export const targetsStep: Step = citingStep<TargetRow>("decision_targets", {
  rewrite: async ({ rows, renames }) => ({
    rows: rows.map((row) =>
      renames
        .variants(row.fingerprint)
        .filter(({ isOutcome }) => !isOutcome || row.rule === "")
        .map(({ becomes, name }) => ({
          ...row,
          subject: renames.subject(row.subject),
          fingerprint: becomes,
          item: name ?? redactName(row.item),
          review: renames.of(row.review),
        })),
    ),
  }),
});

/** What the audit log keeps of a decision is the request as it was made. */
type DecisionDetails = { name?: string; subject?: string; item?: string; fingerprint?: string };

type AuditRow = { action: string; details: string };

const decisionIn = ({ action, details }: AuditRow): DecisionDetails =>
  action.startsWith("decision.") ? JSON.parse(details) : {};

export const auditStep: Step = citingStep<AuditRow>("audit", {
  cites: (row) => [decisionIn(row).subject ?? []].flat(),
  async rewrite({ deps, rows, renames }) {
    const started = await loadRenamesByStart(
      deps.store,
      rows.flatMap((row) => decisionIn(row).fingerprint || []),
    );
    const newStart = (start: string): string =>
      started.find(({ was }) => was.startsWith(start))?.becomes.slice(0, start.length) ?? start;
    return {
      rows: rows.map((row) => {
        const { name, subject, item, fingerprint } = decisionIn(row);
        const details = JSON.stringify({
          ...JSON.parse(row.details),
          ...(name && { name: redactName(name) }),
          ...(subject && { subject: renames.subject(subject) }),
          ...(item && { item: redactName(item) }),
          ...(fingerprint && { fingerprint: newStart(fingerprint) }),
        });
        return { ...row, details: renames.text(details) };
      }),
    };
  },
});
