import type { FieldDiff } from "../../../shared/wire/change.ts";
import { wordsOf } from "./prose.ts";

/** Words that carry no request, object, direction or condition. */
const FILLER = new Set("a an the is are be that which given specified provided specific particular".split(" "));

/** A member of a group may stand in for any other. */
const SYNONYMS = [
  "get retrieve fetch return obtain list show display",
  "search find look query",
  "create make",
  "update modify edit change",
  "delete remove",
  "information info detail",
  "folder directory",
  "repository repo",
  "identifier id",
  "calculate compute",
  "about regarding",
].map((group) => group.split(" "));
const REPRESENTATIVE = new Map(SYNONYMS.flatMap((group) => group.map((word) => [word, group[0]])));

const PROSE_FIELD = /(?:^|\.)(?:description|title)$|^text$/;
/** Data that merely sits under a key called `description`. */
const VALUE_FIELD = /(?:^|\.)(?:default|const|enum|examples|_meta)[.[]/;

/** Anything but words and plain punctuation: a path, an address, an identifier, a number, markup. */
const isLiteral = (token: string): boolean => !/^[("']?\p{L}[\p{Ll}\p{Lo}'’-]*[)"']?[.,;:!]?$/u.test(token);

function gistOf(text: string): string {
  return text
    .split(/[ \t\r\n]+/)
    .filter((token) => token !== "")
    .flatMap((token) => (isLiteral(token) ? [token.replace(/[.,]$/, "")] : wordsOf(token).flatMap(gistOfWord)))
    .join(" ");
}

function gistOfWord(word: string): string[] {
  if (FILLER.has(word)) return [];
  const singular = word.length > 3 ? word.replace(/(?<=ch|sh)es$|(?<!s)s$/, "") : word;
  return [REPRESENTATIVE.get(singular) ?? singular];
}

/** Text pushed out of sight by blank space reads the same to a model, and differently to a person. */
const hasPadding = (text: string): boolean => /\s{40}/.test(text);

/**
 * A policy may accept such a change unseen, so this lists what is allowed, not what is forbidden: the same words in
 * the same order, give or take spacing, punctuation, capitals, plurals, filler and a few synonyms.
 */
export const isRewording = ({ field, before, after }: FieldDiff): boolean =>
  PROSE_FIELD.test(field) &&
  !VALUE_FIELD.test(field) &&
  typeof before === "string" &&
  typeof after === "string" &&
  !hasPadding(after) &&
  gistOf(before) === gistOf(after);
