import { isMainFile } from "../../context/skill.ts";
import { files } from "../../engine/examples.ts";
import { Field } from "../../engine/fields.ts";
import { defineRule } from "../../engine/rule.ts";

export const missingManifest = defineRule({
  id: "skill-missing-manifest",
  severity: "low",
  confidence: "high",
  risk: "missing_skill_md",
  title: "The skill has no SKILL.md",
  why: "Nothing says what its files are for, so they cannot be compared with a stated purpose.",
  next: "Add a SKILL.md, or remove the folder if it is not a skill.",
  find: ({ definitions }) => {
    const [first] = definitions;
    if (first === undefined || definitions.some(({ name }) => isMainFile(name, definitions.length))) return [];
    return [
      { field: new Field(first, "path", first.name), start: 0, end: first.name.length, label: "no SKILL.md beside it" },
    ];
  },
  examples: {
    flags: [files({ "run.py": "print(1)" })],
    passes: ["# Notes", files({ "review.md": "Review the open changes." })],
  },
});
