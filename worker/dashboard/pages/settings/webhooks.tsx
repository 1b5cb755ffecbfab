import type { Child } from "hono/jsx";
import { figure } from "../../../../shared/text/words.ts";
import { AlertKind, type Webhook, WebhookRequest } from "../../../../shared/wire/alerts.ts";
import { createWebhook, testWebhook } from "../../../alerts/webhooks/webhooks.ts";
import { listWebhooks } from "../../../store/queries/webhooks.ts";
import { checked } from "../../actions.ts";
import { problemPage } from "../../problem.tsx";
import { render } from "../../render.tsx";
import { Badge, Card, Confirm, Empty, Field, Form, Notice, Select, Time } from "../../ui/parts.tsx";
import { Lead } from "../../ui/table.tsx";
import type { PageContext } from "../../visit.ts";
import { labelOf } from "../../words.ts";
import { NewSecret, Settings, settingsLink } from "./frame.tsx";

const FORMATS: [string, string][] = [
  ["standard", "Standard Webhooks, signed"],
  ["slack", "Slack"],
];

const AuditedAction = ({ verb, id, text }: { verb: string; id: string; text: string }) => (
  <Form to={`/settings/webhooks/${verb}`} query={{ id, back: settingsLink("webhooks") }}>
    <button type="submit" class="button small">
      {text}
    </button>
  </Form>
);

function Receiver({ webhook }: { webhook: Webhook }) {
  const { id, name, origin, kinds, pending, failed, lastDeliveredAt, lastError } = webhook;
  const backlog = (
    <>
      {pending > 0 && <Badge tone="info">{figure(pending)} waiting</Badge>}
      {failed > 0 && <Badge tone="critical">{figure(failed)} failed</Badge>}
    </>
  );
  const detail = (
    <>
      <code>{origin}</code> · {kinds?.map(labelOf).join(", ") ?? "Every alert"} ·{" "}
      {lastDeliveredAt ? ["delivered ", <Time at={lastDeliveredAt} />] : "nothing delivered yet"}
      {lastError && <div class="reason">{lastError}</div>}
    </>
  );
  return (
    <li class="page-head">
      <div>
        <Lead title={name} beside={backlog} detail={detail} />
      </div>
      <div class="actions">
        {(failed > 0 || lastError) && <AuditedAction verb="retry" id={id} text="Retry" />}
        <AuditedAction verb="test" id={id} text="Test" />
        <Confirm text="Remove" to="/settings/webhooks/remove" id={id}>
          “{name}” gets no more alerts, and those that wait for it are dropped.
        </Confirm>
      </div>
    </li>
  );
}

async function page(c: PageContext, outcome?: Child): Promise<Response> {
  const webhooks = await listWebhooks(c.var.deps);
  return render(
    c,
    <Settings tab="webhooks" summary="Alerts are sent to each webhook, and retried until they arrive.">
      {outcome}
      <div class="columns">
        <Card>
          {webhooks.length > 0 ? (
            <ul class="list">
              {webhooks.map((webhook) => (
                <Receiver webhook={webhook} />
              ))}
            </ul>
          ) : (
            <Empty icon="alert" title="No webhooks">
              Add one to hear of a rug pull without opening this dashboard.
            </Empty>
          )}
        </Card>
        <Card title="New webhook">
          <Form to="/settings/webhooks" class="fields body">
            <Field label="Name">
              <input name="name" required maxlength={128} placeholder="Security channel" />
            </Field>
            <Field label="URL">
              <input type="url" name="url" required autocomplete="off" placeholder="https://" />
            </Field>
            <Field label="Format">
              <Select name="format" options={FORMATS} />
            </Field>
            <fieldset>
              <legend class="field">Alerts</legend>
              {AlertKind.options.map((kind) => (
                <label class="check">
                  <input type="checkbox" name="kinds" value={kind} checked /> {labelOf(kind)}
                </label>
              ))}
            </fieldset>
            <button type="submit" class="button primary">
              Add webhook
            </button>
          </Form>
        </Card>
      </div>
    </Settings>,
  );
}

export const webhooksPage = (c: PageContext): Promise<Response> => page(c);

export async function addWebhook(c: PageContext): Promise<Response> {
  const { deps, visit, form } = c.var;
  const chosen = form.kinds?.split(",") ?? [];
  // With every box ticked, it also gets the kinds that a later version adds.
  const kinds = AlertKind.options.every((kind) => chosen.includes(kind)) ? undefined : chosen;
  const request = checked(WebhookRequest, { name: form.name, url: form.url, format: form.format, kinds });
  const created = request.ok ? await createWebhook(deps, visit.principal.name, request.value) : request;
  if (!created.ok) return problemPage(c, created.failure);
  const { name, format, secret } = created.value;
  return page(c, format === "standard" && <NewSecret title={`“${name}” is signed with this secret`} secret={secret} />);
}

export async function tryWebhook(c: PageContext): Promise<Response> {
  const tested = await testWebhook(c.var.deps, c.req.query("id") ?? "");
  if (!tested.ok) return problemPage(c, tested.failure);
  // The forms on this page lead back to its address, and the test's own takes no GET.
  c.var.visit.url = new URL(settingsLink("webhooks"), c.var.visit.url);
  const { delivered, error } = tested.value;
  return page(
    c,
    <Notice tone={delivered ? "good" : "critical"} icon={delivered ? "check" : "finding"}>
      <p role="status">{delivered ? "The test alert was delivered." : `The test alert was not delivered. ${error}`}</p>
    </Notice>,
  );
}
