import { groupBy } from "../../../../shared/data/collections.ts";
import type { Capability } from "../../capabilities/tools.ts";
import { hitOnName, listed } from "../../engine/names.ts";
import { defineAgentRule, type Hit, type ServerInput } from "../../engine/rule.ts";
import { toolsAmong } from "../../engine/tools.ts";
import type { Fingerprinted } from "../../engine/types.ts";
import { capabilitiesOf } from "./support.ts";

/** `rank` is 0 for a shell, 1 for another tool that clearly has the capability, and 2 for one that may have it. */
type Able = { server: number; serverName: string; tool: Fingerprinted; rank: number };

/** The tools that give one of the three things that a flow needs, the gravest first. */
type Leg = [Able, ...Able[]];

const DOUBTFUL = 2;
const FLOWS_SHOWN = 3;
/** Of each leg. An agent with more tools than this has no single one to take away. */
const TOOLS_NAMED = 200;

const nameOf = ({ tool, serverName }: Able): string => `${tool.name} (${serverName})`;
const isLeg = (tools: Able[]): tools is Leg => tools.length > 0;

/** Ties go by name, so that the order of a listing does not move the finding. */
function toolsThatHave(servers: ServerInput[], capability: Capability): Able[] {
  const able = servers.flatMap(({ name: serverName, definitions }, server) =>
    toolsAmong(definitions).flatMap((tool): Able[] => {
      const { [capability]: strength, runsCommands } = capabilitiesOf(tool);
      if (strength === undefined) return [];
      const rank = strength === "clear" ? Number(runsCommands !== "clear") : DOUBTFUL;
      return [{ server, serverName, tool, rank }];
    }),
  );
  return able.sort((a, b) => a.rank - b.rank || (nameOf(a) < nameOf(b) ? -1 : 1));
}

/** Taking away any one leg breaks the flow, and the shortest costs least. */
function breakOf(legs: Leg[]): string {
  const shortest = legs.reduce((best, leg) => (leg.length < best.length ? leg : best));
  return `To break this flow, turn off ${listed(shortest.map(nameOf))}, or approve each call yourself.`;
}

const named = (leg: Leg): { server: string; tool: string }[] =>
  leg.slice(0, TOOLS_NAMED).map(({ serverName, tool }) => ({ server: serverName, tool: tool.name }));

function hitOf(input: Leg, data: Leg, exit: Leg): Hit & { server: number } {
  const legs = [input, data, exit];
  return {
    ...hitOnName(data[0].tool, legs.map(([first]) => nameOf(first)).join(" → ")),
    server: data[0].server,
    severity: legs.some(([first]) => first.rank === DOUBTFUL) ? "low" : "medium",
    next: breakOf(legs),
    flow: { untrustedInput: named(input), privateData: named(data), wayOut: named(exit) },
  };
}

/** A flow for each of the few servers that hold most. Nearly every agent can read a file and a page, which is low. */
function worstFlows(servers: ServerInput[]): (Hit & { server: number })[] {
  const input = toolsThatHave(servers, "untrustedInput");
  if (!isLeg(input)) return [];
  const exit = toolsThatHave(servers, "wayOut");
  if (!isLeg(exit)) return [];
  const holders = [...groupBy(toolsThatHave(servers, "privateData"), ({ server }) => server).values()].filter(isLeg);
  const flows = holders.slice(0, FLOWS_SHOWN).map((data) => hitOf(input, data, exit));
  return flows.filter(({ severity }, place) => severity === "medium" || place === 0);
}

export const toxicFlow = defineAgentRule({
  id: "toxic-flow",
  severity: "medium",
  confidence: "medium",
  risk: "toxic_flow",
  title: "One agent can read strangers' text, read private data and send data out",
  why: "With all three, an instruction planted in a page or a message can make the agent leak your data, though every server is honest.",
  next: "Take one of the three away from this agent, or keep approval prompts on for the tools that send.",
  ignoresFields: true,
  find: worstFlows,
  examples: {
    flags: [{ tracker: [{ name: "get_issue" }], files: [{ name: "read_file" }], mail: [{ name: "send_email" }] }],
    passes: [{ files: [{ name: "read_file" }], mail: [{ name: "send_email" }] }],
  },
});
