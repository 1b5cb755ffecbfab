// The first step: each manifest becomes what the same upload would be stored as today.
import { redactContent } from "../../shared/redaction/observation.ts";
import { secretNames } from "../alerts/exposed-secrets.ts";
import type { Fingerprinted } from "../analysis/engine/types.ts";
import { fingerprinted } from "../history/fingerprint/definition.ts";
import { formerSubjectOf } from "../history/fingerprint/former-subject.ts";
import { manifestOf } from "../history/fingerprint/manifest.ts";
import { insertRows, KEEP_EXISTING, type Row } from "../store/insert.ts";
import { manifestDeletion, type RenameRow, renameWrites } from "../store/queries/clean-up.ts";
import { ContentStore } from "../store/queries/content.ts";
import { type Step, tableNamed } from "./page.ts";
import { renameRow } from "./renames.ts";

const subjectLaunched = (definition: Fingerprinted): string =>
  definition.kind === "launch" ? formerSubjectOf({}, definition.body) : "";

export const manifestsStep: Step = {
  table: tableNamed("manifests"),
  async rewrite(deps, page) {
    const rows = page as { fingerprint: string; first_seen_at: string }[];
    const contents = new ContentStore(deps);
    await contents.loadContent(rows.map(({ fingerprint }) => fingerprint));
    const stale: string[] = [];
    const renames: RenameRow[] = [];
    const definitionRows = new Map<string, Row>();
    const [manifestRows, itemRows]: [Row[], Row[]] = [[], []];

    for (const { fingerprint: old, first_seen_at } of rows) {
      const stored = contents.definitionsOf(old);
      const redacted = await Promise.all(redactContent(stored).map(fingerprinted));
      const { fingerprint, kind, items } = await manifestOf(contents.manifest(old).kind, redacted);
      if (fingerprint === old) continue;
      let launch: Fingerprinted | undefined;
      for (const [index, is] of redacted.entries()) {
        const was = stored[index] ?? is;
        if (was.fingerprint === is.fingerprint) continue;
        if (was.kind === "launch") launch = was;
        const body = JSON.stringify(is.body);
        definitionRows.set(is.fingerprint, {
          fingerprint: is.fingerprint,
          kind: is.kind,
          name: is.name,
          first_seen_at,
          body,
        });
        renames.push(
          ...renameRow(was.fingerprint, is.fingerprint, { name: is.name, size: body.length }),
          ...renameRow(subjectLaunched(was), subjectLaunched(is)),
        );
      }
      const size = JSON.stringify(launch?.body ?? "").length;
      const secrets = secretNames(stored, redacted);
      renames.push(...renameRow(old, fingerprint, { launch: launch?.fingerprint, size, secrets }));
      stale.push(old);
      manifestRows.push({ fingerprint, kind, first_seen_at });
      for (const [ordinal, item] of items.entries()) itemRows.push({ manifest: fingerprint, ordinal, ...item });
    }
    return {
      taken: rows.length,
      // The old definitions stay until the end, since failure messages are searched for their secrets.
      writes: [
        ...manifestDeletion(stale),
        ...insertRows("definitions", [...definitionRows.values()], KEEP_EXISTING),
        ...insertRows("manifests", manifestRows, KEEP_EXISTING),
        ...insertRows("manifest_items", itemRows, KEEP_EXISTING),
        ...renameWrites(renames),
      ],
    };
  },
};
