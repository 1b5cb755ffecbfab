import type { Launch } from "../../../shared/definition.ts";
import { sha256 } from "../../../shared/digest.ts";
import { hasPart } from "../../../shared/kinds.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { PLAIN_VALUE, redactionMarker } from "../../../shared/marker.ts";
import type { Place, Snapshot } from "../../../shared/snapshot.ts";
import { subjectPackage, subjectWords } from "../../../shared/subject-command.ts";

/** 128 bits of a hash, for things that are named by what they are. */
export const idOf = async (...parts: unknown[]): Promise<string> => (await sha256(JSON.stringify(parts))).slice(0, 32);

/** The agent is left out: the file decides it, and installing a second agent that reads the file changes nothing. */
export const installationId = (device: string, place: Place): Promise<string> =>
  idOf(device, place.kind, place.user, place.source, place.project ?? "", place.name);

/** Short, because a device's row holds one for every location that was ever looked at. */
export const sourceId = async (user: string, path: string): Promise<string> => (await idOf(user, path)).slice(0, 16);

/** The device of a machine that names itself. It lies below its token's own, so no token can write another's history. */
export const machineDevice = async (owner: string | undefined, client: string, name: string): Promise<string> =>
  `${owner?.slice(0, 90) ?? "shared"}.${client}.${(await idOf(owner ?? "", name)).slice(0, 16)}`;

/** `owner` is the device that the uploader's token speaks for. An admin's speaks for any. */
export const deviceOf = async ({ device }: Snapshot, owner?: string): Promise<string> =>
  device.machineId === undefined ? (owner ?? device.id) : machineDevice(owner, "machine", device.machineId);

const INTERPRETER = /^(node|nodejs|deno|bun|tsx|ts-node|python[\d.]*|py|uv|ruby|php|java|dotnet|go|(ba|z)?sh|pwsh)$/;

/** A query's values and a variable's value are settings, and stored decisions name subjects without them. */
const withoutSettings = (operand: string): string =>
  operand.replace(
    /(?<=(?:^[A-Z_]\w*|[?&][^=&#\s]{1,64})=)(?!\[REDACTED:|\$)[^&#\s"'|;]+/g,
    redactionMarker(PLAIN_VALUE),
  );

function launched(launch: Launch, origin: string | undefined): string | undefined {
  if (launch.url !== undefined) {
    const [address = ""] = launch.url.split(/[?#]/, 1);
    return `url:${address.replace(/^([^/]*\/\/)[^/]*@/, "$1").replace(/\/$/, "")}`;
  }
  if (launch.command === undefined) return undefined;
  const fetched = subjectPackage(launch);
  if (fetched) return `${fetched.ecosystem}:${withoutSettings(fetched.name)}`;
  const [program = "", ...args] = subjectWords(launch);
  if (!INTERPRETER.test(program)) return `command:${origin ?? (program === "" ? launch.command : program)}`;
  const operands = args.filter((arg) => !arg.startsWith("-") && arg !== "run");
  const script = origin ?? operands.find((arg) => /[./\\]/.test(arg)) ?? operands[0] ?? "";
  return `command:${program} ${withoutSettings(script)}`.trimEnd();
}

/** A plugin's script is the same subject in the folder of every version, as a package is. */
function scriptOf({ origin, plugin }: Pick<Place, "origin" | "plugin">): string | undefined {
  if (origin === undefined || plugin?.version === undefined) return origin;
  const { name, version } = plugin;
  const joint = ["/", "\\", "-"].find((each) => origin.includes(name + each + version));
  return joint === undefined ? origin : origin.replace(name + joint + version, () => `${name}${joint}*`);
}

/** What an installation runs, named alike on every device: `npm:@acme/notes`, `url:https://…`, `skill:tidy`. */
export function subjectOf(
  place: Pick<Place, "kind" | "name" | "origin" | "plugin">,
  launch: Launch | undefined,
): string {
  const subject = hasPart(place.kind, "launch")
    ? ((launch && launched(launch, scriptOf(place))) ?? `listing:${place.name}`)
    : `${place.kind}:${place.name}${place.origin === undefined ? "" : `@${place.origin}`}`;
  return subject.slice(0, LIMITS.nameLength);
}
