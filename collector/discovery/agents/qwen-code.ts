import type { Agent } from "../agent.ts";
import { QWEN } from "../families/dialects.ts";

export const qwenCode: Agent = {
  id: "qwen-code",
  name: "Qwen Code",
  folders: {
    home: ["$QWEN_HOME", "~/.qwen"],
    managed: { on: { darwin: "<system>/QwenCode", linux: "<system>/qwen-code", win32: "<system>/qwen-code" } },
  },
  markers: "<home>",
  dialect: QWEN,
  configs: [
    {
      scope: "system",
      path: ["<managed>/{settings,system-defaults}.json", "$QWEN_CODE_SYSTEM_{SETTINGS,DEFAULTS}_PATH"],
    },
    { scope: "user", path: "<home>/settings.json" },
    { scope: "project", path: "<project>/.qwen/settings.json" },
  ],
  skills: [
    { scope: "user", path: "<home>/skills" },
    { scope: "project", path: "<project>/.qwen/skills" },
  ],
  plugins: [
    { scope: "user", path: "<home>/extensions/*" },
    { scope: "project", path: "<project>/.qwen/extensions/*" },
  ],
  switches: [
    { file: "<file>", at: ["mcp", "excluded"], lists: "off" },
    { file: "<file>", at: ["mcp", "allowed"], lists: "on" },
  ],
};
