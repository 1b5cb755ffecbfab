/** Creates the first released format. */
export const format4: string[] = [
  "CREATE TABLE counters (name TEXT PRIMARY KEY, value BIGINT NOT NULL)",
  "INSERT INTO counters (name, value) VALUES ('changes', 0), ('versions', 0), ('decisions', 0), ('audit', 0), ('alerts', 0)",

  // Content, stored once by fingerprint.
  `CREATE TABLE definitions (
    fingerprint TEXT PRIMARY KEY, kind TEXT NOT NULL, name TEXT NOT NULL, first_seen_at TEXT NOT NULL,
    body TEXT NOT NULL)`,
  "CREATE TABLE manifests (fingerprint TEXT PRIMARY KEY, kind TEXT NOT NULL, first_seen_at TEXT NOT NULL)",
  `CREATE TABLE manifest_items (
    manifest TEXT NOT NULL, ordinal BIGINT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL,
    fingerprint TEXT NOT NULL, PRIMARY KEY (manifest, ordinal))`,
  "CREATE INDEX manifest_items_by_fingerprint ON manifest_items (fingerprint)",
  "CREATE TABLE analyses (digest TEXT NOT NULL, input TEXT NOT NULL, output TEXT NOT NULL, PRIMARY KEY (digest, input))",

  // The current state. Whoever writes a device's rows moves its `head`, whose NOT NULL is the guard.
  `CREATE TABLE devices (
    id TEXT PRIMARY KEY, head BIGINT NOT NULL, hostname TEXT NOT NULL, platform TEXT NOT NULL,
    collector_version TEXT NOT NULL, first_seen_at TEXT NOT NULL, last_seen_at TEXT NOT NULL,
    failures TEXT NOT NULL, sources TEXT NOT NULL)`,
  `CREATE TABLE epochs (
    device TEXT NOT NULL, epoch TEXT NOT NULL, ordinal BIGINT NOT NULL, latest_counter BIGINT NOT NULL,
    forgotten_through BIGINT NOT NULL DEFAULT -1, PRIMARY KEY (device, epoch))`,
  `CREATE TABLE installations (
    id TEXT PRIMARY KEY, device TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL, subject TEXT NOT NULL,
    fingerprint TEXT NOT NULL, status TEXT NOT NULL, present BIGINT NOT NULL, first_seen_at TEXT NOT NULL,
    last_seen_at TEXT NOT NULL, record TEXT NOT NULL)`,
  "CREATE INDEX installations_by_device ON installations (device)",
  "CREATE INDEX installations_by_name ON installations (name)",
  "CREATE INDEX installations_by_subject ON installations (subject)",
  `CREATE TABLE findings (
    installation TEXT NOT NULL, id TEXT NOT NULL, device TEXT NOT NULL, subject TEXT NOT NULL,
    fingerprint TEXT NOT NULL, rule TEXT NOT NULL, severity TEXT NOT NULL, first_seen_at TEXT NOT NULL,
    body TEXT NOT NULL, PRIMARY KEY (installation, id))`,
  "CREATE INDEX findings_by_device ON findings (device)",
  "CREATE INDEX findings_by_subject ON findings (subject)",
  "CREATE INDEX findings_by_severity ON findings (severity)",

  // History. Rows are only appended; `changes.standing` is the one column that is ever updated.
  `CREATE TABLE snapshots (
    device TEXT NOT NULL, epoch TEXT NOT NULL, counter BIGINT NOT NULL, id TEXT NOT NULL, taken_at TEXT NOT NULL,
    received_at TEXT NOT NULL, PRIMARY KEY (device, epoch, counter), UNIQUE (device, id))`,
  `CREATE TABLE versions (
    seq BIGINT PRIMARY KEY, installation TEXT NOT NULL, device TEXT NOT NULL, name TEXT NOT NULL,
    subject TEXT NOT NULL, source TEXT NOT NULL, event TEXT NOT NULL, manifest TEXT NOT NULL,
    seen_by TEXT NOT NULL, seen_at TEXT NOT NULL)`,
  "CREATE INDEX versions_by_device ON versions (device, seq)",
  "CREATE INDEX versions_by_name ON versions (name, seq)",
  "CREATE INDEX versions_by_subject ON versions (subject, seq)",
  "CREATE INDEX versions_by_manifest ON versions (manifest)",
  `CREATE TABLE reviews (
    id TEXT PRIMARY KEY, subject TEXT NOT NULL, replaced TEXT, outcome TEXT NOT NULL, severity_rank BIGINT NOT NULL,
    first_seen_at TEXT NOT NULL, body TEXT NOT NULL)`,
  `CREATE TABLE changes (
    seq BIGINT PRIMARY KEY, review TEXT NOT NULL, installation TEXT NOT NULL, device TEXT NOT NULL,
    name TEXT NOT NULL, subject TEXT NOT NULL, standing TEXT NOT NULL, seen_at TEXT NOT NULL, sighting TEXT NOT NULL,
    effect TEXT)`,
  // What a change brought and cleared on one device, stored once by its hash.
  "CREATE TABLE effects (id TEXT PRIMARY KEY, body TEXT NOT NULL)",
  "CREATE INDEX changes_by_device ON changes (device, seq)",
  "CREATE INDEX changes_by_name ON changes (name, seq)",
  "CREATE INDEX changes_by_subject ON changes (subject, seq)",
  "CREATE INDEX changes_by_review ON changes (review)",
  "CREATE INDEX changes_unsettled ON changes (device, seq) WHERE standing IN ('standing', 'undone')",

  // In a target, the empty string matches anything.
  `CREATE TABLE decisions (
    seq BIGINT PRIMARY KEY, id TEXT NOT NULL UNIQUE, action TEXT NOT NULL, decided_by TEXT NOT NULL,
    decided_at TEXT NOT NULL, reason TEXT NOT NULL, expires_at TEXT, revoked_at TEXT)`,
  `CREATE TABLE decision_targets (
    decision TEXT NOT NULL, subject TEXT NOT NULL, fingerprint TEXT NOT NULL, rule TEXT NOT NULL,
    item_kind TEXT NOT NULL, item TEXT NOT NULL, review TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (decision, subject, fingerprint, rule))`,
  "CREATE INDEX decision_targets_by_subject ON decision_targets (subject, fingerprint)",

  // At most one row: the archive that this store was filled from.
  "CREATE TABLE imports (slot BIGINT PRIMARY KEY, archive TEXT NOT NULL, is_finished BIGINT NOT NULL)",

  // Access. Secrets are random, so a plain SHA-256 of each is all that is kept.
  `CREATE TABLE tokens (
    id TEXT PRIMARY KEY, hash TEXT NOT NULL UNIQUE, role TEXT NOT NULL, name TEXT NOT NULL, device TEXT,
    enrolment_key TEXT, created_at TEXT NOT NULL, created_by TEXT NOT NULL, expires_at TEXT, revoked_at TEXT,
    last_used_at TEXT)`,
  "CREATE INDEX tokens_by_device ON tokens (device)",
  // The NOT NULL of `uses` is the guard against a key that was used up, or revoked, since it was read.
  `CREATE TABLE enrolment_keys (
    id TEXT PRIMARY KEY, hash TEXT NOT NULL UNIQUE, name TEXT NOT NULL, created_at TEXT NOT NULL,
    created_by TEXT NOT NULL, expires_at TEXT NOT NULL, revoked_at TEXT, last_used_at TEXT, max_uses BIGINT,
    uses BIGINT NOT NULL, contacts_remote BIGINT NOT NULL)`,
  "CREATE TABLE retired_devices (device TEXT PRIMARY KEY, retired_at TEXT NOT NULL)",
  "CREATE TABLE policy (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
  `CREATE TABLE audit (
    seq BIGINT PRIMARY KEY, recorded_at TEXT NOT NULL, actor TEXT NOT NULL, action TEXT NOT NULL,
    target TEXT NOT NULL, details TEXT NOT NULL)`,
  "CREATE INDEX audit_by_action ON audit (action, seq)",
  "CREATE TABLE sent_manifests (device TEXT NOT NULL, manifest TEXT NOT NULL, PRIMARY KEY (device, manifest))",

  // Reviews and incident questions.
  "CREATE INDEX reviews_by_risk ON reviews (severity_rank, first_seen_at, id)",
  "CREATE INDEX reviews_by_subject ON reviews (subject)",
  "CREATE INDEX versions_by_installation ON versions (installation, seq)",
  "CREATE INDEX launch_definitions ON definitions (fingerprint) WHERE kind = 'launch'",

  // Alerts, and the outbox that carries them. A webhook's secret is kept as it is, because signing needs it.
  "CREATE TABLE alerts (seq BIGINT PRIMARY KEY, id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, body TEXT NOT NULL)",
  "CREATE INDEX alerts_by_kind ON alerts (kind, seq)",
  "CREATE TABLE unread_subjects (subject TEXT PRIMARY KEY)",
  `CREATE INDEX unread_servers ON installations (subject)
    WHERE present = 1 AND kind = 'server' AND status <> 'inspected'`,
  `CREATE TABLE refusals (
    device TEXT NOT NULL, id TEXT NOT NULL, received_at TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (device, id))`,
  "CREATE INDEX refusals_by_time ON refusals (received_at, device, id)",
  `CREATE TABLE webhooks (
    id TEXT PRIMARY KEY, name TEXT NOT NULL, url TEXT NOT NULL, secret TEXT NOT NULL, format TEXT NOT NULL, kinds TEXT,
    created_at TEXT NOT NULL, last_alert BIGINT NOT NULL, paused_until TEXT NOT NULL, last_delivered_at TEXT,
    last_error TEXT)`,
  `CREATE TABLE deliveries (
    webhook TEXT NOT NULL, alert BIGINT NOT NULL, state TEXT NOT NULL, attempts BIGINT NOT NULL, due_at TEXT NOT NULL,
    attempted_at TEXT, PRIMARY KEY (webhook, alert))`,
  "CREATE INDEX deliveries_by_state ON deliveries (webhook, state, attempts, alert)",

  // Scheduled work.
  `CREATE TABLE tasks (
    name TEXT PRIMARY KEY, holder TEXT NOT NULL, leased_until TEXT NOT NULL, due_at TEXT NOT NULL,
    progress TEXT NOT NULL, succeeded_at TEXT)`,
  "CREATE TABLE analysers (digest TEXT PRIMARY KEY, last_used_at TEXT NOT NULL)",

  // Sessions and one-time sign-in links. Neither the id nor the token can be used without the browser's secret.
  "CREATE TABLE sessions (id TEXT PRIMARY KEY, sealed_token TEXT NOT NULL, expires_at TEXT NOT NULL)",

  "CREATE INDEX reviews_by_time ON reviews (first_seen_at, severity_rank)",
  "CREATE INDEX changes_unsettled_by_subject ON changes (subject, review, standing) WHERE standing IN ('standing', 'undone')",
  "CREATE INDEX versions_of_subject ON versions (subject, manifest)",
  "CREATE INDEX devices_by_hostname ON devices (hostname, id)",
];
