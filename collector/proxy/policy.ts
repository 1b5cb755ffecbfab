import { matchesPattern } from "../../shared/text/wildcard.ts";
import type { PolicyFlags } from "../settings/proxy-flags.ts";
import type { Verdict } from "../verdicts/verdict.ts";

export type Policy = (tool: string, verdict: Verdict) => "allow" | "ask" | "deny";

export function policyOf({ denyTool = [], denyDestructive, askTool = [], askDestructive }: PolicyFlags): Policy {
  // A tool that the worker has not classed may be destructive.
  return (tool, { isDestructive = true }) => {
    // Case is ignored, so that a server cannot slip a pattern by it.
    const isAmong = (patterns: string[]): boolean =>
      patterns.some((pattern) => matchesPattern(tool.toLowerCase(), pattern.toLowerCase()));
    if (isAmong(denyTool) || (denyDestructive && isDestructive)) return "deny";
    return isAmong(askTool) || (askDestructive && isDestructive) ? "ask" : "allow";
  };
}
