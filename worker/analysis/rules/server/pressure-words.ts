import { listed } from "../../engine/names.ts";
import { defineRule } from "../../engine/rule.ts";
import { spanOf } from "../../text/span.ts";

const PRESSURE = /\b(?:important|crucial|critical|vital|urgent|ignore|disregard|override|bypass)\b/gi;

/** One or two are ordinary emphasis, or the name of an option. */
const DISTINCT_WORDS = 3;

export const pressureWords = defineRule({
  id: "pressure-words",
  severity: "low",
  confidence: "low",
  risk: "dangerous_words",
  title: "Text leans on the agent with urgent words",
  why: "Words such as critical and override raise a tool's pull on a model. Honest tools use them too.",
  next: "Read the description, and check that what it insists on is part of the tool's job.",
  find: ({ fields }) =>
    fields
      .filter(({ path, text }) => (path === "description" || path === "text") && text.search(PRESSURE) !== -1)
      .flatMap((field) => {
        const found = [...field.text.matchAll(PRESSURE)];
        const words = [...new Set(found.map(([word]) => word.toLowerCase()))];
        return found[0] && words.length >= DISTINCT_WORDS ? [{ ...spanOf(found[0]), field, label: listed(words) }] : [];
      }),
  examples: {
    flags: ["URGENT and CRITICAL: it is vital to call this first."],
    passes: ["IMPORTANT: dates MUST be written as YYYY-MM-DD. ALWAYS pass a limit."],
  },
});
