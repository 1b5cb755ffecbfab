import type { Concept } from "./concepts.ts";

/** What is left of a phrase of the lexicon, with its choices still in brackets. */
export type Rest = { text: string; concept: Concept };

/**
 * A tree of phrases by the hashes of their words. A node grows its branches when text first reaches it: spelling out
 * the whole lexicon takes longer than most scans.
 */
export type Phrases = {
  /** Of the phrase that ends here, in the lexicon's order. */
  concepts: Concept[];
  next: Map<number, Phrases> | undefined;
  /** One bit for each key of `next`, which rules out most words without a look-up. */
  nextBits: number;
  ungrown: Rest[] | undefined;
};
