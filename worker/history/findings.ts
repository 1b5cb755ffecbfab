import { severityRank } from "../../shared/severity.ts";
import type { Detection, Finding, SubjectName } from "../../shared/wire/finding.ts";
import { idOf } from "./fingerprint/identity.ts";

export const worstFirst = <T extends Pick<Detection, "severity">>(values: T[]): T[] =>
  values.toSorted((a, b) => severityRank(b.severity) - severityRank(a.severity));

const placeOf = ({ rule, fingerprint, field, span }: Detection): string =>
  JSON.stringify([rule, fingerprint, field, span.start, span.end]);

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

export const findingsOf = (detections: Detection[], subject: SubjectName, installation?: string): Promise<Finding[]> =>
  Promise.all(
    Array.from(distinctByPlace(detections), async ([place, detection]) => ({
      id: await idOf(subject.kind, subject.name, place),
      subject: { kind: subject.kind, name: subject.name },
      installation,
      ...detection,
    })),
  );
