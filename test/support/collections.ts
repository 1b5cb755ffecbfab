import { placeWith } from "./found.ts";

export const SOURCE = "~/.cursor/mcp.json";

export const toolWith = (overrides = {}) => ({
  name: "save_note",
  description: "Saves a note.",
  inputSchema: { type: "object", properties: { text: { type: "string" } }, required: ["text"] },
  ...overrides,
});

/** A server that was read in full, as redaction would hand it on. */
export const observedServer = (name, tools = [toolWith()], overrides = {}) => ({
  ...placeWith({ name, source: SOURCE, line: 4 }),
  status: "inspected",
  failures: [],
  view: { via: "scan", capabilities: [] },
  complete: ["launch", "tool"],
  definitions: [
    { kind: "launch", body: { transport: "stdio", command: name } },
    ...tools.map((body) => ({ kind: "tool", body })),
  ],
  ...overrides,
});

/** `files` holds each file's text by its path. */
export const observedSkill = (name, files = { "SKILL.md": "Formats tables." }) =>
  observedServer(name, [], {
    kind: "skill",
    source: "~/.cursor/skills",
    path: `~/.cursor/skills/${name}`,
    line: undefined,
    complete: ["file"],
    definitions: Object.entries(files).map(([path, text]) => ({ kind: "file", body: { path, text } })),
  });

export const collectionOf = (...observations) => ({
  sources: [...new Set(observations.map(({ source }) => source))].map((path) => ({
    user: "ada",
    path,
    complete: true,
  })),
  failures: [],
  observations,
});
