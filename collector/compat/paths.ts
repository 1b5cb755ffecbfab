// Agent Scan has one result for each agent of each user, or for each target.

import { dirname, resolve } from "node:path";
import { CLIENTS } from "../../shared/compat/clients.ts";
import type { Component } from "../../shared/compat/results.ts";
import { concernsOf } from "../../shared/compat/risks.ts";
import { groupsOf } from "../../shared/data/collections.ts";
import { KINDS, perFamily } from "../../shared/kinds.ts";
import { homeHider } from "../../shared/redaction/home.ts";
import type { Collection, Observation } from "../../shared/wire/snapshot.ts";
import type { Machine } from "../machine/machine.ts";
import { redactText } from "../redact/index.ts";
import type { Report, ReportedFailure } from "../report/model.ts";

export type Listed = Component & { failures: ReportedFailure[] };
export type PathResult = { client: string; path: string; components: Listed[]; failures: ReportedFailure[] };

type Heading = Pick<PathResult, "client" | "path">;

const isWithin = (path: string, folder: string): boolean =>
  path === folder || path.startsWith(`${folder}/`) || path.startsWith(`${folder}\\`);

const namedTargets = (targets: string[], { home, cwd }: Machine): { typed: string; full: string }[] =>
  targets.map((typed) => ({ typed, full: homeHider(home)(resolve(cwd, typed)) }));

function headingFinder(targets: string[], machine: Machine): (source: string, place?: Observation) => Heading {
  const named = namedTargets(targets, machine);
  return (source, place) => {
    const known = CLIENTS.get(place?.agent ?? "");
    const folder = place?.path ?? source;
    const { typed, full } = named.find((one) => isWithin(folder, one.full) || one.full === `${folder}/SKILL.md`) ?? {};
    if (typed !== undefined) {
      const isOneSkill = place?.kind === "skill" && full !== undefined && isWithin(full, folder);
      return {
        client: known?.client ?? typed,
        path: !isOneSkill ? typed : full === folder ? dirname(typed) : dirname(dirname(typed)),
      };
    }
    if (targets.length > 0) return { client: source, path: source };
    if (place === undefined) {
      const owner = [...CLIENTS.values()].find((one) => one.folder !== undefined && isWithin(source, one.folder));
      return { client: owner?.client ?? source, path: owner?.folder ?? source };
    }
    const path = known?.folder ?? dirname(source);
    // Another user's home is also written as `~`, and their results must not replace ours.
    return {
      client: known?.client ?? place.agent,
      path: place.user === machine.user ? path : path.replace(/^~/, `~${place.user}`),
    };
  };
}

function componentsOf(report: Report, { observations }: Collection): Listed[] {
  const entries = perFamily((family) => report[family].values());
  return observations.map((observation) => {
    const { kind, name, source, line } = observation;
    const id = entries[KINDS[kind].plural].next().value?.installation;
    const its = <T extends { installation?: string }>(all: T[]): T[] =>
      all.filter(({ installation }) => installation === id);
    const failures = report.failures.filter(
      (reason) =>
        reason.subject.kind === kind &&
        reason.subject.name === name &&
        (reason.source === undefined || (reason.source === source && reason.line === line)),
    );
    return { observation, concerns: concernsOf(observation, its(report.findings), its(report.blocked)), failures };
  });
}

export function pathResultsOf(
  report: Report,
  collection: Collection,
  targets: string[],
  machine: Machine,
): PathResult[] {
  const headingOf = headingFinder(targets, machine);
  const ofKind = (kind: string): ReportedFailure[] => report.failures.filter(({ subject }) => subject.kind === kind);
  const parts: (Heading & { component?: Listed; failure?: ReportedFailure })[] = [
    ...componentsOf(report, collection).map((component) => ({
      ...headingOf(component.observation.source, component.observation),
      component,
    })),
    ...ofKind("source").map((failure) => ({ ...headingOf(failure.subject.name), failure })),
  ];
  // A script looks its target up by path, so a file with no servers needs a result too.
  const emptySources = new Set(collection.sources.map(({ path }) => path));
  for (const { source } of collection.observations) emptySources.delete(source);
  for (const { typed, full } of namedTargets(targets, machine)) {
    if (emptySources.has(full)) parts.push({ client: typed, path: typed });
  }
  // What stopped the whole run belongs to every result, and must show even if there is none.
  if (parts.length === 0 && ofKind("scan").length > 0)
    parts.push({ client: "defwatch", path: redactText(machine.cwd, machine) });
  return groupsOf(parts, ({ path }) => path).map((group) => ({
    client: group[0].client,
    path: group[0].path,
    components: group.flatMap(({ component }) => component ?? []),
    failures: [...ofKind("scan"), ...group.flatMap(({ failure }) => failure ?? [])],
  }));
}
