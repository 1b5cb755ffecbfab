import type { Launch } from "../wire/definition.ts";
import { type Command, parseLaunch } from "./parse.ts";
import type { Ecosystem } from "./programs.ts";

export type { Ecosystem };

/** `version` is as written: an exact version, a range, a tag or a digest. A git or URL source is its own `name`. */
export type PackageRef = { ecosystem: Ecosystem; name: string; version?: string };

const SPECIFIER: Record<Ecosystem, RegExp> = {
  npm: /^(@?[^@:]+)(?:@(.+))?$/,
  pypi: /^([\w.-]+)(?:\[[^\]]*\])?(?:(?:==|@)(.+)|([<>~!]=?.+))?$/,
  oci: /^((?:[^/@]+\/)*[^:/@]+)(?::([^@]+)|(?::[^@]+)?@(.+))?$/,
};

export function parseSpecifier(ecosystem: Ecosystem, specifier: string): PackageRef | undefined {
  if (/^([.~/\\]|[a-z]:[\\/])/i.test(specifier)) return undefined;
  const [, name = specifier, exact, other] = SPECIFIER[ecosystem].exec(specifier) ?? [];
  const version = exact ?? other;
  // PyPI treats case and runs of punctuation as the same name.
  const canonical = ecosystem === "pypi" && !name.includes(":") ? name.toLowerCase().replace(/[-_.]+/g, "-") : name;
  return { ecosystem, name: canonical, ...(version === undefined ? {} : { version }) };
}

/** A version such as `npm:other`, `owner/repository` or a URL names another package. An image's digest does not. */
export const namesAnotherSource = ({ version = "" }: PackageRef): boolean => /^(?!sha\d+:).*[:/]/.test(version);

/** The package that a runner such as `npx`, `uvx` or `docker run` would fetch and start. */
export function packageRunBy({ target }: Command): PackageRef | undefined {
  if (target === undefined || target.kind === "file" || target.kind === "code" || target.word.text === "")
    return undefined;
  return parseSpecifier(target.kind, target.word.text);
}

/** The package that is the server, behind whatever shells and wrappers. */
export function packageOf(launch: Launch): PackageRef | undefined {
  const { server } = parseLaunch(launch);
  return server && packageRunBy(server);
}
