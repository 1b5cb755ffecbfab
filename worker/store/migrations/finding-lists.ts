/**
 * Part of format 5: most devices that have a server have the same findings on it, so each list of them is stored once.
 * The table `findings` is left to hold those of format 4 until `upgrade/findings.ts` has moved them.
 */
export const findingListTables: string[] = [
  // `list` is a hash of the subject and all the findings. `unused_since` is when retention found that nothing had it.
  `CREATE TABLE listed_findings (
    list TEXT NOT NULL, id TEXT NOT NULL, subject TEXT NOT NULL, fingerprint TEXT NOT NULL, rule TEXT NOT NULL,
    severity TEXT NOT NULL, body TEXT NOT NULL, unused_since TEXT, PRIMARY KEY (list, id))`,
  "CREATE INDEX listed_findings_by_subject ON listed_findings (subject)",
  "DROP INDEX findings_by_device",
  "DROP INDEX findings_by_subject",
  "DROP INDEX findings_by_severity",
  // Copies of what the record's `findings` holds.
  "ALTER TABLE installations ADD COLUMN finding_list TEXT",
  "ALTER TABLE installations ADD COLUMN findings_since TEXT",
  "ALTER TABLE installations ADD COLUMN earlier_findings TEXT",
  "DROP INDEX installations_by_subject",
  "CREATE INDEX installations_by_subject ON installations (subject, finding_list)",
];
