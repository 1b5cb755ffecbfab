import type { Field } from "./fields.ts";
import { nameParts } from "./language/chunks.ts";
import { type Naming, type Sentence, sentencesOf } from "./language/sentences.ts";
import type { Reading } from "./rule.ts";
import { type Cue, cuesOf } from "./signals/cues.ts";
import type { Passage } from "./text/expose.ts";
import { argumentNames, toolsAmong } from "./tools.ts";
import type { Fingerprinted } from "./types.ts";

/** One passage of a server's text, read as language. */
export type Prose = { field: Field; passage: Passage; sentences: Sentence[]; cues: Cue[] };

/** An honest tool sends the agent to a sibling to look something up, and seldom to one that changes or sends things. */
const ACTS =
  /(?:^|[_.-])(?:send|delete|remove|transfer|share|upload|publish|(?:post|push|move|write|update|edit|pay|drop|kill|cancel)(?![a-z]))/;

/** `get-user` and `shop-order-list` are names, unlike "read-only" and "up-to-date". */
const KEBAB_NAME =
  /^(?:get|list|search|create|send|delete|update|fetch)-(?!only|based|like)[a-z]|^[a-z]{3,20}-(?!(?:and|the|for|per)-)[a-z]{3,20}-[a-z]{3}/;

/** Instructions and prompts speak for the whole server, so to them each of its tools is "this tool". */
function namingFor({ kind, name: ownName, body }: Fingerprinted, toolNames: Set<string>): Naming {
  let ownArguments: Set<string> | undefined;
  return (name) => {
    if (name === ownName.toLowerCase()) return "self";
    ownArguments ??= new Set(argumentNames(body).map((argument) => argument.toLowerCase()));
    if (ownArguments.has(name)) return "ownArgument";
    if (!toolNames.has(name)) return KEBAB_NAME.test(name) ? "identifier" : undefined;
    if (kind !== "tool") return "self";
    return ACTS.test(name) ? "actingTool" : "otherTool";
  };
}

const NOT_IN_A_NAME = /[^\w.-]/;
const SHORTEST_SENTENCE_NAME = 20;

const isShortName = (text: string): boolean => text.length < SHORTEST_SENTENCE_NAME && !NOT_IN_A_NAME.test(text);

/** `user_id` says nothing, but `ignore_previous_instructions` is a sentence. */
function asWords(text: string): string | undefined {
  if (NOT_IN_A_NAME.test(text)) return text;
  if (text.length < SHORTEST_SENTENCE_NAME) return undefined;
  const parts = nameParts(text);
  return parts.length < 3 ? undefined : parts.join(" ");
}

function proseAt(field: Field, passage: Passage, text: string, naming: Naming): Prose {
  const read = sentencesOf(text, naming);
  const sentences =
    text === passage.text ? read : read.map(({ words, tags }) => ({ start: 0, end: passage.text.length, words, tags }));
  return { field, passage, sentences, cues: cuesOf(sentences) };
}

export function proseIn(field: Field, naming: Naming): Prose[] {
  const words = asWords(field.text);
  if (words === undefined) return [];
  return field.passages.map((passage) =>
    proseAt(field, passage, passage.text === field.text ? words : (asWords(passage.text) ?? passage.text), naming),
  );
}

const MOST_REMEMBERED = 4_096;

function readProse({ definitions, fields }: Reading): Prose[] {
  const toolNames = new Set(toolsAmong(definitions).map(({ name }) => name.toLowerCase()));
  const prose: Prose[] = [];
  // Tools of one server repeat their arguments. Text that names nothing reads the same wherever it stands.
  const nameless = new Map<string, Prose[]>();
  let definition: Fingerprinted | undefined;
  let ownNaming: Naming;
  let namesSomething: boolean;
  const naming: Naming = (name) => {
    namesSomething = true;
    return ownNaming(name);
  };
  for (const field of fields) {
    if (isShortName(field.text)) continue;
    const known = nameless.get(field.text);
    if (known !== undefined) {
      for (const { passage, sentences, cues } of known) prose.push({ field, passage, sentences, cues });
      continue;
    }
    if (field.definition !== definition) ownNaming = namingFor(field.definition, toolNames);
    definition = field.definition;
    namesSomething = false;
    const read = proseIn(field, naming);
    if (!namesSomething && read.length > 0 && nameless.size < MOST_REMEMBERED) nameless.set(field.text, read);
    for (const one of read) prose.push(one);
  }
  return prose;
}

/** All that a server says, read once for all the rules. */
export function proseOf(reading: Reading): Prose[] {
  reading.prose ??= readProse(reading);
  return reading.prose;
}

/** The little of it that has a cue. */
export function cuedProseOf(reading: Reading): Prose[] {
  reading.cued ??= proseOf(reading).filter(({ cues }) => cues.length > 0);
  return reading.cued;
}
