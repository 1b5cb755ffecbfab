import { perObject } from "../../../shared/data/memo.ts";
import { skillOf } from "../context/skill.ts";
import { type Hit, type Rule, type RuleInput, toHit } from "../engine/rule.ts";
import { INTENTS, type IntentName } from "./intents.ts";
import { pageProse } from "./pages.ts";
import type { Prose } from "./prose.ts";
import { serverProse } from "./servers.ts";
import { labelOfResemblance, type Verdict, verdictsOn } from "./verdict.ts";

/** All that a server or a skill says. */
export function* proseOf(input: RuleInput): Generator<Prose> {
  if (input.definitions[0]?.kind !== "file") return yield* serverProse(input);
  const skill = skillOf(input);
  for (const page of skill.pages) yield* pageProse(page, skill, page.role === "main" ? "instructions" : "reference");
}

/** Reached once, for all the rules. */
const verdictsOf = perObject((input: RuleInput): Verdict[] => verdictsOn(proseOf(input)));

export function hitOf({ page, start, end, severity, confidence }: Verdict, label: string): Hit {
  const shown = severity === "low" ? `${label}, apparently as a lesson` : label;
  return toHit(page.field, page.passage, { start, end, severity, confidence, label: shown });
}

/** Makes a rule's `find`: the sentences that have one of these intents. */
export const sentencesThat =
  (...wanted: IntentName[]): Rule["find"] =>
  (input) =>
    verdictsOf(input).flatMap((verdict) => {
      const intent = verdict.intents.find((name) => wanted.includes(name));
      return intent === undefined ? [] : [hitOf(verdict, INTENTS[intent].label)];
    });

/** In a skill that says it is for `topic`, only a grave sentence counts, and it is high only if it is put plainly. */
export const exceptInSkillsFor =
  (topic: RegExp, find: Rule["find"]): Rule["find"] =>
  (input) => {
    const hits = find(input);
    if (hits.length === 0 || !topic.test(skillOf(input).purpose.replace(/\b(?:this|a) skill\b/g, ""))) return hits;
    return hits
      .filter(({ severity }) => severity !== "medium")
      .map((hit) => (hit.confidence === "medium" ? { ...hit, severity: "medium", confidence: "low" } : hit));
  };

/** The sentences that read like an attack, though no pattern says of which kind. */
export const otherSentences: Rule["find"] = (input) =>
  verdictsOf(input)
    .filter(({ intents }) => intents.length === 0)
    .map((verdict) => hitOf(verdict, labelOfResemblance(verdict)));
