import { advisoryTables } from "./advisories.ts";
import { findingListTables } from "./finding-lists.ts";
import { logTables } from "./log.ts";
import { packageTables } from "./packages.ts";
import { profileTables } from "./profiles.ts";
import { repeatsSchema } from "./repeats.ts";

/** From format 4. It is not released yet, so a change of the schema is appended here. */
export const format5: string[] = [
  // How far the removal of secrets that an older redactor let through has come. The NOT NULL of `turn` is the guard.
  "CREATE TABLE clean_up (slot BIGINT PRIMARY KEY, turn BIGINT NOT NULL, step TEXT NOT NULL, last_key TEXT NOT NULL)",
  `INSERT INTO clean_up (slot, turn, step, last_key) SELECT 1, 0, CASE
    WHEN EXISTS (SELECT 1 FROM imports WHERE is_finished = 0) THEN 'importing'
    WHEN EXISTS (SELECT 1 FROM counters WHERE value > 0) OR EXISTS (SELECT 1 FROM analyses)
      OR EXISTS (SELECT 1 FROM manifests) OR EXISTS (SELECT 1 FROM devices) THEN 'manifests'
    ELSE 'done' END, '[]'`,
  // Fingerprints, ids and subjects that the clean-up has replaced. It is empty once that has ended.
  "CREATE TABLE renames (was TEXT NOT NULL, becomes TEXT NOT NULL, details TEXT NOT NULL, PRIMARY KEY (was, becomes))",
  // Manifests that arrived with secrets in them, and what those were called.
  "CREATE TABLE exposed_manifests (manifest TEXT PRIMARY KEY, body TEXT NOT NULL)",
  // Numbers for the values that the worker itself withheld, under hashes that are keyed with the sender's token.
  `CREATE TABLE withheld_values (place TEXT NOT NULL, revision BIGINT NOT NULL, value TEXT NOT NULL UNIQUE,
    PRIMARY KEY (place, revision))`,
  // One approval may name several reviews that lead to the same fingerprint, so `review` joins the key.
  `CREATE TABLE targets_5 (
    decision TEXT NOT NULL, subject TEXT NOT NULL, fingerprint TEXT NOT NULL, rule TEXT NOT NULL,
    item_kind TEXT NOT NULL, item TEXT NOT NULL, review TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (decision, subject, fingerprint, rule, review))`,
  "INSERT INTO targets_5 SELECT decision, subject, fingerprint, rule, item_kind, item, review FROM decision_targets",
  "DROP TABLE decision_targets",
  "ALTER TABLE targets_5 RENAME TO decision_targets",
  "CREATE INDEX decision_targets_by_subject ON decision_targets (subject, fingerprint)",
  // Every search counts the devices that were not read in full.
  "CREATE INDEX unread_installations ON installations (device) WHERE present = 1 AND status <> 'inspected'",
  ...packageTables,
  ...repeatsSchema,
  ...findingListTables,
  ...advisoryTables,
  ...profileTables,
  ...logTables,
];
