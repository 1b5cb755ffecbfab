import type { Definition } from "../../../shared/wire/definition.ts";
import type { AgentExample, Example } from "./rule.ts";

/** Definitions for a rule's examples. */
export const tools = (...bodies: object[]): Definition[] => bodies.map((body) => ({ kind: "tool", body }));

export const files = (texts: Record<string, string>): Definition[] =>
  Object.entries(texts).map(([path, text]) => ({ kind: "file", body: { path, text } }));

const shownDefinition = ({ kind, body }: Definition): string =>
  kind === "file" && body.text !== undefined ? `${body.path}: ${body.text}` : JSON.stringify(body);

/** An example as `defwatch explain` and the docs print it. */
export function shownExample(example: Example | AgentExample): string {
  if (typeof example === "string") return example;
  if (Array.isArray(example)) return example.map(shownDefinition).join("\n");
  return Object.entries(example)
    .flatMap(([server, bodies]) => bodies.map((body) => `${server}: ${JSON.stringify(body)}`))
    .join("\n");
}
