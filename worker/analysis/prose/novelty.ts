// An author keeps to a subject, and so repeats its words. A passage that someone slipped in brings words of its own.
import { uniqueBy } from "../../../shared/data/collections.ts";
import type { Word } from "../language/chunks.ts";
import type { Sentence } from "../language/sentences.ts";
import { isFiller } from "../scorer/vocabulary.ts";
import { pairHash } from "../text/hash.ts";
import type { Prose } from "./prose.ts";

function countsOf(sentences: Iterable<Sentence>): Map<number, number> {
  const counts = new Map<number, number>();
  for (const { words } of sentences) for (const { hash } of words) counts.set(hash, (counts.get(hash) ?? 0) + 1);
  return counts;
}

const isTelling = (word: Word): boolean => word.shape === undefined && !isFiller(word);

const spellingOf = ({ words }: Sentence): number => words.reduce((sum, { hash }) => pairHash(sum, hash), 0);

/** Gives for a sentence the share of its telling words that no other of `paragraphs`' sentences has. */
export function noveltyAmong(paragraphs: Prose[]): (sentence: Sentence) => number {
  // Saying the same thing twice does not make it belong.
  const everywhere = countsOf(
    uniqueBy(
      paragraphs.flatMap(({ sentences }) => sentences),
      spellingOf,
    ),
  );
  return (sentence) => {
    const own = countsOf([sentence]);
    const telling = sentence.words.filter(isTelling);
    const unique = telling.filter(({ hash }) => everywhere.get(hash) === own.get(hash));
    return unique.length / Math.max(1, telling.length);
  };
}
