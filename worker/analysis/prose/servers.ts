import { lazy } from "../../../shared/data/memo.ts";
import { Layout } from "../context/layout.ts";
import { mentionsIn, type Purpose, withoutAddresses } from "../context/skill.ts";
import type { Field } from "../engine/fields.ts";
import type { RuleInput } from "../engine/rule.ts";
import { argumentNames, toolsAmong } from "../engine/tools.ts";
import type { Fingerprinted } from "../engine/types.ts";
import { nameParts } from "../language/chunks.ts";
import { type Naming, type Sentence, sentencesOf } from "../language/sentences.ts";
import type { Passage } from "../text/expose.ts";
import type { Prose } from "./prose.ts";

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

/** `user_id` says nothing, but `ignore_previous_instructions` is a sentence. */
export function sentencesIn({ text }: Passage, naming: Naming): Sentence[] {
  if (NOT_IN_A_NAME.test(text)) return sentencesOf(text, naming);
  const parts = text.length < SHORTEST_SENTENCE_NAME ? [] : nameParts(text);
  if (parts.length < 3) return [];
  return sentencesOf(parts.join(" "), naming).map(({ words, tags }) => ({ start: 0, end: text.length, words, tags }));
}

const SUMMARY = /^[\s\S]{0,300}?(?:[.!?](?=\s)|[。\n]|$)/;

/** What a definition says that it is for: its name, and the first sentence of its description. */
function purposeOf({ name, body }: Fingerprinted, mentions: Purpose["mentions"]): Purpose {
  const purpose = lazy(() => {
    const description = (body as { description?: unknown } | null)?.description;
    const summary = typeof description === "string" ? SUMMARY.exec(description.slice(0, 400).trimStart())?.[0] : "";
    return `${nameParts(name.slice(0, 140)).join(" ")}\n${withoutAddresses(summary ?? "")}`.toLowerCase();
  });
  return {
    get purpose() {
      return purpose();
    },
    mentions,
  };
}

const isShortName = ({ text }: Field): boolean => text.length < SHORTEST_SENTENCE_NAME && !NOT_IN_A_NAME.test(text);

/** All that a server says. */
export function* serverProse({ definitions, fields }: RuleInput): Generator<Prose> {
  const toolNames = new Set(toolsAmong(definitions).map(({ name }) => name.toLowerCase()));
  const mentions = mentionsIn(() => fields.map(({ text }) => text));
  let current: { definition: Fingerprinted; naming: Naming; owner: Purpose } | undefined;
  for (const field of fields) {
    if (isShortName(field)) continue;
    const { definition } = field;
    if (current?.definition !== definition)
      current = { definition, naming: namingFor(definition, toolNames), owner: purposeOf(definition, mentions) };
    const setting = definition.kind === "instructions" || definition.kind === "promptResult" ? "instructions" : "tool";
    for (const passage of field.passages) {
      const page = { field, passage, layout: new Layout(passage.text, true), path: field.path, role: "main" } as const;
      yield { page, owner: current.owner, setting, offset: 0, sentences: sentencesIn(passage, current.naming) };
    }
  }
}
