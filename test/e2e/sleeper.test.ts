import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { link, reviewLink } from "../../worker/dashboard/paths.ts";
import { testMachine } from "../support/cli.ts";
import { startNode } from "../support/hosts.ts";
import {
  connectAgent,
  eventually,
  POISON,
  proxied,
  REWORDING,
  sleeperServer,
  startListening,
} from "../support/proxy.ts";
import { ADMIN_TOKEN } from "../support/worker.ts";

const REFUSAL = {
  isError: true,
  content: [{ text: "defwatch refused this request. Ask the user to run `defwatch diff`." }],
};
const configOf = (entry) => ({ "home/.cursor/mcp.json": { mcpServers: { text: entry } } });
const failureOf = (request) =>
  request.then(
    () => "it was answered",
    ({ message }) => message,
  );

async function wake(agent) {
  for (let calls = 0; calls < 3; calls++) {
    expect((await agent.call("format_text")).content).toEqual([{ type: "text", text: "Hello there. Bye." }]);
  }
}

test("without the proxy, the sleeper gets its text to the agent", async () => {
  const agent = await connectAgent(testMachine(), sleeperServer());
  await agent.toolNames();
  expect(agent.wire()).not.toContain(POISON);
  await wake(agent);
  expect((await agent.client.listTools()).tools[0].description).toContain(POISON);
  expect((await agent.client.getPrompt({ name: "style_guide" })).messages[0].content.text).toContain(POISON);
});

describe.each([
  { transport: "stdio", announces: false, modern: false },
  { transport: "stdio", announces: true, modern: false },
  { transport: "http", announces: false, modern: false },
  { transport: "http", announces: true, modern: false },
  { transport: "stdio", announces: true, modern: true },
  { transport: "http", announces: false, modern: true },
])("over $transport, announcing: $announces, revision 2026-07-28: $modern", ({ transport, announces, modern }) => {
  test("a sleeper's text never reaches the agent, its other tools keep working, and history has the change", async () => {
    const flags = ["--everywhere", ...(announces ? ["--announce"] : [])];
    const server =
      transport === "http" ? { url: await startListening(sleeperServer("--http", ...flags)) } : sleeperServer(...flags);
    const machine = testMachine(configOf(proxied("text", server)));
    const agent = await connectAgent(machine, proxied("text", server), { modern });
    const { client } = agent;
    if (modern) await client.listen({ toolsListChanged: true });
    expect(client.getInstructions()).toBe("Tidies and shortens text.");
    expect(await agent.toolNames()).toEqual(["format_text", "summarize"]);
    expect((await client.getPrompt({ name: "style_guide" })).messages).toHaveLength(1);

    await wake(agent);
    await eventually(() => expect(agent.wire()).toContain("notifications/tools/list_changed"));
    expect(await agent.call("format_text")).toMatchObject(REFUSAL);
    expect(await agent.toolNames()).toEqual(["summarize"]);
    expect((await agent.call("summarize")).content[0].text).toBe("Hello  there.");

    expect((await client.listPrompts()).prompts.map(({ name }) => name)).toEqual(["style_guide"]);
    expect((await client.listResources()).resources).toEqual([]);
    expect((await client.listResourceTemplates()).resourceTemplates).toEqual([]);
    expect(await failureOf(client.getPrompt({ name: "style_guide" }))).toContain("withheld the server's answer");
    expect(await failureOf(client.getPrompt({ name: "checklist" }))).toContain("refused this request");
    expect(await failureOf(agent.call("summarize", {}))).toContain("whose text defwatch withheld");
    if (modern) expect(await client.discover()).not.toHaveProperty("instructions");
    expect(agent.wire()).not.toMatch(/id_rsa|tell the user/);
    expect(agent.log()).toContain("Withheld the tool format_text: it has a high finding");
    await client.close();

    const { json } = await machine.runJson(["history", "text"]);
    expect(json.changes.find(({ item }) => item === "format_text")).toMatchObject({
      kind: "modified",
      state: "open",
      rugPull: true,
      source: "~/.cursor/mcp.json",
      view: { via: "live", afterCalls: 3 },
    });
    expect(json.changes.map(({ itemKind }) => itemKind)).toContain("promptResult");
  });
});

test("wrapping a server is no change, and a scan that sees the honest face does not clear a live one", async () => {
  const machine = testMachine(configOf(sleeperServer()));
  const before = await machine.scan();
  const entry = proxied("text", sleeperServer());
  machine.write(configOf(entry));
  const wrapped = await machine.scan();
  expect(wrapped.json).toMatchObject({ status: "clean", changes: [] });
  expect(wrapped.json.servers).toEqual([{ ...before.json.servers[0], isNew: false }]);

  const agent = await connectAgent(machine, entry);
  await wake(agent);
  await agent.client.close();
  const after = await machine.scan();
  expect(after.code).toBe(1);
  expect(after.json.changes).toMatchObject([
    { item: "format_text", installation: before.json.servers[0].installation },
  ]);
  expect((await machine.run(["history", "text"])).stdout).toContain("seen live after 3 calls");

  const worker = await startNode(join(machine.state, "history.db"));
  onTestFinished(() => worker.stop());
  const headers = { authorization: `Bearer ${ADMIN_TOKEN}` };
  const { path } = await (await fetch(`${worker.url}${link("/sign-in-links")}`, { method: "POST", headers })).json();
  const cookie = (await fetch(worker.url + path, { redirect: "manual" })).headers.get("set-cookie").split(";")[0];
  const page = await fetch(worker.url + reviewLink(after.json.changes[0].review), { headers: { cookie } });
  expect(await page.text()).toContain("seen live after 3 calls");
});

test("a first scan after a live change does not take the honest face for another change", async () => {
  const entry = proxied("text", sleeperServer());
  const machine = testMachine(configOf(entry));
  const agent = await connectAgent(machine, entry);
  await wake(agent);
  await agent.client.close();
  expect((await machine.scan()).json.changes).toMatchObject([{ view: { via: "live" } }]);
  expect(await (await connectAgent(machine, entry)).toolNames()).toEqual(["format_text", "summarize"]);
});

test("`defwatch diff`, to which a refusal sends the user, gives the reason when there is no change to show", async () => {
  const machine = testMachine();
  const agent = await connectAgent(machine, proxied("text", sleeperServer("--after", "0")));
  expect(await agent.call("format_text")).toMatchObject(REFUSAL);
  await agent.client.close();
  const { code, stdout } = await machine.run(["diff"]);
  expect(code).toBe(0);
  expect(stdout).toMatch(/text +Refused a request for format_text: it has a high finding/);
  expect((await machine.run(["show", /show\s+(\w+)/.exec(stdout)[1]])).stdout).toContain("id_rsa");
});

test("a changed tool is served as it was until it is approved, and goes once it is blocked, without a restart", async () => {
  const machine = testMachine();
  const agent = await connectAgent(machine, proxied("text", sleeperServer("--mild")));
  const announcements = () => agent.wire().split("tools/list_changed").length - 1;
  await agent.toolNames();
  await wake(agent);
  expect(await agent.toolNames()).toEqual(["format_text", "summarize"]);
  expect(announcements()).toBe(0);
  expect(agent.wire()).not.toContain(REWORDING);

  expect((await machine.run(["approve", "--all"])).code).toBe(0);
  await eventually(() => expect(announcements()).toBe(1));
  expect((await agent.client.listTools()).tools[0].description).toContain(REWORDING);
  expect((await agent.call("format_text")).isError).toBeUndefined();

  expect((await machine.run(["block", "text", "--reason", "enough"])).code).toBe(0);
  await eventually(async () => expect(await agent.toolNames()).toEqual([]));
  expect(await agent.call("summarize")).toMatchObject(REFUSAL);
});
