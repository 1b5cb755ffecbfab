import { counted } from "../../../shared/text/words.ts";
import { mattersIn, spanOf, tallyOf } from "../../../shared/update.ts";
import { withdrawnAmong } from "../../review/approvals.ts";
import { listChanges } from "../../store/queries/changes.ts";
import { listUpdates } from "../../store/queries/updates.ts";
import { compareItems } from "../data/comparison.ts";
import { CHANGES_ASKED, pairsOf } from "../data/review.ts";
import { link, subjectLink, updateLink } from "../paths.ts";
import { keyOf, offsetOf } from "../query.ts";
import { render } from "../render.tsx";
import { ReviewTable, RugPullBadge } from "../ui/changes.tsx";
import { Comparison } from "../ui/comparison.tsx";
import { DecisionForm } from "../ui/decisions.tsx";
import { Page } from "../ui/layout.tsx";
import { Card, Notice, SeverityBadge } from "../ui/parts.tsx";
import { Matters } from "../ui/updates.tsx";
import type { PageContext } from "../visit.ts";
import { brief } from "../words.ts";

/** All that is open of one subject, with one decision for exactly the changes that it draws. */
export async function updatePage(c: PageContext): Promise<Response> {
  const { deps } = c.var;
  const subject = keyOf(c, "subject") ?? "";
  const [update] = (await listUpdates(deps, { subject, offset: 0, limit: 1 })).items;
  if (update === undefined) return c.redirect(link("/reviews", { decided: c.req.query("decided") }), 303);
  const { reviews, total, devices, ends } = update;
  const [gravest] = reviews;
  const pairsOfEach = await Promise.all(reviews.map((review) => pairsOf(deps, review)));
  const pairs = pairsOfEach.flat();
  const brought = reviews.flatMap((review) => review.brought);
  const comparison = await compareItems(deps, pairs, brought, offsetOf(c));
  const rugPulls = reviews.filter(({ rugPull }) => rugPull).map(({ review }) => review);
  const unsettled = await listChanges(deps, { reviews: rugPulls, isUnsettled: true, limit: CHANGES_ASKED });
  const withdrawn = new Set([...(await withdrawnAmong(deps, unsettled))].map(({ item }) => brief(item)));
  const drawn = new Set(comparison.items.map(({ item }) => item));
  const shown = reviews.filter((_, at) => pairsOfEach[at]?.every(({ item }) => drawn.has(item)));
  const these = `the ${counted(shown.length, "change")} on this page${shown.length < total ? `, of ${total}` : ""}`;
  const choices = {
    approve: `Closes ${these}; findings stay.`,
    block: shown.some(({ after }) => after) ? "Fails every scan that sees one of them." : undefined,
  };
  const badges = (
    <>
      <SeverityBadge severity={gravest.severity} />
      {gravest.rugPull && <RugPullBadge />}
    </>
  );
  const summary = (
    <>
      <a href={subjectLink(subject)}>{brief(subject)}</a> ·{" "}
      {[spanOf(ends), tallyOf(reviews), `on ${counted(devices, "device")}`].filter(Boolean).join(" · ")}
    </>
  );
  return render(
    c,
    <Page
      section="reviews"
      isDetail
      title={`Update of ${brief(gravest.subject.name)}`}
      badges={badges}
      summary={summary}
    >
      <div class="columns">
        <div class="stack">
          <Notice tone={gravest.severity} icon={gravest.severity === "low" ? "history" : "finding"}>
            {mattersIn(reviews).length > 0 ? (
              <Matters reviews={reviews} />
            ) : (
              <strong>It brings no finding, power, destination or instruction.</strong>
            )}
            {withdrawn.size > 0 && (
              <p>
                The rug pull in {[...withdrawn].join(", ")} has since been withdrawn. Approving does not let it return.
              </p>
            )}
          </Notice>
          <Comparison page={comparison} subject={subject} />
          <Card title="Its changes">
            <ReviewTable reviews={reviews} />
          </Card>
        </div>
        <div class="stack">
          <Card title="Decide for every device">
            {shown.length > 0 ? (
              <DecisionForm about={{ onward: updateLink(subject) }} reviews={shown} choices={choices} />
            ) : (
              <p class="body muted">It is too long for one page. Open each change below to decide on it.</p>
            )}
          </Card>
        </div>
      </div>
    </Page>,
  );
}
