import { perObject, remembering } from "../../../shared/data/memo.ts";
import { matchesPattern } from "../../../shared/text/wildcard.ts";
import type { Agent, ComponentLocation, Paths, Template } from "../agent.ts";

function alternativesOf(template: Template): Template[] {
  const [group, choices = ""] = /\{([^{}]*)\}/.exec(template) ?? [];
  return group === undefined
    ? [template]
    : choices.split(",").flatMap((choice) => alternativesOf(template.replace(group, choice)));
}

type Split = { head: string; parts: string[] };

/** Each alternative of a template, as where it starts and the names that follow. */
export const split = remembering((template): Split[] =>
  alternativesOf(template).map((each) => {
    const [head = "", ...parts] = each.split("/");
    return { head, parts };
  }),
);

function templatesIn(paths: Paths): Template[] {
  if (typeof paths === "string") return [paths];
  if ("on" in paths) return Object.values(paths.on).flatMap(templatesIn);
  if ("file" in paths) return [paths.file];
  return "database" in paths ? [paths.database] : paths.flatMap(templatesIn);
}

export type Layout = Pick<Agent, "configs" | "skills" | "plugins"> & { components?: readonly ComponentLocation[] };
type NameTest = (lowerCaseNames: Set<string>) => boolean;

/** The lower-case names, at the top of a project or plugin, with which its locations start. Some hold `*`. */
export function topsOf({ configs, skills = [], plugins = [], components = [] }: Layout): string[] {
  const tops = new Set<string>();
  for (const { path, scope } of [...configs, ...skills, ...plugins, ...components]) {
    for (const template of scope === "project" || scope === "plugin" ? templatesIn(path) : []) {
      for (const { head, parts } of split(template)) {
        if (head === "<project>" || head === "<plugin>") tops.add(parts[0]?.toLowerCase() ?? "*");
      }
    }
  }
  return [...tops];
}

const nameTestFor = perObject((layout: Layout): NameTest => {
  const tops = topsOf(layout);
  const plain = tops.filter((top) => !top.includes("*"));
  const patterns = tops.filter((top) => top.includes("*"));
  return (names) =>
    plain.some((top) => names.has(top)) ||
    patterns.some((pattern) => [...names].some((name) => matchesPattern(name, pattern)));
});

/** Rules a project or plugin out by the names at its top, which saves trying each path of `layout`. */
export const mayHold = (layout: Layout, lowerCaseNames: Set<string> | undefined): boolean =>
  lowerCaseNames === undefined || nameTestFor(layout)(lowerCaseNames);
