import * as z from "zod";
import { DefinitionKind } from "../kinds.ts";
import { LIMITS } from "../limits.ts";
import { AdvisoryData } from "./advisory.ts";
import { Review } from "./change.ts";
import { Definition, Fingerprint, Item } from "./definition.ts";
import { Finding } from "./finding.ts";
import { Dependency, ResolvedPackage } from "./package.ts";
import { BanInForce } from "./package-check.ts";
import { SubjectFailure } from "./result.ts";
import { Place } from "./snapshot.ts";

const Definitions = z.array(Definition).max(LIMITS.definitionsPerInstallation);

/** One server or skill as it was and as it is. A side is null where it did not exist. */
export const Pair = Place.pick({ kind: true, name: true, agents: true, origin: true }).extend({
  /** Comes back as the `installation` of its findings. */
  id: z.string().max(128),
  /** Absent when there is nothing to compare with. */
  before: Definitions.nullable().optional(),
  after: Definitions.nullable(),
  /** What `after` resolved to. */
  package: ResolvedPackage.optional(),
  dependencies: z.array(Dependency).max(LIMITS.dependenciesPerPackage).optional(),
  /** The kinds of `after` that were read to the end. Only these can yield removals. */
  complete: z.array(DefinitionKind).max(DefinitionKind.options.length),
});
export type Pair = z.infer<typeof Pair>;

export const CompareRequest = z
  .object({
    pairs: z.array(Pair).max(2 * LIMITS.installationsPerSnapshot),
    /** Whether `after` went through a newer redactor than `before`. */
    hasNewerRedactor: z.boolean().optional(),
    /** Whether to say which bans cover each `after`. */
    withBans: z.boolean().optional(),
  })
  .meta({ id: "CompareRequest" });
export type CompareRequest = z.infer<typeof CompareRequest>;

export const ComparedPair = z.object({
  subject: z.string(),
  fingerprint: Fingerprint,
  items: z.array(Item),
  findings: z.array(Finding),
  /** The ids of the findings that `before` did not have. */
  brought: z.array(z.string()),
  changes: z.array(Review),
  failures: z.array(SubjectFailure),
  /** What its packages were checked against. */
  advisories: AdvisoryData.optional(),
  bans: z.array(BanInForce).optional(),
});
export type ComparedPair = z.infer<typeof ComparedPair>;

/** In the order of the request. */
export const CompareResult = z.object({ pairs: z.array(ComparedPair) }).meta({ id: "CompareResult" });
export type CompareResult = z.infer<typeof CompareResult>;
