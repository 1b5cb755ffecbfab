import type { Review } from "../../shared/change.ts";
import { groupBy } from "../../shared/collections.ts";
import { type Item, VARYING_KINDS } from "../../shared/definition.ts";
import type { Detection } from "../../shared/finding.ts";
import type { Installation } from "../../shared/installation.ts";
import type { Rulings } from "../decisions/rulings.ts";
import type { Deps } from "../deps.ts";
import { type Analyst, analysedManifests } from "../findings/analyst.ts";
import { type ContentReader, contentReader } from "../findings/content.ts";
import { distinctDetections } from "../findings/finding.ts";
import { findingsOfInstallations } from "../findings/stored.ts";
import { pacer } from "../pace.ts";
import { EVERY_VIEW } from "./advance.ts";
import { storeAhead } from "./append.ts";
import type { Step } from "./apply.ts";
import type { ChangeSighting } from "./changes.ts";
import type { Difference } from "./compare.ts";
import { diffFields } from "./diff.ts";
import type { Ledger } from "./ledger.ts";
import type { Library } from "./library.ts";
import { newlyReadAmong } from "./newly-read.ts";
import { currentItems } from "./record.ts";
import { isOnlyRedaction } from "./redaction-only.ts";
import { costOf, isHigh, missingFrom, type ReviewFacts, reviewOf } from "./review.ts";
import { inUnapprovedRounds } from "./withheld-rounds.ts";

export type NewChange = {
  installation: Installation;
  review: Review;
  sighting: ChangeSighting;
  isRevert: boolean;
  /** Set once its review has been stored ahead, to the id of its effect. */
  storedEffect?: string;
};

/** In characters. Past this much, the reviews made so far are stored ahead of the snapshot's batch. */
const REVIEWS_HELD = 1_500_000;

type Tools = { deps: Deps; library: Library; analyst: Analyst; ledger: Ledger; rulings: Rulings };

const itemsOf = ({ differences }: Step): Item[] =>
  differences.flatMap(({ before, after }) => [before ?? [], after ?? []].flat());

async function* changesOf(
  tools: Tools & { content: ContentReader; inRound: (review: Review) => Promise<Review> },
  step: Step,
  was: Detection[],
  is: Detection[],
): AsyncGenerator<NewChange> {
  const { library, ledger, rulings } = tools;
  const { installation } = step.record;
  const { detections: own, failures } = tools.analyst.ofRecord(step.record);
  const pace = pacer();
  const changeOf = async (
    facts: Omit<ReviewFacts, "installation">,
    at: Pick<ChangeSighting, "track" | "before" | "after">,
    isRevert: boolean,
  ): Promise<NewChange> => {
    const review = await tools.inRound(await reviewOf({ installation, ...facts, isUnanalysed: failures.length > 0 }));
    await pace(costOf(facts));
    const { agent, source } = installation;
    // A sleeper goes back to its honest face whenever it is restarted, whether or not a rule knew its other one.
    const isSticky = review.brought.some(isHigh) || (facts.kind === "modified" && (step.view.afterCalls ?? 0) > 0);
    const sighting = { ...at, agent, source, view: step.view, isSticky };
    return { installation, review, sighting, isRevert };
  };

  if (step.presence) {
    const [brought, cleared] = step.presence === "added" ? [is, []] : [[], was];
    yield changeOf(
      { kind: step.presence, diff: [], brought, cleared },
      { track: EVERY_VIEW },
      ledger.revertsPresence(installation.id),
    );
  }
  if (step.differences.length === 0) return;

  const byDefinition = (detections: Detection[]): Map<string | undefined, Detection[]> =>
    groupBy(detections, (d) => d.fingerprint);
  const [wasOf, isOf] = [byDefinition(was), byDefinition(is)];
  // A change to one file of a skill can complete an attack whose evidence is in another, unchanged one.
  const unchanged = new Set(step.base ? currentItems(library, step.base).map((item) => item.fingerprint) : []);
  let indirect = missingFrom(was, own).filter((detection) => isHigh(detection) && unchanged.has(detection.fingerprint));

  const definitions = new Map((await tools.content.read(itemsOf(step))).map((one) => [one.fingerprint, one]));
  const sidesOf = ({ before, after }: Difference): Pick<ReviewFacts, "before" | "after"> => ({
    before: before && definitions.get(before.fingerprint),
    after: after && definitions.get(after.fingerprint),
  });
  const isNewlyRead = newlyReadAmong(step.differences.map(sidesOf));

  for (const { track, hasNewerRedactor, hasOlderRedactor, ...difference } of step.differences) {
    const { before, after } = sidesOf(difference);
    const isBlocked = before !== undefined && rulings.blocks(installation.subject, before.fingerprint);
    if (!isBlocked && isNewlyRead({ before, after }, hasNewerRedactor)) continue;
    const diff = diffFields(before?.body ?? {}, after?.body ?? {});
    const [had, has] = [wasOf.get(before?.fingerprint) ?? [], isOf.get(after?.fingerprint) ?? []];
    const brought = [...missingFrom(had, has), ...(after ? indirect : [])];
    // A blocked definition must not slip its block by changing nothing but a token.
    const isFree = before && after && (!isBlocked || rulings.blocks(installation.subject, after.fingerprint));
    if (isFree && isOnlyRedaction(before, after, { hasNewerRedactor, hasOlderRedactor })) continue;
    const isRevert = ledger.reverts(installation.id, track, difference);
    if (VARYING_KINDS.some((kind) => kind === (after ?? before)?.kind) && brought.length === 0 && !isRevert) continue;
    if (after) indirect = [];
    const kind = before && after ? "modified" : after ? "added" : "removed";
    // An analyser that failed has not shown that anything is gone.
    const cleared = after && failures.length > 0 ? [] : missingFrom(has, had);
    yield changeOf({ kind, before, after, diff, brought, cleared }, { ...difference, track }, isRevert);
  }
}

/** Turns differences into changes. Both sides are judged by today's rules, so a change of rules brings nothing. */
export async function describeSteps(
  tools: Tools,
  steps: Step[],
  current: Map<string, Detection[]>,
): Promise<NewChange[]> {
  const { deps, library, analyst } = tools;
  const eventful = steps.filter((step) => step.presence !== undefined || step.differences.length > 0);
  const bases = eventful.flatMap(({ base }) => base ?? []);
  await analyst.analyseManifests(bases.flatMap(analysedManifests));
  // Only the stored findings remember what the neighbouring servers gave.
  const stored = await findingsOfInstallations(
    deps.store,
    bases.map((base) => base.installation.id),
  );
  const storedOf = groupBy(stored, (finding) => finding.installation);
  // A review is shared by every device that sees the change, so it holds nothing of one installation.
  const detectionsOf = (id: string): Detection[] =>
    (storedOf.get(id) ?? []).map(
      ({ id: _id, subject: _subject, installation: _installation, ...detection }) => detection,
    );

  const content = await contentReader(deps, library, eventful.flatMap(itemsOf));
  const inRound = inUnapprovedRounds(deps.store);
  const changes: NewChange[] = [];
  let [storedCount, heldSize] = [0, 0];
  for (const step of eventful) {
    const { base } = step;
    const known = base ? [...analyst.ofRecord(base).detections, ...detectionsOf(base.installation.id)] : [];
    const is = current.get(step.record.installation.id) ?? [];
    for await (const change of changesOf({ ...tools, content, inRound }, step, distinctDetections(known), is)) {
      const size = JSON.stringify(change.review).length;
      await deps.share.hold(size);
      changes.push(change);
      heldSize += size;
      if (heldSize <= REVIEWS_HELD) continue;
      await storeAhead(deps.store, changes.slice(storedCount), deps.now().toISOString());
      [storedCount, heldSize] = [changes.length, 0];
    }
  }
  return changes;
}
