// While an update awaits review, a proxy serves what was last accepted in place of each definition that it changed.

import { mattersIn } from "../../shared/update.ts";
import type { Change } from "../../shared/wire/change.ts";
import type { LastApproved } from "../../shared/wire/result.ts";
import { fitted } from "../history/fits.ts";
import { isHigh } from "../history/review.ts";
import type { ContentStore } from "../store/queries/content.ts";

const SERVED_KINDS: Change["itemKind"][] = ["tool", "prompt", "instructions"];

const isFlagged = (change: Change): boolean =>
  change.state !== "open" ||
  change.cleared.some(isHigh) ||
  mattersIn([change]).some(({ concern }) => concern === "finding");

/** Goes back along the open changes. Nothing, if the definition is new or any step of the way is flagged. */
function startOf(change: Change, byOutcome: Map<string | null, Change>): string | undefined {
  const visited = new Set<Change>();
  for (let link = change; !visited.has(link) && link.before !== null && !isFlagged(link); ) {
    visited.add(link);
    const earlier = byOutcome.get(link.before);
    if (earlier === undefined) return link.before;
    link = earlier;
  }
  return undefined;
}

/** `changes` are the open and blocked ones of one installation. */
export async function lastApprovedOf(
  contents: ContentStore,
  changes: Change[],
  isBlocked: (fingerprint: string) => boolean,
): Promise<LastApproved[]> {
  // A server that has turned hostile in one place gets no benefit of the doubt in another.
  if (changes.some(({ brought }) => brought.some(isHigh))) return [];
  const byOutcome = new Map(changes.map((change) => [change.after, change]));
  const pairs = changes.flatMap((change) => {
    const approved = SERVED_KINDS.includes(change.itemKind) ? startOf(change, byOutcome) : undefined;
    return approved && change.after && !isBlocked(approved) ? [[change.after, approved] as const] : [];
  });
  await contents.loadDefinitions(pairs.flat());
  return pairs.flatMap(([replaces, fingerprint]) => {
    const body = fitted(contents.definition(fingerprint).body, contents.definition(replaces).body);
    return body ? [{ replaces, fingerprint, body }] : [];
  });
}
