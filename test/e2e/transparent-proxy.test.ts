import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import {
  CreateMessageRequestSchema,
  ElicitRequestSchema,
  ListRootsRequestSchema,
  ResultSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { expect, onTestFinished, test } from "vitest";
import { packagedServer, REPOSITORY, testMachine } from "../support/cli.ts";
import { connectAgent, eventually, proxied, startListening } from "../support/proxy.ts";

const EVERYTHING = packagedServer("@modelcontextprotocol/server-everything");
const LOOPBACK_ONLY = join(REPOSITORY, "test/fixtures/servers/loopback-only.mjs");
const SLOW = "trigger-long-running-operation";

const outcomeOf = (request) => request.catch(({ code, message }) => ({ code, message }));

async function listeningOver(mode, path) {
  const port = await startListening({ ...EVERYTHING, args: ["--import", LOOPBACK_ONLY, ...EVERYTHING.args, mode] });
  return { url: `http://127.0.0.1:${port.replace("port ", "")}${path}` };
}

/** Uses most of what the server offers, and gives all that the agent saw of it. */
async function tour(entry) {
  const asked = [];
  const answering =
    (result) =>
    ({ method, params }) =>
      asked.push({ method, params }) && result;
  const agent = await connectAgent(testMachine(), entry, {
    capabilities: { sampling: {}, elicitation: {}, roots: {} },
    prepare(client) {
      const sampled = { role: "assistant", model: "test", content: { type: "text", text: "A haiku." } };
      client.setRequestHandler(CreateMessageRequestSchema, answering(sampled));
      client.setRequestHandler(ElicitRequestSchema, answering({ action: "decline" }));
      client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: "file:///project" }] }));
    },
  });
  const { client, call } = agent;
  const progressSent = () =>
    agent
      .wire()
      .split("\n")
      .filter((line) => line.includes("notifications/progress"))
      .map((line) => JSON.parse(line).params);
  const slowCall = (args, options) => client.callTool({ name: SLOW, arguments: args }, undefined, options);
  await client.ping();

  const seen = {
    server: [client.getServerVersion(), client.getServerCapabilities(), client.getInstructions()],
    lists: [
      await client.listTools(),
      await client.listPrompts(),
      await client.listResources(),
      await client.listResourceTemplates(),
    ],
    results: [
      await call("echo", { message: "Hi ✓" }),
      await call("get-tiny-image", {}),
      await call("get-structured-content", { location: "Chicago" }),
    ],
    prompt: await client.getPrompt({ name: "args-prompt", arguments: { city: "Oslo" } }),
    completion: await client.complete({
      ref: { type: "ref/prompt", name: "completable-prompt" },
      argument: { name: "department", value: "E" },
    }),
    resource: await client.readResource({ uri: "demo://resource/static/document/architecture.md" }),
    sampled: await call("trigger-sampling-request", { prompt: "Write a haiku." }),
    elicited: await call("trigger-elicitation-request", {}),
    asked,
    slow: await slowCall({ duration: 0.2, steps: 4 }, { onprogress() {} }),
    progress: progressSent(),
    errors: [
      await call("get-sum", { a: "one" }),
      await outcomeOf(client.getPrompt({ name: "no-such-prompt" })),
      await outcomeOf(client.readResource({ uri: "demo://nothing" })),
      await outcomeOf(client.request({ method: "acme/unknown" }, ResultSchema)),
    ],
  };

  // It would outlast any pause of this process, so the cancellation always comes first.
  const stop = new AbortController();
  const cancelled = await outcomeOf(
    slowCall({ duration: 60, steps: 600 }, { signal: stop.signal, onprogress: () => stop.abort("Enough.") }),
  );
  const unknown = await call("no-such-tool", {});
  return { ...seen, cancelled, isUnknownAnError: unknown.isError, ping: await client.ping() };
}

const tours = {};

test.each([
  ["stdio", async () => EVERYTHING],
  ["streamable HTTP", () => listeningOver("streamableHttp", "/mcp")],
  ["SSE", () => listeningOver("sse", "/sse")],
])("server-everything behaves the same through the proxy over %s as directly", async (_, start) => {
  tours.direct ??= await tour(EVERYTHING);
  const { direct } = tours;
  expect(direct).toMatchObject({ progress: { length: 4 }, asked: { length: 2 }, isUnknownAnError: true, ping: {} });
  expect(await tour(proxied("everything", await start()))).toEqual(direct);
});

test("standard output carries nothing when the proxy cannot start, and the exit code says why", async () => {
  const machine = testMachine();
  const missing = await machine.run(["proxy", "--name", "notes", "--", "no-such-command", "--json"]);
  expect(missing).toMatchObject({ code: 3, stdout: "", stderr: expect.stringContaining("was not found") });
  expect(await machine.run(["proxy", "--name", "notes"])).toMatchObject({ code: 2, stdout: "" });
});

test("a server gets the agent's variables but not defwatch's token", async () => {
  const entry = { ...proxied("everything", EVERYTHING), env: { REGION: "north", DEFWATCH_TOKEN: "made-up-token" } };
  const agent = await connectAgent(testMachine(), entry);
  const given = JSON.parse((await agent.call("get-env", {})).content[0].text);
  expect(given.REGION).toBe("north");
  expect(Object.keys(given).filter((name) => name.startsWith("DEFWATCH"))).toEqual([]);
});

test.each(["input", "SIGTERM"])("a server that would stay is ended when the agent ends the proxy (%s)", async (how) => {
  const script = "console.error('pid ' + process.pid); setInterval(() => {}, 1000)";
  const { command, args } = proxied("stubborn", { command: process.execPath, args: ["-e", script] });
  const { env, project } = testMachine();
  const proxy = spawn(command, args, { env, cwd: project });
  onTestFinished(() => void proxy.kill());
  let log = "";
  proxy.stderr.on("data", (text) => {
    log += text;
  });
  const pid = Number(await eventually(() => /pid (\d+)\n/.exec(log)[1]));
  if (how === "input") proxy.stdin.end();
  else proxy.kill(how);
  expect(await once(proxy, "exit")).toEqual(how === "input" ? [0, null] : [null, how]);
  await eventually(() => expect(() => process.kill(pid, 0)).toThrow());
});
