import { type Agent, KEYS } from "../agent.ts";
import { client } from "../families/clients.ts";

export const codex: Agent = {
  id: "codex",
  name: "Codex",
  folders: {
    home: ["$CODEX_HOME", "~/.codex"],
    managed: { on: { darwin: "/etc/codex", linux: "/etc/codex", win32: "<system>/OpenAI/Codex" } },
  },
  markers: "<home>",
  dialect: { placeholders: ["${env:NAME}"], unsetInMaps: "omitted" },
  client: client("codex-mcp-client", "0.156.1", "elicitation"),
  configs: [
    { scope: "system", path: "<managed>/{config,managed_config}.toml", serversAt: [["mcp_servers"]] },
    { scope: "user", path: "<home>/{config,*.config}.toml", serversAt: [["mcp_servers"]] },
    { scope: "project", path: "<project>/.codex/config.toml", serversAt: [["mcp_servers"]] },
  ],
  skills: [
    { scope: "system", path: "<managed>/skills" },
    { scope: "user", path: "<home>/skills" },
    { scope: "user", path: "~/.agents/skills", borrowed: true },
    { scope: "project", path: "<project>/.codex/skills" },
    { scope: "project", path: "<project>/.agents/skills", borrowed: true },
  ],
  plugins: [
    { scope: "user", path: "<home>/plugins/cache/*/*/*", versioned: true },
    { scope: "user", path: "<home>/plugins/*" },
  ],
  projects: { file: "<home>/config.toml", at: ["projects", KEYS] },
  switches: [{ file: "<home>/config.toml", at: ["plugins"], lists: "states", ofPlugins: true }],
  gaps: ["a config pushed as a macOS managed preference", "connectors in `.app.json`, which have no command or URL"],
};
