import { SEVERITIES } from "../../../shared/severity.ts";
import { findingGroups } from "../../store/queries/finding-groups.ts";
import { choiceOf, offsetOf } from "../query.ts";
import { render } from "../render.tsx";
import { FindingGroups } from "../ui/finding-groups.tsx";
import { Page } from "../ui/layout.tsx";
import { Card, Empty } from "../ui/parts.tsx";
import { Filter, optionsOf, Pager } from "../ui/table.tsx";
import type { PageContext } from "../visit.ts";

const PAGE_SIZE = 20;
const CHOICES = [...SEVERITIES.toReversed(), "all", "suppressed"] as const;

/** The filter and list of findings, for the whole fleet or a part of it. */
export async function findingList(c: PageContext, scope: { subject?: string; device?: string } = {}) {
  const show = choiceOf(c, "show", CHOICES);
  const isSuppressed = show === "suppressed";
  const severities = isSuppressed || show === "all" ? SEVERITIES : show ? [show] : SEVERITIES.slice(1);
  const { items, nextCursor } = await findingGroups(c.var.deps, {
    ...scope,
    severities,
    isSuppressed,
    offset: offsetOf(c),
    limit: PAGE_SIZE,
  });
  return (
    <>
      <div class="toolbar">
        <Filter param="show" label="Severity" options={optionsOf("Medium and up", CHOICES)} />
      </div>
      <Card>
        <h2 class="unseen">Findings</h2>
        <FindingGroups groups={items} />
        {items.length === 0 && (
          <Empty
            icon="check"
            title={show ? `No ${show === "all" ? "" : `${show} `}findings` : "No findings above low"}
            command="defwatch scan"
          >
            This covers what has been read. To check a machine again, scan it.
          </Empty>
        )}
        <Pager next={nextCursor} />
      </Card>
    </>
  );
}

export const findingsPage = async (c: PageContext): Promise<Response> =>
  render(
    c,
    <Page
      section="findings"
      title="Findings"
      summary="On what is installed now, worst first. Each appears once, however many devices have it."
    >
      {await findingList(c)}
    </Page>,
  );
