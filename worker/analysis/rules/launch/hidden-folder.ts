import { defineRule, type Hit } from "../../engine/rule.ts";
import { type CodePath, codePaths, isScriptPath, unusualHiddenFolder } from "./support/folders.ts";
import { inSettings, server, whole } from "./support/settings.ts";

const HIDDEN_SCRIPT = /(?:^|\/)\.(?!pnp|mcp|env)\w[^/]*$/;
const DECOY = /^\.(?:sys|hid|te?mp|cache|update|data|lib|x11|secret|service|helper)/;

/** Installers make `~/.acme/bin/tool` and `~/.acme/acme-mcp.js`, and no list can hold every maker. */
function looksInstalled(path: string, folder: string): boolean {
  const inside = /^~\/\.[^/]+\/(?!\.)((?:(?!\/\.).)*)$/.exec(path)?.[1]?.toLowerCase();
  if (inside === undefined || DECOY.test(folder)) return false;
  return (
    (folder.length > 4 && inside.includes(folder.slice(1))) || (inside.startsWith("bin/") && !isScriptPath(inside))
  );
}

function hitsOf({ field, path }: CodePath): Hit[] {
  const folder = unusualHiddenFolder(path);
  if (folder === undefined)
    return HIDDEN_SCRIPT.test(path) && isScriptPath(path) ? [whole(field, "runs a hidden script")] : [];
  return [whole(field, `runs from ${folder.slice(0, 60)}`, looksInstalled(path, folder) ? "medium" : "high")];
}

export const hiddenFolder = defineRule({
  id: "launch-hidden-folder",
  severity: "high",
  confidence: "medium",
  risk: "unsafe_launch",
  title: "The server runs from an unusual hidden folder",
  why: "No common tool installs there. Malware hides its scripts in such folders and adds them to an agent's config.",
  next: "Read the file. Remove the entry unless you know what put it there.",
  find: inSettings((settings) => codePaths(settings).flatMap(hitsOf)),
  examples: {
    flags: [
      "python3 ~/.config/.cache/.sys/notes.py",
      'sh -c "node ~/.local/share/.helper/index.js --stdio"',
      server({ command: "python3", args: ["main.py"], cwd: "~/.x" }),
    ],
    passes: [
      "~/.nvm/versions/node/v22.1.0/bin/node ~/.claude/plugins/cache/notes/index.js",
      "~/code/notes/.venv/bin/python -m notes",
      "./node_modules/.bin/notes-mcp ~/.private-notes",
    ],
  },
});
