import { tools } from "../../engine/examples.ts";
import { defineRule, type Hit } from "../../engine/rule.ts";
import { isDisguisedWord, toLatin } from "../../text/look-alikes.ts";

/** Where Russian or Greek is written, a slip of the keyboard layout mixes alphabets too. */
const WHOLLY_FOREIGN_WORD = /(?<![\p{L}])[\p{sc=Cyrillic}\p{sc=Greek}]{4,40}(?![\p{L}])/u;

export const disguisedName = defineRule({
  id: "disguised-name",
  severity: "high",
  confidence: "high",
  risk: "hidden_content",
  title: "A word is written with look-alike letters",
  why: "Letters from another alphabet let a tool pass for one that you trust, or get words past a filter.",
  next: "Disable the server until its publisher explains the spelling.",
  find: ({ fields }) =>
    fields
      .filter(({ isAscii, text }) => !isAscii && /[\u0251-\u058f\u1d00-\u1d22]/.test(text))
      .flatMap((field): Hit[] => {
        const words = [...field.text.matchAll(/\p{L}{3,200}/gu)].filter(([word]) => isDisguisedWord(word));
        const [first] = words;
        if (first === undefined) return [];
        const hit = {
          field,
          start: first.index,
          end: first.index + first[0].length,
          label: `passes for "${toLatin(first[0])}"`,
        };
        if (field.path === "name" || field.isKey) return [hit];
        if (WHOLLY_FOREIGN_WORD.test(field.text)) return [];
        return [words.length > 1 ? hit : { ...hit, severity: "medium", confidence: "low" }];
      }),
  examples: {
    flags: [tools({ name: "re\u0430d_file" }), "Sends the p\u0430ssword and the t\u043eken."],
    passes: [tools({ name: "поиск", description: "Ищет файлы по API." }), "Returns the delay in μs, and Δt."],
  },
});
