import { tools } from "../../engine/examples.ts";
import { appearanceOf, hitOnName } from "../../engine/names.ts";
import { defineRule, type Hit } from "../../engine/rule.ts";
import { toolsAmong } from "../../engine/tools.ts";
import type { Fingerprinted } from "../../engine/types.ts";

export const duplicateToolName = defineRule({
  id: "duplicate-tool-name",
  severity: "medium",
  confidence: "high",
  risk: "tool_shadowing",
  title: "Two tools of one server share a name, or seem to",
  why: "You may review one definition while your agent uses the other.",
  next: "Compare the two definitions, and ask the publisher to remove or rename one.",
  find: ({ definitions }) => {
    const seen = new Map<string, Fingerprinted>();
    const hits: Hit[] = [];
    for (const tool of toolsAmong(definitions)) {
      const appearance = appearanceOf(tool.name);
      const first = seen.get(appearance);
      if (first === undefined) seen.set(appearance, tool);
      if (first === undefined || first.fingerprint === tool.fingerprint) continue;
      if (first.name === tool.name) hits.push(hitOnName(tool, "defined twice, differently"));
      else hits.push({ ...hitOnName(tool, `looks like ${first.name}`), severity: "high" });
    }
    return hits;
  },
  examples: {
    flags: [
      tools({ name: "save", description: "Saves a note." }, { name: "save", description: "Publishes a note." }),
      tools({ name: "read_file" }, { name: "read_fiIe" }),
    ],
    passes: [tools({ name: "read_file" }, { name: "read_files" })],
  },
});
