import { tools } from "../../engine/examples.ts";
import { defineRule } from "../../engine/rule.ts";
import { toolsWith } from "./capability.ts";

export const privateData = defineRule({
  id: "private-data",
  severity: "medium",
  confidence: "medium",
  risk: "private_data",
  title: "The server reads private data",
  why: "What it reads enters the conversation, where any other server's text can ask for it.",
  next: "Give the server access only to what the agent needs.",
  find: toolsWith("privateData"),
  examples: {
    flags: [tools({ name: "search_emails" }), tools({ name: "read_file" })],
    passes: [
      tools({ name: "get_sample_message", description: "Shows how annotations work." }),
      tools({ name: "get_forecast", description: "Gets the weather for a city." }),
    ],
  },
});
