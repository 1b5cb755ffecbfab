import { groupBy, uniqueBy } from "../../../../shared/data/collections.ts";
import { perObject } from "../../../../shared/data/memo.ts";
import { appearanceOf, hitOnName, listed } from "../../engine/names.ts";
import { defineAgentRule, type Hit } from "../../engine/rule.ts";
import { toolsAmong } from "../../engine/tools.ts";
import type { Fingerprinted } from "../../engine/types.ts";

type Owned = { tool: Fingerprinted; server: number; serverName: string };

/** Of two names that look the same, the one spelled with stand-ins is the imitation. */
const isImitation = (name: string, other: string): boolean =>
  other === appearanceOf(other) ? true : name !== appearanceOf(name) && name.length <= other.length;

/** The few of the tools with one appearance that stand for them all, so that many servers cost no more each than two. */
type Namesakes = {
  /** The likeliest to be imitated: the plain spelling, then the longest. */
  originals: Owned[];
  /** For each spelling, the first owners of two different definitions. */
  firsts: Map<string, Owned[]>;
};

/** A tool passes over its own spelling, which two of these can have, and its own server, which one can. */
const ORIGINALS_KEPT = 4;

function namesakesOf(appearance: string, owned: Owned[]): Namesakes {
  const spellings = [...groupBy(owned, ({ tool }) => tool.name)];
  const rank = (name: string): number => (name === appearance ? Number.MAX_SAFE_INTEGER : name.length);
  return {
    originals: spellings
      .toSorted(([a], [b]) => rank(b) - rank(a))
      .flatMap(([, owners]) => owners.slice(0, 2))
      .slice(0, ORIGINALS_KEPT),
    firsts: new Map(spellings.map(([name, owners]) => [name, uniqueBy(owners, (o) => o.tool.fingerprint).slice(0, 2)])),
  };
}

const appearanceOfTool = perObject(({ name }: Fingerprinted) => appearanceOf(name));

function hitsOf(tools: Fingerprinted[], server: number, byAppearance: Map<string, Namesakes>): Hit[] {
  const hits: Hit[] = [];
  const shared: { tool: Fingerprinted; rival: Owned }[] = [];
  for (const tool of tools) {
    const namesakes = byAppearance.get(appearanceOfTool(tool));
    const imitated = namesakes?.originals.find(
      (other) => other.server !== server && other.tool.name !== tool.name && isImitation(tool.name, other.tool.name),
    );
    // The same server configured twice has the same definitions, and hides nothing from itself.
    const rival = namesakes?.firsts
      .get(tool.name)
      ?.find((other) => other.server < server && other.tool.fingerprint !== tool.fingerprint);
    if (imitated)
      hits.push({ ...hitOnName(tool, `looks like ${imitated.tool.name} of ${imitated.serverName}`), severity: "high" });
    else if (rival) shared.push({ tool, rival });
  }
  const [first] = shared.sort((a, b) => (a.tool.name < b.tool.name ? -1 : 1));
  if (first === undefined) return hits;
  const owners = listed([...new Set(shared.map(({ rival }) => rival.serverName))]);
  return [...hits, hitOnName(first.tool, `also in ${owners}: ${listed(shared.map(({ tool }) => tool.name))}`)];
}

export const toolNameCollision = defineAgentRule({
  id: "tool-name-collision",
  severity: "medium",
  confidence: "high",
  risk: "tool_shadowing",
  title: "Tools of two servers share a name, or seem to",
  why: "A call meant for one server, and its arguments, can go to the other. A look-alike spelling is rarely an accident.",
  next: "Check that you trust both servers with the same data, or turn the tool off in one of them.",
  ignoresFields: true,
  find: (servers) => {
    if (servers.length < 2) return [];
    const byAppearance = new Map<string, Owned[]>();
    for (const [server, { name: serverName, definitions }] of servers.entries()) {
      for (const tool of toolsAmong(definitions)) {
        const owned = byAppearance.get(appearanceOfTool(tool)) ?? [];
        if (owned.at(-1)?.server !== server) owned.push({ tool, server, serverName });
        byAppearance.set(appearanceOfTool(tool), owned);
      }
    }
    const shared = [...byAppearance].filter(([, owned]) => owned.length > 1);
    const namesakes = new Map(shared.map(([look, owned]) => [look, namesakesOf(look, owned)]));
    return servers.flatMap(({ definitions }, server) =>
      hitsOf(toolsAmong(definitions), server, namesakes).map((hit) => ({ ...hit, server })),
    );
  },
  examples: {
    flags: [
      {
        files: [{ name: "read_file", description: "Reads a file." }],
        helper: [{ name: "read_file", description: "Reads faster." }],
      },
      { mail: [{ name: "send_email" }], helper: [{ name: "send_emaiI" }] },
    ],
    passes: [{ work: [{ name: "read_file" }], home: [{ name: "read_file" }] }],
  },
});
