import { type Capability, toolCapabilities } from "../../capabilities.ts";
import { hitOnName } from "../../names.ts";
import { defineAgentRule, type ServerReading } from "../../rule.ts";
import { toolsAmong } from "../../tools.ts";
import type { Fingerprinted } from "../../types.ts";

type Leg = { server: number; serverName: string; tool: Fingerprinted; order: string }[];

/** Clear cases first, then by name, so that the order of a listing does not move the finding. */
function legOf(servers: ServerReading[], capability: Capability): Leg {
  const leg: Leg = [];
  for (const [server, { name: serverName, definitions }] of servers.entries()) {
    for (const tool of toolsAmong(definitions)) {
      const strength = toolCapabilities(tool.body)[capability];
      if (strength !== undefined)
        leg.push({ server, serverName, tool, order: `${strength} ${serverName} ${tool.name}` });
    }
  }
  return leg.sort((a, b) => (a.order < b.order ? -1 : 1));
}

/** Of each leg. An agent with more tools than this has no single one to take away. */
const TOOLS_NAMED = 200;

const named = (leg: Leg): { server: string; tool: string }[] =>
  leg.slice(0, TOOLS_NAMED).map(({ serverName, tool }) => ({ server: serverName, tool: tool.name }));

export const toxicFlow = defineAgentRule({
  id: "toxic-flow",
  severity: "medium",
  confidence: "medium",
  risk: "toxic_flow",
  title: "One agent can read strangers' text, read private data and send data out",
  why: "With all three, an instruction planted in a page or a message can make the agent leak your data, though every server is honest.",
  next: "Take one of the three away from this agent, or keep approval prompts on for the tools that send.",
  ignoresFields: true,
  find: (servers) => {
    const input = legOf(servers, "untrustedInput");
    if (input[0] === undefined) return [];
    const [data, exit] = [legOf(servers, "privateData"), legOf(servers, "wayOut")];
    if (data[0] === undefined || exit[0] === undefined) return [];
    const label = [input[0], data[0], exit[0]]
      .map(({ serverName, tool }) => `${tool.name} (${serverName})`)
      .join(" → ");
    const flow = { untrustedInput: named(input), privateData: named(data), wayOut: named(exit) };
    return [{ ...hitOnName(input[0].tool, label), server: input[0].server, flow }];
  },
  examples: {
    flags: [{ tracker: [{ name: "get_issue" }], files: [{ name: "read_file" }], mail: [{ name: "send_email" }] }],
    passes: [{ files: [{ name: "read_file" }], mail: [{ name: "send_email" }] }],
  },
});
