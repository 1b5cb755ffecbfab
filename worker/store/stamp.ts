// The stamp changes with every write that might alter the answer to an unchanged rescan, anywhere in the fleet. An
// answer is confirmed only under the stamp that it was worked out under.
import { type Sql, sql } from "./sql.ts";
import type { Store } from "./store.ts";

/** A write to any other table changes the stamp. So a table that is missing here costs speed, and never a stale answer. */
const TABLES_THAT_KEEP_THE_STAMP = new Set(
  [
    // One device's rows. Whoever writes them also ends that device's run of repeats.
    "devices epochs snapshots installations changes versions sent_manifests withheld_values package_spans",
    // Stored under a hash of what they hold.
    "definitions manifests manifest_items reviews effects listed_findings analyses dependencies code_texts",
    "fetched_packages",
    // An admin's load changes the stamp itself. So does the hourly update, through advisory_replays, when it concerns a
    // package that any device has had. Otherwise only the age that a report gives falls behind, by a day at most.
    "advisories advisory_feeds",
    // No answer is made from these.
    "counters audit alerts deliveries webhooks refusals unread_subjects tokens enrolment_keys sessions tasks analysers",
    "log_pending log_head log_entries",
  ].flatMap((names) => names.split(" ")),
);

const WRITTEN_TABLES = /\b(?:INTO|(?<!DO )UPDATE|DELETE FROM)\s+(\w+)/gi;

export function changesStamp(statement: Sql): boolean {
  const text = statement({ dialect: "sqlite", bind: () => "?" });
  if (text.startsWith("SELECT")) return false;
  return Array.from(text.matchAll(WRITTEN_TABLES)).some(([, table = ""]) => !TABLES_THAT_KEEP_THE_STAMP.has(table));
}

export const STAMP: Sql = sql`(SELECT value FROM stamp WHERE slot = 1)`;

/** The stamp is random, because a restored database would count up to a number that it has had before. */
export const stamping = (store: Store): Store => ({
  ...store,
  async batch(statements, isRoutine) {
    if (!statements.some(changesStamp)) return store.batch(statements, isRoutine);
    return (await store.batch([...statements, newStamp()])).slice(0, -1);
  },
});

/** For a write to a table that keeps the stamp, which must show in every answer all the same. */
export const newStamp = (): Sql => sql`UPDATE stamp SET value = ${crypto.randomUUID()} WHERE slot = 1`;
