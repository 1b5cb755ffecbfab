import { perObject } from "../../../shared/data/memo.ts";
import { hasPart, KINDS } from "../../../shared/kinds.ts";
import { behindWrappers, commandWords } from "../../../shared/launch/behind-wrappers.ts";
import { type PackageRef, packageRunBy } from "../../../shared/launch/package-ref.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { PLAIN_VALUE, redactionMarker } from "../../../shared/redaction/marker.ts";
import type { Launch } from "../../../shared/wire/definition.ts";
import type { Place } from "../../../shared/wire/snapshot.ts";

const INTERPRETER = /^(node|nodejs|deno|bun|tsx|ts-node|python[\d.]*|py|uv|ruby|php|java|dotnet|go|(ba|z)?sh|pwsh)$/;

/** A query's values and a variable's value are settings, and stored decisions name subjects without them. */
const withoutSettings = (operand: string): string =>
  operand.replace(
    /(?<=(?:^[A-Z_]\w*|[?&][^=&#\s]{1,64})=)(?!\[REDACTED:|\$)[^&#\s"'|;]+/g,
    redactionMarker(PLAIN_VALUE),
  );

export function urlSubject(url: string): string {
  const [address = ""] = url.split(/[?#]/, 1);
  return `url:${address.replace(/^([^/]*\/\/)[^/]*@/, "$1").replace(/\/$/, "")}`;
}

export const packageSubject = ({ ecosystem, name }: PackageRef): string => `${ecosystem}:${withoutSettings(name)}`;

/** `script` is the full path of what it runs, where the collector could tell. */
export function programSubject(program: string, args: string[], script: string | undefined): string {
  if (!INTERPRETER.test(program)) return `command:${script ?? program}`;
  const operands = args.filter((arg) => !arg.startsWith("-") && arg !== "run");
  const named = script ?? operands.find((arg) => /[./\\]/.test(arg)) ?? operands[0] ?? "";
  return `command:${program} ${withoutSettings(named)}`.trimEnd();
}

/** A plugin's script is the same subject in the folder of every version, as a package is. */
export function scriptOf({ origin, plugin }: Pick<Place, "origin" | "plugin">): string | undefined {
  if (origin === undefined || plugin?.version === undefined) return origin;
  const { name, version } = plugin;
  const joint = ["/", "\\", "-"].find((each) => origin.includes(name + each + version));
  return joint === undefined ? origin : origin.replace(name + joint + version, () => `${name}${joint}*`);
}

const fileName = (path: string): string | undefined => path.split(/[\\/]/).at(-1);

function launched(launch: Launch, origin: string | undefined): string | undefined {
  if (launch.url !== undefined) return urlSubject(launch.url);
  if (launch.command === undefined) return undefined;
  const { url, command, around } = behindWrappers(launch);
  if (url !== undefined) return urlSubject(url);
  if (command === undefined) return `command:${origin ?? launch.command}`;
  const fetched = packageRunBy(command);
  if (fetched) return packageSubject(fetched);

  const words = commandWords(command);
  // An older collector names the wrapper's own path.
  const isOwn = around.length === 0 || words.some((word) => fileName(word) === fileName(origin ?? ""));
  const script = isOwn ? origin : undefined;
  // What `uv run` starts is a name inside a project, so the project tells it apart.
  const project = around.findLast(({ name }) => name === "uv");
  if (project) return programSubject("uv", [...commandWords(project).slice(1), ...words], script);
  return programSubject(command.name, command.target ? [command.target.word.text] : words.slice(1), script);
}

/** Most launches run no local script, and many devices share each. */
const launchedAnywhere = perObject((launch: Launch) => launched(launch, undefined));

/** What an installation really runs, named alike on every device: `npm:@acme/notes`, `url:https://…`, `skill:tidy`. */
export function subjectOf(
  place: Pick<Place, "kind" | "name" | "origin" | "plugin">,
  launch: Launch | undefined,
): string {
  const { prefix } = KINDS[place.kind];
  const script = scriptOf(place);
  const subject = hasPart(place.kind, "launch")
    ? ((launch && (script === undefined ? launchedAnywhere(launch) : launched(launch, script))) ??
      `${prefix}:${place.name}`)
    : `${prefix}:${place.name}${place.origin === undefined ? "" : `@${place.origin}`}`;
  return subject.slice(0, LIMITS.nameLength);
}
