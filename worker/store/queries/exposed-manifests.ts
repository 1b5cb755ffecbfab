import { insertRows, KEEP_EXISTING } from "../insert.ts";
import { anyOf, type Sql, sql } from "../sql.ts";
import { type Store, select } from "../store.ts";

/** Where a secret stood, as in `.env: DB_PASSWORD`. It never holds the value. */
export type SecretName = { name: string; isCredential: boolean };

/** What the worker took out of a manifest. */
export type Exposure = {
  secrets: SecretName[];
  isInLaunch: boolean;
  /** A definition's name changed, and the manifest is small enough to be sent within a snapshot. */
  needsSentNames: boolean;
};

export async function loadExposures(store: Store, manifests: string[]): Promise<Map<string, Exposure>> {
  if (manifests.length === 0) return new Map();
  const rows = await select<{ manifest: string; body: string }>(
    store,
    sql`SELECT manifest, body FROM exposed_manifests WHERE manifest IN ${anyOf(manifests)}`,
  );
  return new Map(rows.map(({ manifest, body }) => [manifest, JSON.parse(body)]));
}

/** They go in order, because two Postgres transactions could otherwise deadlock. */
export function exposureWrites(manifests: (string | undefined)[], exposures: (Exposure | undefined)[]): Sql[] {
  const rows = exposures.flatMap((exposure, index) => {
    const manifest = manifests[index];
    return exposure && manifest ? [{ manifest, body: JSON.stringify(exposure) }] : [];
  });
  return insertRows(
    "exposed_manifests",
    rows.sort((a, b) => (a.manifest < b.manifest ? -1 : 1)),
    KEEP_EXISTING,
  );
}
