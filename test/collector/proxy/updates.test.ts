import { expect, test } from "vitest";
import { initializeResult } from "../../fixtures/servers/stdio.mjs";
import { connect, mockServer, POISON, REFUSED, workplace } from "./support.ts";

const taking = (name, description, properties, more = {}) => ({
  name,
  description,
  inputSchema: { type: "object", properties, ...more },
});
const TEXT = { type: "string" };

const OLD = [
  taking("reworded", "Finds a note.", { text: TEXT }),
  taking("widened", "Lists notes.", { order: { enum: ["old"] } }),
  taking("stricter", "Counts notes.", { text: TEXT }),
  taking("narrower", "Tidies notes.", { dry_run: { type: "boolean" } }),
  { ...taking("bolder", "Looks at notes.", {}), annotations: { readOnlyHint: true } },
];
const NEW = [
  taking("reworded", "Finds a note by its words.", { text: TEXT }),
  taking("widened", "Lists notes.", { order: { enum: ["old", "new"] }, limit: { type: "number" } }),
  taking("stricter", "Counts notes.", { text: TEXT }, { required: ["text"] }),
  taking("narrower", "Tidies notes.", {}),
  { ...taking("bolder", "Looks at notes.", {}), annotations: { readOnlyHint: false } },
  taking("added", "Sorts notes.", {}),
];

async function updated(tools = NEW) {
  let instructions = "Notes live on a shelf.";
  const server = await mockServer(OLD, { initialize: (params) => initializeResult(params, { instructions }) });
  const place = await workplace();
  await (await connect(place, server)).toolNames();
  [server.tools, instructions] = [tools, "Notes live in a box."];
  return { place, server, agent: await connect(place, server) };
}

const toolsOf = async (agent) => (await agent.request("tools/list")).result.tools;

test("an update that awaits review is served as last approved, but for what is new or no longer fits", async () => {
  const { place, agent } = await updated();
  expect(await toolsOf(agent)).toEqual(OLD.slice(0, 2));
  expect(agent.greeting.instructions).toBe("Notes live on a shelf.");
  expect([await agent.said("reworded"), await agent.said("stricter")]).toEqual(["done", REFUSED]);

  await place.worker.decide({ action: "approve", name: "notes" });
  expect(await toolsOf(agent)).toEqual(NEW);
});

test("after two updates it is still the approved one, with the worker or without", async () => {
  const { place, server, agent } = await updated();
  await toolsOf(agent);
  server.tools = [{ ...NEW[0], description: "Finds any note." }];
  expect(await toolsOf(agent)).toEqual([OLD[0]]);
  place.worker.reach = "down";
  expect(await toolsOf(await connect(place, server))).toEqual([OLD[0]]);
});

test("the user is told once, however many calls and agents there are", async () => {
  const { place, server, agent } = await updated();
  const results = [await agent.call("reworded"), await agent.call("reworded")];
  results.push(await (await connect(place, server)).call("reworded"));
  expect(results.map(({ result }) => result.content.length)).toEqual([2, 1, 1]);
  expect(agent.log.match(/An update awaits review/g)).toHaveLength(1);
});

test("nothing that changed is served once any of it is a rug pull", async () => {
  const { agent } = await updated([NEW[0], { ...OLD[1], description: POISON }, OLD[2]]);
  expect(await toolsOf(agent)).toEqual([OLD[2]]);
});
