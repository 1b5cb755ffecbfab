// What an admin asks of the whole fleet: who saw a change, and who had what.
import * as z from "zod";
import { SubjectKind } from "../kinds.ts";
import { LIMITS } from "../limits.ts";
import { ChangeState, Review } from "./change.ts";
import { Fingerprint, Item } from "./definition.ts";
import { NextCursor } from "./fields.ts";

/** A distinct change, and where it stands across the fleet. */
export const FleetReview = Review.extend({
  state: ChangeState,
  /** How many devices in service ever saw it. */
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
  package: Term.meta({ description: "Such as left-pad, npm:left-pad@<1.3.0 or pypi:notes>=1.0,<2.0" }),
  advisory: Term.meta({ description: "An advisory's id or alias, such as MAL-2025-47604" }),
  url: Term.meta({ description: "A host or URL anywhere in a definition, or any other part of a remote server's URL" }),
  text: Term.meta({ description: "Text anywhere in a definition; case, line breaks and quotation marks are ignored" }),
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
  match: z
    .enum(["direct", "dependency", "possible"])
    .meta({ description: "possible: it has the package, in an unknown version" }),
  versions: z
    .array(z.string())
    .meta({ description: "The versions of the package that matched, where they were resolved" }),
  firstSeenAt: z.string(),
  /** The last reading that had it or, once it is gone, the reading that showed it gone. */
  lastSeenAt: z.string(),
  /** The definitions that matched. */
  items: z.array(Item),
}).meta({ id: "Exposure" });
export type Exposure = z.infer<typeof Exposure>;

/** Devices that may have it although the answer does not say so. One can be counted more than once. */
export const Unsearched = z
  .object({
    devices: z.int().meta({ description: "All that were asked about, but for retired ones" }),
    unread: z.int().meta({ description: "With a server, skill or config that was not read in full" }),
    silent: z.int().meta({ description: "That have stopped reporting, can no longer report, or never did" }),
    unknownVersion: z.int().meta({ description: "That run the package in a version that is not known" }),
    unresolved: z.int().meta({
      description: "That run a local server, or a package in a hook or skill, whose dependencies are not known",
    }),
  })
  .meta({ id: "Unsearched" });
export type Unsearched = z.infer<typeof Unsearched>;

export const ExposurePage = z.object({ exposures: z.array(Exposure), nextCursor: NextCursor, unsearched: Unsearched });
export type ExposurePage = z.infer<typeof ExposurePage>;

export const PastInstallation = Installed.extend({ fingerprint: Fingerprint, since: z.string(), items: z.array(Item) });
export type PastInstallation = z.infer<typeof PastInstallation>;

/** What the worker knew a device to have at one time. */
export const DeviceAtTime = z.object({ device: z.string(), at: z.string(), installations: z.array(PastInstallation) });
export type DeviceAtTime = z.infer<typeof DeviceAtTime>;
