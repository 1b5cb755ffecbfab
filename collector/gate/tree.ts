// Reads a repository so that the result is the same wherever it is checked out, and whoever reads it.
import { dirname, sep } from "node:path";
import { type Failure, ok, type Result } from "../../shared/failure.ts";
import { isComponent } from "../../shared/kinds.ts";
import { homeHider } from "../../shared/redaction/home.ts";
import { redactJson } from "../../shared/redaction/json.ts";
import type { Reviser } from "../../shared/redaction/revisions.ts";
import type { Definition } from "../../shared/wire/definition.ts";
import type { Collection, Observation } from "../../shared/wire/snapshot.ts";
import { type CollectOptions, outcomesOf } from "../collect/collect.ts";
import type { Context } from "../context.ts";
import { discover } from "../discovery/index.ts";
import type { Discovery } from "../discovery/types.ts";
import { isWithin, relativeTo } from "../machine/disk.ts";
import { redactCollection } from "../redact/collection.ts";
import { type Accepted, withAcceptedFiles } from "./accepted.ts";

export type Tree = {
  /** What paths are made relative to. */
  root: string;
  /** Absolute paths that are no part of the repository. */
  leftOut: string[];
  accepted: Accepted;
  revise: Reviser;
};

/** `ignored` names the configs and skills that were left out. */
export type TreeCollection = { collection: Collection; ignored: string[] };

function withoutLeftOut(found: Discovery, { root, leftOut }: Tree): Discovery & { ignored: string[] } {
  const paths = new Set(leftOut);
  const isOut = (path: string): boolean =>
    path !== root && isWithin(path, root) && (paths.has(path) || isOut(dirname(path)));
  const ignored = new Set<string>();
  const keeps = (path: string): boolean => !(isOut(path) && ignored.add(relativeTo(root, path)));
  const skills = found.skills.flatMap((skill) => {
    const folder = skill.place.path ?? skill.place.source;
    if (isComponent(skill.place.kind)) return keeps(folder) ? [skill] : [];
    const isKept = (path: string): boolean => !isOut([folder, ...path.split("/").filter(Boolean)].join(sep));
    const files = skill.files.filter(({ path, within }) => isKept(within ?? path));
    const failures = skill.failures.filter(({ file }) => file === undefined || isKept(file));
    if (files.length > 0 || skill.files.length === 0) return [{ ...skill, files, failures }];
    ignored.add(relativeTo(root, folder));
    return [];
  });
  const servers = found.servers.filter(({ place }) => keeps(place.source));
  const failures = found.failures.filter(({ source }) => keeps(source));
  return { sources: [], roots: [], servers, skills, failures, ignored: [...ignored] };
}

function madePortable({ observations, failures }: Collection, root: string, home: string): Collection {
  const hideHome = homeHider(home);
  const text = (value: string): string => hideHome(dirname(root) === root ? value : value.replaceAll(root, "."));
  const path = (value: string): string => (isWithin(value, root) ? relativeTo(root, value) : hideHome(value));
  const reason = <T extends Failure>(one: T): T => ({ ...one, message: text(one.message), next: text(one.next) });
  // What the repository's own files say is left as written: only its author's machine would turn a path into `~`.
  const definition = (one: Definition): Definition =>
    one.kind === "launch" || one.kind === "file" ? one : ({ ...one, body: redactJson(one.body, text) } as Definition);
  const observation = (one: Observation): Observation => ({
    ...one,
    source: path(one.source),
    project: one.project && path(one.project),
    // A component is known by its project's folder, and the top one is named anew by each clone.
    origin: isComponent(one.kind) && one.source === root ? undefined : one.origin && path(one.origin),
    path: one.path && path(one.path),
    // A repository that is itself a skill would be named after the folder that it was cloned into.
    ...(one.path === root && !isWithin(one.source, root) && { name: ".", source: "." }),
    failures: one.failures.map(reason),
    definitions: one.definitions.map(definition),
  });
  return {
    sources: [],
    failures: failures.map((one) => ({ ...reason(one), source: path(one.source) })),
    observations: observations.map(observation),
  };
}

/** `options.targets` are absolute paths in the tree. The reading is redacted, and its paths are relative to the root. */
export async function readTree(context: Context, tree: Tree, options: CollectOptions): Promise<Result<TreeCollection>> {
  const machine = { ...context.machine, cwd: tree.root };
  const discovered = await discover(machine, {
    targets: options.targets,
    skills: options.skills,

    allUsers: false,
  });
  const { ignored, ...found } = withoutLeftOut(discovered, tree);
  const outcomes = await outcomesOf(context, found.servers, options);
  if (!outcomes.ok) return outcomes;
  const servers = outcomes.value.map((outcome) => ({ ...outcome, found: { ...outcome.found, home: "" } }));
  const skills = found.skills.map((skill) => ({ ...withAcceptedFiles(skill, tree.accepted), home: "" }));
  const redacted = redactCollection({ ...found, servers, skills, revise: tree.revise }, { ...machine, home: "" });
  return ok({ collection: madePortable(redacted, tree.root, machine.home), ignored });
}
