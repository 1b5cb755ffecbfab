// Turns the differences that a plan found into changes: each with its diff, its meanings and the findings that it brought.

import { groupBy } from "../../shared/data/collections.ts";
import { remembering } from "../../shared/data/memo.ts";
import { diffFields } from "../../shared/diff/fields.ts";
import { isSubjectKind, VARYING_KINDS } from "../../shared/kinds.ts";
import { packageOf } from "../../shared/launch/package-ref.ts";
import type { Change, Release, Review } from "../../shared/wire/change.ts";
import type { Item } from "../../shared/wire/definition.ts";
import type { Detection } from "../../shared/wire/finding.ts";
import { analysedManifests } from "../findings/analyst.ts";
import type { Analysis } from "../findings/bounds.ts";
import { EVERY_VIEW } from "../history/advance.ts";
import { CODE_TRACK } from "../history/code.ts";
import type { Difference } from "../history/compare.ts";
import type { DecisionsInForce } from "../history/decisions.ts";
import { distinctDetections } from "../history/findings.ts";
import { idOf } from "../history/fingerprint/identity.ts";
import { livePlacesOf } from "../history/live-values.ts";
import { newlyReadAmong } from "../history/newly-read.ts";
import { isPinTo } from "../history/pinning.ts";
import type { Step } from "../history/plan.ts";
import { currentItems, type InstallationRecord, launchItem } from "../history/record.ts";
import { isOnlyRedaction } from "../history/redaction-only.ts";
import {
  costOf,
  isHigh,
  isOfWithheldValue,
  missingFrom,
  type NewChange,
  outcomeOf,
  type ReviewFacts,
  reviewOf,
} from "../history/review.ts";
import { isRoutine } from "../history/routine.ts";
import type { ChangeDetails, UnsettledChanges } from "../history/unsettled.ts";
import { pacer } from "../pace.ts";
import type { ContentStore } from "../store/queries/content.ts";
import { type ContentReader, contentReader } from "../store/queries/content-reader.ts";
import { everApproved, livePlacesIn } from "../store/queries/decisions.ts";
import { detectionsInLists } from "../store/queries/finding-lists.ts";
import { storeAhead } from "../store/queries/review-bodies.ts";
import type { Store } from "../store/store.ts";
import { describeCode } from "./describe-code.ts";
import type { IngestTools } from "./receive.ts";

/** In characters. Past this much, the reviews made so far are stored ahead of the snapshot's batch. */
const REVIEWS_HELD = 1_500_000;

type Tools = IngestTools & { unsettled: UnsettledChanges; inForce: DecisionsInForce };

const ofDefinitions = ({ differences }: Step): Step["differences"] =>
  differences.filter(({ track }) => track !== CODE_TRACK);

const itemsOf = (step: Step): Item[] =>
  ofDefinitions(step).flatMap(({ before, after }) => [before ?? [], after ?? []].flat());

const LONGEST_VERSION = 40;

/** Its launch settings must be loaded. */
function releaseOf(contents: ContentStore, record: InstallationRecord): Release {
  const { fingerprint, plugin, serverInfo } = record.installation;
  const item = launchItem(contents, record);
  const launch = item && contents.definition(item.fingerprint);
  const written = launch?.kind === "launch" ? packageOf(launch.body)?.version : undefined;
  const stated = (/^v?\d/.test(written ?? "") ? written : undefined) ?? plugin?.version ?? serverInfo?.version;
  const resolved = record.code?.package;
  const version = record.installation.package?.version ?? stated;
  return { fingerprint, version: version?.slice(0, LONGEST_VERSION).toWellFormed(), package: resolved };
}

const updateOf = (contents: ContentStore, { base, record, presence }: Step): Change["update"] =>
  base && !presence ? { from: releaseOf(contents, base), to: releaseOf(contents, record) } : undefined;

async function* changesOf(
  tools: Tools & {
    content: ContentReader;
    inRound: (review: Review) => Promise<Review>;
    livePlaces: (subject: string) => Promise<Set<string>>;
  },
  step: Step,
  was: Detection[],
  is: Detection[],
): AsyncGenerator<NewChange> {
  const { contents, unsettled, inForce } = tools;
  const { installation } = step.record;
  const { detections: own, failures } = tools.analyst.ofRecord(step.record);
  const pace = pacer();
  const update = updateOf(contents, step);
  const accepted = (unsettled.unapproved(installation.id).at(-1)?.update?.from ?? step.base?.installation)?.package;
  const changeOf = async (
    facts: Omit<ReviewFacts, "installation">,
    at: Pick<ChangeDetails, "track" | "before" | "after">,
    isRevert: boolean,
  ): Promise<NewChange> => {
    const review = await tools.inRound(await reviewOf({ installation, ...facts, isUnanalysed: failures.length > 0 }));
    await pace(costOf(facts));
    const { agent, source } = installation;
    // A sleeper goes back to its honest face whenever it is restarted, whether or not a rule knew its other one.
    const isSticky =
      review.brought.some(isHigh) || (!isSubjectKind(review.itemKind) && (step.view.afterCalls ?? 0) > 0);
    const details = { ...at, agent, source, view: step.view, update, plugin: installation.plugin?.name, isSticky };
    // A step on from something that waits for review belongs to that review.
    const isBlocked = facts.before !== undefined && inForce.blocks(installation.subject, facts.before.fingerprint);
    const isFree = !unsettled.waitsOn(installation.id) && !isBlocked;
    const isPin = !isBlocked && !unsettled.leadsTo(installation.id, at.track, at) && isPinTo(accepted, facts);
    return {
      installation,
      review,
      details,
      isRevert,
      isRoutine: isPin || (isFree && isRoutine(installation, { ...facts, isUnanalysed: failures.length > 0 })),
    };
  };

  if (step.presence) {
    const [brought, cleared] = step.presence === "added" ? [is, []] : [[], was];
    yield changeOf(
      { kind: step.presence, diff: [], brought, cleared },
      { track: EVERY_VIEW },
      unsettled.revertsPresence(installation.id),
    );
  }
  const differences = ofDefinitions(step);
  if (differences.length === 0) return;

  const byDefinition = (detections: Detection[]): Map<string | undefined, Detection[]> =>
    groupBy(detections, (d) => d.fingerprint);
  const [wasOf, isOf] = [byDefinition(was), byDefinition(is)];
  // A change to one file of a skill can complete an attack whose evidence is in another, unchanged one.
  const unchanged = new Set(step.base ? currentItems(contents, step.base).map((item) => item.fingerprint) : []);
  let indirect = missingFrom(was, own).filter((detection) => isHigh(detection) && unchanged.has(detection.fingerprint));

  const definitions = new Map((await tools.content.read(itemsOf(step))).map((one) => [one.fingerprint, one]));
  const sidesOf = ({ before, after }: Difference): Pick<ReviewFacts, "before" | "after"> => ({
    before: before && definitions.get(before.fingerprint),
    after: after && definitions.get(after.fingerprint),
  });
  const isNewlyRead = newlyReadAmong(differences.map(sidesOf));

  for (const { track, hasNewerRedactor, hasOlderRedactor, ...difference } of differences) {
    const { before, after } = sidesOf(difference);
    const isBlocked = before !== undefined && inForce.blocks(installation.subject, before.fingerprint);
    if (!isBlocked && isNewlyRead({ before, after }, hasNewerRedactor)) continue;
    const diff = diffFields(before?.body ?? {}, after?.body ?? {});
    const [had, has] = [wasOf.get(before?.fingerprint) ?? [], isOf.get(after?.fingerprint) ?? []];
    const brought = [...missingFrom(had, has), ...(after ? indirect : [])];
    // A blocked definition must not slip its block by changing nothing but a token.
    const isFree = before && after && (!isBlocked || inForce.blocks(installation.subject, after.fingerprint));
    if (isFree && isOnlyRedaction(before, after, { hasNewerRedactor, hasOlderRedactor })) continue;
    const livePlaces = before && after && brought.length === 0 && !isBlocked ? await livePlacesOf(after, diff) : [];
    const live =
      livePlaces.length > 0 && failures.length === 0 ? await tools.livePlaces(installation.subject) : undefined;
    // A move on from something unapproved stays a change, or the new fingerprint would have none open.
    const isAccepted = !unsettled.leadsTo(installation.id, track, difference);
    if (live && isAccepted && livePlaces.every((place) => live.has(place))) continue;
    if (unsettled.lulls(installation.id, track, difference)) {
      step.repeats = (step.repeats ?? 0) + 1;
      continue;
    }
    const isRevert = unsettled.reverts(installation.id, track, difference, brought.some(isHigh));
    if (VARYING_KINDS.some((kind) => kind === (after ?? before)?.kind) && brought.length === 0 && !isRevert) continue;
    if (after) indirect = [];
    const kind = before && after ? "modified" : after ? "added" : "removed";
    // An analyser that failed has not shown that anything is gone.
    const cleared = after && failures.length > 0 ? [] : missingFrom(has, had);
    const facts = { kind, before, after, diff, brought, cleared, livePlaces } as const;
    const change = await changeOf(facts, { ...difference, track }, isRevert);
    if (unsettled.wakes(installation.id, change.review.review, change.details)) step.repeats = (step.repeats ?? 0) + 1;
    else yield change;
  }
}

/** Turns differences into changes. Both sides are judged by today's rules, so a change of rules brings nothing. */
export async function describeSteps(tools: Tools, steps: Step[], current: Map<string, Analysis>): Promise<NewChange[]> {
  const { deps, contents, analyst } = tools;
  const eventful = steps.filter((step) => step.presence !== undefined || step.differences.length > 0);
  const bases = eventful.flatMap(({ base }) => base ?? []);
  await analyst.analyseManifests(bases.flatMap(analysedManifests));
  // Only the stored findings remember what the neighbouring servers gave.
  const stored = await detectionsInLists(
    deps.store,
    bases.flatMap(({ findings }) => findings?.list ?? []),
  );

  const content = await contentReader(deps, contents, eventful.flatMap(itemsOf));
  const launches = eventful.flatMap(({ base, record }) => (base ? [base, record] : []));
  await contents.loadDefinitions(launches.flatMap((record) => launchItem(contents, record)?.fingerprint ?? []));
  const inRound = inUnapprovedRounds(deps.store);
  const livePlaces = remembering(async (subject: string) => new Set(await livePlacesIn(deps, subject)));
  const changes: NewChange[] = [];
  let [storedCount, heldSize] = [0, 0];
  for (const step of eventful) {
    const { base } = step;
    const known = base ? [...analyst.ofRecord(base).detections, ...(stored.get(base.findings?.list ?? "") ?? [])] : [];
    const is = distinctDetections(current.get(step.record.installation.id)?.detections ?? []);
    for await (const change of changesOf(
      { ...tools, content, inRound, livePlaces },
      step,
      distinctDetections(known),
      is,
    )) {
      const size = JSON.stringify(change.review).length;
      await deps.share.hold(size);
      changes.push(change);
      heldSize += size;
      if (heldSize <= REVIEWS_HELD) continue;
      await storeAhead(deps.store, changes.slice(storedCount), deps.now().toISOString());
      [storedCount, heldSize] = [changes.length, 0];
    }
  }
  return [...changes, ...(await describeCode(tools, eventful, (step) => updateOf(contents, step)))];
}

/**
 * The worker knows that a withheld value changed, but not to what. Devices that report such a change share a review
 * until it is approved. One that reports it later may have changed to something else, so this gives it another review.
 */
function inUnapprovedRounds(store: Store): (review: Review) => Promise<Review> {
  const approvedOf = remembering(async (subject: string) => new Set(await everApproved(store, subject)));
  return async (first) => {
    if (!isOfWithheldValue(first)) return first;
    const approved = await approvedOf(first.subject.id);
    let review = first;
    while (approved.has(await outcomeOf(review))) review = { ...review, review: await idOf(review.review) };
    return review;
  };
}
