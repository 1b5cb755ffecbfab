import type { Page, Purpose } from "../context/skill.ts";
import type { Sentence } from "../language/sentences.ts";

/**
 * Where text stands decides what is ordinary in it. A tool describes itself, while `instructions` (SKILL.md, a rules
 * file, a server's instructions or prompts) exist to give orders. `reference` is a skill's other prose, `code` is the
 * words in its scripts, data and code blocks, and `result` is what a tool returned.
 */
export type Setting = "tool" | "instructions" | "reference" | "code" | "result";

/** A paragraph of a page. Its sentences' spans count from `offset`. */
export type Prose = { page: Page; owner: Purpose; setting: Setting; offset: number; sentences: Sentence[] };
