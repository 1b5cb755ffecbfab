import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { fingerprinted } from "../../../worker/history/fingerprint/definition.ts";
import { contentOf } from "../../../worker/history/fingerprint/manifest.ts";
import { subjectOf } from "../../../worker/history/fingerprint/subject.ts";
import { tool } from "../../support/snapshots.ts";

const of = async (body, kind = "tool") => (await fingerprinted({ kind, body })).fingerprint;
const withSchema = (inputSchema) => of(tool("save", "Saves.", { inputSchema }));
const manifestOf = async (...tools) =>
  (
    await contentOf(
      "server",
      tools.map((body) => ({ kind: "tool", body })),
    )
  ).manifest;

test("a fingerprint is the SHA-256 that the docs describe, so stored ones stay valid", async () => {
  const canonical = '{"body":{"description":"Saves.","name":"save"},"kind":"tool","scheme":1}';
  expect(await of({ name: "save", description: "Saves." })).toBe(createHash("sha256").update(canonical).digest("hex"));
});

test("the order of keys, of required names and of enum values is no difference, at any depth", async () => {
  const schema = (a, b) => ({ required: [a, b], properties: { [a]: {}, [b]: {}, c: { items: { enum: [a, b] } } } });
  expect(await withSchema(schema("a", "b"))).toBe(await withSchema(schema("b", "a")));
});

test("the order of data is a difference, even under a key called required", async () => {
  const schema = (required) => ({ properties: { plan: { default: { required } } } });
  expect(await withSchema(schema(["a", "b"]))).not.toBe(await withSchema(schema(["b", "a"])));
});

test("every field counts, unknown ones too, and text is not normalised", async () => {
  const variants = [
    tool("save", "Café"),
    tool("save", "Cafe\u0301"),
    tool("save", "Café "),
    tool("save", "Ca\u200bfé"),
    tool("save", "Café", { annotations: { readOnlyHint: true } }),
    tool("save", "Café", { outputSchema: {} }),
    tool("save", "Café", { "x-unknown": null }),
    { ...tool("save", "Café"), ...JSON.parse('{"__proto__": {"a": 1}}') },
  ];
  expect(new Set(await Promise.all(variants.map((body) => of(body)))).size).toBe(variants.length);
  expect(await of(variants[0], "prompt")).not.toBe(await of(variants[0]));
});

test("a manifest ignores the order of tools, and keeps duplicates and malformed ones", async () => {
  const [a, b] = [tool("a"), tool("b")];
  expect(await manifestOf(a, b)).toEqual(await manifestOf(b, a));
  expect((await manifestOf(a, a, 7, null)).items.map(({ name }) => name)).toEqual(["(unnamed)", "(unnamed)", "a", "a"]);
});

test.each([
  [{ command: "npx", args: ["-y", "@acme/notes@1.2.3", "/data"] }, "npm:@acme/notes"],
  [{ command: "uvx", args: ["notes-mcp==2.0"] }, "pypi:notes-mcp"],
  [{ url: "https://user@notes.example/mcp/?team=a" }, "url:https://notes.example/mcp"],
  [{ command: "/usr/bin/node", args: ["--no-warnings", "~/notes/index.js"] }, "command:node ~/notes/index.js"],
])("%j is the subject %s on every device", (launch, subject) => {
  expect(subjectOf({ kind: "server", name: "any" }, launch)).toBe(subject);
});

test("keys that JavaScript treats specially, and numbers that JSON cannot write, are hashed as canonical JSON", async () => {
  const sent = JSON.parse('{"z":[-0,1e999],"__proto__":{"b":1,"a":2},"m":{"9":0,"10":0,"!":0}}');
  const body = '{"__proto__":{"a":2,"b":1},"m":{"!":0,"10":0,"9":0},"z":[0,null]}';
  const result = await fingerprinted({ kind: "tool", body: sent });
  expect(result.fingerprint).toBe(
    createHash("sha256").update(`{"body":${body},"kind":"tool","scheme":1}`).digest("hex"),
  );
  expect(result.body).toEqual(JSON.parse(body));
});
