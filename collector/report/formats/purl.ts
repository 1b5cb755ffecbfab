import type { Ecosystem, PackageRef } from "../../../shared/launch/package-ref.ts";

/** What a registry can hold. Anything else, such as a git URL or a placeholder, has no package URL. */
const NAMES: Record<Ecosystem, RegExp> = {
  npm: /^(@[\w.~-]+\/)?[\w.~-]+$/,
  pypi: /^[\w.-]+$/,
  oci: /^[\w.:/-]+$/,
};

/** A range or a tag would make a scanner look up a version that does not exist. */
const EXACT: Record<Ecosystem, RegExp> = {
  npm: /^\d+\.\d+\.\d+([-+][\w.+-]+)?$/,
  pypi: /^\d[\w.!+-]*$/,
  oci: /^sha\d+:[0-9a-f]+$/,
};

export const exactVersion = ({ ecosystem, version = "" }: PackageRef): string | undefined =>
  EXACT[ecosystem].test(version) ? version : undefined;

/** With the defaults that container runtimes apply to a short name. */
function repositoryUrl(image: string): string {
  if (!image.includes("/")) return `docker.io/library/${image}`;
  return /^(localhost|[^/]*[.:][^/]*)$/.test(image.slice(0, image.indexOf("/"))) ? image : `docker.io/${image}`;
}

export function purlOf(ref: PackageRef): string | undefined {
  const { ecosystem, name, version } = ref;
  if (!NAMES[ecosystem].test(name)) return undefined;
  const exact = exactVersion(ref);
  const at = exact === undefined ? "" : `@${encodeURIComponent(exact)}`;
  if (ecosystem !== "oci") return `pkg:${ecosystem}/${name.split("/").map(encodeURIComponent).join("/")}${at}`;
  const tag = version !== undefined && exact === undefined ? `&tag=${encodeURIComponent(version.toWellFormed())}` : "";
  const last = encodeURIComponent(name.slice(name.lastIndexOf("/") + 1).toLowerCase());
  return `pkg:oci/${last}${at}?repository_url=${encodeURIComponent(repositoryUrl(name))}${tag}`;
}
