import type { Agent } from "../agent.ts";
import { BRACED } from "../families/dialects.ts";

export const openclaw: Agent = {
  id: "openclaw",
  name: "OpenClaw",
  folders: {
    home: ["$OPENCLAW_STATE_DIR", "$OPENCLAW_HOME/.openclaw", "~/{.openclaw,.clawdbot,.moltbot}"],
    config: ["$OPENCLAW_CONFIG_PATH", "<home>/openclaw.json"],
    workspace: [
      "<home>/workspace",
      { file: "<config>", at: ["agents", "defaults", "workspace"] },
      { file: "<config>", at: ["agents", "*", "*", "workspace"] },
    ],
  },
  usesJson5: true,
  markers: "<home>",
  dialect: { ...BRACED, urlIsSse: true },
  configs: [
    { scope: "user", path: ["<config>", { file: "<config>", at: ["$include"] }], serversAt: [["mcp", "servers"]] },
    { scope: "user", path: { file: "<config>", at: ["mcp", "$include"] }, serversAt: [["servers"]] },
    { scope: "user", path: { file: "<config>", at: ["mcp", "servers", "$include"] }, serversAt: [[]] },
  ],
  skills: [
    { scope: "user", path: ["<home>/{skills,agents/*/agent/workshop-skills}", "<workspace>/skills"] },
    {
      scope: "user",
      path: ["~/.agents/skills", { file: "<config>", at: ["skills", "load", "extraDirs"] }],
      borrowed: true,
    },
    { scope: "project", path: "<project>/.openclaw/skills" },
    { scope: "project", path: "<project>/.agents/skills", borrowed: true },
  ],
  plugins: [
    { scope: "user", path: ["<home>/extensions/*", { file: "<config>", at: ["plugins", "load", "paths"] }] },
    { scope: "project", path: "<project>/.openclaw/extensions/*" },
  ],
  projects: "<workspace>",
  gaps: ["an `$include` inside an included file"],
};
