import type { Detection, RuleInfo } from "../../shared/finding.ts";
import { runAgentRules, runRules } from "./engine.ts";
import { shownExample } from "./examples.ts";
import { AGENT_RULES } from "./rules/agent/index.ts";
import { LAUNCH_RULES } from "./rules/launch/index.ts";
import { SERVER_RULES } from "./rules/server/index.ts";
import { SKILL_RULES } from "./rules/skill/index.ts";
import type { AgentDetection, AgentServer, Unit } from "./types.ts";

const ALL_RULES = [...SERVER_RULES, ...AGENT_RULES, ...LAUNCH_RULES, ...SKILL_RULES];

export const RULES: RuleInfo[] = ALL_RULES.map(({ id, severity, confidence, title, why, next, examples }) => ({
  id,
  severity,
  confidence,
  title,
  why,
  next,
  examples: { flags: examples.flags.map(shownExample), passes: examples.passes.map(shownExample) },
}));

export function analyseUnit({ kind, definitions }: Unit): Detection[] {
  if (kind === "skill") return runRules(SKILL_RULES, definitions);
  const launch = definitions.filter((definition) => definition.kind === "launch");
  const readByModel = definitions.filter((definition) => definition.kind !== "launch");
  return [...runRules(SERVER_RULES, readByModel), ...runRules(LAUNCH_RULES, launch)];
}

export const analyseAgent = (servers: AgentServer[]): AgentDetection[] => runAgentRules(AGENT_RULES, servers);
