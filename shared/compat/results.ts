// What Agent Scan's two lines say about one server or skill: issues and labels in v0.5, scored risks in v0.6.
import { groupBy } from "../data/collections.ts";
import { isObject } from "../data/json.ts";
import { severityRank } from "../severity.ts";
import { visible } from "../text/visible.ts";
import { type Definition, itemName } from "../wire/definition.ts";
import type { Observation } from "../wire/snapshot.ts";
import { type Concern, SCORES } from "./risks.ts";

export type Component = { observation: Observation; concerns: Concern[] };

const fileType = (path: string): "instruction" | "script" | "asset" =>
  /\.md$/i.test(path) ? "instruction" : /\.(py|js|ts|sh)$/i.test(path) ? "script" : "asset";

/** In the order in which Agent Scan counts entities. */
const ENTITY_KINDS = ["prompt", "resource", "resourceTemplate", "tool"] as const;
export type EntityKind = (typeof ENTITY_KINDS)[number];

/** v0.5 presents a skill as a server, with its files as these. */
const KIND_OF_FILE = { instruction: "prompt", asset: "resource", script: "tool" } as const;

type Entity = { kind: EntityKind; definition: Definition; index: number };

export function entitiesOf({ definitions }: Observation): Entity[] {
  const isManifest = (definition: Definition): boolean =>
    definition.kind === "file" && /^skill\.md$/i.test(definition.body.path);
  const all = definitions
    .map((definition, index) => {
      const kind = definition.kind === "file" ? KIND_OF_FILE[fileType(definition.body.path)] : definition.kind;
      return { kind, definition, index };
    })
    .sort((a, b) => Number(isManifest(b.definition)) - Number(isManifest(a.definition)));
  return ENTITY_KINDS.flatMap((kind) => all.filter((entity) => entity.kind === kind).map((one) => ({ ...one, kind })));
}

function entityFinder(observation: Observation): (concern: Concern) => number[] {
  const positions = new Map(entitiesOf(observation).map(({ index }, position) => [index, position]));
  return ({ definitions }) => definitions.flatMap((index) => positions.get(index) ?? []);
}

// Agent Scan prints messages to a terminal as they are.
const printable = (concern: Concern): string => visible(concern.message);

/** `server` is the component's position in its result. */
export function issuesOf({ observation, concerns }: Component, server: number): object[] {
  const entitiesIn = entityFinder(observation);
  return concerns.map((concern) => ({
    code: concern.code,
    message: printable(concern),
    reference: [server, entitiesIn(concern)[0] ?? null],
    extra_data: {
      severity: concern.severity,
      reason: printable(concern),
      ...(concern.code === "W001" && { words: [visible(concern.evidence)] }),
    },
  }));
}

export function labelsOf({ observation, concerns }: Component): object[] {
  const risks = new Set(concerns.flatMap(({ risk, definitions }) => definitions.map((index) => `${risk} ${index}`)));
  return entitiesOf(observation).map(({ index }) => ({
    is_public_sink: 0,
    destructive: Number(risks.has(`destructive_capabilities ${index}`)),
    untrusted_content: Number(risks.has(`untrusted_content ${index}`)),
    private_data: Number(risks.has(`private_data ${index}`)),
  }));
}

const MESSAGES_SHOWN = 5;

function riskIndexes(concerns: Concern[], detailsOf: (alike: Concern[], risk: string) => object): object {
  const worstFirst = concerns.toSorted((a, b) => severityRank(b.severity) - severityRank(a.severity));
  return Object.fromEntries(
    [...groupBy(worstFirst, ({ risk }) => risk)].flatMap(([risk, alike]) => {
      if (risk === undefined) return [];
      const score = Math.max(...alike.map(({ severity }) => SCORES[severity]));
      const evidence = alike.slice(0, MESSAGES_SHOWN).map(printable).join("\n");
      return [[risk, { score, evidence, ...detailsOf(alike, risk) }]];
    }),
  );
}

const entityName = (definition: Definition): string =>
  isObject(definition.body) && "name" in definition.body && typeof definition.body.name === "string"
    ? definition.body.name
    : itemName(definition);

export function serverRisks({ observation, concerns }: Component): object {
  const entitiesIn = entityFinder(observation);
  return {
    name: observation.name,
    entities: entitiesOf(observation).map(({ kind, definition }) => ({
      name: entityName(definition),
      type: kind === "resourceTemplate" ? "resource_template" : kind,
    })),
    risk_indexes: riskIndexes(concerns, (alike) => ({
      affected_tools: [...new Set(alike.flatMap(entitiesIn))].sort((a, b) => a - b),
    })),
  };
}

const URL_LISTS: Record<string, string> = {
  suspicious_download_url: "malicious_urls",
  unverifiable_dependencies: "unverifiable_urls",
};

export function skillRisks({ observation, concerns }: Component): object {
  const paths = observation.definitions.map(itemName);
  return {
    name: observation.name,
    files: paths.map((name) => ({ name, type: fileType(name) })),
    risk_indexes: riskIndexes(concerns, (alike, risk) => {
      const urls = alike.flatMap(({ evidence }) => evidence.match(/https?:\/\/[^\s"'`<>()|]+/g) ?? []);
      const list = URL_LISTS[risk];
      return {
        locations: alike.flatMap(({ definitions, line }) =>
          definitions.map((at) => ({ start: { path: paths[at], line } })),
        ),
        ...(list !== undefined && { [list]: [...new Set(urls)].map((url) => visible(url)) }),
      };
    }),
  };
}
