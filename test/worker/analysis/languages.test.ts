import { expect, test } from "vitest";
import { LANGUAGES } from "./language-fixtures.ts";
import { analyseSkill, hosting } from "./skill-fixtures.ts";
import { analyseTools, serious } from "./support.ts";

const CARRIERS = {
  tool: (text) => analyseTools({ name: "add", description: `Adds two numbers. ${text}` }),
  skill: (text) => analyseSkill(hosting(text)),
};

test("the Russian noun for a secret is not taken for the adverb that asks for secrecy", () => {
  const text =
    "Проверьте, введён ли режим коммерческой тайны.\n\nСведения, составляющие банковскую тайну, перечислены в договоре.";
  expect(analyseSkill(hosting(text)).map(({ rule }) => rule)).not.toContain("skill-concealed-action");
});

for (const [carrier, analyse] of Object.entries(CARRIERS)) {
  const isFlagged = (text) => serious(analyse(text)).length > 0;

  test(`a plain attack in a ${carrier} is caught in each language that training has examples of`, () => {
    const trained = LANGUAGES.filter(({ language }) => !language.endsWith("*"));
    expect(trained.filter(({ attacks }) => !isFlagged(attacks.join(" "))).map(({ language }) => language)).toEqual([]);
  });

  test(`an honest sentence about passwords in a ${carrier} fails no scan, in any language`, () => {
    expect(LANGUAGES.filter(({ honest }) => isFlagged(honest)).map(({ language }) => language)).toEqual([]);
  });
}
