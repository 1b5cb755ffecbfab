// Format 4 has a row for each finding on each installation. This moves them into the lists that installations share.
import { groupBy } from "../../shared/data/collections.ts";
import type { Finding } from "../../shared/wire/finding.ts";
import { detectionOf, findingListId } from "../history/findings.ts";
import { loadOwnFindings, ownFindingsDeletion } from "../store/queries/clean-up.ts";
import { listWrites } from "../store/queries/finding-lists.ts";
import { loadRecords, recordWrites } from "../store/queries/installations.ts";
import { OWN_FINDINGS } from "../store/tables.ts";
import type { Step } from "./page.ts";

export const listingStep: Step = {
  name: "listing",
  table: OWN_FINDINGS,
  async rewrite(deps, page) {
    const ids = [...new Set(page.map((row) => String(row.installation)))];
    // The page may end in the middle of an installation's findings.
    const rowsOf = groupBy(await loadOwnFindings(deps.store, ids), ({ installation }) => installation);
    const records = await loadRecords(deps, { ids });
    const lists = records.map(async (record) => {
      const rows = rowsOf.get(record.installation.id) ?? [];
      const findings = rows.map(({ body }): Finding => JSON.parse(body));
      const list = await findingListId(record.installation, findings.map(detectionOf));
      const since =
        rows
          .map((row) => row.first_seen_at)
          .sort()
          .at(-1) ?? "";
      const earlier = rows.filter((row) => row.first_seen_at < since).map((row) => [row.id, row.first_seen_at]);
      record.findings = { list, since, ...(earlier.length > 0 && { earlier: Object.fromEntries(earlier) }) };
      return { list, subject: record.installation.subject, findings };
    });
    const writes = [...listWrites(await Promise.all(lists)), ...recordWrites(records), ownFindingsDeletion(ids)];
    return { taken: page.length, writes };
  },
};
