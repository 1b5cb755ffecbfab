import { perObject } from "../../shared/data/memo.ts";
import { severityRank } from "../../shared/severity.ts";
import type { Detection, Finding, SubjectName } from "../../shared/wire/finding.ts";
import type { Installation } from "../../shared/wire/installation.ts";
import { idOf } from "./fingerprint/identity.ts";
import type { HeldFindings } from "./record.ts";

export const worstFirst = <T extends Pick<Detection, "severity">>(values: T[]): T[] =>
  values.toSorted((a, b) => severityRank(b.severity) - severityRank(a.severity));

// Requests share the detections of what they have in common, so each is written out and hashed only once.
const placeOf = perObject(({ rule, fingerprint, field, span }: Detection): string =>
  JSON.stringify([rule, fingerprint, field, span.start, span.end]),
);
const digests = new WeakMap<Detection, string>();

/** By their places. Several views and several agents can yield the same detection; it is one finding. */
function distinctByPlace(detections: Detection[]): Map<string, Detection> {
  const distinct = new Map<string, Detection>();
  for (const detection of worstFirst(detections)) {
    const place = placeOf(detection);
    if (!distinct.has(place)) distinct.set(place, detection);
  }
  return distinct;
}

export const distinctDetections = (detections: Detection[]): Detection[] => [...distinctByPlace(detections).values()];

/** A server has the same name on most devices, so the last id of each detection is kept. */
const lastIds = new WeakMap<Detection, SubjectName & { id: string }>();

async function idFor({ kind, name }: SubjectName, place: string, detection: Detection): Promise<string> {
  const last = lastIds.get(detection);
  if (last?.kind === kind && last.name === name) return last.id;
  const id = await idOf(kind, name, place);
  lastIds.set(detection, { kind, name, id });
  return id;
}

export const findingsOf = (detections: Detection[], subject: SubjectName, installation?: string): Promise<Finding[]> =>
  Promise.all(
    Array.from(distinctByPlace(detections), async ([place, detection]) => ({
      id: await idFor(subject, place, detection),
      subject: { kind: subject.kind, name: subject.name },
      installation,
      ...detection,
    })),
  );

export const detectionOf = ({ id: _id, subject: _subject, installation: _at, ...detection }: Finding): Detection =>
  detection;

/** Names what `findingsOf` makes of `detections` on any installation with this subject and name. */
export async function findingListId({ subject, kind, name }: Installation, detections: Detection[]): Promise<string> {
  const distinct = distinctDetections(detections);
  for (const one of distinct) if (!digests.has(one)) digests.set(one, await idOf(one));
  return idOf(subject, kind, name, distinct.map((one) => digests.get(one)).sort());
}

/** `kept` are the ids of the findings that are in both `was` and `list`. They keep the time when they were first seen. */
export function heldAfter(was: HeldFindings | undefined, list: string, kept: string[], now: string): HeldFindings {
  if (was === undefined || kept.length === 0) return { list, since: now };
  return { list, since: now, earlier: Object.fromEntries(kept.map((id) => [id, was.earlier?.[id] ?? was.since])) };
}
