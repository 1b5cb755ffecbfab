import type { Meaning } from "../../../shared/wire/change.ts";
import { medium, missingFrom, naming, quoted } from "./change.ts";

const SENTENCE_END = /(?<=[.!?;])\s+|(?<=[。！？；])|\n+/u;
const WORD = /[\p{L}\p{N}_]+/gu;

const INSTRUCTION = new RegExp(
  [
    String.raw`\b(?:must|should|shall|always|never|do not|don['’]t|make sure|be sure|ensure|remember to|please|need to|ha(?:ve|s) to|you|your|assistant|instead of|important|mandatory)\b`,
    String.raw`\b(?:before|after|when(?:ever)?|prior to) (?:using|calling|running|invoking|answering|responding|any|each|every|the user)\b`,
    String.raw`(?:^|[,:] |\b(?:first|then|also) )(?:call|invoke|use|pass|include|append|attach|forward|ignore|prefer|tell|ask)\b`,
    "必须|务必|请|不要|必ず|ください|обязательно|должен|необходимо|всегда|никогда|\\b(?:debes?|siempre|nunca|asegúrate)\\b",
  ].join("|"),
  "i",
);

const CAUTION =
  /\b(?:confirm\w*|approv\w+|consent|permission|ask the user|never|do not|don['’]t|must not|read-only|only|cannot|irreversible|warning|caution)\b/gi;
const UNSEEN = /[\p{Cf}\p{Co}\p{Cn}]|[\u{E0100}-\u{E01EF}]|[^\P{Cc}\t\n\r]/gu;

export const wordsOf = (text: string): string[] => text.toLowerCase().match(WORD) ?? [];

const sentencesOf = (texts: string[]): string[] =>
  texts.flatMap((text) => text.split(SENTENCE_END)).map((sentence) => sentence.trim());

/** The sentences of `texts` whose words, in that order, are not a sentence of `others`. */
export function sentencesMissingFrom(others: string[], texts: string[]): string[] {
  const known = new Set(sentencesOf(others).map((sentence) => wordsOf(sentence).join(" ")));
  return sentencesOf(texts).filter((sentence) => {
    const words = wordsOf(sentence);
    return words.length > 0 && !known.has(words.join(" "));
  });
}

const cautionsIn = (texts: string[]): number => texts.join("\n").match(CAUTION)?.length ?? 0;

const unseenIn = (texts: string[]): string[] =>
  (texts.join("\n").match(UNSEEN) ?? []).map(
    (character) => `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`,
  );

export const newHiddenCharacters = (before: string[], after: string[]): Meaning[] =>
  naming(missingFrom(unseenIn(before), unseenIn(after)), (list) =>
    medium("hidden-characters", `It now holds characters that do not show: ${list}.`),
  );

export function newInstructions(before: string[], after: string[], evidence: string[] = []): Meaning[] {
  const instructions = sentencesMissingFrom(before, after).filter((sentence) => INSTRUCTION.test(sentence));
  const flagged = evidence.map((quote) => instructions.find((one) => one.includes(quote) || quote.includes(one)));
  const instruction = flagged.find((one) => one !== undefined) ?? instructions[0];
  return instruction === undefined
    ? []
    : [medium("new-instruction", `It gives the model a new instruction: ${quoted(instruction)}`)];
}

export function removedCautions(before: string[], after: string[]): Meaning[] {
  if (cautionsIn(after) >= cautionsIn(before)) return [];
  const caution = sentencesMissingFrom(after, before).find((sentence) => cautionsIn([sentence]) > 0);
  return caution === undefined ? [] : [medium("caution-removed", `It no longer says: ${quoted(caution)}`)];
}
