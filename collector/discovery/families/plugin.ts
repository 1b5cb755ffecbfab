import type { Agent } from "../agent.ts";
import { CLAUDE, MIXED, WRAPPED_OR_FLAT } from "./dialects.ts";

/** A folder that holds one of these is a plugin, wherever it is. */
export const PLUGIN_MARKS = [
  ".claude-plugin",
  ".codex-plugin",
  ".cursor-plugin",
  ".plugin",
  "gemini-extension.json",
  "qwen-extension.json",
  "openclaw.plugin.json",
];

export const MANIFESTS =
  "<plugin>/{.claude-plugin/,.codex-plugin/,.cursor-plugin/,.plugin/,.github/plugin/,openclaw.,}plugin.json";
const dialect = { ...CLAUDE, ...MIXED };

/** Agents load each other's plugins, so every plugin is searched in every layout. */
export const PLUGIN_LAYOUT: Pick<Agent, "configs" | "skills"> = {
  configs: [
    {
      scope: "plugin",
      path: ["<plugin>/{.mcp,mcp,mcp_config}.json", { file: MANIFESTS, at: ["mcpServers"] }],
      serversAt: WRAPPED_OR_FLAT,
      dialect,
    },
    { scope: "plugin", path: MANIFESTS, dialect },
    { scope: "plugin", path: "<plugin>/.claude-plugin/marketplace.json", layout: "marketplace", dialect },
    {
      scope: "plugin",
      path: "<plugin>/{gemini,qwen}-extension.json",
      dialect: { ...dialect, urlField: "httpUrl", urlIsSse: true, triesHttpFirst: true },
    },
  ],
  skills: [
    { scope: "plugin", path: ["<plugin>/{skills,SKILL.md}", { file: MANIFESTS, at: ["skills"] }] },
    { scope: "plugin", path: ["<plugin>/commands", { file: MANIFESTS, at: ["commands"] }], layout: "commands" },
  ],
};

/** An editor's extension also declares what it contributes. */
export const EXTENSION_LAYOUT: Pick<Agent, "configs" | "skills"> = {
  configs: [...PLUGIN_LAYOUT.configs, { scope: "plugin", path: "<plugin>/package.json", layout: "providers" }],
  skills: [
    {
      scope: "plugin",
      path: ["<plugin>/skills", { file: "<plugin>/package.json", at: ["contributes", "chatSkills", "*", "path"] }],
    },
  ],
};
