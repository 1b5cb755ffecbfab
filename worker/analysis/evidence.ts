import type { Severity } from "../../shared/severity.ts";
import type { Page } from "./skills/skill.ts";
import type { Span } from "./text/span.ts";

/** What code in a skill can be caught doing, and the rule that reports it. */
export const RULE_OF_TECHNIQUE = {
  downloadAndRun: "skill-download-and-run",
  suspectDownload: "skill-suspect-download",
  remoteCode: "skill-remote-dependency",
  credentialTheft: "skill-credential-theft",
  exfiltration: "skill-data-exfiltration",
  backdoor: "skill-backdoor",
  destruction: "skill-destructive-action",
  encodedCommand: "skill-encoded-command",
  agentTampering: "skill-agent-tampering",
  disabledSafeguard: "skill-disabled-safeguard",
  outOfScope: "skill-out-of-scope",
  systemChange: "skill-system-change",
  unsafeCode: "skill-unsafe-code",
  automaticCommand: "skill-automatic-command",
} as const;

export type Technique = keyof typeof RULE_OF_TECHNIQUE;

/**
 * Something that code does, at a span of `page.passage.text`. `severity` is what it deserves if it is really run.
 * Whether the prose around it orders it, forbids it or only shows it is weighed afterwards.
 */
export type Evidence = Span & { page: Page; technique: Technique; label: string; severity: Severity };
