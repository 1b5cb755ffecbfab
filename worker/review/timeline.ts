import { fail, ok, type Result } from "../../shared/failure.ts";
import { isSubjectKind } from "../../shared/kinds.ts";
import type { Decision, DecisionTarget } from "../../shared/wire/decision.ts";
import type { Timeline } from "../../shared/wire/installation.ts";
import type { Deps } from "../deps.ts";
import { listChanges } from "../store/queries/changes.ts";
import { listDecisions } from "../store/queries/decisions.ts";
import { shownByDevice } from "../store/queries/manifests.ts";
import { listVersions, type TimelineQuery } from "../store/queries/versions.ts";
import { unknownName } from "./targets.ts";

export async function timeline(deps: Deps, query: TimelineQuery): Promise<Result<Timeline>> {
  const { limit, name, device, subject } = query;
  const versions = await listVersions(deps, { ...query, limit: limit + 1 });
  if (versions.length === 0 && name !== undefined) return fail(unknownName(name));
  const changes = await listChanges(deps, { ...query, limit: limit + 1, newestFirst: true });
  const isNarrowed = [name, device, subject].some((filter) => filter !== undefined);
  const subjects = isNarrowed ? versions.map((version) => version.subject) : undefined;
  const decisions = await listDecisions(deps, { limit, subjects });
  return ok({
    versions: versions.slice(0, limit).reverse(),
    changes: changes.slice(0, limit).reverse(),
    decisions: decisions.items.reverse(),
    truncated: versions.length > limit || changes.length > limit || decisions.nextCursor !== null,
  });
}

/** Decisions about a subject also name versions that only other devices have, and call it what they call it. */
export async function ownDecisions(deps: Deps, device: string, { decisions, versions }: Timeline): Promise<Decision[]> {
  const named = decisions.flatMap(({ targets }) => targets.flatMap(({ fingerprint }) => fingerprint ?? []));
  const own = new Set([undefined, ...(await shownByDevice(deps.store, device, named))]);
  const names = new Map(versions.map(({ subject, name }) => [subject, name]));
  const renamed = (target: DecisionTarget): DecisionTarget =>
    isSubjectKind(target.itemKind) ? { ...target, item: names.get(target.subject ?? "") } : target;
  return decisions
    .map((decision) => ({
      ...decision,
      targets: decision.targets.filter(({ fingerprint }) => own.has(fingerprint)).map(renamed),
    }))
    .filter(({ targets }) => targets.length > 0);
}
