export type Table = {
  name: string;
  /** Its primary key. */
  key: string[];
  /** The columns that can be long, by which a page is kept small. */
  long?: string[];
};

/** Every other column of a key holds text. */
export const NUMBERED_KEYS = ["slot", "seq", "counter", "ordinal", "alert", "revision", "position"];

/** Where format 4 keeps findings. Only its archives have this table, and it is empty once a store is upgraded. */
export const OWN_FINDINGS: Table = { name: "findings", key: ["installation", "id"], long: ["body"] };

/** The one table that holds secrets which can be used as they are. */
export const TABLE_OF_SECRETS = "webhooks";

/**
 * Every table that holds history, in the order of an export. A worker may go on recording meanwhile, so a table comes
 * before those that its rows cite, and the current state before the changes that led to it: whatever happens during an
 * export is then recorded again after a restore, rather than lost.
 */
export const TABLES: Table[] = [
  { name: "snapshots", key: ["device", "epoch", "counter"] },
  { name: "installations", key: ["id"], long: ["record"] },
  { name: "listed_findings", key: ["list", "id"], long: ["body"] },
  { name: "changes", key: ["seq"], long: ["sighting"] },
  { name: "versions", key: ["seq"], long: ["source"] },
  { name: "package_spans", key: ["installation", "position"] },
  { name: "epochs", key: ["device", "epoch"] },
  { name: "devices", key: ["id"], long: ["sources", "failures"] },
  { name: "reviews", key: ["id"], long: ["body"] },
  { name: "effects", key: ["id"], long: ["body"] },
  { name: "decisions", key: ["seq"], long: ["reason"] },
  { name: "decision_targets", key: ["decision", "subject", "fingerprint", "rule", "review"] },
  { name: "sent_manifests", key: ["device", "manifest"] },
  { name: "exposed_manifests", key: ["manifest"], long: ["body"] },
  { name: "withheld_values", key: ["place", "revision"] },
  { name: "manifests", key: ["fingerprint"] },
  { name: "manifest_items", key: ["manifest", "ordinal"] },
  { name: "definitions", key: ["fingerprint"], long: ["body"] },
  { name: "dependencies", key: ["list", "ecosystem", "name", "version"] },
  { name: "code_texts", key: ["code", "ordinal"], long: ["body"] },
  { name: "analyses", key: ["digest", "input"], long: ["output"] },
  { name: "fetched_packages", key: ["manifest", "ecosystem", "name", "version"] },
  { name: "analysers", key: ["digest"] },
  { name: "advisory_feeds", key: ["ecosystem"] },
  { name: "advisories", key: ["package", "id"], long: ["body"] },
  { name: "advisory_replays", key: ["package"] },
  { name: "refusals", key: ["device", "id"], long: ["body"] },
  { name: "unread_subjects", key: ["subject"] },
  { name: "webhooks", key: ["id"] },
  { name: "deliveries", key: ["webhook", "alert"] },
  { name: "alerts", key: ["seq"], long: ["body"] },
  { name: "audit", key: ["seq"], long: ["details"] },
  { name: "policy", key: ["name"] },
  { name: "profiles", key: ["subject"], long: ["body"] },
  { name: "retired_devices", key: ["device"] },
  // Late, so that no device can report to a store that is half restored.
  { name: "enrolment_keys", key: ["id"] },
  { name: "tokens", key: ["id"] },
  // After every record that they vouch for, and in the order in which sealing moves an entry through them.
  { name: "log_pending", key: ["ordinal", "mac"], long: ["body"] },
  { name: "log_head", key: ["slot"] },
  { name: "log_entries", key: ["seq"], long: ["leaf"] },
  // Last, so that they are past every exported number, and so that an import can tell by them that a store is unused.
  { name: "counters", key: ["name"] },
];
