// Installations, their findings, and the bookkeeping around them.
import { groupBy } from "../../shared/data/collections.ts";
import { redactDetails, redactName, redactSourceFailure, secretsGiven } from "../../shared/redaction/observation.ts";
import type { Finding } from "../../shared/wire/finding.ts";
import type { SourceFailure } from "../../shared/wire/snapshot.ts";
import { detectionOf, findingsOf } from "../history/findings.ts";
import { installationId, sourceId } from "../history/fingerprint/identity.ts";
import type { InstallationRecord } from "../history/record.ts";
import { contentAmong, KEEP_LAST_SEEN, type RenameRow, renameWrites } from "../store/queries/clean-up.ts";
import { loadQuoted, requoted } from "./evidence.ts";
import { citingStep, type Page, type Step } from "./page.ts";
import { hashesIn, renameRow } from "./renames.ts";

type InstallationRow = {
  id: string;
  name: string;
  subject: string;
  fingerprint: string;
  present: number;
  last_seen_at: string;
  record: string;
};

/** The launch settings, as they were, whose secrets an installation's failure messages may repeat. */
const leakyLaunches = ({ renames }: Page<unknown>, { record }: InstallationRow): string[] => [
  ...new Set(hashesIn(record).flatMap((hash) => renames.get(hash)?.launch ?? [])),
];

async function redactRecord(page: Page<unknown>, row: InstallationRow): Promise<InstallationRecord> {
  // The digest of its findings was made from the old fingerprints, and the list's hash takes its place.
  const { findingsDigest: _, ...record }: InstallationRecord & { findingsDigest?: string } = JSON.parse(
    page.renames.text(row.record),
  );
  const given = secretsGiven(leakyLaunches(page, row).map((launch) => page.contents.definition(launch)));
  const was = record.installation;
  const installation = { ...redactDetails(was, given), subject: page.renames.subject(was.subject) };
  const [oldId, newId] = [await installationId(was.device, was), await installationId(was.device, installation)];
  installation.id = was.id.replace(oldId, newId);
  const source = installation.source === was.source ? record.sourceId : await sourceId(was.user, installation.source);
  return { ...record, installation, sourceId: source };
}

const isLater = (a: InstallationRow, b: InstallationRow): boolean =>
  a.present === b.present ? a.last_seen_at > b.last_seen_at : a.present > b.present;

export const installationsStep: Step = citingStep<InstallationRow>("installations", {
  insert: KEEP_LAST_SEEN,
  async rewrite(page) {
    await page.contents.loadDefinitions(page.rows.flatMap((row) => leakyLaunches(page, row)));
    const [rows, renamed]: [InstallationRow[], RenameRow[]] = [[], []];
    for (const row of page.rows) {
      const was: InstallationRecord = JSON.parse(row.record);
      const record = await redactRecord(page, row);
      const { id, name, subject, fingerprint } = record.installation;
      rows.push({ ...row, id, name, subject, fingerprint, record: JSON.stringify(record) });
      renamed.push(
        ...renameRow(hashesIn(row.id).join(), hashesIn(id).join()),
        ...renameRow(was.sourceId, record.sourceId),
      );
    }
    // A target that was typed with one token and later with another is one installation.
    const alike = groupBy(rows, ({ id }) => id);
    const latest = (id: string): InstallationRow | undefined =>
      alike.get(id)?.reduce((kept, other) => (isLater(other, kept) ? other : kept));
    return { rows: rows.map((row) => (latest(row.id) === row ? row : [])), writes: renameWrites(renamed) };
  },
});

type FindingRow = { installation: string; id: string; subject: string; fingerprint: string; body: string };

export const findingsStep: Step = citingStep<FindingRow>("findings", {
  async rewrite(page) {
    const { renames } = page;
    await loadQuoted(
      page,
      page.rows.map(({ fingerprint }) => fingerprint),
    );
    const rows = page.rows.map(async (row) => {
      const was: Finding = JSON.parse(row.body);
      const installation = renames.text(row.installation);
      const named = { ...was.subject, name: redactName(was.subject.name) };
      const findings = await findingsOf([requoted(page, detectionOf(was))], named, installation);
      return findings.map((finding) => ({
        ...row,
        installation,
        id: finding.id,
        subject: renames.subject(row.subject),
        fingerprint: finding.fingerprint,
        body: JSON.stringify(finding),
      }));
    });
    return { rows: await Promise.all(rows) };
  },
});

export const devicesStep: Step = citingStep<{ sources: string; failures: string }>("devices", {
  rewrite: async ({ rows, renames }) => ({
    rows: rows.map((row) => ({
      ...row,
      sources: renames.text(row.sources),
      failures: JSON.stringify((JSON.parse(row.failures) as SourceFailure[]).map(redactSourceFailure)),
    })),
  }),
});

/** A collector that names a manifest by its old fingerprint is told that it is unknown, and sends it again. */
export const sentManifestsStep: Step = citingStep<{ manifest: string }>("sent_manifests", {
  rewrite: async ({ rows, renames }) => ({ rows: rows.map((row) => ({ ...row, manifest: renames.of(row.manifest) })) }),
});

export const unreadSubjectsStep: Step = citingStep<{ subject: string }>("unread_subjects", {
  rewrite: async ({ rows, renames }) => ({ rows: rows.map(({ subject }) => ({ subject: renames.subject(subject) })) }),
});

/** Analyses are a cache. Only those of content that is stored, and so is known to hold no secret, are kept. */
export const analysesStep: Step = citingStep<{ input: string }>("analyses", {
  async rewrite({ deps, rows }) {
    const stored = await contentAmong(
      deps.store,
      rows.map(({ input }) => input),
    );
    return { rows: rows.map((row) => (stored.has(row.input) ? row : [])) };
  },
});
