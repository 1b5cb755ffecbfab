import type { Platform } from "../../machine/machine.ts";
import type { ConfigLocation, KeyPath, Paths, PluginLocation } from "../agent.ts";

// What VS Code and the editors built on it share. Each names its own `<data>` folder.

export const IN_SETTINGS: readonly KeyPath[] = [["mcp", "servers"], ["mcp.servers"]];
export const IN_MCP_FILE: readonly KeyPath[] = [["servers"], ["mcpServers"]];

export const EDITOR_CONFIGS: readonly ConfigLocation[] = [
  { scope: "user", path: "<data>/User/{,profiles/*/}mcp.json", serversAt: IN_MCP_FILE },
  { scope: "user", path: "<data>/User/{,profiles/*/}settings.json", serversAt: IN_SETTINGS },
];

const OPENED = "<data>/User/workspaceStorage/*/workspace.json";

export const editorFolders = (data: Paths): Record<string, Paths> => ({
  data,
  workspaceFile: { file: OPENED, at: ["workspace"] },
});

export const EDITOR_PROJECTS: Paths = [
  { file: OPENED, at: ["folder"] },
  "<workspaceFile>/..",
  { file: "<workspaceFile>", at: ["folders", "*", "path"] },
  { file: "<workspaceFile>", at: ["folders", "*", "uri"] },
];

/** The index leaves out old versions and removed extensions, whose folders stay on disk for a while. */
export const installedExtensions = (folder: string): PluginLocation => ({
  scope: "user",
  path: [
    { file: `${folder}/extensions.json`, at: ["*", "relativeLocation"] },
    { file: `${folder}/extensions.json`, at: ["*", "location", "path"] },
  ],
  isExtension: true,
});

/** `app` is the name of the editor's program folder. */
export const builtInExtensions = (app: Record<Platform, string>): PluginLocation => ({
  scope: "system",
  path: {
    on: {
      darwin: `{,~}/Applications/${app.darwin}.app/Contents/Resources/app/extensions/*`,
      linux: `/usr/share/${app.linux}/resources/app/extensions/*`,
      win32: `{<programFiles>,<localApp>/Programs}/${app.win32}/resources/app/extensions/*`,
    },
  },
});

/** The data folders of every editor that can host an extension such as Cline. */
export const HOST_EDITORS: Paths = [
  "<app>/{Code,Code - Insiders,VSCodium,Cursor,Windsurf,Kiro,Antigravity}",
  "~/{.vscode-server,.cursor-server}/data",
];
