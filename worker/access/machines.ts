// Machines that share a token each become a device, under a name that they choose, so their number is limited.
import { fail, failure, ok, type Result } from "../../shared/failure.ts";
import type { Deps } from "../deps.ts";
import { countOtherMachines } from "../store/queries/devices.ts";

export const DEFAULT_DEVICES_PER_TOKEN = 1_000;

/** Refuses a new `device` once the token of `owner` has as many as it may. Those that it has go on reporting. */
export async function checkDeviceLimit(deps: Deps, owner: string | undefined, device: string): Promise<Result<void>> {
  const limit = deps.devicesPerToken;
  if (owner === undefined || owner === device || limit === 0) return ok(undefined);
  // A retired machine that reports again takes a place like a new one.
  if ((await countOtherMachines(deps.store, owner, device)) < limit) return ok(undefined);
  return fail(
    failure(
      "forbidden",
      `This token has reached its limit of ${limit} machines, and this one is new, so nothing was recorded.`,
      "Ask an admin to retire machines that are gone (defwatch admin retire DEVICE), to give this one another token, or to raise the worker's DEFWATCH_DEVICES_PER_TOKEN.",
    ),
  );
}
