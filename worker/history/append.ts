import { uniqueBy } from "../../shared/collections.ts";
import { severityRank } from "../../shared/severity.ts";
import { insertRows, KEEP_EXISTING } from "../store/insert.ts";
import { appendRows } from "../store/sequence.ts";
import type { Sql } from "../store/sql.ts";
import type { Step } from "./apply.ts";
import type { Standing } from "./changes.ts";
import type { NewChange } from "./describe.ts";
import { effectOf, effectWrites } from "./effects.ts";
import { outcomeOf } from "./review.ts";

export async function changeWrites(changes: NewChange[], now: string): Promise<Sql[]> {
  const reviews = uniqueBy(
    changes.map(({ review }) => review),
    ({ review }) => review,
  ).sort((a, b) => (a.review < b.review ? -1 : 1));
  const reviewRows = await Promise.all(
    reviews.map(async (review) => ({
      id: review.review,
      subject: review.subject.id,
      replaced: review.before,
      outcome: await outcomeOf(review),
      severity_rank: severityRank(review.severity),
      first_seen_at: now,
      body: JSON.stringify(review),
    })),
  );
  const effects = await Promise.all(changes.map(({ review }) => effectOf(review)));
  const changeRows = changes.map(({ installation, review, sighting, isRevert }, index) => ({
    review: review.review,
    effect: effects[index]?.id ?? null,
    installation: installation.id,
    device: installation.device,
    name: installation.name,
    subject: installation.subject,
    standing: (isRevert ? "reverted" : "standing") satisfies Standing,
    seen_at: now,
    sighting: JSON.stringify(sighting),
  }));
  return [
    ...insertRows("reviews", reviewRows, KEEP_EXISTING),
    ...effectWrites(effects),
    ...appendRows("changes", changeRows),
  ];
}

export function versionWrites(steps: Step[], now: string): Sql[] {
  const rows = steps.flatMap(({ record: { installation }, view, version }) => {
    const { id, device, name, subject, source } = installation;
    return version
      ? [{ installation: id, device, name, subject, source, ...version, seen_by: JSON.stringify(view), seen_at: now }]
      : [];
  });
  return appendRows("versions", rows);
}
