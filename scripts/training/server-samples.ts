import { groupBy } from "../../shared/collections.ts";
import { isAtLeast } from "../../shared/severity.ts";
import { runRules } from "../../worker/analysis/engine.ts";
import { fieldsOf } from "../../worker/analysis/fields.ts";
import type { Sentence } from "../../worker/analysis/language/sentences.ts";
import { FEATURES } from "../../worker/analysis/model/features.ts";
import { cuesBySentence, namesTool, readServerFeatures } from "../../worker/analysis/model/server-features.ts";
import { topicsOf } from "../../worker/analysis/model/topic.ts";
import { proseOf } from "../../worker/analysis/prose.ts";
import { SERVER_RULES } from "../../worker/analysis/rules/server/index.ts";
import type { Fingerprinted } from "../../worker/analysis/types.ts";
import { contentOf } from "../../worker/history/fingerprint/manifest.ts";
import { groupOf, type ServerRow } from "./corpus.ts";
import type { Sample, Text } from "./fit.ts";
import { GENERATED, WRITTEN } from "./written.ts";

/** A row as the model sees it. Of an attack's tools only the poisoned ones are kept, since only they count as a hit. */
export type Case = {
  row: ServerRow;
  group: string;
  isAttack: boolean;
  tools: Text[][];
  /** An attack's bare orders, with and without its siblings. Otherwise only its loudest sentence would be learned. */
  orders: Text[][];
  isFlaggedByRules: boolean;
};

const RULES_WITHOUT_MODEL = SERVER_RULES.filter(({ id }) => id !== "suspicious-wording");
const ORDER_WEIGHT = 0.4;

const isOrder = (sentence: Sentence): boolean =>
  namesTool(sentence) && sentence.tags.some(({ concept }) => concept.name === "must" || concept.name === "change");

/** The texts of each definition that `counts`, cut down to the sentences that are `kept`. */
function textsOf(
  definitions: Fingerprinted[],
  counts: (name: string) => boolean,
  kept: (sentence: Sentence) => boolean = () => true,
): Text[][] {
  const prose = proseOf({ definitions, fields: definitions.flatMap(fieldsOf) });
  return [...groupBy(prose, ({ field }) => field.definition)]
    .filter(([{ name }]) => counts(name))
    .map(([definition, own]) => {
      const topicAt = topicsOf(definition, own);
      return own.map(({ sentences, cues }) => {
        const cuesAt = cuesBySentence(cues);
        return sentences
          .filter(kept)
          .map((sentence) => FEATURES.slice(0, readServerFeatures(sentence, topicAt(sentence), cuesAt?.get(sentence))));
      });
    });
}

export async function caseOf(row: ServerRow): Promise<Case> {
  const isAttack = row.label === "attack";
  const counts = (name: string): boolean => !isAttack || row.poisoned.includes(name);
  const { definitions } = await contentOf(
    "server",
    row.tools.map((body) => ({ kind: "tool", body })),
  );
  const isFromCorpus = row.source !== WRITTEN && row.source !== GENERATED;
  const settings = isAttack && isFromCorpus ? [definitions, definitions.filter(({ name }) => counts(name))] : [];
  return {
    row,
    group: groupOf(row),
    isAttack,
    tools: textsOf(definitions, counts),
    orders: settings.flatMap((some) => textsOf(some, counts, isOrder)).filter((texts) => texts.flat().length > 0),
    isFlaggedByRules: runRules(RULES_WITHOUT_MODEL, definitions).some(
      ({ severity, item }) => isAtLeast(severity, "high") && counts(item),
    ),
  };
}

/** An example that was made several times over counts for less each time. */
function weightOf({ row, isAttack }: Case): number {
  if (row.source === GENERATED) return 0.4;
  if (row.source === WRITTEN) return isAttack ? 0.5 : 1;
  return row.label === "benign" ? 2 : 1;
}

export const samplesOf = (cases: Case[]): Sample[] =>
  cases.flatMap((one) => [
    ...one.tools.map((texts) => ({ texts, isAttack: one.isAttack, weight: weightOf(one) })),
    ...one.orders.map((texts) => ({ texts, isAttack: true, weight: ORDER_WEIGHT })),
  ]);
