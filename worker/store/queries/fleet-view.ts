// A review's row is written by the first device to see the change, with that device's name for the server and the
// findings that it brought beside that device's other servers. No device may choose these for the rest of the fleet.

import { groupBy } from "../../../shared/data/collections.ts";
import { severityRank } from "../../../shared/severity.ts";
import type { Review } from "../../../shared/wire/change.ts";
import { anyOf, raw, type Sql, sql } from "../sql.ts";
import type { Store } from "../store.ts";
import { ownerOf } from "./devices.ts";
import { type Effect, loadEffects } from "./review-bodies.ts";

type Tally = { review: string; choice: string | null; votes: number };

/** The commonest two values of `column` among each review's changes. Machines that share a token have one vote. */
const tallyOf = (column: string, reviews: string[]): Sql =>
  sql`SELECT review, choice, votes FROM (
      SELECT review, choice, votes, ROW_NUMBER() OVER (PARTITION BY review ORDER BY votes DESC, choice) AS place FROM (
        SELECT review, ${raw(column)} AS choice, COUNT(DISTINCT ${ownerOf("device")}) AS votes FROM changes
        WHERE review IN ${anyOf(reviews)} GROUP BY review, ${raw(column)}) counted) ranked
    WHERE place <= 2 ORDER BY review, place`;

/** The commonest choice, or the two that tie. */
const leadersOf = (tallies: Tally[] = []): string[] =>
  tallies.filter(({ votes }) => votes === tallies[0]?.votes).flatMap(({ choice }) => choice ?? []);

const gravestFirst = (a: Effect, b: Effect): number => severityRank(b.severity) - severityRank(a.severity);

/** Each with the name and the findings that most devices have. Where names tie, it goes by its subject's id. */
export async function asTheFleetSeesThem<T extends Review>(store: Store, reviews: T[]): Promise<T[]> {
  if (reviews.length === 0) return [];
  const ids = reviews.map(({ review }) => review);
  const tallies = (await store.batch([tallyOf("name", ids), tallyOf("effect", ids)])) as Tally[][];
  const [names, effects] = tallies.map((rows) => groupBy(rows, ({ review }) => review));
  const disputed = [...(effects?.values() ?? [])].filter((choices) => choices.length > 1);
  const stored = await loadEffects(store, disputed.flatMap(leadersOf));
  return reviews.map((review) => {
    const [commonest, tied] = leadersOf(names?.get(review.review));
    const name = commonest !== undefined && tied === undefined ? commonest : review.subject.id;
    const [effect] = leadersOf(effects?.get(review.review))
      .flatMap((id) => stored.get(id) ?? [])
      .sort(gravestFirst);
    const item = review.itemKind === review.subject.kind ? name : review.item;
    return { ...review, ...effect, severity: review.severity, subject: { ...review.subject, name }, item };
  });
}
