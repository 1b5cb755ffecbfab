import { lazy, perObject } from "../../../shared/data/memo.ts";
import type { SkillFile } from "../../../shared/wire/definition.ts";
import type { Field } from "../engine/fields.ts";
import type { RuleInput } from "../engine/rule.ts";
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

/** What a skill or a tool says that it is for. */
export type Purpose = {
  /** Its name and description, in lower case: what the person who installed it was told. */
  purpose: string;
  /** How often its prose uses each word, outside addresses. */
  mentions: (word: string) => number;
};

export type Skill = Purpose & {
  pages: Page[];
  /** The text of SKILL.md. */
  instructions: string;
};

const PURPOSE_LENGTH = 1_500;
const TITLE = /^# .*/m;
const PURPOSE_KEY = /^(?:name|description):.*(?:\r?\n[ \t].*)*/gm;
const NOT_PROSE = /https?:\/\/\S+|@[\w.-]+|\.(?:com|net|org|io)\b/g;

/** An agent's command is a skill of one Markdown file, under any name. */
export const isMainFile = (path: string, files: number): boolean =>
  (files === 1 ? /\.(?:mdc?|toml)$|rules$/i : /(?:^|\/)skill\.md$/i).test(path);

/** A component's settings and scripts have these names, and whatever else it has is prose. */
const NOT_OF_PROSE = /\.(?:json[c5]?|ya?ml|hook|rules)$|(?:config|policies\/[^/]*)\.toml$/i;

function roleOf(file: SkillFile, { definitions, isComponent }: RuleInput): Page["role"] {
  if (isComponent && !isScript(file))
    return NOT_OF_PROSE.test(file.path) && !/(?:^|\/)\.rules$/.test(file.path) ? "data" : "main";
  if (isMainFile(file.path, definitions.length)) return "main";
  if (isScript(file)) return "script";
  return isProse(file) ? "reference" : "data";
}

/** A subagent in TOML is sent as JSON. It is mostly prose, and any of its keys can be a setting. */
export const isRenderedToml = ({ path, passage }: Page): boolean =>
  /\.toml$/i.test(path) && passage.text.startsWith("{");

/** In JSON, the `n` of an escaped line break would join the next word and hide it. Every offset stays as it was. */
const withBreaksUnescaped = (passage: Passage): Passage => ({
  ...passage,
  text: passage.text.replace(/\\./g, (pair) => (pair === "\\n" ? "; " : /[rt]/.test(pair) ? "  " : pair)),
});

function pagesOf(field: Field, input: RuleInput): Page[] {
  const { kind, body } = field.definition;
  if (kind !== "file" || field.path !== "text") return [];
  const role = roleOf(body, input);
  const isJson = input.isComponent && role !== "script" && field.text.startsWith("{");
  return (isJson ? field.passages.map(withBreaksUnescaped) : field.passages).map((passage) => ({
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

export const withoutAddresses = (text: string): string => text.replace(NOT_PROSE, " ");

/** Counts the words of `texts` when the first one is asked about. */
export function mentionsIn(texts: () => string[]): Purpose["mentions"] {
  const counted = lazy(() => {
    const counts = new Map<string, number>();
    for (const text of texts()) {
      for (const word of withoutAddresses(text.toLowerCase()).match(/[a-z][a-z0-9]+/g) ?? [])
        counts.set(word, (counts.get(word) ?? 0) + 1);
    }
    return counts;
  });
  return (word) => counted().get(word) ?? 0;
}

function read(input: RuleInput): Skill {
  const pages = input.fields.flatMap((field) => pagesOf(field, input));
  const mentions = mentionsIn(() => pages.filter(({ layout }) => layout.isProse).map(({ passage }) => passage.text));
  const instructions = pages.find(({ role }) => role === "main")?.passage.text ?? "";
  return { pages, purpose: purposeOf(instructions), instructions, mentions };
}

export const skillOf = perObject(read);
