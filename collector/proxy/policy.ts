import type { Verdict } from "../verdicts/judgement.ts";
import type { PolicyFlags } from "./flags.ts";

export type Policy = (tool: string, verdict: Verdict) => "allow" | "ask" | "deny";

/** `*` stands for any text. Case is ignored, so that a server cannot slip a pattern by it. */
export function matches(pattern: string, name: string): boolean {
  const [first = "", ...parts] = pattern.toLowerCase().split("*");
  const last = parts.pop();
  const text = name.toLowerCase();
  if (last === undefined) return text === first;
  let from = text.startsWith(first) ? first.length : -1;
  for (const part of parts) {
    const at = from === -1 ? -1 : text.indexOf(part, from);
    from = at === -1 ? -1 : at + part.length;
  }
  return from !== -1 && text.length - last.length >= from && text.endsWith(last);
}

export function policyOf({ denyTool = [], denyDestructive, askTool = [], askDestructive }: PolicyFlags): Policy {
  // A tool that the worker has not classed may be destructive.
  return (tool, { isDestructive = true }) => {
    const isAmong = (patterns: string[]): boolean => patterns.some((pattern) => matches(pattern, tool));
    if (isAmong(denyTool) || (denyDestructive && isDestructive)) return "deny";
    return isAmong(askTool) || (askDestructive && isDestructive) ? "ask" : "allow";
  };
}
