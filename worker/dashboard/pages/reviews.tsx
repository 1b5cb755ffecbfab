import { SEVERITIES } from "../../../shared/severity.ts";
import { queueRows } from "../../store/queries/reviews.ts";
import { link, subjectLink, withQuery } from "../paths.ts";
import { choiceOf, keyOf } from "../query.ts";
import { render } from "../render.tsx";
import { ReviewTable } from "../ui/changes.tsx";
import { Page } from "../ui/layout.tsx";
import { Card, Empty, Form } from "../ui/parts.tsx";
import { Filter, optionsOf, PAGE_SIZE, Pager } from "../ui/table.tsx";
import { mayDecide, type PageContext } from "../visit.ts";

const STATES = ["approved", "blocked", "reverted", "all"] as const;

export async function reviewsPage(c: PageContext): Promise<Response> {
  const { deps, visit } = c.var;
  const [asked, severity, subject] = [
    choiceOf(c, "state", STATES),
    choiceOf(c, "severity", SEVERITIES),
    keyOf(c, "subject"),
  ];
  const state = asked === "all" ? undefined : (asked ?? "open");
  const { items, nextCursor } = await queueRows(deps, {
    state,
    severity,
    subject,
    cursor: keyOf(c, "cursor"),
    limit: PAGE_SIZE,
  });

  const hasHarmless = items.some(({ brought }) => brought.every((finding) => finding.severity === "low"));
  // The button covers the whole queue, so it is not offered beside a part of it.
  const approveAll = mayDecide(visit) && state === "open" && severity === undefined && hasHarmless && (
    <Form to="/decisions" query={{ all: "true", subject, back: withQuery(visit.url, { cursor: undefined }) }}>
      <button
        type="submit"
        name="action"
        value="approve"
        class="button"
        title="Approves every open change that brought no finding above low"
      >
        Approve all without findings
      </button>
    </Form>
  );
  const summary = subject ? (
    <>
      Only changes of <a href={subjectLink(subject)}>{subject}</a>. <a href={link("/reviews")}>Show all</a>
    </>
  ) : (
    "One row for each distinct change, riskiest first. A decision covers every device."
  );
  const empty =
    state === "open" && severity === undefined ? (
      <Empty icon="check" title="Nothing to review" command="defwatch scan">
        A change appears here when a scan sees a server or skill differ from its last reading.
      </Empty>
    ) : (
      <Empty icon="search" title="Nothing matches">
        Try another filter.
      </Empty>
    );
  return render(
    c,
    <Page section="reviews" title="Review queue" summary={summary} actions={approveAll}>
      <div class="toolbar">
        <Filter param="state" label="State" options={optionsOf("Open", STATES)} />
        <Filter param="severity" label="Severity" options={optionsOf("Any", SEVERITIES.toReversed())} />
      </div>
      <Card>
        {items.length > 0 ? <ReviewTable reviews={items} showsState={state === undefined} /> : empty}
        <Pager next={nextCursor} />
      </Card>
    </Page>,
  );
}
