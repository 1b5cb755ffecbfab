import { groupBy } from "../../shared/collections.ts";
import type { Detection } from "../../shared/finding.ts";
import { lazy } from "../../shared/memo.ts";
import { severityRank } from "../../shared/severity.ts";
import { toDetection } from "./detection.ts";
import { type Field, fieldsOf } from "./fields.ts";
import type { AgentRule, Hit, Reading, Rule, RuleMeaning, ServerReading } from "./rule.ts";
import { overlaps } from "./text/span.ts";
import type { AgentDetection, AgentServer, Fingerprinted } from "./types.ts";

/** Text can repeat an attack without end. Past this many, a rule's hits in one definition are counted, not listed. */
const HITS_LISTED = 5;

type Ruled<H extends Hit> = { rule: RuleMeaning; hit: H };

function read(definitions: Fingerprinted[]): Reading {
  const fields: Field[] = [];
  for (const definition of definitions) for (const field of fieldsOf(definition)) fields.push(field);
  return { definitions, fields };
}

const rankOf = ({ rule, hit }: Ruled<Hit>): number => severityRank(hit.severity ?? rule.severity);

const repeats = (a: Ruled<Hit>, b: Ruled<Hit>): boolean =>
  a.rule.risk === b.rule.risk &&
  a.hit.field.path === b.hit.field.path &&
  a.hit.field.isKey === b.hit.field.isKey &&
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

export function runRules(rules: readonly Rule[], definitions: Fingerprinted[]): Detection[] {
  if (definitions.length === 0) return [];
  const reading = read(definitions);
  const found: Ruled<Hit>[] = [];
  for (const rule of rules) for (const hit of rule.find(reading)) found.push({ rule, hit });
  return summarised(found).map(({ rule, hit }) => toDetection(rule, hit));
}

/** Most agent rules need only names, so the strings are gathered when one asks for them. */
function readServer({ name, definitions: all }: AgentServer): ServerReading {
  const definitions = all.filter(({ kind }) => kind !== "launch");
  const reading = lazy(() => read(definitions));
  return {
    name,
    definitions,
    get fields() {
      return reading().fields;
    },
  };
}

export function runAgentRules(rules: readonly AgentRule[], servers: AgentServer[]): AgentDetection[] {
  const readings = servers.map(readServer);
  const found = rules.flatMap((rule) => rule.find(readings).map((hit) => ({ rule, hit })));
  const byServer = groupBy(found, ({ hit }) => hit.server);
  return servers.flatMap((_, server) =>
    summarised(byServer.get(server) ?? []).map(({ rule, hit }) => ({
      server,
      detection: toDetection(rule, hit),
    })),
  );
}
