import { groupBy, uniqueBy } from "../../shared/data/collections.ts";
import type { Started } from "../../shared/packages/bans.ts";
import type { AdvisoryData } from "../../shared/wire/advisory.ts";
import type { Definition } from "../../shared/wire/definition.ts";
import type { SubjectName } from "../../shared/wire/finding.ts";
import type { AnalyzeRequest, AnalyzeResult } from "../../shared/wire/result.ts";
import { type Advice, adviseOn, type Launched } from "../advisories/advise.ts";
import type { Unit } from "../analysis/engine/types.ts";
import type { Deps } from "../deps.ts";
import { findingsOf } from "../history/findings.ts";
import { type Content, contentOf, sizeOfDefinitions } from "../history/fingerprint/manifest.ts";
import { pacer } from "../pace.ts";
import { type Analysis, Budget, comparable, ENTRY_SIZE, UNCOMPARED } from "./bounds.ts";
import { addFromNeighbours, analyseTogether, analyseUnits } from "./run-analysers.ts";

type Server = NonNullable<AnalyzeRequest["servers"]>[number];
type Submitted = Omit<Launched, "launch"> & { subject: SubjectName; agents: string[]; sent: Definition[] };

const definitionsOf = (server: Server): Definition[] => [
  ...(["tool", "prompt", "resource", "resourceTemplate"] as const).flatMap((kind) =>
    (server[`${kind}s`] ?? []).map((body) => ({ kind, body })),
  ),
  ...(server.instructions === undefined
    ? []
    : [{ kind: "instructions" as const, body: { text: server.instructions } }]),
  ...(server.launch === undefined ? [] : [{ kind: "launch" as const, body: server.launch }]),
];

const submitted = ({ servers = [], skills = [], components = [] }: AnalyzeRequest): Submitted[] => [
  ...servers.map(
    (server): Submitted => ({
      subject: { kind: "server", name: server.name },
      agents: server.agents ?? [""],
      sent: definitionsOf(server),
    }),
  ),
  ...[...skills.map((skill) => ({ ...skill, kind: "skill" as const })), ...components].map(
    ({ kind, name, files }): Submitted => ({
      subject: { kind, name },
      agents: [],
      sent: files.map((body) => ({ kind: "file", body })),
    }),
  ),
];

export type Analysed = Submitted & Content & Analysis & { advisories?: AdvisoryData; started?: Started };

/** Each by itself, and the servers of each agent together. */
export async function analyseSubmitted(
  deps: Deps,
  all: Submitted[],
  budget = new Budget(deps.share),
): Promise<Analysed[]> {
  const pace = pacer();
  const units: (Analysed & Unit & { size: number })[] = [];
  for (const unit of all) {
    const content = await contentOf(unit.subject.kind, unit.sent);
    const size = sizeOfDefinitions(content.definitions) + ENTRY_SIZE * (content.definitions.length + 1);
    units.push({ ...unit, kind: unit.subject.kind, ...content, size, detections: [], failures: [] });
    await pace(size);
  }
  const waiting = units.values();
  for await (const analysis of analyseUnits(deps, units)) {
    const unit = waiting.next().value as (typeof units)[number];
    Object.assign(unit, await budget.keep(analysis));
    await pace(unit.size);
  }

  const launched = units.flatMap((unit) => {
    const launch = unit.definitions.find((definition) => definition.kind === "launch");
    return launch ? [{ unit, launch, package: unit.package, dependencies: unit.dependencies }] : [];
  });
  const using = units.flatMap((unit) => (unit.packages ? [{ unit, kind: unit.kind, packages: unit.packages }] : []));
  const { advice, data } = await adviseOn(deps, launched, using);
  for (const [index, { unit }] of [...launched, ...using].entries()) {
    const { started, detections } = advice[index] as Advice;
    Object.assign(unit, { advisories: data, started, detections: [...unit.detections, ...detections] });
  }

  const memberships = units.flatMap((unit, index) =>
    [...new Set(unit.agents)].map((agent) => ({ agent, unit, index })),
  );
  const groups = uniqueBy(groupBy(memberships, ({ agent }) => agent).values(), (group) =>
    group.map((m) => m.index).join(),
  );
  for (const group of groups) {
    const members = group.map(({ unit }) => unit);
    const { fitting, size } = comparable(members, (unit) => unit.size);
    const compared = budget.mayRead(size) ? fitting : [];
    const analyses = await analyseTogether(
      compared.map(({ subject, definitions }) => ({ name: subject.name, definitions })),
    );
    const found = new Map(compared.map((unit, index) => [unit, analyses[index]]));
    for (const unit of members) addFromNeighbours(unit, await budget.keep(found.get(unit) ?? UNCOMPARED));
    await pace(size);
  }
  return units;
}

/** Analysis with no history: no definition is stored, and no decision applies. */
export async function analyze(deps: Deps, request: AnalyzeRequest): Promise<AnalyzeResult> {
  const units = await analyseSubmitted(deps, submitted(request));
  const findings = await Promise.all(units.map(({ detections, subject }) => findingsOf(detections, subject)));
  return {
    findings: findings.flat(),
    failures: units.flatMap(({ subject, failures }) => failures.map((reason) => ({ ...reason, subject }))),
    manifests: units.map(({ manifest: { fingerprint, items } }) => ({ fingerprint, items })),
  };
}
