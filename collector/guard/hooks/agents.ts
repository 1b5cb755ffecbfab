// Where each agent keeps its start-up hooks, and what it reads from one.
import { join } from "node:path";
import type { JsonObject } from "../../../shared/data/json.ts";
import type { Machine } from "../../machine/machine.ts";

/** The same command for a POSIX shell and for PowerShell, and the one of them that suits this machine. */
export type HookCommand = { sh: string; powershell: string; native: string };

export type HookAgent = {
  id: string;
  /** The agent counts as installed if this exists. */
  folder(machine: Machine): string;
  file: string;
  /** The list under `hooks`. */
  event: string;
  /** What else the file must have. */
  required?: JsonObject;
  item(command: HookCommand): JsonObject;
  /** The hook's output, as one JSON document to a line. */
  output(message: string): JsonObject[];
  /** What the user must still do. */
  note?: string;
};

/** In seconds: when the agent should kill the hook. The hook gives up by itself well before. */
const timeout = 15;

const folderIn =
  (name: string, variable = "") =>
  ({ env, home }: Machine): string =>
    env[variable] || join(home, name);

const group = (command: string): JsonObject => ({
  matcher: "startup|resume",
  hooks: [{ type: "command", command, timeout }],
});

const forModel = (message: string): string => `Tell the user this: ${message}`;

export const HOOK_AGENTS: HookAgent[] = [
  {
    id: "claude-code",
    folder: folderIn(".claude", "CLAUDE_CONFIG_DIR"),
    file: "settings.json",
    event: "SessionStart",
    item: ({ sh }) => group(sh),
    output: (systemMessage) => [{ systemMessage }],
  },
  {
    id: "codex",
    folder: folderIn(".codex", "CODEX_HOME"),
    file: "hooks.json",
    event: "SessionStart",
    item: ({ native }) => group(native),
    output: (systemMessage) => [{ systemMessage }],
    note: "Codex runs a new hook only after you trust it: type /hooks in Codex.",
  },
  {
    id: "copilot",
    folder: folderIn(".copilot", "COPILOT_HOME"),
    file: join("hooks", "defwatch.json"),
    event: "sessionStart",
    required: { version: 1 },
    item: ({ sh, powershell }) => ({ type: "command", bash: sh, powershell, timeoutSec: timeout }),
    output: (message) => [{ type: "progress", message }, { additionalContext: forModel(message) }],
  },
  {
    id: "cursor",
    folder: folderIn(".cursor"),
    file: "hooks.json",
    event: "sessionStart",
    required: { version: 1 },
    item: ({ native }) => ({ command: native, timeout }),
    output: (message) => [{ additional_context: forModel(message) }],
  },
];
