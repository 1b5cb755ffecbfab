import { type Change, undoneLast } from "../../shared/change.ts";
import { uniqueBy } from "../../shared/collections.ts";
import type { SnapshotResult } from "../../shared/result.ts";
import { loadRulings } from "../decisions/in-force.ts";
import { type Rulings, rulingsOf } from "../decisions/rulings.ts";
import type { Deps } from "../deps.ts";
import type { Analyst } from "../findings/analyst.ts";
import { isDisabled } from "../findings/contexts.ts";
import { findingsOf } from "../findings/finding.ts";
import type { Analysis } from "../findings/run-analysers.ts";
import type { Sighting } from "./advance.ts";
import type { ReadSource } from "./apply.ts";
import { listChanges } from "./changes.ts";
import type { DeviceState } from "./device.ts";
import type { Library } from "./library.ts";
import { type TwinFinder, twinFinder } from "./moves.ts";
import { currentItems, currentListings, launchItem, manifestsOf } from "./record.ts";

type Outcome = {
  library: Library;
  analyst: Analyst;
  device: DeviceState;
  seen: Sighting[];
  sources: ReadSource[];
  /** The installations that the device had before this snapshot. */
  known: Set<string>;
  analyses: Map<string, Analysis>;
  rulings: Rulings;
};

type Standing = Omit<SnapshotResult, "device" | "latestCounter">;

async function reportedChanges(
  deps: Deps,
  outcome: Outcome,
  inEffect: Set<string>,
  twinsOf: TwinFinder,
): Promise<Change[]> {
  const { device, seen, sources } = outcome;
  const read = new Set(sources.map((source) => source.id));
  const inReadSources = [...device.records.values()].filter((record) => read.has(record.sourceId));
  const installations = [...seen.map(({ id }) => id), ...inReadSources.map((record) => record.installation.id)];
  const own = new Set(installations);
  const twins = seen.flatMap(({ id }) => twinsOf(id)).map(({ id }) => id);
  const changes = await listChanges(deps, {
    device: device.id,
    installations: [...new Set([...own, ...twins])],
    states: ["open", "blocked"],
  });
  const reported = changes.filter(
    (change) =>
      own.has(change.installation) &&
      (change.state === "open" || inEffect.has(`${change.installation} ${change.after}`)),
  );
  // A change that still stands was taken over when the project moved. One that was undone has left nothing to compare.
  const shown = new Set(reported.map(({ after }) => after));
  const leftBehind = changes.filter(({ state, undone, after }) => state === "open" && undone && !shown.has(after));
  // Two views, or a server that flips back and forth, can show the same change again.
  return uniqueBy(undoneLast([...reported, ...leftBehind]), (change) => `${change.installation} ${change.review}`);
}

/** For the proxy's policy, since the collector has no rules to class tools by. */
async function destructiveTools(library: Library, manifest: string): Promise<string[]> {
  const { toolCapabilities } = await import("../analysis/capabilities.ts");
  await library.loadContent([manifest]);
  return library
    .definitionsOf(manifest)
    .filter(({ kind, body }) => kind === "tool" && toolCapabilities(body).destructive !== undefined)
    .map(({ fingerprint }) => fingerprint);
}

/** Where the things that a snapshot read stand now, with decisions applied. */
export async function snapshotResult(deps: Deps, outcome: Outcome): Promise<Standing> {
  const { library, analyst, device, rulings } = outcome;
  const result: Standing = { observations: [], findings: [], suppressed: [], changes: [], blocked: [], failures: [] };
  const inEffect = new Set<string>();
  const twinsOf = twinFinder(device);
  // A local script's subject holds its path, so a block stays behind when its project moves.
  const twinSubjects = outcome.seen.flatMap(({ id }) => twinsOf(id)).map(({ subject }) => subject);
  const ofTwins = rulingsOf(twinSubjects.length === 0 ? [] : await loadRulings(deps.store, twinSubjects, deps.now()));
  await library.loadManifests(
    outcome.seen.flatMap(({ id }) => [device.records.get(id) ?? []].flat().flatMap(manifestsOf)),
  );

  for (const { id, kind, name, manifest, view } of outcome.seen) {
    const record = device.records.get(id);
    const { subject = "", fingerprint = manifest } = record?.installation ?? {};
    const sent = library.manifest(manifest).items;
    const accepted = rulings.acceptedAmong(subject, sent);
    result.observations.push({
      installation: id,
      subject,
      fingerprint,
      manifest,
      items: sent,
      launch: record && launchItem(library, record)?.fingerprint,
      isNew: !outcome.known.has(id),
      ...(accepted.length > 0 && { accepted }),
      ...(view.via === "live" && { destructive: await destructiveTools(library, manifest) }),
    });

    // A late upload does not become current, but whoever sent it must still hear what it holds.
    const analyses = [analyst.ofManifest(manifest), outcome.analyses.get(id) ?? []].flat();
    for (const finding of await findingsOf(
      analyses.flatMap((a) => a.detections),
      { kind, name },
      id,
    )) {
      (rulings.suppresses(subject, finding) ? result.suppressed : result.findings).push(finding);
    }
    for (const reason of uniqueBy(
      analyses.flatMap((a) => a.failures),
      (f) => f.message,
    )) {
      result.failures.push({ ...reason, subject: { kind, name } });
    }

    if (record === undefined || isDisabled(record)) continue;
    const items = [...currentItems(library, record), ...sent];
    const manifests = [fingerprint, manifest, ...currentListings(record).map((listing) => listing.manifest)];
    const blocked = [
      ...rulings.blocksOn(record.installation, manifests, items),
      ...twinsOf(id).flatMap((twin) =>
        ofTwins.blocksOn({ ...record.installation, subject: twin.subject }, manifests, items),
      ),
    ];
    result.blocked.push(...uniqueBy(blocked, ({ itemKind, item }) => `${itemKind} ${item}`));
    for (const held of [...manifests, ...items.map((item) => item.fingerprint)]) inEffect.add(`${id} ${held}`);
  }
  return { ...result, blocks: rulings.allBlocks, changes: await reportedChanges(deps, outcome, inEffect, twinsOf) };
}
