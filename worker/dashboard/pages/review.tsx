import { uniqueBy } from "../../../shared/data/collections.ts";
import { counted, howSeen, itemNoun } from "../../../shared/text/words.ts";
import type { Change } from "../../../shared/wire/change.ts";
import type { Detection } from "../../../shared/wire/finding.ts";
import type { FleetReview } from "../../../shared/wire/incidents.ts";
import { getReview } from "../../store/queries/reviews.ts";
import { loadReviewDetail, type ReviewDetail } from "../data/review.ts";
import { deviceLink, link, reviewLink, subjectLink } from "../paths.ts";
import { notFound } from "../problem.tsx";
import { offsetOf } from "../query.ts";
import { render } from "../render.tsx";
import { LiveBadge, RugPullBadge } from "../ui/changes.tsx";
import { Comparison } from "../ui/comparison.tsx";
import { DecisionForm, DecisionTable } from "../ui/decisions.tsx";
import { FindingView, placeOf } from "../ui/findings.tsx";
import { Page } from "../ui/layout.tsx";
import { Badge, Card, Notice, SeverityBadge, StateBadge, Time } from "../ui/parts.tsx";
import type { PageContext } from "../visit.ts";
import { brief, changeEvent, changePath } from "../words.ts";

function Meanings({ review, first, isWithdrawn }: { review: FleetReview; first?: Change; isWithdrawn: boolean }) {
  const meanings = review.meanings.map(({ summary }) => summary);
  const approvedAt = first?.beforeApprovedAt;
  const lead =
    review.rugPull &&
    `This is not the ${itemNoun(review.itemKind)} that was ${approvedAt ? "approved" : "there before"}.`;
  return (
    <Notice tone={review.severity} icon={review.severity === "low" ? "history" : "finding"}>
      <strong>{lead || meanings[0]}</strong>
      <ul class="meanings">
        {isWithdrawn && <li>The server has since withdrawn it, and may bring it back.</li>}
        {meanings.slice(lead ? 0 : 1).map((summary) => (
          <li>{summary}</li>
        ))}
      </ul>
    </Notice>
  );
}

function Findings({
  review: { brought, cleared },
  comparison,
  broughtElsewhere,
}: Pick<ReviewDetail, "comparison" | "broughtElsewhere"> & { review: FleetReview }) {
  const inDiff = new Set(
    comparison.items.flatMap(({ fields }) => fields.flatMap(({ marks }) => marks.map(({ detection }) => detection))),
  );
  const keyOf = (detection: Detection): unknown =>
    inDiff.has(detection) ? `${detection.rule} ${detection.fingerprint}` : detection;
  return (
    <>
      {brought.length > 0 && (
        <Card title="Findings that it brought">
          {uniqueBy(brought, keyOf).map((detection) => (
            <FindingView detection={detection} hidesEvidence={inDiff.has(detection)} />
          ))}
        </Card>
      )}
      {broughtElsewhere.length > 0 && (
        <Card title="Findings that it brought on some devices">
          {broughtElsewhere.map((detection) => (
            <FindingView detection={detection} />
          ))}
        </Card>
      )}
      {cleared.length > 0 && (
        <Card title="Findings that it cleared">
          <ul class="list">
            {cleared.map((detection) => (
              <li class="lead">
                <SeverityBadge severity={detection.severity} /> {detection.title}{" "}
                <span class="detail">{placeOf(detection)}</span>
              </li>
            ))}
          </ul>
        </Card>
      )}
    </>
  );
}

const Sightings = ({ review, sightings }: Pick<ReviewDetail, "sightings"> & { review: FleetReview }) => (
  <Card
    title={`Seen on ${counted(review.devices, "device")}`}
    aside={<a href={link("/search", { q: review.after ?? review.before ?? "" })}>Who has it now?</a>}
  >
    <ul class="list">
      {sightings.map(({ device, seenAt, view, state, agent, undone }) => (
        <li>
          <div class="lead">
            <a href={deviceLink(device.id)}>{device.hostname || device.id}</a>
            {state !== review.state && <StateBadge state={state} />}
            {undone && <Badge tone="plain">Since undone</Badge>}
          </div>
          <div class="detail">
            <Time at={seenAt} /> · {view.via === "scan" ? `in ${agent}` : howSeen(view)}
          </div>
        </li>
      ))}
    </ul>
    {review.devices > sightings.length && <p class="foot">These saw it first.</p>}
  </Card>
);

function Decide({ review, next, isWithdrawn }: { review: FleetReview; next?: string; isWithdrawn: boolean }) {
  const closes = isWithdrawn ? "Closes it, and does not approve its return." : "Closes it; findings stay.";
  const { state, after, brought } = review;
  const choices = {
    approve: state === "open" ? closes : undefined,
    block: after && state !== "blocked" ? "Fails every scan that sees it." : undefined,
    suppress: brought.length > 0 && state !== "blocked" ? "Clears only its findings." : undefined,
  };
  if (Object.values(choices).every((choice) => choice === undefined)) return null;
  const onward = state !== "open" ? undefined : next ? reviewLink(next) : link("/reviews");
  return (
    <Card title="Decide for every device">
      <DecisionForm about={{ review: review.review, onward }} choices={choices} />
    </Card>
  );
}

const Step = ({ to, shortcut, text }: { to?: string; shortcut: string; text: string }) =>
  to ? (
    <a class="button" href={reviewLink(to)} data-key={shortcut}>
      {text} <kbd>{shortcut}</kbd>
    </a>
  ) : null;

export async function reviewPage(c: PageContext): Promise<Response> {
  const found = await getReview(c.var.deps, c.req.param("id") ?? "");
  if (!found.ok) return notFound(c, "change");
  const review = found.value;
  const detail = await loadReviewDetail(c.var.deps, review, offsetOf(c));
  const { comparison, sightings, decisions, previous, next, isWithdrawn } = detail;
  const [first] = sightings;
  const badges = (
    <>
      <SeverityBadge severity={review.severity} />
      {review.rugPull && <RugPullBadge />}
      <StateBadge state={review.state} />
      {first && <LiveBadge view={first.view} />}
    </>
  );
  const summary = (
    <>
      {changeEvent(review)} in <a href={subjectLink(review.subject.id)}>{brief(review.subject.id)}</a> · first seen{" "}
      <Time at={review.firstSeenAt} />
      {first?.beforeApprovedAt && (
        <>
          {" "}
          · previous version approved <Time at={first.beforeApprovedAt} />
        </>
      )}
    </>
  );
  const steps = (
    <>
      <Step to={previous} shortcut="k" text="Previous" />
      <Step to={next} shortcut="j" text="Next" />
    </>
  );
  return render(
    c,
    <Page section="reviews" isDetail title={changePath(review)} badges={badges} summary={summary} actions={steps}>
      <div class="columns">
        <div class="stack">
          <Meanings review={review} first={first} isWithdrawn={isWithdrawn} />
          <Comparison page={comparison} subject={review.subject.id} />
          <Findings review={review} {...detail} />
          {decisions.length > 0 && (
            <Card title="Decisions">
              <DecisionTable decisions={decisions} />
            </Card>
          )}
        </div>
        <div class="stack">
          <Decide review={review} next={next} isWithdrawn={isWithdrawn} />
          <Sightings review={review} sightings={sightings} />
        </div>
      </div>
    </Page>,
  );
}
