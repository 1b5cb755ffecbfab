import { capitalised } from "../../../shared/text/words.ts";
import type { PastInstallation } from "../../../shared/wire/incidents.ts";
import { deviceAt } from "../../search/device-at.ts";
import { DAY, timeAfter } from "../../time.ts";
import { link, subjectLink } from "../paths.ts";
import { offsetOf } from "../query.ts";
import { VERSION_COLUMN } from "../ui/installations.tsx";
import { Card, Empty, Field, Time } from "../ui/parts.tsx";
import { Lead, PAGE_SIZE, Pager, Table } from "../ui/table.tsx";
import type { PageContext } from "../visit.ts";

const name = ({ name, subject, source, credentials }: PastInstallation) => (
  <Lead
    href={subjectLink(subject)}
    title={name}
    detail={[<code>{source}</code>, credentials.length > 0 && [" · was given ", <code>{credentials.join(", ")}</code>]]}
  />
);

/** What a device had at the minute in `at`, which is UTC. By default, a week ago. */
export async function pastInventory(c: PageContext, { device }: { device: string }) {
  const asked = /^\d{4}-\d\d-\d\dT\d\d:\d\d/.exec(c.req.query("at") ?? "")?.[0];
  const minute = asked ?? timeAfter(c.var.visit.now, -7 * DAY).slice(0, 16);
  const state = await deviceAt(c.var.deps, device, `${minute}:59.999Z`);
  const installations = state.ok ? state.value.installations : [];
  const offset = offsetOf(c);
  return (
    <>
      <form action={link("/device")} class="inline-form short">
        <input type="hidden" name="id" value={device} />
        <input type="hidden" name="tab" value="past-inventory" />
        <Field label="What it had at" hint="UTC">
          <input type="datetime-local" name="at" value={minute} required />
        </Field>
        <button type="submit" class="button">
          Show
        </button>
      </form>
      <Card>
        {installations.length > 0 ? (
          <Table<PastInstallation>
            rows={installations.slice(offset, offset + PAGE_SIZE)}
            columns={[
              { title: "Name", style: "main", cell: name },
              { title: "Kind", style: "wide soft", cell: ({ kind }) => capitalised(kind) },
              { ...VERSION_COLUMN, style: undefined },
              { title: "Had it since", style: "wide soft number", cell: ({ since }) => <Time at={since} /> },
            ]}
          />
        ) : (
          <Empty icon="history" title="It had reported no servers or skills by then">
            Choose a later time.
          </Empty>
        )}
        <Pager next={installations.length > offset + PAGE_SIZE ? String(offset + PAGE_SIZE) : null} />
      </Card>
    </>
  );
}
