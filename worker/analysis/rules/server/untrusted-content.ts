import { tools } from "../../engine/examples.ts";
import { defineRule } from "../../engine/rule.ts";
import { toolsWith } from "./capability.ts";

export const untrustedContent = defineRule({
  id: "untrusted-content",
  severity: "medium",
  confidence: "medium",
  risk: "untrusted_content",
  title: "The server brings in text that strangers write",
  why: "A web page, an issue or an email can hold instructions, and your agent reads them like any other text.",
  next: "Keep approval prompts on for other tools while this server is loaded.",
  find: toolsWith("untrustedInput"),
  examples: {
    flags: [tools({ name: "fetch_url", description: "Fetches a web page." }), tools({ name: "list_issues" })],
    passes: [
      tools({ name: "get_sample_message", description: "Shows how annotations work." }),
      tools({ name: "add", description: "Adds two numbers." }),
    ],
  },
});
