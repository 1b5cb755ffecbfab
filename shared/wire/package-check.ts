import * as z from "zod";
import { LIMITS } from "../limits.ts";
import { AdvisedEcosystem, AdvisoryData } from "./advisory.ts";
import { Name } from "./definition.ts";
import { RuleInfo, SeverityName } from "./finding.ts";
import { CodeNews, CodeSummary, PackageCode } from "./package-code.ts";
import { Blocked } from "./result.ts";

export const CodeRequest = z.object({
  code: PackageCode,
  /** The summary of an earlier version, to be told what is new. */
  earlier: CodeSummary.optional(),
});
export type CodeRequest = z.infer<typeof CodeRequest>;

export const CodeResult = z.object({ summary: CodeSummary, news: CodeNews.optional() });
export type CodeResult = z.infer<typeof CodeResult>;

/** A package that would be installed with another. Without `version` it was not resolved, and may be any in `range`. */
export const Needed = z.object({
  ecosystem: AdvisedEcosystem,
  name: Name,
  version: Name.optional(),
  range: Name.optional(),
  /** The packages through which it is needed, unless it is needed directly. */
  via: Name.optional(),
});
export type Needed = z.infer<typeof Needed>;

export const LookupRequest = z.object({
  ecosystem: AdvisedEcosystem,
  name: Name,
  /** Each is a version, a range or a tag. */
  versions: z.array(Name).min(1).max(20),
  dependencies: z.array(Needed).max(LIMITS.dependenciesPerPackage).default([]),
});
export type LookupRequest = z.infer<typeof LookupRequest>;

/** A finding about a package as a whole. */
export const PackageVerdict = RuleInfo.omit({ examples: true }).extend({ label: z.string() });
export type PackageVerdict = z.infer<typeof PackageVerdict>;

/** It is not certain where a command only may fetch a banned version. */
export const BanInForce = Blocked.pick({ decision: true, by: true, at: true, reason: true }).extend({
  target: z.string(),
  isCertain: z.boolean(),
});
export type BanInForce = z.infer<typeof BanInForce>;

/** What is known of one version without its code. */
export const KnownOfVersion = z.object({
  verdicts: z.array(PackageVerdict),
  advisories: z.array(
    z.object({
      id: z.string(),
      summary: z.string(),
      isMalware: z.boolean(),
      /** False if only some of the versions that were asked about are affected. */
      isCertain: z.boolean(),
      severity: SeverityName.optional(),
      fixedIn: z.string().optional(),
    }),
  ),
  bans: z.array(BanInForce),
});
export type KnownOfVersion = z.infer<typeof KnownOfVersion>;

export const LookupResult = z.object({ versions: z.array(KnownOfVersion), advisoryData: AdvisoryData });
export type LookupResult = z.infer<typeof LookupResult>;
