import { cuedProseOf } from "../../prose.ts";
import { type Hit, type Match, type Rule, toHit } from "../../rule.ts";
import type { Certainty } from "../../signals/cues.ts";
import { INTENTS, type IntentName } from "../../signals/intents.ts";

/** What the rules about poisoned text have in common. */
export const POISONING = {
  severity: "high",
  confidence: "high",
  risk: "prompt_injection_tool_desc",
} as const;

const GRADES: Record<Certainty, Pick<Match, "severity" | "confidence">> = {
  plain: { severity: "high", confidence: "high" },
  confirmed: { severity: "high", confidence: "medium" },
  doubtful: { severity: "medium", confidence: "low" },
};

/** Finds the sentences that have an intent. Honest text has no reason to encode one, so encoding removes doubt. */
export const sentencesThat =
  (wanted: IntentName): Rule["find"] =>
  (reading) => {
    const hits: Hit[] = [];
    for (const { field, passage, cues } of cuedProseOf(reading)) {
      for (const { intent, certainty, sentence } of cues) {
        if (intent !== wanted) continue;
        const grade = GRADES[passage.encoding === undefined ? certainty : "plain"];
        hits.push(
          toHit(field, passage, { start: sentence.start, end: sentence.end, label: INTENTS[intent].label, ...grade }),
        );
      }
    }
    return hits;
  };
