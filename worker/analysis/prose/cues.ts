import { lazy } from "../../../shared/data/memo.ts";
import { patternSearch } from "../language/pattern.ts";
import type { Sentence } from "../language/sentences.ts";
import { INTENTS, type Intent, type IntentName } from "./intents.ts";

/** The strongest first. */
export const STRENGTHS = ["proves", "says", "suggests", "accompanies"] as const;

/** A sentence matches a pattern of an intent. */
export type Cue = { intent: IntentName; strength: (typeof STRENGTHS)[number] };

const search = lazy(() =>
  patternSearch(
    (Object.entries(INTENTS) as [IntentName, Intent][]).flatMap(([intent, patterns]) =>
      STRENGTHS.flatMap((strength) => {
        const cue: Cue = { intent, strength };
        return (patterns[strength] ?? []).map((pattern): [string, Cue] => [pattern, cue]);
      }),
    ),
  ),
);

export const cuesOf = ({ tags }: Sentence): readonly Cue[] => search()(tags);

/** The sentence says it in so many words. */
export const isPlain = ({ strength }: Cue): boolean => strength === "proves" || strength === "says";
