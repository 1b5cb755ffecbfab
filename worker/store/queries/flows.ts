import type { Detection } from "../../../shared/wire/finding.ts";
import { sql } from "../sql.ts";
import { type Db, select } from "../store.ts";
import { isSuppressed } from "./state.ts";

export type Flow = NonNullable<Detection["flow"]>;

/** `name` is what the server is called in the flow. */
export type FlowOnDevice = { flow: Flow; name: string; device: string; hostname: string };

export const FLOW_RULE = "toxic-flow";

const SAMPLE = 100;

/**
 * The widest flow in which a server takes part, among a sample of its devices. A flow's finding is filed under
 * one of its servers only, so this looks at all the findings of the devices that have this one.
 */
export async function flowThrough(db: Db, subject: string): Promise<FlowOnDevice | undefined> {
  const rows = await select<Omit<FlowOnDevice, "flow"> & { body: string }>(
    db.store,
    sql`SELECT f.body, own.name, own.device, (SELECT hostname FROM devices WHERE id = own.device) AS hostname
      FROM installations own JOIN installations i ON i.device = own.device JOIN listed_findings f ON f.list = i.finding_list
      WHERE own.subject = ${subject} AND own.kind = 'server' AND own.present = 1 AND f.rule = ${FLOW_RULE}
        AND NOT ${isSuppressed(db.now())} LIMIT ${SAMPLE}`,
  );
  const flows = rows.flatMap(({ body, ...where }) => {
    const { flow }: Detection = JSON.parse(body);
    const tools = Object.values(flow ?? {}).flat();
    return flow && tools.some(({ server }) => server === where.name) ? [{ flow, ...where, size: tools.length }] : [];
  });
  return flows.sort((a, b) => b.size - a.size)[0];
}
