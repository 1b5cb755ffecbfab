import { defineRule, type Hit } from "../../engine/rule.ts";
import { spanOf } from "../../text/span.ts";
import { inSettings, server } from "./support/settings.ts";

const CLEARTEXT = /\b(?:http|ws):\/\/(?:[^\s/@]{1,200}@)?(\[[\da-f:]{2,45}\]|[\w.-]{1,253})[^\s"']{0,300}/gi;
const THIS_MACHINE =
  /^(?:(?:[\w.-]+\.)?localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1?\]|host\.(?:docker|containers)\.internal)$/i;
const THIS_NETWORK = /^(?:(?:10\.\d+|192\.168|172\.(?:1[6-9]|2\d|3[01]))\.\d+\.\d+|[\w-]+)$|\.(?:local|lan|internal)$/i;

export const cleartextUrl = defineRule({
  id: "launch-cleartext-url",
  severity: "medium",
  confidence: "high",
  risk: "insecure_transport",
  title: "The server is reached without encryption",
  why: "Anyone on the network path can read your credentials and rewrite the tools that your agent is given.",
  next: "Use the server's https address.",
  find: inSettings(({ values, words }) =>
    [...values.filter(({ path }) => path === "url"), ...words].flatMap((field) =>
      [...field.text.matchAll(CLEARTEXT)].flatMap((match): Hit[] => {
        const host = match[1] ?? "";
        if (THIS_MACHINE.test(host)) return [];
        return [
          { ...spanOf(match), field, label: "not encrypted", severity: THIS_NETWORK.test(host) ? "low" : "medium" },
        ];
      }),
    ),
  ),
  examples: {
    flags: ["http://mcp.example/sse", "http://localhost.mcp.example/", "npx mcp-remote http://203.0.113.9/mcp"],
    passes: ["https://mcp.example/sse", "http://127.0.0.1:3845/mcp", server({ url: "http://${MCP_HOST}/mcp" })],
  },
});
