import { pageOf } from "../../store/page.ts";
import { listChanges } from "../../store/queries/changes.ts";
import { link } from "../paths.ts";
import { digitsOf } from "../query.ts";
import { render } from "../render.tsx";
import { ChangeTable } from "../ui/changes.tsx";
import { Page } from "../ui/layout.tsx";
import { Card, Empty } from "../ui/parts.tsx";
import { PAGE_SIZE, Pager } from "../ui/table.tsx";
import type { PageContext } from "../visit.ts";

/** Changes as each device saw them, newest first, for the whole fleet or a part of it. */
export async function changeList(c: PageContext, scope: { subject?: string; device?: string } = {}) {
  const cursor = digitsOf(c);
  const before = cursor === undefined ? undefined : Number(cursor);
  const rows = await listChanges(c.var.deps, { ...scope, before, newestFirst: true, limit: PAGE_SIZE + 1 });
  const { items, nextCursor } = pageOf(
    rows,
    { limit: PAGE_SIZE },
    ({ id }) => id,
    (change) => change,
  );
  return (
    <Card>
      {items.length > 0 ? (
        <ChangeTable changes={items} showsDevice={scope.device === undefined} />
      ) : (
        <Empty icon="history" title="Nothing has changed yet" command="defwatch schedule">
          The first scan is the baseline, and later ones are compared with it. Scan regularly to build a history.
        </Empty>
      )}
      <Pager next={nextCursor} />
    </Card>
  );
}

export async function changesPage(c: PageContext): Promise<Response> {
  const feed = (
    <a class="button" href={link("/changes.atom")}>
      Atom feed
    </a>
  );
  return render(
    c,
    <Page section="changes" title="History" summary="Every change on every device, newest first." actions={feed}>
      {await changeList(c)}
    </Page>,
  );
}
