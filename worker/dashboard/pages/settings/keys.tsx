import { figure } from "../../../../shared/text/words.ts";
import { type EnrolmentKey, KeyRequest, type NewKey } from "../../../../shared/wire/access.ts";
import { createKey } from "../../../access/enrolment.ts";
import { listKeys } from "../../../store/queries/enrolment-keys.ts";
import { checked, expiryOf } from "../../actions.ts";
import { problemPage } from "../../problem.tsx";
import { keyOf } from "../../query.ts";
import { render } from "../../render.tsx";
import { publicOrigin } from "../../session/cookie.ts";
import { EXPIRIES } from "../../ui/decisions.tsx";
import { Card, Confirm, Empty, Field, Form, Select, Time } from "../../ui/parts.tsx";
import { Lead, PAGE_SIZE, Pager, Table } from "../../ui/table.tsx";
import { type PageContext, useVisit } from "../../visit.ts";
import { EndingBadge, endingOf, NewSecret, Settings } from "./frame.tsx";

function KeyTable({ keys }: { keys: EnrolmentKey[] }) {
  const { now } = useVisit();
  const ending = (key: EnrolmentKey): string | undefined =>
    endingOf(key, now) ?? (key.uses === key.maxUses ? "Used up" : undefined);
  const detail = ({ createdBy, contactRemoteServers }: EnrolmentKey): string =>
    `By ${createdBy}${contactRemoteServers ? "" : "; its devices leave remote servers alone"}`;
  return (
    <Table<EnrolmentKey>
      rows={keys}
      columns={[
        {
          title: "Name",
          style: "main",
          cell: (key) => <Lead title={key.name} beside={<EndingBadge ending={ending(key)} />} detail={detail(key)} />,
        },
        {
          title: "Enrolled",
          style: "number",
          cell: ({ uses, maxUses }) => `${figure(uses)}${maxUses ? ` of ${figure(maxUses)}` : ""}`,
        },
        { title: "Expires", style: "wide soft number", cell: ({ expiresAt }) => <Time at={expiresAt} /> },
        {
          title: "Revoke",
          style: "action",
          cell: (key) =>
            !ending(key) && (
              <Confirm text="Revoke" to="/settings/enrolment-keys/revoke" id={key.id}>
                No more devices can enrol with “{key.name}”. Those that have enrolled keep their tokens.
              </Confirm>
            ),
        },
      ]}
    />
  );
}

async function page(c: PageContext, created?: NewKey): Promise<Response> {
  const { items, nextCursor } = await listKeys(c.var.deps, { cursor: keyOf(c, "cursor"), limit: PAGE_SIZE });
  return render(
    c,
    <Settings tab="enrolment-keys" summary="A device trades an enrolment key for a token of its own.">
      {created && (
        <NewSecret title={`Created the key “${created.name}”`} secret={created.secret}>
          <p>On each device, with this key for KEY:</p>
          <code class="command">{`defwatch enroll --worker ${publicOrigin(c)} --key KEY && defwatch schedule`}</code>
        </NewSecret>
      )}
      <div class="columns">
        <Card>
          {items.length > 0 ? (
            <KeyTable keys={items} />
          ) : (
            <Empty icon="device" title="No enrolment keys">
              Create one to get the command that enrols a device.
            </Empty>
          )}
          <Pager next={nextCursor} />
        </Card>
        <Card title="New enrolment key">
          <Form to="/settings/enrolment-keys" class="fields body">
            <Field label="Name">
              <input name="name" required maxlength={128} placeholder="Engineering laptops" />
            </Field>
            <Field label="Expires">
              <Select name="days" options={EXPIRIES.slice(1)} chosen="7" />
            </Field>
            <Field label="Most devices" hint="optional">
              <input type="number" name="maxUses" min="1" max="1000000" />
            </Field>
            <label class="check">
              <input type="checkbox" name="contactRemoteServers" checked /> Its devices may contact remote servers
            </label>
            <button type="submit" class="button primary">
              Create key
            </button>
          </Form>
        </Card>
      </div>
    </Settings>,
  );
}

export const keysPage = (c: PageContext): Promise<Response> => page(c);

export async function addKey(c: PageContext): Promise<Response> {
  const { deps, visit, form } = c.var;
  const request = checked(KeyRequest, {
    name: form.name,
    expiresAt: expiryOf(c),
    maxUses: form.maxUses && Number(form.maxUses),
    contactRemoteServers: "contactRemoteServers" in form,
  });
  const created = request.ok ? await createKey(deps, visit.principal.name, request.value) : request;
  return created.ok ? page(c, created.value) : problemPage(c, created.failure);
}
