import { fail, failure, ok, type Result } from "../../../shared/failure.ts";
import type { Launch } from "../../../shared/wire/definition.ts";

type Addressed = { name: string; launch: Launch };

const invalid = (what: string, example: string): Result<never> =>
  fail(failure("target-unsupported", `The target does not name ${what}.`, `Write it as in ${example}.`));

function remote(transport: "http" | "sse", url: string): Result<Addressed> {
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url))
    return invalid("an http or https URL", "https://example.com/mcp");
  return ok({ name: new URL(url).host, launch: { transport, url } });
}

/** A name that starts with a dash would be taken for an option of the launcher. */
const isName = (text: string): boolean => /^[^-\s]\S*$/.test(text);

function fromRegistry(specifier: string, command: string, flags: string[]): Result<Addressed> {
  const [, name = "", version = "latest"] = /^(@?[^@=]+)(?:(?:@|==)(.+))?$/.exec(specifier) ?? [];
  if (!isName(name) || !isName(version)) return invalid("a package", "npm:NAME or pypi:NAME@VERSION");
  return ok({ name, launch: { transport: "stdio", command, args: [...flags, `${name}@${version}`] } });
}

const reserved = (prefix: string) => (): Result<never> =>
  fail(
    failure(
      "target-unsupported",
      `${prefix}: targets are not supported.`,
      "Put the server in a config file, and scan that.",
    ),
  );

const PREFIXES = new Map<string, (rest: string, whole: string) => Result<Addressed>>([
  ["http", (_rest, whole) => remote("http", whole)],
  ["https", (_rest, whole) => remote("http", whole)],
  [
    "streamable-http",
    (rest) => remote("http", /^https?:\/\//i.test(rest) ? rest : `http://${rest.replace(/^\/\//, "")}`),
  ],
  [
    "streamable-https",
    (rest) => remote("http", /^https:\/\//i.test(rest) ? rest : `https://${rest.replace(/^\/\//, "")}`),
  ],
  ["sse", (rest) => remote("sse", rest)],
  ["npm", (rest) => fromRegistry(rest, "npx", ["-y"])],
  ["pypi", (rest) => fromRegistry(rest, "uvx", [])],
  [
    "oci",
    (image) =>
      isName(image)
        ? ok({ name: image, launch: { transport: "stdio", command: "docker", args: ["run", "-i", "--rm", image] } })
        : invalid("an image", "oci:ghcr.io/owner/image"),
  ],
  ["nuget", reserved("nuget")],
  ["mcpb", reserved("mcpb")],
]);

/** The server that a URL or a prefixed target stands for. Undefined for a path. */
export function addressedServer(target: string): Result<Addressed> | undefined {
  const [, prefix = "", rest = ""] = /^([a-z-]+):(.*)$/is.exec(target) ?? [];
  return PREFIXES.get(prefix.toLowerCase())?.(rest, target);
}
