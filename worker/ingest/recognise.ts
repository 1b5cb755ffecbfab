// Most of what a new device sends, many others have sent to the byte. Such definitions are recognised by a hash of
// their text, and are not parsed, searched for secrets or fingerprinted again.
import { sha256 } from "../../shared/data/digest.ts";
import { canonicalJson, isObject } from "../../shared/data/json.ts";
import { cutArrays } from "../../shared/data/measure-json.ts";
import { secretsGiven } from "../../shared/redaction/observation.ts";
import { withheldIn } from "../../shared/redaction/revisions.ts";
import type { Definition } from "../../shared/wire/definition.ts";
import type { RecordedObservation } from "../../shared/wire/result.ts";
import { Observation, type ObservationByManifest, type Snapshot } from "../../shared/wire/snapshot.ts";
import type { Deps } from "../deps.ts";
import { pacer } from "../pace.ts";
import { recentOf } from "../store/recent.ts";

/** What the same text came to before: its manifest, and how many definitions it holds. */
type Known = { manifest: string; count: number };

/** For each observation that came in full: the name of its definitions' text, and that text if it is `known`. */
export type Recognition = ({ key: string; known?: Known; text?: string } | undefined)[];

/** Within a snapshot, its `observations` and one of them. */
const DEPTH_OF_DEFINITIONS = 3;

/** Parses a snapshot, but leaves empty the `definitions` that it recognises. It throws if the text is not JSON. */
export async function parseRecognising(text: string, deps: Deps): Promise<{ value: unknown; noted: Recognition }> {
  const { rest, arrays } = cutArrays(text, "definitions", DEPTH_OF_DEFINITIONS);
  const value: unknown = JSON.parse(rest);
  const [unused, noted, pace] = [new Map<unknown, string>(arrays.entries()), [] as Recognition, pacer()];
  const observations: unknown[] = isObject(value) && Array.isArray(value.observations) ? value.observations : [];
  for (const [index, seen] of observations.entries()) {
    const text = isObject(seen) ? unused.get(seen.definitions) : undefined;
    if (!isObject(seen) || text === undefined) continue;
    // A sender can write a number there itself, and must not have one text parsed many times.
    unused.delete(seen.definitions);
    const key = `sent ${typeof seen.kind === "string" ? seen.kind : ""} ${await sha256(text)}`;
    const known = recentOf(deps.store).get<Known>(key);
    seen.definitions = known ? [] : JSON.parse(text);
    noted[index] = known ? { key, known, text } : { key };
    await pace(known ? 0 : text.length);
  }
  for (const ignored of unused.values()) JSON.parse(ignored);
  return { value, noted };
}

export const recognisedManifests = (recognition: Recognition): string[] =>
  recognition.flatMap((one) => one?.known?.manifest ?? []);

/** It was sent in full, and its `definitions` are empty. */
type Recognised = Observation & { recognisedAs: string };

/** Marks what was recognised, or gives it its definitions after all if the store has `lost` its manifest. */
export function withRecognised(upload: Snapshot, recognition: Recognition, lost: Set<string>): Snapshot {
  const observations = upload.observations.map((seen, index) => {
    const { key = "", known, text = "" } = recognition[index] ?? {};
    if (known === undefined || "manifest" in seen) return seen;
    // The text is a part of the whole request's, which would stay in memory with it.
    recognition[index] = lost.has(known.manifest) ? { key } : undefined;
    if (!lost.has(known.manifest)) return { ...seen, recognisedAs: known.manifest };
    return { ...seen, definitions: Observation.shape.definitions.parse(JSON.parse(text)) };
  });
  return { ...upload, observations };
}

export function namedIfRecognised(
  seen: Observation | ObservationByManifest | Recognised,
): Snapshot["observations"][number] {
  if (!("recognisedAs" in seen)) return seen;
  const { definitions: _, recognisedAs: manifest, ...rest } = seen;
  return { ...rest, manifest };
}

const isSame = (a: unknown, b: unknown): boolean =>
  JSON.stringify(a) === JSON.stringify(b) || canonicalJson(a) === canonicalJson(b);

/** Whether redaction had nothing to do with these, so that they come out the same whoever sends them, and with whatever. */
const holdsNoSecret = (sent: Definition[], redacted: Definition[]): boolean =>
  secretsGiven(sent).length === 0 &&
  sent.every((one, index) => isSame(one, redacted[index]) && !withheldIn("", one, one)?.slots.size);

/** A text that can be recognised from now on, once it is known what manifest it comes to. */
export type Lesson = { key: string; count: number } | undefined;

/** One for each observation. */
export const lessonsIn = (recognition: Recognition, sent: Snapshot, redacted: Snapshot): Lesson[] =>
  sent.observations.map((was, index) => {
    const [key, is] = [recognition[index]?.key, redacted.observations[index]];
    // Definitions that are not valid are dropped from an observation that also names a manifest.
    if (!key || !is || "manifest" in was || "manifest" in is) return undefined;
    return holdsNoSecret(was.definitions, is.definitions) ? { key, count: was.definitions.length } : undefined;
  });

export function learn(deps: Deps, lessons: Lesson[], recorded: RecordedObservation[]): void {
  for (const [index, { manifest }] of recorded.entries()) {
    const lesson = lessons[index];
    if (lesson) recentOf(deps.store).set(lesson.key, { manifest, count: lesson.count } satisfies Known);
  }
}
