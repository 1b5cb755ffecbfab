import type { Dialect, KeyPath } from "../agent.ts";

export const LITERAL: Dialect = { placeholders: [] };

export const BRACED: Dialect = { placeholders: ["${NAME}"] };

export const EDITOR: Dialect = { placeholders: ["${folder}", "${env:NAME}"], unsetIsEmpty: true };

export const QWEN: Dialect = {
  placeholders: ["${NAME}", "$NAME"],
  unsetIsEmpty: true,
  urlField: "httpUrl",
  urlIsSse: true,
};

export const GEMINI: Dialect = {
  placeholders: ["${NAME}", "$NAME"],
  unsetIsKept: true,
  unsetInMaps: "empty",
  envFiles: [".gemini/.env", ".env"],
  urlField: "httpUrl",
  // History, consent and lockfiles know a bare `url` as SSE, and would take another name for a change.
  urlIsSse: true,
  triesHttpFirst: true,
};

export const CLAUDE: Dialect = {
  placeholders: ["${NAME}"],
  unsetIsKept: true,
  keptFromRemotes:
    /^(ANTHROPIC_(API_KEY|AUTH_TOKEN)|CLAUDE_CODE_OAUTH_TOKEN|AWS_(BEARER_TOKEN_BEDROCK|SECRET_ACCESS_KEY|SESSION_TOKEN)|NPM_TOKEN|HTTPS_PROXY)$/i,
  ignoresOffSwitch: true,
};

/** The manifest of an MCP bundle, which Claude Desktop calls an extension. */
export const BUNDLE: Dialect = { placeholders: ["${folder}", "${user_config.key}"] };

/** For a file that agents of several families read, or that belongs to none. */
export const MIXED: Dialect = {
  placeholders: [
    "${folder}",
    "${env:NAME}",
    "${input:id}",
    "${user_config.key}",
    "${NAME}",
    "{env:NAME}",
    "${{ secrets.NAME }}",
  ],
};

export const WRAPPED_OR_FLAT: readonly KeyPath[] = [["mcpServers"], ["servers"], ["mcp_servers"], []];
