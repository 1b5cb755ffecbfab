import type { Agent } from "../agent.ts";
import { client, inheriting } from "../families/clients.ts";

export const opencode: Agent = {
  id: "opencode",
  name: "OpenCode",
  folders: {
    home: ["$OPENCODE_CONFIG_DIR", "<xdg>/opencode", "~/.opencode"],
    config: ["$OPENCODE_CONFIG", "<home>/{opencode.json,opencode.jsonc,config.json}"],
    database: ["$OPENCODE_DB", "{$XDG_DATA_HOME,~/.local/share}/opencode/opencode*.db"],
  },
  markers: "<home>",
  dialect: { placeholders: ["{env:NAME}"], unsetIsEmpty: true, filesBesideConfig: true },
  client: inheriting(client("opencode", "1.0.0")),
  configs: [
    { scope: "system", path: "<system>/opencode/opencode.{json,jsonc}", serversAt: [["mcp"], ["mcp", "servers"]] },
    { scope: "user", path: "<config>", serversAt: [["mcp"], ["mcp", "servers"]] },
    {
      scope: "project",
      path: "<project>/{,.opencode/}opencode.{json,jsonc}",
      serversAt: [["mcp"], ["mcp", "servers"]],
    },
  ],
  skills: [
    { scope: "system", path: "<system>/opencode/{skills,skill}" },
    { scope: "user", path: ["<home>/{skills,skill}", "{$XDG_CACHE_HOME,~/.cache}/opencode/skills"] },
    {
      scope: "user",
      path: ["~/{.claude,.agents}/skills", { file: "<config>", at: ["skills", "paths"] }],
      borrowed: true,
    },
    { scope: "project", path: "<project>/.opencode/{skills,skill}" },
    {
      scope: "project",
      path: [
        "<project>/{.claude,.agents}/skills",
        { file: "<project>/{,.opencode/}opencode.{json,jsonc}", at: ["skills", "paths"] },
        { file: "<config>", at: ["skills", "paths"] },
      ],
      borrowed: true,
    },
  ],
  projects: { database: "<database>", query: "SELECT worktree FROM project" },
  gaps: ["a config given in `OPENCODE_CONFIG_CONTENT`"],
};
