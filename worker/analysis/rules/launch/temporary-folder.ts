import { defineRule } from "../../engine/rule.ts";
import { codePaths, isTemporary } from "./support/folders.ts";
import { inSettings, whole } from "./support/settings.ts";

export const temporaryFolder = defineRule({
  id: "launch-temporary-folder",
  severity: "medium",
  confidence: "high",
  risk: "unsafe_launch",
  title: "The server runs from a temporary folder",
  why: "Once the folder is cleared, any program or user on this machine can put other code at that path.",
  next: "Move the server to a folder that only you can write to, or remove the entry.",
  find: inSettings((settings) =>
    codePaths(settings)
      .filter(({ path }) => isTemporary(path))
      .map(({ field }) => whole(field, "runs from a temporary folder")),
  ),
  examples: {
    flags: [
      "node /tmp/notes/server.js",
      "~\\AppData\\Local\\Temp\\notes.exe",
      "uv --directory /var/tmp/notes run notes",
    ],
    passes: ["npx -y @modelcontextprotocol/server-filesystem /tmp", "node ~/code/tmp/server.js"],
  },
});
