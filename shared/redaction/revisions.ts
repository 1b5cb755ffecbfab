// A withheld value that is no credential must still make a change when it changes. Only a number says so.

import { packageRunBy } from "../launch/package-ref.ts";
import { parseLaunch } from "../launch/parse.ts";
import type { Definition, Launch, Revisions } from "../wire/definition.ts";
import { withheldSettings } from "./definition.ts";
import { withheldInLaunch } from "./launch.ts";
import { PLAIN_VALUE, redactionMarker } from "./marker.ts";

/**
 * The values, by where they stand in one definition. `owner` is what a server runs, or the path of a file of `skill`.
 * It is never an entry's name or folder, or renaming one would hide a change made at the same time.
 */
export type Withheld = { owner: string; skill?: string; slots: Map<string, string[]> };

/** Numbers withheld values, so that the same value in the same place gets the same number, and no other does. */
export type Reviser = (withheld: Withheld) => Revisions;

/** `numberOf` is given texts that hold the values. It answers 0 for the first value of a place. */
export const reviserOf =
  (numberOf: (place: string, value: string) => number): Reviser =>
  ({ owner, skill, slots }) =>
    Object.fromEntries(
      Array.from(slots, ([slot, values]) => {
        const place = JSON.stringify([skill, owner, slot]);
        return [slot, numberOf(place, place + JSON.stringify(values))] as const;
      }).filter(([, revision]) => revision > 0),
    );

/** For a comparison that has both sides in one process. */
export function numberingInMemory(): Reviser {
  const seen = new Map<string, Map<string, number>>();
  return reviserOf((place, value) => {
    const numbers = seen.get(place) ?? new Map<string, number>();
    seen.set(place, numbers.set(value, numbers.get(value) ?? numbers.size));
    return numbers.get(value) ?? 0;
  });
}

export const revisionsOf = (one?: Definition): Revisions | undefined =>
  one?.kind === "launch" || one?.kind === "file" ? one.body.withheld : undefined;

function ownerOf(launch: Launch): string {
  if (launch.url !== undefined) return /^[^/]*\/\/(?:[^/]*@)?([^/?#]*)/.exec(launch.url)?.[1] ?? "";
  const { server } = parseLaunch(launch);
  if (server === undefined) return "";
  const script = server.target?.kind === "file" ? server.target.word.text.split(/[\\/]/).at(-1) : "";
  return packageRunBy(server)?.name ?? `${server.name} ${script}`;
}

export function withheldIn(name: string, raw: Definition, redacted: Definition): Withheld | undefined {
  if (raw.kind === "launch" && redacted.kind === "launch") {
    const hasWithheld = JSON.stringify(redacted.body).includes("[REDACTED:");
    return { owner: ownerOf(redacted.body), slots: hasWithheld ? withheldInLaunch(raw.body) : new Map() };
  }
  if (raw.kind !== "file" || redacted.kind !== "file") return undefined;
  // Most files have nothing withheld, and are not searched a second time.
  const { text, binary } = redacted.body;
  if (!(text ?? binary?.sha256)?.includes(redactionMarker(PLAIN_VALUE))) return undefined;
  const values = withheldSettings(raw.body);
  return { owner: redacted.body.path, skill: name, slots: new Map(values.length > 0 ? [["content", values]] : []) };
}

/** `redacted` with the numbers of what was withheld from `raw`, which is in the same order. */
export const withRevisions = (name: string, raw: Definition[], redacted: Definition[], revise: Reviser): Definition[] =>
  redacted.map((definition, index) => {
    const found = withheldIn(name, raw[index] ?? definition, definition);
    const withheld = found === undefined || found.slots.size === 0 ? {} : revise(found);
    if (Object.keys(withheld).length === 0) return definition;
    return { ...definition, body: { ...(definition.body as object), withheld } } as Definition;
  });
