// An older collector, or Agent Scan, sends values that the worker then withholds. A change to one must still show.
import { sha256 } from "../../shared/data/digest.ts";
import { type Reviser, reviserOf } from "../../shared/redaction/revisions.ts";
import type { Deps } from "../deps.ts";
import { loadRevisions, type RevisionRow, revisionWrites } from "../store/queries/withheld.ts";
import { retryingConflicts, write } from "../store/store.ts";

/** Each value's number, by its text. The hashes are keyed with the caller's token, which the store does not hold. */
async function numbersOf(deps: Deps, device: string, places: Map<string, string>): Promise<Map<string, number>> {
  const keyed = (text: string): Promise<string> => sha256(JSON.stringify([deps.callerToken, device, text]));
  const hashed = await Promise.all(
    Array.from(places, async ([text, place]) => ({ text, place: await keyed(place), value: await keyed(text) })),
  );
  return retryingConflicts(async () => {
    const stored = await loadRevisions(
      deps.store,
      hashed.map(({ place }) => place),
    );
    const known = new Map(stored.map(({ value, revision }) => [value, revision]));
    const next = new Map(stored.map(({ place, revision }) => [place, revision + 1]));
    const added: RevisionRow[] = [];
    for (const { place, value } of hashed.filter((each) => !known.has(each.value))) {
      const revision = next.get(place) ?? 0;
      added.push({ place, value, revision });
      known.set(value, revision);
      next.set(place, revision + 1);
    }
    await write(deps.store, revisionWrites(added));
    return new Map(hashed.map(({ text, value }) => [text, known.get(value) ?? 0]));
  });
}

/** Runs `redact` once to learn which values it withholds, and again if any of them is not the first of its place. */
export async function withStoredRevisions<T>(deps: Deps, device: string, redact: (revise: Reviser) => T): Promise<T> {
  const places = new Map<string, string>();
  const unnumbered = redact(
    reviserOf((place, value) => {
      places.set(value, place);
      return 0;
    }),
  );
  if (places.size === 0) return unnumbered;
  const numbers = await numbersOf(deps, device, places);
  return [...numbers.values()].some(Boolean) ? redact(reviserOf((_, value) => numbers.get(value) ?? 0)) : unnumbered;
}
