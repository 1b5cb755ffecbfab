import { groupBy } from "../../shared/data/collections.ts";
import { canonicalJson } from "../../shared/data/json.ts";
import { diffFields } from "../../shared/diff/fields.ts";
import { failure } from "../../shared/failure.ts";
import { KINDS, VARYING_KINDS } from "../../shared/kinds.ts";
import { LIMITS } from "../../shared/limits.ts";
import { revisionsOf } from "../../shared/redaction/revisions.ts";
import type { Review } from "../../shared/wire/change.ts";
import type { ComparedPair, CompareRequest, CompareResult, Pair } from "../../shared/wire/comparison.ts";
import type { Definition, Item } from "../../shared/wire/definition.ts";
import type { Fingerprinted } from "../analysis/engine/types.ts";
import type { Deps } from "../deps.ts";
import { compareItems } from "../history/compare.ts";
import { findingsOf } from "../history/findings.ts";
import { subjectOf } from "../history/fingerprint/subject.ts";
import { newlyReadAmong } from "../history/newly-read.ts";
import { isOnlyRedaction } from "../history/redaction-only.ts";
import { answerRoom, costOf, missingFrom, type ReviewFacts, reviewOf } from "../history/review.ts";
import { pacer } from "../pace.ts";
import { type Analysed, analyseSubmitted } from "./analyze.ts";
import { banFinder } from "./package.ts";

type Sides = { was: Analysed; is: Analysed };
type Facts = Omit<ReviewFacts, "installation">;

const launchAmong = (definitions: Definition[]) => definitions.find((one) => one.kind === "launch")?.body;

function factsOf(pair: Pair, { was, is }: Sides, hasNewerRedactor: boolean): Facts[] {
  const brought = missingFrom(was.detections, is.detections);
  // An analyser that failed has not shown that anything is gone.
  const cleared = is.failures.length > 0 ? [] : missingFrom(is.detections, was.detections);
  if (pair.after === null) return [{ kind: "removed", diff: [], brought, cleared }];
  // There is no history to look a new server up in, so its change shows how it is launched.
  if (pair.before === null)
    return [{ kind: "added", diff: diffFields({}, launchAmong(pair.after) ?? {}), brought, cleared }];

  const known = new Map([...was.definitions, ...is.definitions].map((one) => [one.fingerprint, one]));
  const definitionOf = (item?: Item): Fingerprinted | undefined => item && known.get(item.fingerprint);
  const steady = ({ manifest }: Analysed): Item[] => manifest.items.filter(({ kind }) => !VARYING_KINDS.includes(kind));
  const [broughtBy, clearedBy] = [brought, cleared].map((all) => groupBy(all, ({ fingerprint }) => fingerprint));
  const { differences } = compareItems({
    held: steady(was),
    read: steady(is),
    elsewhere: [],
    complete: pair.complete,
    hasBaseline: () => true,
  });
  const sides = differences.map(({ before, after }) => ({ before: definitionOf(before), after: definitionOf(after) }));
  const isNewlyRead = newlyReadAmong(sides);
  return sides.flatMap(({ before, after }): Facts[] => {
    if (isNewlyRead({ before, after }, hasNewerRedactor)) return [];
    const diff = diffFields(before?.body ?? {}, after?.body ?? {});
    const isRevised = canonicalJson(revisionsOf(before) ?? {}) !== canonicalJson(revisionsOf(after) ?? {});
    if (before && after && !isRevised && isOnlyRedaction(before, after, { hasNewerRedactor })) return [];
    const kind = before && after ? "modified" : after ? "added" : "removed";
    return [
      {
        kind,
        before,
        after,
        diff,
        brought: broughtBy?.get(after?.fingerprint ?? "") ?? [],
        cleared: clearedBy?.get(before?.fingerprint ?? "") ?? [],
      },
    ];
  });
}

const TOO_MANY_CHANGES = failure(
  "limit-exceeded",
  `Not all of its changes are listed, because one answer holds ${LIMITS.changesPerAnswer}.`,
  "Treat all of it as unreviewed, or compare fewer servers and skills at a time.",
);

/** What the pairs of one request share. */
type Answer = { changesLeft: number; fitted: (review: Review) => Review; pace: (characters: number) => Promise<void> };

async function comparePair(pair: Pair, sides: Sides, hasNewerRedactor: boolean, answer: Answer): Promise<ComparedPair> {
  const { kind, name, id } = pair;
  const { fingerprint, items } = (pair.after === null ? sides.was : sides.is).manifest;
  const subject = subjectOf(pair, launchAmong(pair.after ?? pair.before ?? []));
  const changes: Review[] = [];
  const reasons = [...sides.is.failures];
  const isUnanalysed = reasons.length > 0;
  for (const facts of factsOf(pair, sides, hasNewerRedactor)) {
    if (changes.length > 0 && answer.changesLeft <= 0) {
      reasons.push(TOO_MANY_CHANGES);
      break;
    }
    answer.changesLeft -= 1;
    const review = await reviewOf({ ...facts, isUnanalysed, installation: { kind, name, subject, fingerprint } });
    changes.push(answer.fitted(review));
    await answer.pace(costOf(facts));
  }
  const findings = await findingsOf(sides.is.detections, { kind, name }, id);
  const brought = missingFrom(sides.was.detections, findings).map((finding) => finding.id);
  const failures = reasons.map((reason) => ({ ...reason, subject: { kind, name } }));
  return { subject, fingerprint, items, findings, brought, changes, failures, advisories: sides.is.advisories };
}

/** Two states of the same servers and skills, judged by today's rules. Nothing is stored, and no decision applies unless bans are asked for. */
export async function compare(
  deps: Deps,
  { pairs, hasNewerRedactor, withBans }: CompareRequest,
): Promise<CompareResult> {
  const analyse = (sideOf: (pair: Pair) => Definition[] | null): Promise<Analysed[]> =>
    analyseSubmitted(
      deps,
      pairs.map((pair) => {
        const sent = sideOf(pair);
        // What is on disk says nothing of other launch settings than the present ones.
        const isPresent =
          sent && canonicalJson(launchAmong(sent) ?? null) === canonicalJson(launchAmong(pair.after ?? []) ?? null);
        const resolved = isPresent && { package: pair.package, dependencies: pair.dependencies };
        return {
          ...resolved,
          subject: pair,
          agents: sent && KINDS[pair.kind].hasNeighbours ? pair.agents : [],
          sent: sent ?? [],
        };
      }),
    );
  const now = await analyse(({ after }) => after);
  const earlier = pairs.every(({ before }) => before === undefined)
    ? now
    : await analyse(({ before, after }) => (before === undefined ? after : before));
  const answer = { changesLeft: LIMITS.changesPerAnswer, fitted: answerRoom(), pace: pacer() };
  const bansOn = withBans ? await banFinder(deps) : undefined;
  const compared: ComparedPair[] = [];
  for (const [index, pair] of pairs.entries()) {
    const sides = { was: earlier[index], is: now[index] } as Sides;
    const bans = sides.is.started && bansOn?.(sides.is.started);
    compared.push({ ...(await comparePair(pair, sides, hasNewerRedactor === true, answer)), bans });
  }
  return { pairs: compared };
}
