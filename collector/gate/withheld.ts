// How a comparison that has no history notices that a withheld value changed.
import { scryptSync } from "node:crypto";
import { groupBy } from "../../shared/data/collections.ts";
import { canonicalJson } from "../../shared/data/json.ts";
import { redactDefinition } from "../../shared/redaction/definition.ts";
import { REDACTION_MARKER } from "../../shared/redaction/marker.ts";
import { type Reviser, revisionsOf, type Withheld, withheldIn } from "../../shared/redaction/revisions.ts";
import { type Definition, itemName, type Revisions } from "../../shared/wire/definition.ts";
import type { Observation } from "../../shared/wire/snapshot.ts";
import type { Earlier, Match } from "./pairs.ts";

/**
 * For a lockfile, which a fresh machine must check with no key. Credentials are no part of the digest, and what is in
 * it is written in the clear in the folder that the lockfile covers. It is slow, and covers all of a definition's
 * values at once, in case one is a password under a neutral name and the lockfile is ever seen without that folder.
 */
export const slowDigest: Reviser = ({ owner, slots }) => {
  const values = canonicalJson(Object.fromEntries(slots));
  const salt = canonicalJson(["defwatch.lock", owner, [...slots.keys()].sort()]);
  return { digest: 1 + scryptSync(values, salt, 6, { N: 2 ** 15, maxmem: 2 ** 26 }).readUIntBE(0, 6) };
};

/** The first redactor wrote no digests, but left in the lockfile many of the values that are withheld now. */
export function comparingWithValuesIn(entries: Earlier[]): Reviser {
  const placeOf = ({ skill, owner }: Withheld): string => JSON.stringify([skill, owner]);
  const locked = groupBy(
    entries.flatMap(({ name, definitions }) =>
      definitions.flatMap((one) => withheldIn(name, one, redactDefinition(one)) ?? []),
    ),
    placeOf,
  );
  return (now): Revisions => {
    const isKept = ({ slots }: Withheld): boolean =>
      [...slots].every(([slot, values]) =>
        values.every((value) => value.search(REDACTION_MARKER) !== -1 || now.slots.get(slot)?.includes(value)),
      );
    return locked.get(placeOf(now))?.some(isKept) === false ? { digest: 1 } : {};
  };
}

function revised(definition: Definition, withheld?: Revisions): Definition {
  if (definition.kind !== "launch" && definition.kind !== "file") return definition;
  const { withheld: _, ...body } = definition.body;
  return { ...definition, body: withheld ? { ...body, withheld } : body } as Definition;
}

/** A digest goes into the lockfile and nowhere else: not to a worker, and into no report. */
export const withoutDigests = <T extends Earlier>(entry: T): T => ({
  ...entry,
  definitions: entry.definitions.map((definition) => revised(definition)),
});

/** The same match, saying only whether each digest differs. */
export function withDigestsCompared(matched: Match): Match {
  const was = matched.was && withoutDigests(matched.was);
  const keyOf = (definition: Definition): string => `${definition.kind} ${itemName(definition)}`;
  const earlier = new Map(matched.was?.definitions.map((definition) => [keyOf(definition), definition]));
  const compared = (definition: Definition): Definition => {
    const [before, now] = [earlier.get(keyOf(definition)), revisionsOf(definition)];
    const differs = before !== undefined && now !== undefined && revisionsOf(before)?.digest !== now.digest;
    return revised(definition, differs ? { content: 1 } : undefined);
  };
  const is: Observation | undefined = matched.is && {
    ...matched.is,
    definitions: matched.is.definitions.map(compared),
  };
  return { id: matched.id, place: is ?? withoutDigests(matched.place), was, is };
}
