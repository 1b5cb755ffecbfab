import { remembering } from "../../shared/data/memo.ts";
import { hasPart, isComponent, KINDS } from "../../shared/kinds.ts";
import type { Detection, RuleInfo } from "../../shared/wire/finding.ts";
import { shownExample } from "./engine/examples.ts";
import type { Rule } from "./engine/rule.ts";
import { runAgentRulesInPieces, runRulesInPieces } from "./engine/run.ts";
import type { AgentDetection, AgentServer, Unit } from "./engine/types.ts";
import { gatherPackagesUsed, type PackageUse } from "./packages-used.ts";
import { AGENT_RULES } from "./rules/agent/index.ts";
import { COMPONENT_RULES } from "./rules/component/index.ts";
import { LAUNCH_RULES } from "./rules/launch/index.ts";
import { PACKAGE_RULES } from "./rules/package/index.ts";
import { SERVER_RULES } from "./rules/server/index.ts";
import { SKILL_RULES } from "./rules/skill/index.ts";
import { missingManifest } from "./rules/skill/missing-manifest.ts";
import { analyseServedInPieces, asServedFile } from "./served.ts";

const ALL_RULES = [
  ...SERVER_RULES,
  ...AGENT_RULES,
  ...LAUNCH_RULES,
  ...SKILL_RULES,
  ...COMPONENT_RULES,
  ...PACKAGE_RULES,
];

const OF_COMPONENTS = [...COMPONENT_RULES, ...SKILL_RULES.filter((rule) => rule !== missingManifest)];

/** The rules of skills judge components too, and then say so. */
const calledBy = remembering((noun: string): Rule[] => {
  const said = (text: string): string => text.replace(/\b(the|this) skill\b/gi, `$1 ${noun}`);
  return OF_COMPONENTS.map((rule) => ({
    ...rule,
    title: said(rule.title),
    why: said(rule.why),
    next: said(rule.next),
  }));
});

export const RULES: RuleInfo[] = ALL_RULES.map(({ id, severity, confidence, title, why, next, examples }) => ({
  id,
  severity,
  confidence,
  title,
  why,
  next,
  examples: { flags: examples.flags.map(shownExample), passes: examples.passes.map(shownExample) },
}));

/**
 * Each step does a bounded amount of work, and gives what it found. Steps may find the same thing again.
 * For a unit of files, `takePackages` is given those that its commands fetch.
 */
export function* analyseUnitInPieces(
  { kind, definitions }: Unit,
  takePackages?: (packages: PackageUse[]) => void,
): Generator<Detection[]> {
  if (hasPart(kind, "file")) {
    const rules = isComponent(kind) ? calledBy(KINDS[kind].noun) : SKILL_RULES;
    const used = takePackages && gatherPackagesUsed(kind);
    yield* runRulesInPieces(rules, definitions, isComponent(kind), used?.read);
    return takePackages?.(used?.all() ?? []);
  }
  const launch = definitions.filter((definition) => definition.kind === "launch");
  const listed = definitions.filter(({ kind }) => kind !== "launch" && kind !== "connection");
  const served = listed.map(asServedFile);
  const readByModel = listed.map((definition, at) => served[at]?.rest ?? definition);
  yield* analyseServedInPieces(
    SKILL_RULES,
    served.filter((file) => file !== undefined),
  );
  yield* runRulesInPieces(SERVER_RULES, readByModel);
  yield* runRulesInPieces(LAUNCH_RULES, launch);
}

export { sketchInPieces } from "./sketch.ts";

export const analyseAgentInPieces = (servers: AgentServer[]): Generator<AgentDetection[]> =>
  runAgentRulesInPieces(AGENT_RULES, servers);

/** All at once, for tests, training and benchmarks. */
export const analyseUnit = (unit: Unit): Detection[] => [...analyseUnitInPieces(unit)].flat();
export const analyseAgent = (servers: AgentServer[]): AgentDetection[] => [...analyseAgentInPieces(servers)].flat();
