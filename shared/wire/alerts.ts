// What a worker tells others, and the scheduled work that delivers it.
import * as z from "zod";
import { ALERT_KINDS } from "../alert-kinds.ts";
import { Failure } from "../failure.ts";
import { LIMITS } from "../limits.ts";
import { Fingerprint } from "./definition.ts";
import { Label, NextCursor } from "./fields.ts";
import { SeverityName } from "./finding.ts";
import { RefusedCall } from "./refusal.ts";

export const RefusalPage = z.object({ refusals: z.array(z.object(RefusedCall.shape)), nextCursor: NextCursor });

export const AlertKind = z.enum(ALERT_KINDS);
export type AlertKind = z.infer<typeof AlertKind>;

export const Alert = z
  .object({
    /** Names the event: the same event never makes a second alert. */
    id: z.string(),
    /** An `AlertKind`. Readers accept kinds that a newer worker adds. */
    kind: z.string(),
    severity: SeverityName,
    raisedAt: z.string(),
    /** One sentence. It quotes names that came from scanned machines. */
    summary: z.string(),
    next: z.string(),
    /** The first device to show it. */
    device: z.object({ id: z.string(), hostname: z.string() }).optional(),
    subject: z.string().optional(),
    item: z.string().optional(),
    fingerprint: Fingerprint.optional(),
    review: z.string().optional(),
    rule: z.string().optional(),
    evidence: z.string().optional(),
  })
  .meta({ id: "Alert" });
export type Alert = z.infer<typeof Alert>;
export const AlertPage = z.object({ alerts: z.array(Alert), nextCursor: NextCursor });

export const WebhookFormat = z.enum(["standard", "slack"]);
export type WebhookFormat = z.infer<typeof WebhookFormat>;

export const WebhookRequest = z.strictObject({
  name: Label,
  url: z.string().max(LIMITS.pathLength),
  format: WebhookFormat.default("standard"),
  /** Every kind, unless given. */
  kinds: z.array(AlertKind).min(1).max(32).optional(),
});
export type WebhookRequest = z.infer<typeof WebhookRequest>;

export const Webhook = z
  .object({
    id: z.string(),
    name: z.string(),
    /** The rest of the URL is never shown again, because it is often the credential. */
    origin: z.string(),
    format: WebhookFormat,
    kinds: z.array(z.string()).optional(),
    createdAt: z.string(),
    /** Deliveries that are waiting, and those that ran out of attempts. */
    pending: z.int(),
    failed: z.int(),
    lastDeliveredAt: z.string().optional(),
    lastError: z.string().optional(),
  })
  .meta({ id: "Webhook" });
export type Webhook = z.infer<typeof Webhook>;

/** `secret` signs its deliveries, and is in this answer only. */
export const NewWebhook = Webhook.extend({ secret: z.string() });
export type NewWebhook = z.infer<typeof NewWebhook>;
export const WebhookList = z.object({ webhooks: z.array(Webhook) });

export const WebhookTest = z.object({ delivered: z.boolean(), error: z.string().optional() });
export type WebhookTest = z.infer<typeof WebhookTest>;

/** One bounded round of scheduled work. */
export const MaintenanceReport = z.object({
  tasks: z.array(
    z.object({
      task: z.string(),
      /** `more`: work is left for the next round. `busy`: another instance is doing it, or an import is under way. */
      status: z.enum(["done", "more", "busy", "failed"]),
      /** How many things it did: alerts raised, deliveries attempted, devices re-analysed, rows dropped. */
      count: z.int(),
      failure: Failure.optional(),
    }),
  ),
});
export type MaintenanceReport = z.infer<typeof MaintenanceReport>;
