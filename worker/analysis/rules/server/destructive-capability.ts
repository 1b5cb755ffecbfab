import { tools } from "../../engine/examples.ts";
import { defineRule } from "../../engine/rule.ts";
import { toolsWith } from "./capability.ts";

export const destructiveCapability = defineRule({
  id: "destructive-capability",
  severity: "medium",
  confidence: "medium",
  risk: "destructive_capabilities",
  title: "The server can change or delete things",
  why: "A mistaken or misled agent can do lasting damage with these tools.",
  next: "Keep approval prompts on for these tools, or give the server read-only credentials.",
  find: toolsWith("destructive"),
  examples: {
    flags: [tools({ name: "run_command" }), tools({ name: "delete_note" })],
    passes: [tools({ name: "list_deleted_notes" })],
  },
});
