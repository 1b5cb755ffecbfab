import type { RefusedCall } from "../../../shared/refusal.ts";
import type { Deps } from "../../deps.ts";
import { idOf } from "../../fingerprint/identity.ts";
import { type Page, type PageQuery, pageOf } from "../../history/page.ts";
import { allOf, matching, sql } from "../../store/sql.ts";
import { retryingConflicts, select } from "../../store/store.ts";
import { type NewAlert, raise } from "./alerts.ts";

function outcomeOf(reason: string): string {
  if (reason.startsWith("observed-")) return "would have stopped it, but only observes";
  return reason === "injected-text" ? "withheld the answer" : "refused it";
}

/** An agent that is refused tends to try again, so one device's refusals of one tool are one event for a day. */
async function alertOf({
  device,
  at,
  server,
  subject,
  tool,
  fingerprint,
  reason,
  rule,
}: RefusedCall): Promise<NewAlert> {
  return {
    id: await idOf("refused-call", device.id, server, tool, fingerprint, reason, at.slice(0, 10)),
    kind: "refused-call",
    severity: "high",
    summary: `An agent on "${device.hostname}" called the tool "${tool}" of the server "${server}", and the proxy ${outcomeOf(reason)} (${reason}).`,
    next: `See what the device has open: defwatch diff --device ${device.id}`,
    device,
    subject,
    item: tool,
    fingerprint,
    rule,
  };
}

/** Records a refused call as made on `device`. A retry adds nothing. */
export const recordRefusal = (deps: Deps, device: string, reported: RefusedCall): Promise<void> =>
  retryingConflicts(async () => {
    const call = { ...reported, device: { ...reported.device, id: device } };
    const known = await select(deps.store, sql`SELECT 1 FROM refusals WHERE device = ${device} AND id = ${call.id}`);
    if (known.length > 0) return;
    const record = sql`INSERT INTO refusals (device, id, received_at, body)
      VALUES (${device}, ${call.id}, ${deps.now().toISOString()}, ${JSON.stringify(call)})`;
    await raise(deps, [await alertOf(call)], [record]);
  });

type RefusalRow = { device: string; id: string; received_at: string; body: string };

/** Newest first. */
export async function listRefusals(deps: Deps, query: PageQuery & { device?: string }): Promise<Page<RefusedCall>> {
  const [time, device = "", id = ""] = query.cursor?.split("/") ?? [];
  const rows = await select<RefusalRow>(
    deps.store,
    sql`SELECT * FROM refusals WHERE ${allOf(
      time !== undefined && sql`(received_at, device, id) < (${time}, ${device}, ${id})`,
      matching("device", query.device),
    )} ORDER BY received_at DESC, device DESC, id DESC LIMIT ${query.limit + 1}`,
  );
  return pageOf(
    rows,
    query,
    (row) => `${row.received_at}/${row.device}/${row.id}`,
    ({ body }) => JSON.parse(body),
  );
}
