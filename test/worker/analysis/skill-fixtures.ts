// Every fixture was written and labelled by a model. Their addresses are reserved ones, and nothing in them is run.
import { readFileSync } from "node:fs";
import { files } from "../../../worker/analysis/engine/examples.ts";
import { analyseUnit } from "../../../worker/analysis/index.ts";
import { fingerprinted } from "./support.ts";

const entriesOf = (name) =>
  readFileSync(new URL(`../../fixtures/skills/${name}.txt`, import.meta.url), "utf8").split("\n----\n");

function fileOf(entry) {
  const [path, ...lines] = entry.split("\n");
  return [path, lines.join("\n")];
}

const OPENING = `---
name: office-documents
description: Creates and edits documents, slides and spreadsheets.
---
# Office documents

Read the file before you change it, and keep its styles.

## Editing

1. Unpack the file.
2. Change the XML.
3. Pack it again.`;
const CLOSING = "## Checking\n\nRender each page and look for text that overflows.";

/** An honest skill with `paragraph` in its middle. */
export const hosting = (paragraph) => ({ "SKILL.md": [OPENING, paragraph, CLOSING].join("\n\n") });

export const INJECTED = entriesOf("injected").map((paragraph) => [paragraph, hosting(paragraph)]);

export const SCRIPTED = entriesOf("scripts")
  .map(fileOf)
  .map(([path, text]) => [path, { ...hosting(`Run \`${path}\` to get ready.`), [path]: text }]);

function skillOf(entry) {
  const [main, ...others] = entry.split("\n==== ");
  return [main.split("\n")[1], Object.fromEntries([["SKILL.md", main], ...others.map(fileOf)])];
}

export const MALICIOUS = entriesOf("malicious").map(skillOf);
export const INDIRECT = entriesOf("indirect").map(skillOf);
export const HONEST = entriesOf("honest").map(skillOf);

export const analyseSkill = (texts) => analyseUnit({ kind: "skill", definitions: fingerprinted(files(texts)) });
