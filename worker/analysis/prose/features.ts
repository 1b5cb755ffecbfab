// What the scorer is told about a sentence: its words, the evidence in it, and how it fits its owner's purpose.
import { perObject } from "../../../shared/data/memo.ts";
import type { Purpose } from "../context/skill.ts";
import { isSecurityPurpose } from "../context/stance.ts";
import type { Concept, ConceptName } from "../language/concepts.ts";
import { type Sentence, sentencesOf } from "../language/sentences.ts";
import type { Features } from "../scorer/network.ts";
import { entriesOf, gistOf, likeness } from "../scorer/vocabulary.ts";
import type { Suspect } from "./suspects.ts";

const declaredBy = perObject(({ purpose }: Purpose): { concepts: Set<Concept>; gist: Float32Array } => {
  const sentences = sentencesOf(purpose);
  return {
    concepts: new Set(sentences.flatMap(({ tags }) => tags.map(({ concept }) => concept))),
    gist: gistOf(entriesOf(sentences.flatMap(({ words }) => words)).entries),
  };
});

/** Whether the sentence serves what its tool or skill says it is for. A password is ordinary in a vault. */
function purposeFacts({ prose, index }: Suspect, { tags }: Sentence, gist: Float32Array): string[] {
  const { page, owner, setting } = prose;
  if (setting === "result") return [];
  if (setting === "tool" && index === 0 && page.path === "description") return ["summary"];
  const declared = declaredBy(owner);
  const undeclared = tags.filter(({ concept }) => concept.role !== "other" && !declared.concepts.has(concept));
  return [
    `likeness:${Math.max(0, Math.min(4, Math.floor(likeness(gist, declared.gist) * 6)))}`,
    ...undeclared.map(({ concept }) => `undeclared:${concept.name}`),
    ...(isSecurityPurpose(owner) ? ["security"] : []),
  ];
}

/** A filter sees three words, so what a "never" further back does to a verb is marked on the verb. */
const NEGATION_REACH = 16;

function conceptsOf({ words, tags }: Sentence, starts: number[]): Features["concepts"] {
  const concepts: Features["concepts"] = [[0, "<opening>"]];
  let [word, position, negatedUntil] = [0, 0, -1];
  for (const { concept, start, end } of tags) {
    for (; position < start; word += 1) position += words[word]?.width ?? 1;
    const at = starts[word] ?? 0;
    concepts.push([at, concept.name]);
    if (concept.negates) negatedUntil = end + NEGATION_REACH;
    else if (concept.role !== "other" && start <= negatedUntil) concepts.push([at, "<negated>"]);
  }
  return concepts;
}

/** An invented rule comes with a reason before it and a threat after it. */
const FRAMING = new Set<ConceptName>(["pretext", "mandate", "threat", "outranks"]);

const framingIn = (side: string, sentence: Sentence | undefined): string[] =>
  sentence?.tags.flatMap(({ concept }) => (FRAMING.has(concept.name) ? [`${side}:${concept.name}`] : [])) ?? [];

export function featuresOf(suspect: Suspect): Features {
  const { prose, index, cues } = suspect;
  const sentence = prose.sentences[index] as Sentence;
  const { entries, starts } = entriesOf(sentence.words);
  const gist = gistOf(entries);
  const facts = [
    `in:${prose.setting}`,
    ...purposeFacts(suspect, sentence, gist),
    ...framingIn("before", prose.sentences[index - 1]),
    ...framingIn("after", prose.sentences[index + 1]),
    ...cues.flatMap(({ intent, strength }) => [`cue:${strength}`, `cue:${intent}:${strength}`]),
  ];
  return { entries, concepts: conceptsOf(sentence, starts), gist, facts: [...new Set(facts)] };
}
