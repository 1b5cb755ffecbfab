import * as z from "zod";
import { ok } from "../../shared/failure.ts";
import { redactRefusal } from "../../shared/redaction/observation.ts";
import {
  AlertKind,
  AlertPage,
  NewWebhook,
  RefusalPage,
  Webhook,
  WebhookList,
  WebhookRequest,
  WebhookTest,
} from "../../shared/wire/alerts.ts";
import { RefusalReceipt, RefusedCall } from "../../shared/wire/refusal.ts";
import { deviceScope } from "../access/principal.ts";
import { recordRefusal } from "../alerts/refusals.ts";
import { createWebhook, removeWebhook, retryWebhook, testWebhook } from "../alerts/webhooks/webhooks.ts";
import { listAlerts } from "../store/queries/alerts.ts";
import { listRefusals } from "../store/queries/refusals.ts";
import { listWebhooks } from "../store/queries/webhooks.ts";
import { type Endpoint, endpoint } from "./endpoint.ts";
import { ById, NumberedPaging, Paging, pageUnder } from "./queries.ts";

export const alertEndpoints: Endpoint[] = [
  endpoint({
    method: "get",
    path: "/v1/alerts",
    summary: "Alerts, newest first",
    roles: ["reader", "admin"],
    query: NumberedPaging.extend({ kind: AlertKind.optional() }),
    answer: AlertPage,
    handle: async ({ deps, query }) => pageUnder("alerts", await listAlerts(deps, query)),
  }),
  endpoint({
    method: "post",
    path: "/v1/refusals",
    summary: "Report a call that the runtime proxy refused. A retry adds nothing.",
    roles: ["device", "admin"],
    body: RefusedCall,
    answer: RefusalReceipt,
    status: 201,
    handle: async ({ deps, principal, body }) => {
      await recordRefusal(deps, deviceScope(principal) ?? body.device.id, redactRefusal(body));
      return ok({ id: body.id });
    },
  }),
  endpoint({
    method: "get",
    path: "/v1/refusals",
    summary: "Refused calls, newest first",
    roles: ["reader", "admin"],
    query: Paging.extend({ device: z.string().optional() }),
    answer: RefusalPage,
    handle: async ({ deps, query }) => pageUnder("refusals", await listRefusals(deps, query)),
  }),
  endpoint({
    method: "post",
    path: "/v1/webhooks",
    summary: "Add a webhook. Its signing secret is shown once.",
    roles: ["admin"],
    body: WebhookRequest,
    answer: NewWebhook,
    status: 201,
    handle: ({ deps, principal, body }) => createWebhook(deps, principal.name, body),
  }),
  endpoint({
    method: "get",
    path: "/v1/webhooks",
    summary: "Webhooks, and how their deliveries stand",
    roles: ["admin"],
    answer: WebhookList,
    handle: async ({ deps }) => ok({ webhooks: await listWebhooks(deps) }),
  }),
  endpoint({
    method: "delete",
    path: "/v1/webhooks/{id}",
    summary: "Remove a webhook",
    roles: ["admin"],
    params: ById,
    answer: Webhook,
    handle: ({ deps, principal, params }) => removeWebhook(deps, principal.name, params.id),
  }),
  endpoint({
    method: "post",
    path: "/v1/webhooks/{id}/test",
    summary: "Send a test alert to a webhook now",
    roles: ["admin"],
    params: ById,
    answer: WebhookTest,
    handle: ({ deps, params }) => testWebhook(deps, params.id),
  }),
  endpoint({
    method: "post",
    path: "/v1/webhooks/{id}/retry",
    summary: "Make a webhook's waiting and failed deliveries due now",
    roles: ["admin"],
    params: ById,
    answer: Webhook,
    handle: ({ deps, principal, params }) => retryWebhook(deps, principal.name, params.id),
  }),
];
