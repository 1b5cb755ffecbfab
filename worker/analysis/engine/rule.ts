import type { Severity } from "../../../shared/severity.ts";
import type { Definition } from "../../../shared/wire/definition.ts";
import type { Confidence, Detection, RuleInfo } from "../../../shared/wire/finding.ts";
import type { Passage } from "../text/expose.ts";
import type { Span } from "../text/span.ts";
import type { Field } from "./fields.ts";
import type { Fingerprinted } from "./types.ts";

/**
 * What a rule is shown: all of a server's definitions, a skill's files or launch settings, and one piece of their
 * strings. Nearly everything is one piece. A rule reads text through `fields`, because only that is bounded.
 */
export type RuleInput = {
  definitions: Fingerprinted[];
  fields: Field[];
  /** An agent loads all the prose of a component, and of a skill only the main file. */
  isComponent?: boolean;
};

/** Severity and confidence are the rule's unless given here. */
export type Match = Span & { label: string; severity?: Severity; confidence?: Confidence };

/** A match whose span is in `field.text`. `next` replaces the rule's advice. */
export type Hit = Match & { field: Field; flow?: Detection["flow"]; next?: string };

/** `risk` is Agent Scan's name for it where there is one. Its issue code follows from that, in shared/compat/risks.ts. */
export type RuleMeaning = Omit<RuleInfo, "examples"> & { risk: string };

/** A string is a tool's description, the text of a SKILL.md, or a command line or URL, by the kind of rule. */
export type Example = string | Definition[];

export type Rule = RuleMeaning & {
  find: (input: RuleInput) => Hit[];
  examples: { flags: Example[]; passes: Example[] };
};

export type ServerInput = RuleInput & { name: string };

/** Tools by the name of their server. */
export type AgentExample = Record<string, object[]>;

/** A rule about the servers that one agent loads together. Of one that mentions no neighbour's tool, it may see only a `Sketch`. */
export type AgentRule = RuleMeaning & {
  /** It does not read `fields`, so it runs once and not for each piece of the text. */
  ignoresFields?: true;
  find: (servers: ServerInput[]) => (Hit & { server: number })[];
  examples: { flags: AgentExample[]; passes: AgentExample[] };
};

export const defineRule = (rule: Rule): Rule => rule;
export const defineAgentRule = (rule: AgentRule): AgentRule => rule;

/** A `find` that gives what any of several do. */
export const anyOf =
  (...finds: Rule["find"][]): Rule["find"] =>
  (input) =>
    finds.flatMap((find) => find(input));

/** Traces a match in a passage to the text of its field. */
export const toHit = (field: Field, passage: Passage, match: Match): Hit => ({
  ...match,
  ...passage.locate(match),
  field,
  label: passage.encoding === undefined ? match.label : `${match.label}, hidden in ${passage.encoding}`,
});

/** Runs `find` on a field's exposed text and on what is encoded in it. */
export const hitsIn = (field: Field, find: (passage: Passage) => Match[]): Hit[] =>
  field.passages.flatMap((passage) => find(passage).map((match) => toHit(field, passage, match)));

export const labelled = (spans: Span[], label: string): Match[] =>
  spans.map(({ start, end }) => ({ start, end, label }));
