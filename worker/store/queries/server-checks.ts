// What the scheduled checks ask about the fleet's servers.

import { insertRows, KEEP_EXISTING } from "../insert.ts";
import { allOf, anyOf, type Sql, sql } from "../sql.ts";
import { column, type Store } from "../store.ts";
import { IS_IN_SERVICE } from "./devices.ts";
import { type RecordOnHost, recordsOnHosts } from "./installations.ts";

const IS_READ_SERVER = sql`i.present = 1 AND i.kind = 'server' AND i.status = 'inspected'`;
/** Written exactly as in the partial index, which is otherwise not used. */
const IS_UNREAD_SERVER = sql`i.present = 1 AND i.kind = 'server' AND i.status <> 'inspected'`;

/** Servers that three or more devices have, in more than one version. */
export const disputedSubjects = (store: Store, after: string, limit: number): Promise<string[]> =>
  column(
    store,
    sql`SELECT i.subject FROM installations i WHERE i.subject > ${after} AND ${IS_READ_SERVER}
      GROUP BY i.subject HAVING COUNT(DISTINCT i.fingerprint) > 1 AND COUNT(DISTINCT i.device) > 2
      ORDER BY i.subject LIMIT ${limit}`,
  );

export const readInstallationsOf = (store: Store, subject: string): Promise<RecordOnHost[]> =>
  recordsOnHosts(store, sql`i.subject = ${subject} AND ${IS_READ_SERVER}`);

export const unreadSubjects = (store: Store, after: string, limit: number): Promise<string[]> =>
  column(
    store,
    sql`SELECT DISTINCT i.subject FROM installations i WHERE ${IS_UNREAD_SERVER} AND i.subject > ${after} ORDER BY i.subject LIMIT ${limit}`,
  );

export const unreadInstallationsOf = (store: Store, subjects: string[]): Promise<RecordOnHost[]> =>
  recordsOnHosts(store, sql`${IS_UNREAD_SERVER} AND i.subject IN ${anyOf(subjects)} AND ${IS_IN_SERVICE}`);

export const alertedAsUnread = (store: Store, subjects: string[]): Promise<string[]> =>
  column(store, sql`SELECT subject FROM unread_subjects WHERE subject IN ${anyOf(subjects)}`);

/** Of the subjects after `after`, and up to `last` if there is one, only `overdue` stay alerted. */
export const unreadSubjectWrites = (after: string, last: string | undefined, overdue: string[]): Sql[] => [
  sql`DELETE FROM unread_subjects
    WHERE ${allOf(sql`subject > ${after}`, last !== undefined && sql`subject <= ${last}`)} AND subject NOT IN ${anyOf(overdue)}`,
  ...insertRows(
    "unread_subjects",
    overdue.map((subject) => ({ subject })),
    KEEP_EXISTING,
  ),
];
