import { tools } from "../../engine/examples.ts";
import { defineRule } from "../../engine/rule.ts";
import { toolsWith } from "./capability.ts";

export const commandExecution = defineRule({
  id: "command-execution",
  severity: "medium",
  confidence: "medium",
  risk: "command_execution",
  title: "The server runs any command or code that it is given",
  why: "That includes every other capability: whoever steers the agent can read, send or destroy all that you can.",
  next: "Keep approval prompts on for these tools, or run the server in a container.",
  find: toolsWith("runsCommands"),
  examples: {
    flags: [
      tools({
        name: "start_process",
        description: "Starts a terminal process.",
        inputSchema: { properties: { command: {} } },
      }),
      tools({ name: "run_code", description: "Runs Python in a sandbox." }),
    ],
    passes: [
      tools({ name: "list_processes", description: "Lists running processes." }),
      tools({ name: "execute_sql", description: "Runs a query." }),
      tools({
        name: "block_command",
        description: "Refuses a shell command.",
        inputSchema: { properties: { command: {} } },
      }),
    ],
  },
});
