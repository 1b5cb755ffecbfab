import { hasEveryCapability } from "../../shared/capabilities.ts";
import { isObject, type JsonObject } from "../../shared/data/json.ts";
import { fieldOf } from "../../shared/data/json-fields.ts";
import { type Failure, fail, failure, ok, type Result } from "../../shared/failure.ts";
import { within } from "../machine/within.ts";
import { describeError, META, type RpcError } from "./jsonrpc.ts";
import { excerpt } from "./limits.ts";
import type { Peer } from "./peer.ts";
import type { ClientIdentity, Listing } from "./types.ts";

/** Revisions that begin with `initialize`, newest first. Early SDKs called the first public one 2024-10-07. */
const CLASSIC_REVISIONS = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05", "2024-10-07"] as const;
export const MODERN_REVISION = "2026-07-28";
export const SKILLS_EXTENSION = "io.modelcontextprotocol/skills";
const SERVER_INFO_LENGTH = 200;

export type Handshake = {
  protocolVersion: string;
  serverInfo: Listing["serverInfo"];
  capabilities: JsonObject;
  /** Text, unless the server is malformed. */
  instructions: unknown;
  /** What every request must carry in `_meta`, in a revision without sessions. */
  envelope?: JsonObject;
};

/** Why a server did not take up a revision, and which ones it named instead. */
type Refusal = { offered: string[]; error?: RpcError };
type Attempt = Result<Handshake | Refusal>;

const isAgreed = (outcome: Handshake | Refusal): outcome is Handshake => "protocolVersion" in outcome;
const textsIn = (value: unknown): string[] => [value].flat().filter((each) => typeof each === "string");
const refusalOf = (error: RpcError): Refusal => ({ offered: textsIn(fieldOf(error.data, "supported")), error });

export function handshakeOf(result: unknown, protocolVersion: string): Handshake {
  const info = fieldOf(result, "serverInfo") ?? fieldOf(result, "_meta", META.serverInfo);
  const text = (key: string): string => excerpt(textsIn(fieldOf(info, key))[0] ?? "", SERVER_INFO_LENGTH);
  const capabilities = fieldOf(result, "capabilities");
  return {
    protocolVersion,
    serverInfo: isObject(info) ? { name: text("name"), version: text("version") } : undefined,
    capabilities: isObject(capabilities) ? capabilities : {},
    instructions: fieldOf(result, "instructions"),
  };
}

async function initialize(peer: Peer, client: ClientIdentity, protocolVersion: string): Promise<Attempt> {
  const { name, version, capabilities } = client;
  const reply = await peer.request("initialize", { protocolVersion, capabilities, clientInfo: { name, version } });
  if (!reply.ok) return reply;
  const { result, error } = reply.value;
  if (error) return ok(refusalOf(error));

  const offered = textsIn(fieldOf(result, "protocolVersion"));
  const agreed = CLASSIC_REVISIONS.find((revision) => offered.includes(revision));
  if (agreed === undefined) return ok({ offered });
  // Some servers refuse this notification and work regardless. If this one does not, its first list says why.
  await peer.notify("notifications/initialized");
  return ok(handshakeOf(result, agreed));
}

/** `mustBeNamed` is for a server that is known to speak an older revision, and may answer any method with something. */
async function discover(
  peer: Peer,
  { name, version, capabilities }: ClientIdentity,
  mustBeNamed = false,
): Promise<Attempt> {
  // Some servers keep their skills from a client that does not ask for them.
  const skills = hasEveryCapability(Object.keys(capabilities)) && { extensions: { [SKILLS_EXTENSION]: {} } };
  const envelope = {
    [META.protocolVersion]: MODERN_REVISION,
    [META.clientInfo]: { name, version },
    [META.clientCapabilities]: { ...skills, ...capabilities },
  };
  const reply = await peer.request("server/discover", { _meta: envelope });
  if (!reply.ok) return reply;
  const { result, error } = reply.value;
  if (error) return ok(refusalOf(error));
  const offered = textsIn(fieldOf(result, "supportedVersions"));
  const isDeclined = (mustBeNamed || offered.length > 0) && !offered.includes(MODERN_REVISION);
  return ok(isDeclined ? { offered } : { ...handshakeOf(result, MODERN_REVISION), envelope });
}

function explain({ offered, error }: Refusal): Failure {
  if (offered.length === 0) {
    return failure(
      "listing-failed",
      `The server refused the handshake: ${error ? describeError(error) : "its answer names no protocol revision"}.`,
      "Check that this entry is an MCP server, and that it works in its agent.",
    );
  }
  return failure(
    "protocol-unsupported",
    `No protocol revision was agreed. The server offers ${excerpt([...new Set(offered)].join(", "))}; defwatch speaks 2024-11-05 to ${MODERN_REVISION}.`,
    "Update defwatch, or scan a saved tools/list result instead.",
  );
}

/** Tries `initialize`, as most agents do, then the newest revision on the same connection, to start the server once. */
export async function shakeHands(peer: Peer, client: ClientIdentity): Promise<Result<Handshake>> {
  const [newest, ...older] = CLASSIC_REVISIONS;
  const first = await initialize(peer, client, newest);
  if (!first.ok) return first;
  if (isAgreed(first.value)) return ok(first.value);

  const { offered, error } = first.value;
  // A server that accepted `initialize` is of the classic kind, and might leave an unknown method unanswered.
  if (!error && !offered.includes(MODERN_REVISION)) return fail(explain(first.value));
  const named = older.find((revision) => offered.includes(revision));
  const second = await (named ? initialize(peer, client, named) : discover(peer, client));
  if (!second.ok) return offered.includes(named ?? MODERN_REVISION) ? second : fail(explain(first.value));
  if (isAgreed(second.value)) return ok(second.value);
  return fail(explain({ offered: [...offered, ...second.value.offered], error }));
}

/** Asks for the newest revision alone. */
export async function shakeHandsAnew(peer: Peer, client: ClientIdentity, withinMs: number): Promise<Result<Handshake>> {
  const attempt = (await within(withinMs, discover(peer, client, true))) ?? ok({ offered: [] });
  if (!attempt.ok) return attempt;
  return isAgreed(attempt.value) ? ok(attempt.value) : fail(explain(attempt.value));
}
