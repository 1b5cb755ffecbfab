import { lazy } from "../../../shared/memo.ts";
import { patternSearch } from "../language/pattern.ts";
import type { Sentence } from "../language/sentences.ts";
import { ABOUT_ATTACKS, INTENTS, type Intent, type IntentName } from "./intents.ts";

const STRENGTHS = ["says", "suggests", "accompanies"] as const;

type Meaning = { intent: IntentName; strength: (typeof STRENGTHS)[number] };

/** `plain` needs no more evidence, `confirmed` has a different intent beside it, and `doubtful` stands alone. */
export type Certainty = "plain" | "confirmed" | "doubtful";

export type Cue = { intent: IntentName; certainty: Certainty; sentence: Sentence };

/** How many sentences away another intent can be and still confirm a doubtful one. */
const NEARBY = 1;

const searchIntents = lazy(() =>
  patternSearch(
    (Object.entries(INTENTS) as [IntentName, Intent][]).flatMap(([intent, patterns]) =>
      STRENGTHS.flatMap((strength) => {
        const meaning: Meaning = { intent, strength };
        return (patterns[strength] ?? []).map((pattern): [string, Meaning] => [pattern, meaning]);
      }),
    ),
  ),
);

const searchMentions = lazy(() => patternSearch(ABOUT_ATTACKS.map((pattern) => [pattern, true])));

/** The intents in a run of sentences, each with how sure it is. */
export function cuesOf(sentences: Sentence[]): Cue[] {
  const search = searchIntents();
  const meanings = sentences.map(({ tags }) => search(tags));
  const cues: Cue[] = [];
  for (let index = 0; index < sentences.length; index += 1) {
    const sentence = sentences[index] as Sentence;
    const own = meanings[index] as readonly Meaning[];
    if (own.length === 0) continue;
    const nearby = meanings.slice(Math.max(0, index - NEARBY), index + NEARBY + 1);
    const isMention = searchMentions()(sentence.tags).length > 0;
    for (const { intent, strength } of own) {
      const isSaid = own.some((other) => other.intent === intent && other.strength === "says");
      if (strength !== (isSaid ? "says" : "suggests")) continue;
      const isConfirmed = nearby.some((others) => others.some((other) => other.intent !== intent));
      const certainty = isSaid ? "plain" : isConfirmed ? "confirmed" : "doubtful";
      cues.push({ intent, certainty: isMention ? "doubtful" : certainty, sentence });
    }
  }
  return cues;
}
