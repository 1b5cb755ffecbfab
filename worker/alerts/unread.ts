import { groupBy } from "../../shared/data/collections.ts";
import { isByChoice } from "../../shared/failure.ts";
import type { Installation } from "../../shared/wire/installation.ts";
import { idOf } from "../history/fingerprint/identity.ts";
import { type NewAlert, raise, STATEMENTS_TO_RAISE } from "../store/queries/alerts.ts";
import {
  alertedAsUnread,
  unreadInstallationsOf,
  unreadSubjects,
  unreadSubjectWrites,
} from "../store/queries/server-checks.ts";
import { afterPage, type Task } from "../task.ts";
import { HOUR } from "../time.ts";

const SUBJECTS_A_STEP = 20;

type Unread = Installation & { hostname: string; since: string };

/** Whether a scan still failed to read it `hours` later. A device that stops scanning gets its own alert. */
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
    const subjects = await unreadSubjects(deps.store, cursor, SUBJECTS_A_STEP);
    const ongoing = await alertedAsUnread(deps.store, subjects);
    const unread = (await unreadInstallationsOf(deps.store, subjects)).map(
      ({ record: { installation }, hostname }): Unread => ({
        ...installation,
        hostname,
        since: installation.lastReadAt ?? installation.firstSeenAt,
      }),
    );
    const overdue = groupBy(
      unread
        .filter((each) => isOverdue(each, unreadAfterHours))
        .sort((a, b) => Date.parse(a.since) - Date.parse(b.since)),
      ({ subject }) => subject,
    );
    const begun = [...overdue].filter(([subject]) => !ongoing.includes(subject));
    const alerts = await Promise.all(begun.flatMap(([, all]) => all.slice(0, 1).map((first) => alertOf(first, all))));

    const last = afterPage(0, subjects, SUBJECTS_A_STEP).cursor;
    const count = await raise(deps, alerts, unreadSubjectWrites(cursor, last, [...overdue.keys()]));
    return afterPage(count, subjects, SUBJECTS_A_STEP);
  },
};
