import type { Review } from "../../shared/change.ts";
import type { ComparedPair, CompareRequest, CompareResult, Pair } from "../../shared/comparison.ts";
import { type Definition, type Item, VARYING_KINDS } from "../../shared/definition.ts";
import type { Detection } from "../../shared/finding.ts";
import type { Fingerprinted } from "../analysis/types.ts";
import type { Deps } from "../deps.ts";
import { subjectOf } from "../fingerprint/identity.ts";
import { compareItems } from "../history/compare.ts";
import { diffFields } from "../history/diff.ts";
import { newlyReadAmong } from "../history/newly-read.ts";
import { isOnlyRedaction } from "../history/redaction-only.ts";
import { missingFrom, type ReviewFacts, reviewOf } from "../history/review.ts";
import { type Analysed, analyseSubmitted } from "./analyze.ts";
import { findingsOf } from "./finding.ts";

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
  const within = (detections: Detection[], item?: Item): Detection[] =>
    detections.filter(({ fingerprint }) => fingerprint === item?.fingerprint);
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
    if (before && after && isOnlyRedaction(diff, hasNewerRedactor)) return [];
    const kind = before && after ? "modified" : after ? "added" : "removed";
    return [{ kind, before, after, diff, brought: within(brought, after), cleared: within(cleared, before) }];
  });
}

async function comparePair(pair: Pair, sides: Sides, hasNewerRedactor: boolean): Promise<ComparedPair> {
  const { kind, name, id } = pair;
  const { fingerprint, items } = (pair.after === null ? sides.was : sides.is).manifest;
  const subject = subjectOf(pair, launchAmong(pair.after ?? pair.before ?? []));
  const changes: Review[] = [];
  for (const facts of factsOf(pair, sides, hasNewerRedactor)) {
    changes.push(await reviewOf({ ...facts, installation: { kind, name, subject, fingerprint } }));
  }
  const findings = await findingsOf(sides.is.detections, { kind, name }, id);
  const brought = missingFrom(sides.was.detections, findings).map((finding) => finding.id);
  const failures = sides.is.failures.map((reason) => ({ ...reason, subject: { kind, name } }));
  return { subject, fingerprint, items, findings, brought, changes, failures };
}

/** Two states of the same servers and skills, judged by today's rules. Nothing is stored, and no decision applies. */
export async function compare(deps: Deps, { pairs, hasNewerRedactor }: CompareRequest): Promise<CompareResult> {
  const analyse = (sideOf: (pair: Pair) => Definition[] | null): Promise<Analysed[]> =>
    analyseSubmitted(
      deps,
      pairs.map((pair) => {
        const sent = sideOf(pair);
        return { subject: pair, agents: sent && pair.kind === "server" ? pair.agents : [], sent: sent ?? [] };
      }),
    );
  const now = await analyse(({ after }) => after);
  const earlier = pairs.every(({ before }) => before === undefined)
    ? now
    : await analyse(({ before, after }) => (before === undefined ? after : before));
  const compared = pairs.map((pair, index) =>
    comparePair(pair, { was: earlier[index], is: now[index] } as Sides, hasNewerRedactor === true),
  );
  return { pairs: await Promise.all(compared) };
}
