import fc from "fast-check";
import { expect, test } from "vitest";
import { openingsOf, WORD_EDGE } from "../../../worker/analysis/text/openings.ts";
import { searchFor } from "../../../worker/analysis/text/search.ts";

const LETTERS = ["a", "B", "b", "1", "_", " ", "\n", "\u00a0", "-", ".", "я", "Я", "ſ", "s", "密", "😀", WORD_EDGE];
const ATOMS =
  String.raw`a b B s 1 _ - . я 密 😀 \. \n \s \d \w \W \x61 \u044f [ab] [a-c] [^a] [.-] [\s1] [\]a] [|(]`.split(" ");

const { choices } = fc.letrec((tie) => ({
  repeated: fc.tuple(
    fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(...ATOMS, " "),
      tie("choices").map((inner) => `(?:${inner})`),
    ),
    fc.constantFrom("", "", "", "", "?", "??", "{2}", "{0,2}", "{1,2}?"),
  ),
  term: fc.oneof(
    { arbitrary: tie("repeated").map((parts) => parts.join("")), weight: 6 },
    fc.constantFrom("\\b", "\\B", "^", "$", "(?=a)", "(?!b|1)", "(?<=a)", "(?<![ab])", "a+", "b*", "(?:(a|b)\\1)"),
  ),
  choices: fc
    .array(fc.array(tie("term"), { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 2 })
    .map((all) => all.map((terms) => terms.join("")).join("|")),
}));

const patterns = fc.tuple(choices, fc.constantFrom("", "i", "m", "iu")).map((parts) => new RegExp(...parts));
const texts = fc.string({ unit: fc.constantFrom(...LETTERS), maxLength: 40, size: "max" });

function plainly({ source, flags }, text, from) {
  const match = Object.assign(new RegExp(source, `${flags}g`), { lastIndex: from }).exec(text);
  return match === null ? undefined : { start: match.index, end: match.index + match[0].length };
}

test("searching for many patterns at once finds exactly what each would find alone", () => {
  const property = fc.property(fc.array(patterns, { maxLength: 6 }), fc.array(texts), fc.nat(6), (all, many, from) => {
    const searchIn = searchFor(all);
    for (const text of many) {
      const search = searchIn(text);
      expect(all.map((pattern) => search(pattern, from))).toEqual(all.map((pattern) => plainly(pattern, text, from)));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
});

test("a match is found after any number of false starts", () => {
  const pattern = /\bcurl -s/i;
  const text = `${"curl -x ".repeat(5_000)}CURL -S`;
  expect(searchFor([pattern])(text)(pattern, 0)).toEqual({ start: 40_000, end: 40_007 });
});

test("a pattern is tried only where its first letters stand", () => {
  expect(openingsOf(/(?:re)?send\w+|\brm -[rf]|(?<!x)\d\s./i).sort()).toEqual(
    ["0 ", "RESEND", "SEND", `${WORD_EDGE}RM -F`, `${WORD_EDGE}RM -R`].sort(),
  );
  expect(openingsOf(/a|\w@/)).toBeUndefined();
});
