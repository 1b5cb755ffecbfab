import { groupBy } from "../../../shared/collections.ts";
import { isByChoice } from "../../../shared/failure.ts";
import type { Installation } from "../../../shared/installation.ts";
import { idOf } from "../../fingerprint/identity.ts";
import type { InstallationRecord } from "../../history/record.ts";
import { insertRows, KEEP_EXISTING } from "../../store/insert.ts";
import { allOf, anyOf, sql } from "../../store/sql.ts";
import { select } from "../../store/store.ts";
import { HOUR } from "../../time.ts";
import { afterPage, type Task } from "../maintenance/task.ts";
import { type NewAlert, raise, STATEMENTS_TO_RAISE } from "./alerts.ts";
import { IS_IN_SERVICE } from "./silent.ts";

const SUBJECTS_A_STEP = 20;

/** Written exactly as in the partial index, which is otherwise not used. */
const IS_UNREAD_SERVER = sql`i.present = 1 AND i.kind = 'server' AND i.status <> 'inspected'`;

type Unread = Installation & { hostname: string; since: string };

/** It must have been tried again after that long. If the whole device has stopped, it is a silent device. */
const isOverdue = ({ failures, lastSeenAt, since }: Unread, hours: number): boolean =>
  !(failures.length > 0 && failures.every(isByChoice)) && Date.parse(lastSeenAt) - Date.parse(since) >= hours * HOUR;

async function alertOf(first: Unread, all: Unread[]): Promise<NewAlert> {
  const { subject, name, device, hostname, since } = first;
  const others = new Set(all.map((unread) => unread.device)).size - 1;
  const where = others === 0 ? `"${hostname}"` : `"${hostname}" and ${others} more`;
  const reason = first.failures.find((failure) => !isByChoice(failure));
  return {
    id: await idOf("unread-server", subject, since),
    kind: "unread-server",
    severity: "medium",
    summary: `The server "${name}" has not been read in full on ${where} since ${since} (${reason?.code ?? first.status}).`,
    next: `A change to it would go unseen. Run a scan on device ${device} to see what it needs.`,
    device: { id: device, hostname },
    subject,
    evidence: reason?.message.slice(0, 500),
  };
}

/** One alert for a subject, and no other until it has been read on every device where it was overdue. */
export const alertUnreadServers: Task = {
  name: "unread-servers",
  restMinutes: 60,
  leastStatements: 5 + STATEMENTS_TO_RAISE,
  async step(deps, { unreadAfterHours }, cursor) {
    if (unreadAfterHours === 0) return { count: 0, hasMore: false };
    const page = await select<{ subject: string }>(
      deps.store,
      sql`SELECT DISTINCT i.subject FROM installations i WHERE ${IS_UNREAD_SERVER} AND i.subject > ${cursor}
        ORDER BY i.subject LIMIT ${SUBJECTS_A_STEP}`,
    );
    const subjects = page.map(({ subject }) => subject);
    const [rows, ongoing] = (await deps.store.batch([
      sql`SELECT i.record, d.hostname FROM installations i JOIN devices d ON d.id = i.device
        WHERE ${IS_UNREAD_SERVER} AND i.subject IN ${anyOf(subjects)} AND ${IS_IN_SERVICE}`,
      sql`SELECT subject FROM unread_subjects WHERE subject IN ${anyOf(subjects)}`,
    ])) as [{ record: string; hostname: string }[], { subject: string }[]];
    const unread = rows.map(({ record, hostname }): Unread => {
      const { installation }: InstallationRecord = JSON.parse(record);
      return { ...installation, hostname, since: installation.lastReadAt ?? installation.firstSeenAt };
    });
    const overdue = groupBy(
      unread
        .filter((each) => isOverdue(each, unreadAfterHours))
        .sort((a, b) => Date.parse(a.since) - Date.parse(b.since)),
      ({ subject }) => subject,
    );
    const begun = [...overdue].filter(([subject]) => !ongoing.some((row) => row.subject === subject));
    const alerts = await Promise.all(begun.flatMap(([, all]) => all.slice(0, 1).map((first) => alertOf(first, all))));

    const last = afterPage(0, subjects, SUBJECTS_A_STEP).cursor;
    const inThisStep = allOf(sql`subject > ${cursor}`, last !== undefined && sql`subject <= ${last}`);
    const count = await raise(deps, alerts, [
      sql`DELETE FROM unread_subjects WHERE ${inThisStep} AND subject NOT IN ${anyOf(overdue.keys())}`,
      ...insertRows(
        "unread_subjects",
        begun.map(([subject]) => ({ subject })),
        KEEP_EXISTING,
      ),
    ]);
    return afterPage(count, subjects, SUBJECTS_A_STEP);
  },
};
