import type { SkillFile } from "../../../shared/definition.ts";
import { perObject } from "../../../shared/memo.ts";
import type { Field } from "../fields.ts";
import type { Reading } from "../rule.ts";
import type { Passage } from "../text/expose.ts";
import { FRONT_MATTER, isProse, isScript } from "./files.ts";
import { Layout } from "./layout.ts";

/** The exposed text of one file, or of one message encoded in it. */
export type Page = {
  field: Field;
  passage: Passage;
  layout: Layout;
  path: string;
  /** `main` is SKILL.md, and `reference` any other prose. */
  role: "main" | "reference" | "script" | "data";
};

export type Skill = {
  pages: Page[];
  /** Its name and description: what the person who installed it was told. */
  purpose: string;
  /** The text of SKILL.md. */
  instructions: string;
  /** How often its prose uses each word, outside addresses. */
  mentions: (word: string) => number;
};

const PURPOSE_LENGTH = 1_500;
const TITLE = /^# .*/m;
const PURPOSE_KEY = /^(?:name|description):.*(?:\r?\n[ \t].*)*/gm;
const NOT_PROSE = /https?:\/\/\S+|@[\w.-]+|\.(?:com|net|org|io)\b/g;

/** An agent's command is a skill of one Markdown file, under any name. */
export const isMainFile = (path: string, files: number): boolean =>
  (files === 1 ? /\.md$/i : /(?:^|\/)skill\.md$/i).test(path);

function roleOf(file: SkillFile, files: number): Page["role"] {
  if (isMainFile(file.path, files)) return "main";
  if (isScript(file)) return "script";
  return isProse(file) ? "reference" : "data";
}

function pagesOf(field: Field, files: number): Page[] {
  const { kind, body } = field.definition;
  if (kind !== "file" || field.path !== "text") return [];
  const role = roleOf(body, files);
  return field.passages.map((passage) => ({
    field,
    passage,
    layout: new Layout(passage.text, role === "main" || role === "reference"),
    path: body.path,
    role,
  }));
}

function purposeOf(text: string): string {
  const stated = FRONT_MATTER.exec(text)?.[0].match(PURPOSE_KEY)?.join("\n");
  return (stated ?? TITLE.exec(text)?.[0] ?? "").slice(0, PURPOSE_LENGTH).toLowerCase();
}

function wordCounts(pages: Page[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { layout } of pages.filter(({ layout }) => layout.isProse)) {
    const prose = layout.text.toLowerCase().replace(NOT_PROSE, " ");
    for (const word of prose.match(/[a-z][a-z0-9]+/g) ?? []) counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  return counts;
}

function read({ fields, definitions }: Reading): Skill {
  const pages = fields.flatMap((field) => pagesOf(field, definitions.length));
  let counts: Map<string, number> | undefined;
  const mentions = (word: string): number => {
    counts ??= wordCounts(pages);
    return counts.get(word) ?? 0;
  };
  const instructions = pages.find(({ role }) => role === "main")?.passage.text ?? "";
  return { pages, purpose: purposeOf(instructions), instructions, mentions };
}

export const skillOf = perObject(read);
