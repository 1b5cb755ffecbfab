import { ok, type Result } from "../../shared/failure.ts";
import { readServers, type ServerOptions } from "../collect/servers.ts";
import type { Context } from "../context.ts";
import { discover } from "../discovery/index.ts";
import { redactCollection } from "../redact/collection.ts";
import { revisionsIn } from "../redact/index.ts";
import { buildReport, type Report } from "../report/model.ts";
import type { WorkerClient } from "../send/client.ts";
import { sendCollection } from "../send/send.ts";
import type { Step } from "./plan.ts";

/**
 * Scans the machine, so that the proxies work without the worker and the hooks can tell what is new. Only the servers
 * that `steps` guard are started, each with consent.
 */
export async function fillVerdicts(
  context: Context,
  worker: WorkerClient,
  steps: Step[],
  options: ServerOptions,
): Promise<Result<Report>> {
  const { machine } = context;
  const discovery = await discover(machine, { targets: [], skills: true, allUsers: false });
  const guarded = discovery.servers.filter(({ place, guard }) =>
    steps.some(({ found }) => guard && found?.place.source === place.source && found.place.name === place.name),
  );
  const read = await readServers(context, guarded, options);
  if (!read.ok) return read;
  const others = discovery.servers.filter((found) => !guarded.includes(found)).map((found) => ({ found }));
  const collection = redactCollection(
    { ...discovery, servers: [...read.value, ...others], revise: revisionsIn(context.stateFolder) },
    machine,
  );
  const sent = await sendCollection(worker, collection, context);
  if (!sent.ok) return sent;
  const report = buildReport({ collection, result: sent.value });
  return ok({ ...report, servers: report.servers.slice(0, guarded.length) });
}
