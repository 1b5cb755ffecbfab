import { fail, ok, type Result } from "../../shared/failure.ts";
import type { Timeline, Version } from "../../shared/installation.ts";
import { listDecisions } from "../decisions/list.ts";
import { unknownName } from "../decisions/targets.ts";
import type { Deps } from "../deps.ts";
import { allOf, matching, sql } from "../store/sql.ts";
import { select } from "../store/store.ts";
import { listChanges } from "./changes.ts";
import type { InstallationFilter } from "./inventory.ts";

type TimelineQuery = InstallationFilter & { limit: number };

/** Newest first. */
async function listVersions(deps: Deps, query: TimelineQuery): Promise<Version[]> {
  const rows = await select<Omit<Version, "view"> & { view: string }>(
    deps.store,
    sql`SELECT installation, device, name, subject, source, event, manifest AS fingerprint, seen_by AS "view", seen_at AS "seenAt"
      FROM versions
      WHERE ${allOf(matching("device", query.device), matching("name", query.name), matching("subject", query.subject))}
      ORDER BY seq DESC LIMIT ${query.limit}`,
  );
  return rows.map((row) => ({ ...row, view: JSON.parse(row.view) }));
}

export async function timeline(deps: Deps, query: TimelineQuery): Promise<Result<Timeline>> {
  const { limit, name, device, subject } = query;
  const versions = await listVersions(deps, { ...query, limit: limit + 1 });
  if (versions.length === 0 && name !== undefined) return fail(unknownName(name));
  const changes = await listChanges(deps, { ...query, limit: limit + 1, newestFirst: true });
  const isNarrowed = [name, device, subject].some((filter) => filter !== undefined);
  const subjects = isNarrowed ? versions.map((version) => version.subject) : undefined;
  const decisions = await listDecisions(deps, { limit, subjects });
  return ok({
    versions: versions.slice(0, limit).reverse(),
    changes: changes.slice(0, limit).reverse(),
    decisions: decisions.items.reverse(),
    truncated: versions.length > limit || changes.length > limit || decisions.nextCursor !== null,
  });
}
