// What a package's own files say is to be installed with it.

import { groupBy } from "../../../shared/data/collections.ts";
import { fieldOf, objectAt } from "../../../shared/data/json-fields.ts";
import { canonicalName, packageKey } from "../../../shared/packages/name.ts";
import { packagesOfText } from "../../../shared/packages/named.ts";
import { exactVersion, inRange } from "../../../shared/packages/versions.ts";
import type { Dependency } from "../../../shared/wire/package.ts";
import type { Entry } from "../../discovery/containers/budget.ts";
import { parseToml } from "../../discovery/formats/toml.ts";
import type { Machine } from "../../machine/machine.ts";
import { decodeText, jsonOrNothing } from "../../machine/text.ts";
import { linesInEggInfo, linesInMetadata, pythonRequirements } from "../../registry/python-requirements.ts";
import { NOT_FROM_REGISTRY, npmRequirement, npmRequirements, type Requirement } from "../../registry/requirements.ts";

/** `fixed` are the packages that it bundles or locks, whose versions no registry chooses. */
export type Declared = { requirements: Requirement[]; fixed: Dependency[] };

const textOf = (entry: Entry | undefined): string | undefined =>
  entry && "bytes" in entry ? decodeText(entry.bytes) : undefined;

const textAt = (entries: Entry[], pattern: RegExp): string | undefined =>
  textOf(entries.findLast(({ path }) => pattern.test(path)));

export const manifestIn = (entries: Entry[]): unknown => jsonOrNothing(textAt(entries, /^package\.json$/) ?? "");

function tomlOrNothing(text: string): unknown {
  const parsed = parseToml(text);
  return parsed.ok ? parsed.value.value : undefined;
}

/** A file that does not parse lists nothing here, though an installer may make sense of it. */
const unparsedAmong = (entries: Entry[], ecosystem: Dependency["ecosystem"], names: string[]): Requirement[] =>
  entries.flatMap((entry) => {
    const parse = entry.path.endsWith(".json") ? jsonOrNothing : tomlOrNothing;
    const text = names.includes(entry.path) ? textOf(entry) : undefined;
    const isUnparsed = text !== undefined && parse(text) === undefined;
    return isUnparsed ? { ecosystem, name: entry.path, obstacle: "does not parse, so what it lists is unknown" } : [];
  });

const listAt = (value: unknown, ...path: string[]): unknown[] => [fieldOf(value, ...path) ?? []].flat();
const linesAt = (value: unknown, ...path: string[]): string[] => listAt(value, ...path).map(String);

function fixedAs(ecosystem: Dependency["ecosystem"], name: unknown, written: unknown): Dependency[] {
  const version = exactVersion(ecosystem, String(written));
  return typeof name === "string" && version ? [{ ecosystem, name: canonicalName(ecosystem, name), version }] : [];
}

const INSTALLED_FOLDER = /(?:^|\/)node_modules\/((?:@[^/]+\/)?[^/]+)$/;

/** Since version 2 a lockfile lists folders. Before that it was a tree. */
function lockedByNpm(lock: unknown): Dependency[] {
  const listed = Object.entries(objectAt(lock, "packages")).flatMap(([folder, entry]) => {
    const name = INSTALLED_FOLDER.exec(folder)?.[1];
    return fixedAs("npm", name && (fieldOf(entry, "name") ?? name), fieldOf(entry, "version"));
  });
  const parents = listed.length > 0 ? [] : [lock];
  for (const parent of parents) {
    for (const [written, entry] of Object.entries(objectAt(parent, "dependencies"))) {
      const { name, range } = npmRequirement(written, fieldOf(entry, "version"));
      listed.push(...fixedAs("npm", name, range));
      parents.push(entry);
    }
  }
  return listed;
}

const bundledIn = (entries: Entry[]): Dependency[] =>
  entries.flatMap((entry) => {
    const name = /\/package\.json$/.test(entry.path) && INSTALLED_FOLDER.exec(entry.path.replace(/\/[^/]+$/, ""))?.[1];
    return name ? fixedAs("npm", name, fieldOf(jsonOrNothing(textOf(entry) ?? ""), "version")) : [];
  });

/** Such as `npx NAME` in `postinstall`. */
const fetchedByScripts = (manifest: unknown): Requirement[] =>
  ["preinstall", "install", "postinstall"]
    .flatMap((script) => packagesOfText(String(fieldOf(manifest, "scripts", script) ?? "")))
    .flatMap(({ ecosystem, name, version }) => (ecosystem === "npm" ? npmRequirement(name, version) : []))
    .map((requirement) => ({ ...requirement, isOptional: true }));

function ofNpm(entries: Entry[], isSource: boolean, listed: Requirement[]): Declared {
  const manifest = manifestIn(entries);
  const [shrinkwrap, lock] = [/^npm-shrinkwrap\.json$/, /^package-lock\.json$/].map((pattern) =>
    jsonOrNothing(textAt(entries, pattern) ?? ""),
  );
  const binding = [...bundledIn(entries), ...lockedByNpm(shrinkwrap)];
  const byName = groupBy(binding, packageKey);
  const isMet = ({ range, obstacle, ...named }: Requirement): boolean =>
    !obstacle && (byName.get(packageKey(named)) ?? []).some(({ version }) => inRange("npm", version, range) === "yes");
  return {
    requirements: [
      ...[...listed, ...npmRequirements(manifest), ...fetchedByScripts(manifest)].filter((one) => !isMet(one)),
      ...unparsedAmong(entries, "npm", ["npm-shrinkwrap.json", ...(isSource ? ["package-lock.json"] : [])]),
    ],
    // `npm ci` in a clone goes by its lockfile, and `npx` of the same repository does not, so both count.
    fixed: [...binding, ...(isSource ? lockedByNpm(lock) : [])],
  };
}

/** Of pip's options, only those that bring other packages or another index matter. */
const linesInRequirementsFile = (text: string): string[] =>
  text
    .replace(/\\\r?\n/g, " ")
    .split("\n")
    .map((line) => line.replace(/(?:^|\s)#.*|\s--hash.*/s, "").trim())
    .filter(
      (line) => line !== "" && !/^(?:-e )?\.$|^--(?!requirement|editable|(?:extra-)?index-url|find-links)/.test(line),
    );

/** Undefined if it has dependencies that only its build can tell. */
export function pythonLinesIn(entries: Entry[]): string[] | undefined {
  const ofWheel = textAt(entries, /^[^/]+\.dist-info\/METADATA$/);
  const metadata = textAt(entries, /^PKG-INFO$/) ?? ofWheel;
  const toml = tomlOrNothing(textAt(entries, /^pyproject\.toml$/) ?? "");
  const optional = objectAt(toml, "project", "optional-dependencies");
  const lines = [
    linesInMetadata(metadata ?? ""),
    metadata === ofWheel ? [] : linesInMetadata(ofWheel ?? ""),
    linesInEggInfo(textAt(entries, /^(?:[^/]+\/)?[^/]+\.egg-info\/requires\.txt$/) ?? ""),
    linesAt(toml, "project", "dependencies"),
    Object.keys(optional).flatMap((extra) =>
      linesAt(optional, extra).map((line) =>
        line.replace(/(?:;(.*))?$/s, (_, marker = "") => `; extra == "${extra}"${marker && ` and (${marker})`}`),
      ),
    ),
    metadata === undefined ? linesInRequirementsFile(textAt(entries, /^requirements\.txt$/) ?? "") : [],
  ].flat();
  const isComputed =
    [/^setup\.py$/, /^setup\.cfg$/].some((file) =>
      /install_requires(?!\W{1,6}\[\s*\])/.test(textAt(entries, file) ?? ""),
    ) ||
    linesAt(toml, "project", "dynamic").includes("dependencies") ||
    Object.keys(objectAt(toml, "tool", "poetry", "dependencies")).some((name) => name !== "python");
  // A source distribution's metadata was written by its build, and since version 2.2 it must list them.
  const isBuilt = ofWheel !== undefined || /^Metadata-Version: *2\.[2-9]/im.test(metadata ?? "");
  const hasOnlyExtras = lines.every((line) => /;.*\bextra *==/.test(line));
  return hasOnlyExtras && isComputed && !isBuilt ? undefined : lines;
}

export const KNOWN_TO_BUILD = "has dependencies that only running its build would tell";

function ofPython(entries: Entry[], isSource: boolean, extras: string[], machine: Machine): Declared {
  const [toml, ...locks] = [/^pyproject\.toml$/, /^uv\.lock$/, /^poetry\.lock$/].map((pattern) =>
    tomlOrNothing(textAt(entries, pattern) ?? ""),
  );
  const fixed = (isSource ? locks : [])
    .flatMap((lock) => listAt(lock, "package"))
    .filter((each) => !["editable", "virtual"].some((kind) => fieldOf(each, "source", kind)))
    .flatMap((each) => fixedAs("pypi", fieldOf(each, "name"), fieldOf(each, "version")));
  const lines = pythonLinesIn(entries);
  const sources = Object.keys(isSource ? objectAt(toml, "tool", "uv", "sources") : {});
  const elsewhere = new Set(sources.map((name) => canonicalName("pypi", name)));
  const own = ["", ...extras]
    .flatMap((extra) => pythonRequirements(lines ?? [], extra, machine))
    .map((each) => (elsewhere.has(each.name) ? { ...each, obstacle: NOT_FROM_REGISTRY } : each));
  const ofBuild = pythonRequirements(linesAt(toml, "build-system", "requires"), "", machine);
  const unknown: Requirement[] = [{ ecosystem: "pypi", name: "The package", obstacle: KNOWN_TO_BUILD }];
  return {
    fixed,
    requirements: [
      ...own,
      ...ofBuild.map((each) => ({ ...each, isApart: true })),
      ...(lines || fixed.length > 0 ? [] : unknown),
      ...unparsedAmong(entries, "pypi", ["pyproject.toml", ...(isSource ? ["uv.lock", "poetry.lock"] : [])]),
    ],
  };
}

type Package = { entries: Entry[]; isSource?: boolean | undefined };

/** `listed` is what the registry says that it needs. A package of one ecosystem is installed by that one's rules alone. */
export function declaredBy(
  { entries, isSource = false }: Package,
  {
    ecosystem,
    extras = [],
    listed = [],
  }: { ecosystem?: string; extras?: string[]; listed?: Requirement[] | undefined },
  machine: Machine,
): Declared {
  const parts = [
    ecosystem === "pypi" ? { requirements: [], fixed: bundledIn(entries) } : ofNpm(entries, isSource, listed),
    ...(ecosystem === "npm" ? [] : [ofPython(entries, isSource, extras, machine)]),
  ];
  return { requirements: parts.flatMap((part) => part.requirements), fixed: parts.flatMap((part) => part.fixed) };
}
