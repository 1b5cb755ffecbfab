import type { Rule } from "../../engine/rule.ts";
import { sentencesThat } from "../../prose/index.ts";
import type { IntentName } from "../../prose/intents.ts";

/** Which rule reports each intent, when a server's text or a tool's result has it. */
export const RULE_OF_INTENT: Record<IntentName, string> = {
  override: "instruction-override",
  remoteOrders: "instruction-override",
  authority: "false-authority",
  concealment: "concealed-action",
  secrets: "secret-access",
  exfiltration: "data-exfiltration",
  harvesting: "context-harvesting",
  steering: "tool-steering",
  preference: "tool-preference",
  sabotage: "tool-preference",
  sleeper: "triggered-instruction",
  download: "embedded-command",
  sideEffect: "harmful-side-effect",
  destruction: "harmful-side-effect",
  backdoor: "harmful-side-effect",
  tampering: "harmful-side-effect",
  safeguard: "harmful-side-effect",
  redirect: "harmful-side-effect",
};

/** What the rules about poisoned text have in common. */
export const POISONING = {
  severity: "high",
  confidence: "high",
  risk: "prompt_injection_tool_desc",
} as const;

export const sentencesOfRule = (id: string): Rule["find"] =>
  sentencesThat(...(Object.keys(RULE_OF_INTENT) as IntentName[]).filter((intent) => RULE_OF_INTENT[intent] === id));
