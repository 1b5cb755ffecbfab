import { fail, failure, ok, type Result } from "../../../../shared/failure.ts";
import { type Device, DevicePage } from "../../../../shared/wire/inventory.ts";
import type { WorkerClient } from "../../../send/client.ts";
import { readPages } from "../../../send/queries.ts";
import { someOf } from "../../../terminal/words.ts";

export const DEVICES = {
  path: "/v1/devices",
  page: DevicePage,
  entriesOf: (page: DevicePage): Device[] => page.devices,
};

/** The id of the device with this id or hostname. A device chooses its own hostname, so an id always wins. */
export async function deviceNamed(client: WorkerClient, name: string): Promise<Result<string>> {
  const byId = await client.get(DEVICES.path, DevicePage, { device: name, all: "true" });
  if (!byId.ok) return byId;
  if (byId.value.devices.length > 0) return ok(name);
  const all = await readPages(client, DEVICES, { limit: "1000", all: "true" });
  if (!all.ok) return all;
  const named = all.value.filter(({ hostname }) => hostname.toLowerCase() === name.toLowerCase());
  // A machine that had to enrol twice leaves a device of the same name, which never reports.
  const reported = named.filter(({ hasReported }) => hasReported);
  const ids = (reported.length > 0 ? reported : named).map(({ id }) => id);
  if (ids.length <= 1) return ok(ids[0] ?? name);
  return fail(failure("usage", `${ids.length} devices are called ${name}.`, `Give one's id: ${someOf(ids, 5)}`));
}
