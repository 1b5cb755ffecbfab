import * as z from "zod";
import { perFamily, SubjectKind } from "../kinds.ts";
import { NextCursor } from "./fields.ts";
import { Finding } from "./finding.ts";
import { SourceFailure } from "./snapshot.ts";

export const Device = z
  .object({
    id: z.string(),
    hostname: z.string(),
    platform: z.string(),
    collectorVersion: z.string(),
    firstSeenAt: z.string(),
    lastSeenAt: z.string(),
    ...perFamily(() => z.int().default(0)),
    /** Servers and skills whose last reading was not complete. */
    unread: z.int(),
    failures: z.array(SourceFailure),
    /** `reporting`, `silent`, `never-reported`, `revoked` (none of its tokens works) or `retired`. */
    service: z.string().optional(),
    /** If not, its times are those of its enrolment, and its platform and version are empty. */
    hasReported: z.boolean().default(true),
  })
  .meta({ id: "Device" });
export type Device = z.infer<typeof Device>;

export const DevicePage = z.object({
  devices: z.array(Device),
  /** How many have enrolled and are yet to report, whether or not they are listed. */
  neverReported: z.int().optional(),
  nextCursor: NextCursor,
});
export type DevicePage = z.infer<typeof DevicePage>;

/** What installations run, across devices. The three counts are of what is installed now. */
export const Subject = z
  .object({
    id: z.string(),
    kind: SubjectKind,
    /** One of the names that it is configured under. */
    name: z.string(),
    devices: z.int(),
    installations: z.int(),
    versions: z.int(),
    firstSeenAt: z.string(),
    lastSeenAt: z.string(),
  })
  .meta({ id: "Subject" });
export type Subject = z.infer<typeof Subject>;

/** A finding on something that is installed now. */
export const CurrentFinding = Finding.extend({
  device: z.string(),
  subjectId: z.string(),
  firstSeenAt: z.string(),
  suppressed: z.boolean(),
}).meta({ id: "CurrentFinding" });
export type CurrentFinding = z.infer<typeof CurrentFinding>;
