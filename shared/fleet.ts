import * as z from "zod";
import { ChangeState, Review } from "./change.ts";
import { Fingerprint, Id, Item, Name, SubjectKind, storableText } from "./definition.ts";
import { Failure } from "./failure.ts";
import { SeverityName } from "./finding.ts";
import { LIMITS } from "./limits.ts";

const Label = z.string().trim().min(1).max(128).overwrite(storableText);
const NextCursor = z.string().nullable();

/** Any ISO time with an offset, kept in UTC so that stored times compare as text. */
export const Time = z.iso
  .datetime({ offset: true, abort: true })
  .overwrite((time) => new Date(time).toISOString())
  .refine((time) => /^\d/.test(time), "must be within the years 0 to 9999");

const Issued = z.object({
  id: z.string(),
  name: z.string(),
  createdAt: z.string(),
  createdBy: z.string(),
  revokedAt: z.string().optional(),
  lastUsedAt: z.string().optional(),
});

export const TokenRole = z.enum(["device", "reader", "admin"]);
export type TokenRole = z.infer<typeof TokenRole>;

export const TokenRequest = z.strictObject({
  name: Label,
  role: TokenRole,
  expiresAt: Time.optional(),
  /** For the role `device`: the device that it speaks for. Without it, a new one. */
  device: Id.optional(),
});
export type TokenRequest = z.infer<typeof TokenRequest>;

export const Token = Issued.extend({
  role: TokenRole,
  device: z.string().optional(),
  /** The enrolment key that was traded for it. */
  key: z.string().optional(),
  expiresAt: z.string().optional(),
}).meta({ id: "Token" });
export type Token = z.infer<typeof Token>;

/** `secret` is in this answer only: the worker keeps its hash. */
export const NewToken = Token.extend({ secret: z.string() });
export type NewToken = z.infer<typeof NewToken>;
export const TokenPage = z.object({ tokens: z.array(Token), nextCursor: NextCursor });

export const KeyRequest = z.strictObject({
  name: Label,
  /** In seven days, unless given. */
  expiresAt: Time.optional(),
  maxUses: z.int().min(1).max(1_000_000).optional(),
  /** Whether enrolling with it covers contacting user- and system-scope remote servers. */
  contactRemoteServers: z.boolean().default(true),
});
export type KeyRequest = z.infer<typeof KeyRequest>;

export const EnrolmentKey = Issued.extend({
  expiresAt: z.string(),
  maxUses: z.int().optional(),
  uses: z.int(),
  contactRemoteServers: z.boolean(),
}).meta({ id: "EnrolmentKey" });
export type EnrolmentKey = z.infer<typeof EnrolmentKey>;

export const NewKey = EnrolmentKey.extend({ secret: z.string() });
export type NewKey = z.infer<typeof NewKey>;
export const KeyPage = z.object({ keys: z.array(EnrolmentKey), nextCursor: NextCursor });

const Hours = z.int().min(0).max(87_600);

/** `GET /v1/policy`. A device is told `contactRemoteServers: false` also when its enrolment key said so. */
export const Policy = z
  .object({
    contactRemoteServers: z.boolean(),
    /** Approve changes of wording alone that brought no finding. */
    approveWordingOnly: z.boolean(),
    /** For each of these three, 0 means never. */
    silentAfterHours: Hours,
    unreadAfterHours: Hours,
    retentionDays: z.int().min(0).max(36_500),
  })
  .meta({ id: "Policy" });
export type Policy = z.infer<typeof Policy>;

export const PolicyUpdate = z.strictObject(Policy.partial().shape);
export type PolicyUpdate = z.infer<typeof PolicyUpdate>;

/** `POST /v1/enroll`, with the enrolment key as the bearer token. The worker chooses the device's id. */
export const EnrollRequest = z.object({
  hostname: Name,
  retryKey: z
    .string()
    .regex(/^[0-9a-f]{32,128}$/, "must be 32 to 128 hex digits")
    .optional()
    .meta({
      description: "Random, and as secret as a token. Send it again after a lost answer, to get the same device.",
    }),
});
export type EnrollRequest = z.infer<typeof EnrollRequest>;

export const Enrolment = z.object({ device: z.string(), token: z.string(), policy: Policy });
export type Enrolment = z.infer<typeof Enrolment>;

export const RetiredDevice = z.object({ device: z.string(), revokedTokens: z.int() });
export type RetiredDevice = z.infer<typeof RetiredDevice>;

export const AuditEntry = z
  .object({
    /** Its place in the log, usable as a cursor. */
    id: z.string(),
    at: z.string(),
    by: z.string(),
    /** Such as `decision.approve`, `token.revoke` or `policy.update`. */
    action: z.string(),
    /** The id of the decision, token, key, webhook or device. */
    target: z.string(),
    details: z.record(z.string(), z.unknown()),
  })
  .meta({ id: "AuditEntry" });
export type AuditEntry = z.infer<typeof AuditEntry>;
export const AuditPage = z.object({ entries: z.array(AuditEntry), nextCursor: NextCursor });

/** A distinct change, and where it stands across the fleet. */
export const FleetReview = Review.extend({
  state: ChangeState,
  /** How many devices ever saw it. */
  devices: z.int(),
  firstSeenAt: z.string(),
  lastSeenAt: z.string(),
}).meta({ id: "FleetReview" });
export type FleetReview = z.infer<typeof FleetReview>;
export const ReviewPage = z.object({ reviews: z.array(FleetReview), nextCursor: NextCursor });

const Term = z.string().min(1).max(LIMITS.pathLength).optional();

/** Give exactly one. */
export const Question = z.object({
  fingerprint: z
    .string()
    .regex(/^[0-9a-f]{8,64}$/, "must be 8 to 64 hex digits")
    .optional()
    .meta({ description: "Of a definition, server or skill, or at least its first 8 digits" }),
  package: Term.meta({ description: "Such as left-pad, npm:left-pad or left-pad@1.3.0" }),
  url: Term.meta({ description: "A host, or any other part of a remote server's URL" }),
  text: Term.meta({ description: "Text anywhere in a definition; the case of ASCII letters is ignored" }),
  subject: Term.meta({ description: "A subject's id, such as npm:left-pad" }),
});
export type Question = z.infer<typeof Question>;

const Installed = z.object({
  device: z.string(),
  hostname: z.string(),
  installation: z.string(),
  kind: SubjectKind,
  name: z.string(),
  subject: z.string(),
  user: z.string(),
  agent: z.string(),
  source: z.string(),
  /** Names of the variables, headers and arguments that held credentials. Values never reach the worker. */
  credentials: z.array(z.string()),
});

/** One installation that has, or ever had, what was asked about. */
export const Exposure = Installed.extend({
  /** It still had it when last seen. */
  current: z.boolean(),
  firstSeenAt: z.string(),
  /** The last reading that had it or, once it is gone, the reading that showed it gone. */
  lastSeenAt: z.string(),
  /** The definitions that matched. */
  items: z.array(Item),
}).meta({ id: "Exposure" });
export type Exposure = z.infer<typeof Exposure>;
export const ExposurePage = z.object({ exposures: z.array(Exposure), nextCursor: NextCursor });

export const PastInstallation = Installed.extend({ fingerprint: Fingerprint, since: z.string(), items: z.array(Item) });
export type PastInstallation = z.infer<typeof PastInstallation>;

/** What the worker knew a device to have at one time. */
export const DeviceAtTime = z.object({ device: z.string(), at: z.string(), installations: z.array(PastInstallation) });
export type DeviceAtTime = z.infer<typeof DeviceAtTime>;

export const AlertKind = z.enum([
  "rug-pull",
  "high-finding",
  "divergent-device",
  "silent-device",
  "unread-server",
  "refused-call",
]);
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
