import { type Agent, KEYS, PROJECT_KEY } from "../agent.ts";
import { client, inheriting } from "../families/clients.ts";
import { CLAUDE, MIXED, WRAPPED_OR_FLAT } from "../families/dialects.ts";

export const claudeCode: Agent = {
  id: "claude-code",
  name: "Claude Code",
  folders: {
    home: ["$CLAUDE_CONFIG_DIR", "~/.claude"],
    state: ["$CLAUDE_CONFIG_DIR/.claude.json", "~/.claude.json"],
    managed: {
      on: { darwin: "<system>/ClaudeCode", linux: "<system>/claude-code", win32: "<programFiles>/ClaudeCode" },
    },
    plugins: ["<home>/plugins", "$CLAUDE_CODE_PLUGIN_CACHE_DIR", "$CLAUDE_CODE_PLUGIN_SEED_DIR"],
  },
  markers: ["<home>", "<state>"],
  dialect: CLAUDE,
  client: inheriting(client("claude-code", "2.1.76", "roots", "elicitation")),
  configs: [
    { scope: "system", path: "<managed>/managed-mcp.json" },
    {
      scope: "system",
      path: "<managed>/{managed-settings.json,managed-settings.d/*.json}",
      serversAt: [["managedMcpServers"]],
    },
    {
      scope: "plugin",
      path: "<plugins>/marketplaces/*/.claude-plugin/marketplace.json",
      layout: "marketplace",
      dialect: { ...MIXED, ignoresOffSwitch: true },
    },
    { scope: "user", path: "<state>", serversAt: [["mcpServers"], ["projects", PROJECT_KEY, "mcpServers"]] },
    {
      scope: "project",
      path: "<project>/.mcp.json",
      serversAt: WRAPPED_OR_FLAT,
      dialect: { ...CLAUDE, ...MIXED },
    },
  ],
  skills: [
    { scope: "system", path: "<managed>/.claude/skills" },
    { scope: "user", path: "<home>/skills" },
    { scope: "user", path: "<home>/commands", layout: "commands" },
    { scope: "project", path: "<project>/.claude/skills" },
    { scope: "project", path: "<project>/.claude/commands", layout: "commands" },
  ],
  nestedSkillsIn: ".claude",
  plugins: [
    { scope: "user", path: "<plugins>/cache/*/*/*", versioned: true },
    { scope: "user", path: ["<plugins>/repos/*/*", "<plugins>/synced/*"] },
    { scope: "user", path: "<home>/skills/*", requires: ".claude-plugin" },
    { scope: "user", path: { file: "<plugins>/installed_plugins.json", at: ["plugins", "*", "*", "installPath"] } },
    { scope: "user", path: { file: "<plugins>/installed_plugins.json", at: ["plugins", "*", "installPath"] } },
  ],
  projects: { file: "<state>", at: ["projects", KEYS] },
  switches: [
    { file: "<state>", at: ["projects", PROJECT_KEY, "disabledMcpServers"], lists: "off" },
    { file: "<state>", at: ["projects", PROJECT_KEY, "disabledMcpjsonServers"], lists: "off", fileName: ".mcp.json" },
    {
      file: "{<home>,<project>/.claude}/settings{,.local}.json",
      at: ["disabledMcpjsonServers"],
      lists: "off",
      fileName: ".mcp.json",
    },
    { file: "<home>/settings.json", at: ["enabledPlugins"], lists: "states", ofPlugins: true },
  ],
  gaps: [
    "`.claude/skills` more than 3 levels down in a repository, or beyond its first 500 folders, unless it is a target",
  ],
};
