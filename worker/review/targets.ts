import type { Change, Review } from "../../shared/change.ts";
import type { DecisionRequest, DecisionTarget } from "../../shared/decision.ts";
import type { Item } from "../../shared/definition.ts";
import { sha256 } from "../../shared/digest.ts";
import { type Failure, fail, failure, isByChoice, ok, type Result } from "../../shared/failure.ts";
import type { Detection } from "../../shared/finding.ts";
import type { Installation } from "../../shared/installation.ts";
import { canBeAccepted, UNREAD_RULE } from "../../shared/unread.ts";
import type { Deps } from "../deps.ts";
import { isHigh, isOfWithheldValue, outcomeOf, wasAnalysed } from "../history/review.ts";
import { listChanges } from "../store/queries/changes.ts";
import { ContentStore } from "../store/queries/content.ts";
import { findingsOfInstallations } from "../store/queries/findings.ts";
import { asTheFleetSeesThem } from "../store/queries/fleet-view.ts";
import { loadRecords } from "../store/queries/installations.ts";
import { loadReviews } from "../store/queries/review-bodies.ts";

/** `settles` is a change that the decision closes for good, by its id. */
type Target = DecisionTarget & { settles?: string };
type Targets = Promise<Result<Target[]>>;

export const unknownName = (name: string): Failure =>
  failure(
    "not-found",
    `No server or skill called "${name}" has been seen.`,
    "Scan first, then check the name with: defwatch history",
  );

const invalid = (message: string, next: string): Result<never> => fail(failure("invalid-request", message, next));

const ofReview = async (review: Review): Promise<DecisionTarget> => ({
  subject: review.subject.id,
  itemKind: review.itemKind,
  item: review.item,
  fingerprint: await outcomeOf(review),
});

/** Accepting the version that a server went back to, or on to, must not approve the return of the one that it left. */
const ofUndone = async (change: Change): Promise<Target> => ({
  ...(await ofReview(change)),
  fingerprint: await sha256(`undone:${change.after}`),
  settles: change.id,
});

const ofItem = (subject: string, { kind, name, fingerprint }: Item): DecisionTarget => ({
  subject,
  itemKind: kind,
  item: name,
  fingerprint,
});

type Suppressible = { subject: string; detection: Pick<Detection, "itemKind" | "item" | "fingerprint" | "rule"> };

/** A file that was not read is accepted as a finding is suppressed, whether or not it has one. */
function unreadFilesOf({ subject, failures }: Installation, items: Item[]): Suppressible[] {
  const unread = new Set(failures.filter((each) => canBeAccepted(each) || isByChoice(each)).map(({ file }) => file));
  return items
    .filter(({ name }) => unread.has(name))
    .map(({ kind, name, fingerprint }) => ({
      subject,
      detection: { itemKind: kind, item: name, fingerprint, rule: UNREAD_RULE },
    }));
}

function ofDetections(request: DecisionRequest, found: Suppressible[]): Result<DecisionTarget[]> {
  const targets = found
    .filter(({ detection: { rule, item } }) => (request.rule ?? rule) === rule && (request.item ?? item) === item)
    .map(({ subject, detection: { itemKind, item, fingerprint, rule } }) => ({
      subject,
      itemKind,
      item,
      fingerprint,
      rule,
    }));
  if (targets.length > 0) return ok(targets);
  return fail(
    failure(
      "not-found",
      "No current finding or unread file matches, so there is nothing to suppress.",
      "Check the rule and the item with: defwatch scan --all",
    ),
  );
}

async function ofOneReview(deps: Deps, request: DecisionRequest, id: string): Targets {
  const [review] = await asTheFleetSeesThem(deps.store, [...(await loadReviews(deps, [id])).values()]);
  if (review === undefined)
    return fail(failure("not-found", `There is no review ${id}.`, "Take the id from a change's `review` field."));
  if (request.action === "suppress") {
    return ofDetections(
      request,
      review.brought.map((detection) => ({ subject: review.subject.id, detection })),
    );
  }
  if (request.action === "block" && review.after === null)
    return invalid("A removal cannot be blocked.", "Approve it, or block its subject.");
  const target = await ofReview(review);
  // A block must reach the definition, even if the change goes by a fingerprint of its own.
  return ok(request.action === "block" ? [target, { ...target, fingerprint: review.after ?? undefined }] : [target]);
}

/** Nearly every honest server has low findings, which only say what it can do. */
const needsLook = ({ severity }: Detection): boolean => severity !== "low";

async function ofHarmlessChanges(deps: Deps, { action, device, name, subject }: DecisionRequest): Targets {
  if (action !== "approve") return invalid("`all` only approves.", "Name the server or skill to suppress or block.");
  const open = await listChanges(deps, { device, name, subject, states: ["open"] });
  const targets = await Promise.all(open.map(async (change) => ({ change, target: await ofReview(change) })));
  // An approval covers a fingerprint wherever it is, so one that brought a finding anywhere, or may have, is left alone.
  const harmful = new Set(
    targets
      .filter(({ change }) => change.brought.some(needsLook) || !wasAnalysed(change))
      .map(({ target }) => target.fingerprint),
  );
  return ok(targets.map(({ target }) => target).filter(({ fingerprint }) => !harmful.has(fingerprint)));
}

async function ofNamed(deps: Deps, request: DecisionRequest): Targets {
  const { action, name, subject, device, fingerprint: prefix, item } = request;
  const all = (await loadRecords(deps, { name, subject, device })).map((record) => record.installation);
  if (action === "block" && subject !== undefined && prefix === undefined && item === undefined)
    return ok([{ subject }]);
  if (all.length === 0) return fail(unknownName(name ?? subject ?? ""));
  const present = all.filter((installation) => installation.present);
  if (action === "block" && prefix === undefined && item === undefined) {
    return ok((present.length > 0 ? present : all).map((installation) => ({ subject: installation.subject })));
  }

  // The fingerprint names whole installations if it can, and otherwise single definitions.
  const isNamed = (fingerprint: string | null | undefined): boolean => fingerprint?.startsWith(prefix ?? "") ?? false;
  const whole = all.filter((installation) => isNamed(installation.fingerprint));
  const isWhole = whole.length > 0 && item === undefined;
  const chosen = whole.length > 0 ? whole : all;
  const isChosen = (target: Pick<DecisionTarget, "fingerprint" | "item">): boolean =>
    (whole.length > 0 || isNamed(target.fingerprint)) && (item ?? target.item) === target.item;

  const contents = new ContentStore(deps);
  const installed = chosen.filter((installation) => installation.present);
  await contents.loadManifests(installed.map((installation) => installation.fingerprint));
  const items = installed.flatMap((i) =>
    contents.manifest(i.fingerprint).items.map((member) => ofItem(i.subject, member)),
  );
  const manifests = chosen.map((i) => ({
    subject: i.subject,
    itemKind: i.kind,
    item: i.name,
    fingerprint: i.fingerprint,
  }));
  const open = await listChanges(deps, { name, device, installations: chosen.map(({ id }) => id), states: ["open"] });
  const held = new Set(items.map(({ fingerprint }) => fingerprint));
  const isPast = ({ undone, rugPull, brought, after }: Change): boolean =>
    brought.some(isHigh) && (undone || (rugPull && !held.has(after ?? "")));
  const changes = await Promise.all(
    open
      .filter((change) => action === "approve" || change.after !== null)
      .map((change) => (action === "approve" && isWhole && isPast(change) ? ofUndone(change) : ofReview(change))),
  );
  // A change of a withheld value goes by a fingerprint of its own, while people name it by the definition's.
  const named = action === "approve" ? open.filter((change) => isOfWithheldValue(change) && isNamed(change.after)) : [];
  const ofWithheld = await Promise.all(named.filter((change) => (item ?? change.item) === change.item).map(ofReview));
  const narrowed = [...[...items, ...changes].filter(isChosen), ...(isWhole ? [] : ofWithheld)];

  if (!isWhole && narrowed.length === 0) {
    const wanted = [item && `an item "${item}"`, prefix && `the fingerprint ${prefix}`].filter(Boolean).join(" with ");
    const message = `"${name ?? subject}" does not have ${wanted} now. It may have changed again.`;
    return fail(
      failure("fingerprint-mismatch", message, `See what it is now with: defwatch diff ${name ?? ""}`.trimEnd()),
    );
  }
  if (action === "suppress") {
    const subjects = new Map(installed.map((installation) => [installation.id, installation.subject]));
    const findings = await findingsOfInstallations(deps.store, [...subjects.keys()]);
    const found = findings
      .filter(isChosen)
      .map((detection) => ({ subject: subjects.get(detection.installation ?? "") ?? "", detection }));
    const unread = installed.flatMap((i) => unreadFilesOf(i, contents.manifest(i.fingerprint).items));
    return ofDetections(request, [...found, ...unread.filter(({ detection }) => isChosen(detection))]);
  }
  if (!isWhole) return ok(narrowed);
  // Blocking a version must not block the definitions that it shares with the honest one.
  if (action === "block") return ok([...manifests, ...changes]);
  // Approving a removal must not approve the return of what was removed.
  return ok([...manifests.filter((_, index) => chosen[index]?.present), ...narrowed]);
}

/** Works out the subjects and fingerprints that a request means now. The decision stays bound to those. */
export async function targetsOf(deps: Deps, request: DecisionRequest): Targets {
  const { action, review, all, name, subject, fingerprint } = request;
  if (action === "suppress" && !request.reason?.trim())
    return invalid("A suppression needs a reason.", "Say why the finding is acceptable.");
  if (review !== undefined) return ofOneReview(deps, request, review);
  if (all) return ofHarmlessChanges(deps, request);
  if (name || subject) return ofNamed(deps, { ...request, name: name || undefined, subject: subject || undefined });
  if (action === "block" && fingerprint?.length === 64) return ok([{ fingerprint }]);
  return invalid(
    "The request does not say what to decide.",
    "Give `name`, `subject`, `review` or `all`; or, to block, a whole `fingerprint`.",
  );
}
