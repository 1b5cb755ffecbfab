// Questions about stored manifests that load none of them.

import { insertRows, KEEP_EXISTING } from "../insert.ts";
import { anyOf, type Sql, sql } from "../sql.ts";
import { column, pairs, type Store, select } from "../store.ts";

/** How many items these manifests have, up to `most`, and the length of their names and of what is loaded whole. */
export async function measureManifests(
  store: Store,
  manifests: string[],
  whole: string[],
  most: number,
): Promise<{ items: number; characters: number }> {
  const [sizes] = await select<{ items: number; characters: number }>(
    store,
    sql`SELECT COUNT(*) AS items, COALESCE(SUM(length(i.name) + CASE WHEN i.kind = 'launch' OR i.manifest IN ${anyOf(whole)}
        THEN (SELECT length(d.body) FROM definitions d WHERE d.fingerprint = i.fingerprint) ELSE 0 END), 0) AS characters
      FROM (SELECT manifest, kind, name, fingerprint FROM manifest_items WHERE manifest IN ${anyOf(manifests)} LIMIT ${most}) i`,
  );
  return sizes ?? { items: 0, characters: 0 };
}

export const sentAmong = (store: Store, device: string, manifests: Set<string>): Promise<string[]> =>
  column(store, sql`SELECT manifest FROM sent_manifests WHERE device = ${device} AND manifest IN ${anyOf(manifests)}`);

/** Notes the manifests that the token of `device` has sent in full. */
export function sentManifestWrites(device: string | undefined, manifests: (string | undefined)[]): Sql[] {
  const rows = [...new Set(manifests)].sort().flatMap((manifest) => (device && manifest ? [{ device, manifest }] : []));
  return insertRows("sent_manifests", rows, KEEP_EXISTING);
}

export const membersOfManifests = (store: Store, manifests: string[]): Promise<string[]> =>
  column(store, sql`SELECT fingerprint FROM manifest_items WHERE manifest IN ${anyOf(manifests)}`);

/** When each of these manifests, and each definition in them, was first reported by any device. */
export const firstSeenTimes = (store: Store, manifests: string[]): Promise<Map<string, string>> =>
  pairs(
    store,
    sql`SELECT fingerprint, first_seen_at FROM manifests WHERE fingerprint IN ${anyOf(manifests)}
      UNION ALL SELECT fingerprint, first_seen_at FROM definitions
        WHERE fingerprint IN (SELECT fingerprint FROM manifest_items WHERE manifest IN ${anyOf(manifests)})`,
  );

/** Those of `fingerprints` that name a manifest, a definition or a change that `device` has itself shown. */
export function shownByDevice(store: Store, device: string, fingerprints: string[]): Promise<string[]> {
  const named = anyOf(fingerprints);
  const shown = sql`SELECT manifest FROM versions WHERE device = ${device}
    UNION SELECT fingerprint FROM installations WHERE device = ${device}`;
  return column(
    store,
    sql`SELECT fingerprint FROM manifests WHERE fingerprint IN ${named} AND fingerprint IN (${shown})
      UNION SELECT fingerprint FROM manifest_items WHERE fingerprint IN ${named} AND manifest IN (${shown})
      UNION SELECT r.outcome FROM changes c JOIN reviews r ON r.id = c.review
        WHERE c.device = ${device} AND r.outcome IN ${named}`,
  );
}
