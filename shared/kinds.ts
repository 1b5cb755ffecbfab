// Every kind of thing that an agent obeys is one row here. History, review, reports and pages ask the row.

import * as z from "zod";

type Kind = {
  /** Its list in a JSON report, its count on a device, and its page in the dashboard. */
  plural: string;
  /** What it is called where nothing else says what it is. */
  title: string;
  /** What makes two installations the same subject, for the dashboard to say. */
  knownBy: string;
  /** The definitions that it is made of. With `launch` it is started or contacted, and with `file` it is read from disk. */
  parts: readonly DefinitionKind[];
  /** Whether those that one agent loads are checked against each other. */
  hasNeighbours: boolean;
  /** Its type in a CycloneDX document. */
  component: "application" | "data";
};

export const KINDS = {
  server: {
    plural: "servers",
    title: "MCP server",
    knownBy: "the package, URL or command that it runs",
    parts: ["tool", "prompt", "resource", "resourceTemplate", "promptResult", "instructions", "launch"],
    hasNeighbours: true,
    component: "application",
  },
  skill: {
    plural: "skills",
    title: "skill",
    knownBy: "its name and origin",
    parts: ["file"],
    hasNeighbours: false,
    component: "data",
  },
} as const satisfies Record<string, Kind>;

export type SubjectKind = keyof typeof KINDS;
export const SUBJECT_KINDS = Object.keys(KINDS) as SubjectKind[];
export const SubjectKind = z.enum(SUBJECT_KINDS);

/** A value for each kind, under its plural. */
export type PerKind<T> = Record<(typeof KINDS)[SubjectKind]["plural"], T>;

export const perKind = <T>(of: (kind: SubjectKind) => T): PerKind<T> =>
  Object.fromEntries(SUBJECT_KINDS.map((kind) => [KINDS[kind].plural, of(kind)])) as PerKind<T>;

/** A change's `itemKind` is one of these when a whole server or skill came or went. */
export const isSubjectKind = (kind: string | undefined): kind is SubjectKind => Object.hasOwn(KINDS, kind ?? "");

export const hasPart = (kind: SubjectKind, part: DefinitionKind): boolean => (KINDS[kind] as Kind).parts.includes(part);

export const DefinitionKind = z.enum([
  "tool",
  "prompt",
  "resource",
  "resourceTemplate",
  "promptResult",
  "instructions",
  "launch",
  "file",
]);
export type DefinitionKind = z.infer<typeof DefinitionKind>;

/** These vary on honest servers, so they make a change only with a finding. */
export const VARYING_KINDS: readonly DefinitionKind[] = ["resource", "promptResult"];
