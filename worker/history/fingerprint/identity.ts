import { sha256 } from "../../../shared/data/digest.ts";
import type { Place, Snapshot } from "../../../shared/wire/snapshot.ts";

/** 128 bits of a hash, for things that are named by what they are. */
export const idOf = async (...parts: unknown[]): Promise<string> => (await sha256(JSON.stringify(parts))).slice(0, 32);

/** The agent is left out: the file decides it, and installing a second agent that reads the file changes nothing. */
export const installationId = (device: string, place: Place): Promise<string> =>
  idOf(device, place.kind, place.user, place.source, place.project ?? "", place.name);

/** Short, because a device's row holds one for every location that was ever looked at. */
export const sourceId = async (user: string, path: string, ofComponents = false): Promise<string> =>
  (await idOf(user, path, ...(ofComponents ? ["components"] : []))).slice(0, 16);

/** The device of a machine that names itself. It lies below its token's own, so no token can write another's history. */
export const machineDevice = async (owner: string | undefined, client: string, name: string): Promise<string> =>
  `${owner?.slice(0, 90) ?? "shared"}.${client}.${(await idOf(owner ?? "", name)).slice(0, 16)}`;

/** `owner` is the device that the uploader's token speaks for. An admin's speaks for any. */
export const deviceOf = async ({ device }: Snapshot, owner?: string): Promise<string> =>
  device.machineId === undefined ? (owner ?? device.id) : machineDevice(owner, "machine", device.machineId);
