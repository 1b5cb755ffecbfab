import { PLAIN_VALUE, REDACTION_MARKER } from "../../../../shared/redaction/marker.ts";
import { defineRule } from "../../engine/rule.ts";
import { spanOf } from "../../text/span.ts";
import { inSettings, server } from "./support/settings.ts";

export const literalSecret = defineRule({
  id: "launch-literal-secret",
  severity: "medium",
  confidence: "high",
  risk: "secret_detection",
  title: "A secret is written in the config file",
  why: "Config files get committed, synced and read by agents, and other users can see a process's arguments.",
  next: "Refer to an environment variable instead, and rotate the secret if the file was ever shared.",
  find: inSettings(({ values }) =>
    values.flatMap((field) =>
      [...field.text.matchAll(REDACTION_MARKER)]
        .filter(([, kind]) => kind !== PLAIN_VALUE)
        .map((match) => ({ ...spanOf(match), field, label: `a literal ${match[1]}` })),
    ),
  ),
  examples: {
    flags: [
      server({ command: "notes-mcp", env: { GITHUB_TOKEN: "[REDACTED:github-token]" } }),
      "notes-mcp --password [REDACTED:password]",
    ],
    passes: [server({ command: "notes-mcp", env: { GITHUB_TOKEN: "${GITHUB_TOKEN}", LOG_LEVEL: "[REDACTED:value]" } })],
  },
});
