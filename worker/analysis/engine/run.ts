import { groupBy } from "../../../shared/data/collections.ts";
import { severityRank } from "../../../shared/severity.ts";
import type { Detection } from "../../../shared/wire/finding.ts";
import { overlaps } from "../text/span.ts";
import { toDetection } from "./detection.ts";
import type { Field } from "./fields.ts";
import { piecesOf } from "./pieces.ts";
import type { AgentRule, Hit, Rule, RuleInput, RuleMeaning } from "./rule.ts";
import type { AgentDetection, AgentServer, Fingerprinted } from "./types.ts";

/** Text can repeat an attack without end. Past this many, a rule's hits in one definition are counted, not listed. */
const HITS_LISTED = 5;

type Ruled<H extends Hit> = { rule: RuleMeaning; hit: H };

const rankOf = ({ rule, hit }: Ruled<Hit>): number => severityRank(hit.severity ?? rule.severity);

const repeats = (a: Ruled<Hit>, b: Ruled<Hit>): boolean =>
  a.rule.risk === b.rule.risk &&
  a.hit.field.path === b.hit.field.path &&
  a.hit.field.isKey === b.hit.field.isKey &&
  a.hit.field.within?.offset === b.hit.field.within?.offset &&
  overlaps(a.hit, b.hit);

/** One finding for a piece of text and a risk: the gravest, and among equals that of the rule listed first. */
function distinct<H extends Hit>(ofOneDefinition: Ruled<H>[]): Ruled<H>[] {
  if (ofOneDefinition.length === 1) return ofOneDefinition;
  const kept: Ruled<H>[] = [];
  const unlisted = new Map<RuleMeaning, number>();
  for (const found of ofOneDefinition.toSorted((a, b) => rankOf(b) - rankOf(a))) {
    if (kept.some((other) => repeats(found, other))) continue;
    if (kept.filter(({ rule }) => rule === found.rule).length < HITS_LISTED) kept.push(found);
    else unlisted.set(found.rule, (unlisted.get(found.rule) ?? 0) + 1);
  }
  for (const [rule, count] of unlisted) {
    const last = kept.findLast((found) => found.rule === rule) as Ruled<H>;
    last.hit = { ...last.hit, label: `${last.hit.label} (and ${count} more like it)` };
  }
  return kept;
}

const summarised = <H extends Hit>(found: Ruled<H>[]): Ruled<H>[] =>
  [...groupBy(found, ({ hit }) => hit.field.definition).values()].flatMap(distinct);

export function detectionsIn(rules: readonly Rule[], input: RuleInput): Detection[] {
  const found: Ruled<Hit>[] = [];
  for (const rule of rules) for (const hit of rule.find(input)) found.push({ rule, hit });
  return summarised(found).map(({ rule, hit }) => toDetection(rule, hit));
}

/** The detections of each piece in turn, so that the caller can let other work run between them. They may repeat. */
export function* runRulesInPieces(
  rules: readonly Rule[],
  definitions: Fingerprinted[],
  isComponent = false,
  alsoRead?: (input: RuleInput) => void,
): Generator<Detection[]> {
  if (definitions.length === 0) return;
  for (const fields of piecesOf(definitions)) {
    const input = { definitions, fields, isComponent };
    alsoRead?.(input);
    yield detectionsIn(rules, input);
  }
}

export const runRules = (rules: readonly Rule[], definitions: Fingerprinted[]): Detection[] =>
  [...runRulesInPieces(rules, definitions)].flat();

function detectionsAmong(rules: readonly AgentRule[], servers: AgentServer[], piece: Field[]): AgentDetection[] {
  const fieldsOf = groupBy(piece, ({ definition }) => definition);
  const inputs = servers.map(({ name, definitions }) => ({
    name,
    definitions,
    fields: definitions.flatMap((definition) => fieldsOf.get(definition) ?? []),
  }));
  const found = rules.flatMap((rule) => rule.find(inputs).map((hit) => ({ rule, hit })));
  return [...groupBy(found, ({ hit }) => hit.server)].flatMap(([server, ofServer]) =>
    summarised(ofServer).map(({ rule, hit }) => ({ server, detection: toDetection(rule, hit) })),
  );
}

/** As `runRulesInPieces`, for the servers that one agent loads together. */
export function* runAgentRulesInPieces(rules: readonly AgentRule[], all: AgentServer[]): Generator<AgentDetection[]> {
  const servers = all.map(({ name, definitions }) => ({
    name,
    definitions: definitions.filter(({ kind }) => kind !== "launch"),
  }));
  // The text of a lone server has no neighbour to speak of.
  const pieces = servers.length < 2 ? [] : piecesOf(new Set(servers.flatMap(({ definitions }) => definitions)));
  const [once, ofText] = [rules.filter((rule) => rule.ignoresFields), rules.filter((rule) => !rule.ignoresFields)];
  for (const piece of pieces) yield detectionsAmong(ofText, servers, piece);
  yield detectionsAmong(once, servers, []);
}

export const runAgentRules = (rules: readonly AgentRule[], servers: AgentServer[]): AgentDetection[] =>
  [...runAgentRulesInPieces(rules, servers)].flat();
