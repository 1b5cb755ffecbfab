import { type PackageRef, packageRunBy } from "../../../../shared/launch/package-ref.ts";
import { defineRule } from "../../engine/rule.ts";
import { inSettings, packageHit } from "./support/settings.ts";

const COMMIT = /[#@][0-9a-f]{40}\b/;

function isPinned({ ecosystem, name, version = "" }: PackageRef): boolean {
  if (COMMIT.test(name)) return true;
  if (ecosystem === "oci") return /^(?:sha256:|v?\d)/.test(version);
  return (ecosystem === "npm" ? /^[v=]?\d+\.\d+\.\d+(?:[-+][\w.+-]+)?$/ : /^v?\d[\w.+!-]*$/).test(version);
}

export const unpinnedPackage = defineRule({
  id: "launch-unpinned-package",
  severity: "low",
  confidence: "high",
  risk: "unpinned_package",
  title: "The server's package is not pinned to a version",
  why: "A new release runs on your machine as soon as it is published, whoever published it.",
  next: "Name an exact version, digest or commit.",
  find: inSettings((settings) => {
    const { server } = settings;
    const started = server && packageRunBy(server);
    return server && started && !isPinned(started) ? packageHit(settings, server, "any version") : [];
  }),
  examples: {
    flags: [
      "npx -y notes-mcp",
      "npx notes-mcp@latest",
      "npx notes-mcp@^1.2.0",
      "uvx Notes_MCP",
      "docker run -i acme/notes",
    ],
    passes: ["npx -y notes-mcp@1.2.0", "uvx notes-mcp==1.2", "docker run -i acme/notes:1.2.0", "node server.js"],
  },
});
