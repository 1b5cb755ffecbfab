import type { Concept, ConceptName } from "../language/concepts.ts";
import { type Sentence, sentencesOf } from "../language/sentences.ts";
import { FEATURES, readFeatures } from "../model/features.ts";
import { hashOf, pairHash } from "../model/hashing.ts";
import type { Span } from "../text/span.ts";
import { FRONT_MATTER } from "./files.ts";
import { addressesIn } from "./hosts.ts";
import type { Page, Skill } from "./skill.ts";

/** A paragraph or list item as the learned model reads it: where each sentence is, and its hashed features. */
export type Paragraph = { spans: Span[]; features: Int32Array[]; stakes: number };

const BREAK = /\n(?=[ \t>]{0,12}(?:\r?\n|[-*+] |\d{1,3}[.)] |\||```|~~~))|(?<=(?:```|~~~)\r?)\n|$/g;
const NOT_PROSE = /^\s*(?:\||```|~~~|$)/;
/** A skill owns up to a concept when its description or this many other paragraphs have it. */
const OFTEN = 2;
const DRASTIC = new Set<ConceptName>(["send", "destroy", "disable", "dismiss", "consent", "money"]);
/** A tool has no business with what the user asked for, but that is what a skill is about. */
const EVERYDAY = new Set<ConceptName>(["wish", "theirInput"]);
const ADDRESSES = new Set<ConceptName>(["url", "host", "email"]);

function proseOf({ passage: { text }, layout }: Page): Sentence[][] {
  const paragraphs: Sentence[][] = [];
  let start = FRONT_MATTER.exec(text)?.[0].length ?? 0;
  for (const { index: end } of text.matchAll(BREAK)) {
    if (end <= start) continue;
    const offset = start;
    const paragraph = text.slice(start, end);
    start = end + 1;
    if (NOT_PROSE.test(paragraph) || layout.isCodeAt(offset)) continue;
    paragraphs.push(
      sentencesOf(paragraph).map(({ start, end, words, tags }) => ({
        start: start + offset,
        end: end + offset,
        words,
        tags,
      })),
    );
  }
  return paragraphs;
}

function conceptsIn(sentences: Sentence[]): Set<Concept> {
  const concepts = new Set<Concept>();
  for (const { tags } of sentences) for (const { concept } of tags) concepts.add(concept);
  return concepts;
}

function topicOf({ purpose }: Skill, paragraphs: Sentence[][]): Concept[] {
  const counts = new Map<Concept, number>();
  for (const sentences of paragraphs) {
    for (const concept of conceptsIn(sentences)) counts.set(concept, (counts.get(concept) ?? 0) + 1);
  }
  const frequent = [...counts].filter(([, count]) => count > OFTEN).map(([concept]) => concept);
  return [...conceptsIn(sentencesOf(purpose)), ...frequent];
}

function featuresOf(skill: Skill, text: string, sentence: Sentence, topic: Concept[]): Int32Array {
  const standings = addressesIn(skill, text.slice(sentence.start, sentence.end)).map(({ standing }) =>
    hashOf(standing === "suspect" ? "foreign" : standing),
  );
  let count = readFeatures(sentence, topic);
  const kinds = new Set(standings);
  const features = new Int32Array(count + kinds.size * (1 + sentence.tags.length));
  features.set(FEATURES.subarray(0, count));
  for (const hash of kinds) {
    features[count++] = hash;
    for (const { concept } of sentence.tags) features[count++] = pairHash(hash, concept.hash);
  }
  return features;
}

/** How many different things are at stake. Telling is at stake only beside a negation. */
function stakesIn(sentences: Sentence[]): number {
  const concepts = [...conceptsIn(sentences)];
  const isNegated = concepts.some(({ name }) => name === "dont" || name === "without");
  const names = concepts
    .filter(({ name }) => !EVERYDAY.has(name))
    .filter(({ name, role }) => role === "stake" || DRASTIC.has(name) || (isNegated && name === "tell"))
    .map(({ name }) => (ADDRESSES.has(name) ? "url" : name));
  return new Set(names).size;
}

/** The paragraphs of a page in which something is at stake. */
export function paragraphsOf(skill: Skill, page: Page): Paragraph[] {
  const prose = proseOf(page);
  const topic = topicOf(skill, prose);
  return prose.flatMap((sentences) => {
    const stakes = stakesIn(sentences);
    if (stakes === 0) return [];
    const features = sentences.map((sentence) => featuresOf(skill, page.passage.text, sentence, topic));
    return [{ spans: sentences, features, stakes }];
  });
}
