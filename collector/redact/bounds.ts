import { isNestedDeeperThan } from "../../shared/data/json.ts";
import { hasMoreShapesThan, isLargerThan, measureJson } from "../../shared/data/measure-json.ts";
import { type Failure, failure } from "../../shared/failure.ts";
import { LIMITS } from "../../shared/limits.ts";
import { type Definition, itemName, storableText } from "../../shared/wire/definition.ts";
import type { Collection, Observation } from "../../shared/wire/snapshot.ts";

const MAX_FAILURES = 100;
const NEXT = "Review it by hand: nothing ordinary comes near this limit.";

export const clip = (text: string, length: number): string =>
  storableText(text.length > length ? `${text.slice(0, length - 1)}…` : text);

/** Keeps those that `objection` lets through. The others are reported, and their kinds are no longer complete. */
function keepDefinitions(
  observation: Observation,
  objection: (definition: Definition) => string | undefined,
  nameOf: (definition: Definition) => string,
): Observation {
  const refused = new Map<string, Definition[]>();
  const definitions = observation.definitions.filter((definition) => {
    const reason = objection(definition);
    if (reason === undefined) return true;
    if (refused.get(reason)?.push(definition) === undefined) refused.set(reason, [definition]);
    return false;
  });
  if (refused.size === 0) return observation;

  const failures = Array.from(refused, ([reason, group]) => {
    const more = group.length > 1 ? ` and ${group.length - 1} more` : "";
    return failure("limit-exceeded", `Not checked, ${reason}: ${group.slice(0, 1).map(nameOf)}${more}.`, NEXT);
  });
  const unread = new Set([...refused.values()].flat().map(({ kind }) => kind));
  return {
    ...observation,
    status: observation.status === "inspected" ? "partial" : observation.status,
    failures: [...failures, ...observation.failures],
    complete: observation.complete.filter((kind) => !unread.has(kind)),
    definitions,
  };
}

/** Comes before redaction, which could not walk such a definition. */
export const withinDepth = (observation: Observation): Observation =>
  keepDefinitions(
    observation,
    (definition) =>
      isNestedDeeperThan(
        definition.kind === "promptResult" ? definition.body.result : definition.body,
        LIMITS.jsonDepth,
      )
        ? `being nested over ${LIMITS.jsonDepth} levels deep`
        : undefined,
    ({ kind }) => `one ${kind}`,
  );

/** With room for the request around them, so that no one server can have the whole scan refused. */
const VALUES_PER_INSTALLATION = LIMITS.requestValues * 0.9;
const SHAPES_PER_INSTALLATION = LIMITS.requestShapes * 0.9;

/** JSON writes a character in at most six bytes, so a smaller value is within every limit on bytes and values. */
const SURELY_FITS = LIMITS.definitionBytes / 6;

function sizeObjection({ definitions }: Observation): (definition: Definition) => string | undefined {
  const needsMeasuring = isLargerThan(definitions, SURELY_FITS);
  let count = 0;
  let total = 0;
  let totalValues = 0;
  const shapes = new Map<string, number>();
  return (definition) => {
    const json = needsMeasuring ? JSON.stringify(definition) : "";
    const bytes = Buffer.byteLength(json);
    if (bytes > LIMITS.definitionBytes) return `being over ${LIMITS.definitionBytes} bytes`;
    if (definition.kind === "file" && definition.body.path.length > LIMITS.pathLength) {
      return `having a path of over ${LIMITS.pathLength} characters`;
    }
    if (count === LIMITS.definitionsPerInstallation) return `being beyond the first ${count} definitions`;
    if (total + bytes > LIMITS.installationBytes) return `being beyond the first ${LIMITS.installationBytes} bytes`;
    // The comma before it counts too.
    const values = measureJson(json).values + 1;
    if (totalValues + values > VALUES_PER_INSTALLATION)
      return `being beyond the first ${VALUES_PER_INSTALLATION} JSON values`;
    if (definition.kind !== "launch" && hasMoreShapesThan(json, SHAPES_PER_INSTALLATION, shapes))
      return `being beyond the first ${SHAPES_PER_INSTALLATION} differently shaped JSON objects`;
    totalValues += values;
    count += 1;
    total += bytes;
    return undefined;
  };
}

function fewFailures(failures: Failure[]): Failure[] {
  if (failures.length <= MAX_FAILURES) return failures;
  const rest = `${failures.length - MAX_FAILURES + 1} more problems are not listed.`;
  return [...failures.slice(0, MAX_FAILURES - 1), failure("limit-exceeded", rest, "Fix these, then scan again.")];
}

/** Comes after redaction, since a marker can be longer than what it replaces. */
export function withinSize(observation: Observation): Observation {
  const kept = keepDefinitions(observation, sizeObjection(observation), (each) => `${each.kind} ${itemName(each)}`);
  return { ...kept, failures: fewFailures(kept.failures) };
}

/** What does not fit in one snapshot is reported, and no source then counts as complete. */
export function withinSnapshot(collection: Collection): Collection {
  const { installationsPerSnapshot, definitionsPerSnapshot, sourcesPerSnapshot: mostSources } = LIMITS;
  const { observations, sources, failures } = collection;
  let room: number = definitionsPerSnapshot;
  const most = observations.slice(0, installationsPerSnapshot).filter(({ definitions }) => {
    room -= definitions.length;
    return room >= 0;
  }).length;
  if (observations.length <= most && Math.max(sources.length, failures.length) <= mostSources) return collection;
  const overflow = failure(
    "limit-exceeded",
    `One scan holds ${installationsPerSnapshot} servers and skills from ${mostSources} places, with ${definitionsPerSnapshot} definitions. The rest were not checked.`,
    "Scan fewer folders at a time.",
  );
  return {
    observations: observations.slice(0, most),
    sources: sources.slice(0, mostSources).map((source) => ({ ...source, complete: false })),
    failures: [{ ...overflow, source: observations[most]?.source ?? "" }, ...failures].slice(0, mostSources),
  };
}
