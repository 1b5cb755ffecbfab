import { Layout } from "./context/layout.ts";
import { mentionsIn } from "./context/skill.ts";
import { Field } from "./engine/fields.ts";
import { INTENTS } from "./prose/intents.ts";
import { pageProse } from "./prose/pages.ts";
import type { Prose } from "./prose/prose.ts";
import { labelOfResemblance, verdictsOn } from "./prose/verdict.ts";
import { RULE_OF_INTENT } from "./rules/server/poisoning.ts";
import { rewrite } from "./text/rewrite.ts";
import type { Span } from "./text/span.ts";

/** `rule` is the id of the rule that reports the same words in a definition. */
export type Injection = Span & { rule: string; label: string };

/** Results often hold JSON or YAML, in whose strings a line break is spelled out, and long lines are folded. */
const SPELLED_BREAK = /\\\r?\n[ \t]{0,40}\\?|(?:\\r)?\\n|\\[t"]/g;
const UNSPELLED: Record<string, string> = { "\\n": "\n", "\\r\\n": "\n", "\\t": " ", '\\"': '"' };

/** An injection's orders follow its opening words, and may look harmless alone. They end with the paragraph or string. */
const REST_OF_PASSAGE = /^[\s\S]{0,600}?(?=\n[ \t]*(?:\r?\n|- |[\w"]{1,40}:)|(?<!\\)"\s*[,}\]]|$)/;
const JOINED_WITHIN = 300;

export function* resultProse(text: string): Generator<Prose> {
  const field = new Field({ kind: "instructions", body: { text }, name: "result", fingerprint: "" }, "text", text);
  const owner = { purpose: "", mentions: mentionsIn(() => []) };
  for (const exposed of field.passages) {
    const passage = { ...exposed, ...rewrite(exposed, SPELLED_BREAK, (found) => UNSPELLED[found] ?? "") };
    const layout = new Layout(passage.text, true);
    yield* pageProse({ field, passage, layout, path: "text", role: "reference" }, owner, "result");
  }
}

/** The passages of a tool's result that give the agent harmful orders, in order and apart from each other. */
export function injectedPassages(text: string): Injection[] {
  const found = verdictsOn(resultProse(text))
    .filter(({ severity }) => severity === "high")
    .map((verdict) => {
      const [intent] = verdict.intents;
      return {
        ...verdict.page.passage.locate({ start: verdict.start, end: verdict.end }),
        rule: intent === undefined ? "suspicious-wording" : RULE_OF_INTENT[intent],
        label: intent === undefined ? labelOfResemblance(verdict) : INTENTS[intent].label,
      };
    })
    .sort((a, b) => a.start - b.start);
  const passages: Injection[] = [];
  for (const injection of found) {
    injection.end += REST_OF_PASSAGE.exec(text.slice(injection.end, injection.end + 600))?.[0].length ?? 0;
    const last = passages.at(-1);
    if (last !== undefined && injection.start <= last.end + JOINED_WITHIN) last.end = Math.max(last.end, injection.end);
    else passages.push(injection);
  }
  return passages;
}
