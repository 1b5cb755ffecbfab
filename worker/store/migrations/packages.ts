/** Part of format 5: which device ran which package, with which dependencies, from when to when. */
export const packageTables: string[] = [
  // `until_at` is NULL while it still does, and `version` where none is known. `position` is that of the first snapshot.
  // `fingerprint` is what a change of code calls it, and `code` is the last stored text that was read of the entry.
  `CREATE TABLE package_spans (
    installation TEXT NOT NULL, position BIGINT NOT NULL, device TEXT NOT NULL, subject TEXT NOT NULL,
    ecosystem TEXT NOT NULL, name TEXT NOT NULL, version TEXT, integrity TEXT, resolved_from TEXT NOT NULL,
    dependency_list TEXT, code TEXT, fingerprint TEXT, since_at TEXT NOT NULL, until_at TEXT, PRIMARY KEY (installation, position))`,
  "CREATE INDEX package_spans_by_package ON package_spans (ecosystem, name, version)",
  "CREATE INDEX package_spans_by_subject ON package_spans (subject)",
  "CREATE INDEX package_spans_by_fingerprint ON package_spans (fingerprint)",
  "CREATE INDEX package_spans_by_list ON package_spans (dependency_list)",
  // Stored once by the hash of the list, for every device that has it.
  `CREATE TABLE dependencies (
    list TEXT NOT NULL, ecosystem TEXT NOT NULL, name TEXT NOT NULL, version TEXT NOT NULL,
    PRIMARY KEY (list, ecosystem, name, version))`,
  "CREATE INDEX dependencies_by_package ON dependencies (ecosystem, name, version)",
  // What the commands in a skill or a component fetch, stored once for every device that has those files.
  `CREATE TABLE fetched_packages (
    manifest TEXT NOT NULL, ecosystem TEXT NOT NULL, name TEXT NOT NULL, version TEXT NOT NULL, use TEXT NOT NULL,
    definition TEXT NOT NULL, PRIMARY KEY (manifest, ecosystem, name, version))`,
  "CREATE INDEX fetched_packages_by_package ON fetched_packages (ecosystem, name)",
  "CREATE INDEX installed_files ON installations (fingerprint) WHERE present = 1 AND kind <> 'server'",
  // A package's code, redacted: JSON, under its hash and in parts that fit a row.
  `CREATE TABLE code_texts (
    code TEXT NOT NULL, ordinal BIGINT NOT NULL, stored_at TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (code, ordinal))`,
];
