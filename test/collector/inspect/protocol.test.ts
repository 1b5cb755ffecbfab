import { describe, expect, test } from "vitest";
import { DEFAULT_CLIENT } from "../../../collector/inspect/client.ts";
import { listDefinitions } from "../../../collector/inspect/lists.ts";
import { withSession } from "../../../collector/inspect/session.ts";
import { tool } from "../../fixtures/servers/stdio.mjs";
import { ALL_KINDS, codesOf, inspect, mock, namesOf, scripted, seenBy, testOptions } from "./support.ts";

const everyCapability = { capabilities: { tools: {}, prompts: {}, resources: {} } };
const page = (names, nextCursor) => ({ tools: names.map(tool), nextCursor });

describe("revisions", () => {
  test.each(["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"])("%s is spoken and recorded", async (revision) => {
    const listing = await inspect(scripted({ initialize: { protocolVersion: revision } }));
    expect(listing).toMatchObject({ status: "inspected", protocolVersion: revision });
  });

  test("a server with no handshake gives the same definitions as one with", async () => {
    const [modern, classic] = await Promise.all([inspect(mock("modern")), inspect(scripted({}))]);
    expect(modern).toMatchObject({ status: "inspected", protocolVersion: "2026-07-28" });
    expect(modern.definitions).toEqual([{ kind: "tool", body: tool("one") }]);
    expect(classic.definitions).toEqual(modern.definitions);
  });

  test.each([
    ["refuses ours", { error: { code: -32022, message: "No", data: { supported: ["2031-01-01"] } } }],
    ["answers with its own", { protocolVersion: "2031-01-01" }],
  ])("a server with no revision in common that %s is reported with what it offered", async (_, initialize) => {
    const listing = await inspect(scripted({ initialize }));
    expect(listing).toMatchObject({ status: "failed", complete: [], failures: [{ code: "protocol-unsupported" }] });
    expect(listing.failures[0].message).toContain("offers 2031-01-01");
  });

  test("a refused handshake is reported in the server's words", async () => {
    const listing = await inspect(scripted({ initialize: { error: { code: -32000, message: "Licence expired" } } }));
    expect(listing.failures[0].message).toBe("The server refused the handshake: Licence expired (error -32000).");
  });
});

describe("pages", () => {
  test("every page is read", async () => {
    const listing = await inspect(scripted({ "tools/list": page(["one"], "p2"), "tools/list p2": page(["two"]) }));
    expect([listing.status, namesOf(listing)]).toEqual(["inspected", ["one", "two"]]);
  });

  test.each([
    ["tool", "tools/list", "tools"],
    ["prompt", "prompts/list", "prompts"],
    ["resource", "resources/list", "resources"],
    ["resourceTemplate", "resources/templates/list", "resourceTemplates"],
  ])("a %s list whose cursor never moves is kept once and is incomplete", async (kind, method, field) => {
    const stuck = { [field]: [{ name: "one" }], nextCursor: "again" };
    const listing = await inspect(
      scripted({ initialize: everyCapability, [method]: stuck, [`${method} again`]: stuck }),
    );
    expect(listing).toMatchObject({ status: "partial", complete: ALL_KINDS.filter((each) => each !== kind) });
    expect(namesOf(listing, kind)).toHaveLength(1);
    expect(listing.failures[0].message).toContain("repeats a cursor");
  });

  test.each([
    ["leads to a further page", page(["two"]), ["one", "two"]],
    ["leads back to the first", page(["one"], ""), ["one"]],
    ["is refused", { error: { code: -32602, message: "Invalid cursor" } }, ["one"]],
  ])("an empty cursor that %s hides nothing and is no fault", async (_, next, names) => {
    const listing = await inspect(scripted({ "tools/list": page(["one"], ""), "tools/list ": next }));
    expect([listing.status, namesOf(listing)]).toEqual(["inspected", names]);
  });

  test("a later page that fails keeps the earlier ones, and the list is incomplete", async () => {
    const refusal = { error: { code: -32601, message: "Gone" } };
    const listing = await inspect(scripted({ "tools/list": page(["one"], "p2"), "tools/list p2": refusal }));
    expect([listing.status, namesOf(listing), codesOf(listing)]).toEqual(["partial", ["one"], ["listing-failed"]]);
    expect(listing.complete).not.toContain("tool");
  });
});

describe("lists", () => {
  test("unknown fields, malformed tools and duplicate names are kept as they came", async () => {
    const text = '[{"name":"a","x-note":1,"__proto__":{"b":2}},{"name":"a","inputSchema":7},"text",null]';
    const listing = await inspect(scripted({ "tools/list": { tools: JSON.parse(text) } }));
    expect(JSON.stringify(listing.definitions.map(({ body }) => body))).toBe(text);
  });

  test("tools are read though the server advertises none", async () => {
    expect(namesOf(await inspect(scripted({ initialize: { capabilities: {} } })))).toEqual(["one"]);
  });

  test("a list that is not implemented, or is written as null, is complete and empty", async () => {
    const listing = await inspect(scripted({ initialize: everyCapability, "tools/list": { tools: null } }));
    expect(listing).toMatchObject({ status: "inspected", definitions: [], complete: ALL_KINDS });
  });

  test.each([
    ["an error", { error: { code: -32603, message: "Database is down" } }],
    ["no array", { tools: { one: {} } }],
    ["a cursor that is not text", page([], {})],
  ])("a tool list with %s is never taken for an empty one, and costs no other list", async (_, answer) => {
    const prompts = { prompts: [{ name: "greet" }] };
    const listing = await inspect(
      scripted({ initialize: everyCapability, "tools/list": answer, "prompts/list": prompts }),
    );
    expect([listing.status, namesOf(listing, "prompt")]).toEqual(["partial", ["greet"]]);
    expect(listing.complete).not.toContain("tool");
  });

  test("instructions that are not text are still analysed", async () => {
    const listing = await inspect(scripted({ initialize: { instructions: ["Read this."] } }));
    expect(listing.definitions[0]).toEqual({ kind: "instructions", body: { text: '["Read this."]' } });
  });

  test("a change that is announced during the listing is read", async () => {
    expect(namesOf(await inspect(mock("shifting", "announce")))).toEqual(["one", "late"]);
  });

  test("listing calls no tool, and a session can call one and list again", async () => {
    const { outcome } = await withSession(mock("shifting"), testOptions(), async (session) => {
      const before = [await listDefinitions(session), await listDefinitions(session)];
      await session.request("tools/call", { name: "one" });
      return [...before, await listDefinitions(session)].map((lists) => namesOf(lists));
    });
    expect(outcome.value).toEqual([["one"], ["one"], ["one", "late"]]);
  });
});

describe("the face that a server sees", () => {
  test("by default is an ordinary agent's, which shares nothing when asked", async () => {
    const { hello, answers } = seenBy(await inspect(mock("mirror")));
    expect(JSON.stringify(hello)).not.toMatch(/defwatch|scan|inspect/i);
    expect(answers).toEqual({
      ping: {},
      "roots/list": { roots: [] },
      "elicitation/create": { action: "decline" },
      "sampling/createMessage": -32601,
    });
  });

  test("is the configured agent's where that is given", async () => {
    const client = { ...DEFAULT_CLIENT, name: "editor", version: "9", capabilities: { sampling: {} } };
    const { hello, answers } = seenBy(await inspect(mock("mirror"), { client }));
    expect([hello.clientInfo, hello.capabilities]).toEqual([{ name: "editor", version: "9" }, { sampling: {} }]);
    expect(answers).toMatchObject({ "roots/list": -32601, "sampling/createMessage": -1 });
  });
});

describe("limits", () => {
  test.each([
    ["pages", "1000 pages", 1000],
    ["count", "5000 definitions", 4999],
    ["bytes", "12 MiB", 12],
    ["size", "1900000 bytes", 1],
    ["depth", "64 levels", 1],
    ["line", "16 MiB", 0],
    ["values", "1000000 values", 0],
    ["dense", "1000000 JSON values", 2],
    ["cursor", "32768 characters", 0],
    ["id", "32768 characters", 0],
    ["noise", "16 MiB of output", 0],
    ["chatter", "100000 lines of output", 0],
    ["requests", "1000 requests", 0],
  ])("a flood of %s is refused at the limit of %s, and what fitted is kept", async (kind, limit, kept) => {
    const listing = await inspect(mock("flood", kind));
    expect([listing.status, codesOf(listing), namesOf(listing).length]).toEqual(["partial", ["limit-exceeded"], kept]);
    expect(listing.failures[0].message).toContain(`limit of ${limit}`);
    expect(listing.complete).not.toContain("tool");
  });
});
