import type { RuleInfo } from "../../shared/wire/finding.ts";

export const AGENT_SCAN_RULE: RuleInfo = {
  id: "agent-scan-api",
  severity: "high",
  confidence: "medium",
  title: "The analysis service that you configured reports a risk",
  why: "A service with Agent Scan's API scored this definition. The risk, its severity and the evidence are its own.",
  next: "Read the definition. Disable the server or skill if you agree, and suppress the finding if you do not.",
  examples: { flags: [], passes: [] },
};
