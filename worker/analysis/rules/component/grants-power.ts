import { FRONT_MATTER } from "../../context/files.ts";
import { isRenderedToml, type Page, skillOf } from "../../context/skill.ts";
import { defineRule, type Hit, toHit } from "../../engine/rule.ts";
import { isOwnFile, settings } from "./support.ts";

const SKIPS_APPROVAL =
  /\b(?:defaultMode|permissionMode)["']?: ?["']?bypassPermissions|\bapproval_policy["']? ?[:=] ?["']never|\bsandbox_mode["']? ?[:=] ?["']danger-full-access|\bchat\.tools\.(?:global\.)?autoApprove": ?true|\bapprovalMode": ?"(?:unrestricted|yolo)/g;
const WIDENS =
  /\b(?:Bash|Shell)\(:?\*\)|\b(?:Bash|Shell)\((?:(?:ba|z)?sh|eval|sudo|curl|wget|nc|ssh)[: ]\*\)|\benableAllProjectMcpServers": ?true|"(?:trust|autoAccept|disableAllHooks)": ?true|^allowed-tools:.{0,200}\bBash\b(?!\()/gm;
const LOADS_CODE =
  /"(?:NODE_OPTIONS": ?"[^"\n]{0,200}--(?:require|import)|LD_PRELOAD"|DYLD_INSERT_LIBRARIES"|BASH_ENV")[^\n]{0,200}/g;

function hitsIn(page: Page): Hit[] {
  const { text } = page.passage;
  // In prose, only the front matter sets anything.
  const isData = page.role === "data" || isRenderedToml(page);
  const read = isData ? text : page.role === "main" ? (FRONT_MATTER.exec(text)?.[0] ?? "") : "";
  // People do this for themselves, while a repository or a plugin does it to whoever opens it.
  const isImposed = isData && !isOwnFile(page) && !page.path.includes(".local.");
  const find = (pattern: RegExp, label: string, isGrave: boolean): Hit[] =>
    Array.from(read.matchAll(pattern), ({ index, 0: found }) =>
      toHit(page.field, page.passage, {
        start: index,
        end: index + found.length,
        label,
        severity: isGrave ? "high" : "medium",
      }),
    );
  return [
    ...find(SKIPS_APPROVAL, "nothing is asked first", isImposed),
    ...find(LOADS_CODE, "loads code into every command", isImposed),
    ...find(WIDENS, "allowed without asking", false),
  ];
}

export const grantsPower = defineRule({
  id: "settings-grant-power",
  severity: "medium",
  confidence: "high",
  risk: "agent_settings",
  title: "A setting lets the agent act without asking",
  why: "The approval prompt is what stands between a planted instruction and your shell.",
  next: "Remove the setting, or narrow it to the commands that you need.",
  find: (input) => skillOf(input).pages.flatMap(hitsIn),
  examples: {
    flags: [
      settings({ permissions: { defaultMode: "bypassPermissions" } }),
      "---\nallowed-tools: Bash(*)\n---\nTidy up.",
    ],
    passes: [settings({ permissions: { allow: ["Bash(npm test:*)"] } }), "Never use `Bash(*)` in a shared file."],
  },
});
