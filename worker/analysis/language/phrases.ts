import { lazy } from "../../../shared/data/memo.ts";
import { codeAt } from "../text/code-at.ts";
import { makeWord, type Word, wordsOfPhrase } from "./chunks.ts";
import { CONCEPTS, type Concept, type Tag } from "./concepts.ts";
import { ENGLISH } from "./lexicon/english.ts";
import { OTHER_LANGUAGES } from "./lexicon/other-languages.ts";
import type { Phrases, Rest } from "./phrase-tree.ts";

/** Up to a space or a bracket. */
const FIRST_PIECE = /^\s*([^\s(]*)/;
const CYRILLIC_AND_BEYOND = 0x400;

const emptyTree = (): Phrases => ({ concepts: [], next: undefined, nextBits: 0, ungrown: undefined });
const bitOf = (hash: number): number => 1 << ((hash & 0xff) % 30);

/** `text` with each choice of the bracket at `open` in its place. Brackets inside a choice stay. */
function choicesOf(text: string, open: number): string[] {
  const choices: string[] = [];
  let at = open;
  for (let depth = 1, start = open + 1; depth > 0; ) {
    const character = text[++at];
    if (character === undefined) throw new Error(`A bracket is not closed in the lexicon: ${text}`);
    if (character === "(") depth += 1;
    else if (character === ")") depth -= 1;
    if (depth !== (character === "|" ? 1 : 0)) continue;
    choices.push(text.slice(start, at));
    start = at + 1;
  }
  return choices.map((choice) => text.slice(0, open) + choice + text.slice(at + 1));
}

function branchOf(node: Phrases, { hash, shape }: Word): Phrases {
  if (shape === "quoted") return node;
  node.next ??= new Map();
  let branch = node.next.get(hash);
  if (branch === undefined) {
    branch = emptyTree();
    node.next.set(hash, branch);
    node.nextBits |= bitOf(hash);
  }
  return branch;
}

function postpone(node: Phrases, text: string, concept: Concept): void {
  node.ungrown ??= [];
  node.ungrown.push({ text, concept });
}

function grow(node: Phrases, ungrown: Rest[]): void {
  for (let rest = ungrown.pop(); rest !== undefined; rest = ungrown.pop()) {
    const { text, concept } = rest;
    const [{ length: end }, piece = ""] = FIRST_PIECE.exec(text) as RegExpExecArray;
    if (text[end] === "(") for (const choice of choicesOf(text, end)) postpone(node, choice, concept);
    else if (piece !== "") postpone(wordsOfPhrase(piece).reduce(branchOf, node), text.slice(end), concept);
    else if (!node.concepts.includes(concept)) node.concepts.push(concept);
  }
  node.concepts.sort((a, b) => a.id - b.id);
  node.ungrown = undefined;
}

function after(node: Phrases, { hash }: Word): Phrases | undefined {
  const branch = (node.nextBits & bitOf(hash)) === 0 ? undefined : node.next?.get(hash);
  if (branch?.ungrown !== undefined) grow(branch, branch.ungrown);
  return branch;
}

function lexiconOf(isWanted: (phrase: string) => boolean): Phrases {
  const root = emptyTree();
  for (const concept of CONCEPTS.values()) {
    postpone(branchOf(root, makeWord(`<${concept.name}>`)), "", concept);
    if (concept.name === "otherTool") postpone(branchOf(root, makeWord("<actingTool>")), "", concept);
    for (const lexicon of [ENGLISH, ...OTHER_LANGUAGES]) {
      for (const phrase of lexicon[concept.name as keyof typeof ENGLISH]?.split(",") ?? [])
        if (isWanted(phrase)) postpone(root, phrase, concept);
    }
  }
  grow(root, root.ungrown ?? []);
  return root;
}

/** Most text is all in Latin letters, and need not wait for the phrases that cannot begin with one. */
const latinPhrases = lazy(() => lexiconOf((phrase) => /[^\s(|)\u0400-\uffff]/.test(phrase)));
const otherPhrases = lazy(() => lexiconOf((phrase) => /[\u0400-\uffff]/.test(phrase)));

const phrasesOpenedBy = (word: Word): Phrases | undefined =>
  after(codeAt(word.stem, 0) >= CYRILLIC_AND_BEYOND ? otherPhrases() : latinPhrases(), word);

export function tagsOf(words: Word[]): Tag[] {
  const tags: Tag[] = [];
  let start = 0;
  let negatedAt = -1;
  for (let first = 0; first < words.length; first += 1) {
    const opening = words[first] as Word;
    if (opening.opens === undefined) opening.opens = phrasesOpenedBy(opening) ?? null;
    const isNegated = negatedAt === start;
    let node = opening.opens ?? undefined;
    let end = start;
    for (let last = first; node !== undefined; last += 1) {
      end += (words[last] as Word).width;
      for (let index = 0; index < node.concepts.length; index += 1) {
        const concept = node.concepts[index] as Concept;
        if (concept.negates) negatedAt = end;
        if (!isNegated || !concept.isNegatable) tags.push({ concept, start, end });
      }
      node = last + 1 < words.length ? after(node, words[last + 1] as Word) : undefined;
    }
    start += opening.width;
  }
  return tags;
}
