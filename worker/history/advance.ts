import type { DefinitionKind, Item } from "../../shared/definition.ts";
import type { Installation, Version } from "../../shared/installation.ts";
import { type ObservationByManifest, placeOf } from "../../shared/snapshot.ts";
import { subjectOf } from "../fingerprint/identity.ts";
import { compareItems, type Difference, undo } from "./compare.ts";
import type { Library } from "./library.ts";
import {
  currentItems,
  type Held,
  type HeldListing,
  type InstallationRecord,
  isFullView,
  isLaunch,
  launchItem,
  listedItems,
  type Position,
  trackOf,
  viaOf,
  viewKey,
} from "./record.ts";
import { isOnlyRedaction, type Redactors } from "./redaction-only.ts";

/** An observation with its identity worked out. */
export type Sighting = ObservationByManifest & { id: string; sourceId: string };

/** What all the observations of one snapshot share. */
export type Occasion = { library: Library; device: string; position: Position; redactor: number; now: string };

/** The track of launch settings and of an installation's own coming and going. Other tracks are views. */
export const EVERY_VIEW = "*";

export type TrackedDifference = Difference & Redactors & { track: string };

type Unapproved = Difference & { track: string };

type Holdings = Pick<InstallationRecord, "launch" | "listings">;

/** Old views are forgotten, so that a client cannot grow a record without end by varying its capabilities. */
const VIEWS_KEPT = 12;

const isBehind = (occasion: Occasion, held: { position: Position } | undefined): boolean =>
  held !== undefined && held.position > occasion.position;

async function advanceLaunch(
  occasion: Occasion,
  base: Holdings,
  seen: Sighting,
): Promise<[Held | undefined, TrackedDifference[]]> {
  const { library, position, redactor } = occasion;
  const after = library.manifest(seen.manifest).items.find(isLaunch);
  if (after === undefined || isBehind(occasion, base.launch)) return [base.launch, []];
  const before = launchItem(library, base);
  const hasNewerRedactor = redactor > (base.launch?.redactor ?? redactor);
  const differs = before !== undefined && before.fingerprint !== after.fingerprint;
  const redactors = { hasNewerRedactor, hasOlderRedactor: redactor < (base.launch?.redactor ?? redactor) };
  if (before !== undefined && redactors.hasOlderRedactor) {
    // An older collector shows less. Were its reading kept, a change to what it hides would pass for the next upgrade.
    await library.loadDefinitions([before.fingerprint]);
    const [was, is] = [library.definition(before.fingerprint), library.definition(after.fingerprint)];
    if (isOnlyRedaction(was, is, redactors)) return [base.launch, []];
  }
  return [
    { manifest: seen.manifest, position, redactor },
    differs ? [{ before, after, track: EVERY_VIEW, ...redactors }] : [],
  ];
}

async function advanceListing(
  occasion: Occasion,
  base: Holdings,
  seen: Sighting,
  unapproved: Unapproved[],
): Promise<[HeldListing[], TrackedDifference[]]> {
  const { library, position, redactor } = occasion;
  const view = viewKey(seen.view);
  const sent = library.manifest(seen.manifest).items;
  const read = sent.filter((item) => !isLaunch(item));
  const complete = seen.complete.filter((kind) => kind !== "launch");
  const isFirstFullView = isFullView({ view }) && !base.listings.some(isFullView);
  // It takes over from the scans that declared fewer capabilities, whose listing would otherwise stay current for ever.
  const previous = base.listings.find((listing) =>
    isFirstFullView ? viaOf(listing) === seen.view.via : listing.view === view,
  );
  if (read.length + complete.length === 0 || isBehind(occasion, previous)) return [base.listings, []];

  const others = base.listings.filter((listing) => listing !== previous);
  const held = previous ? listedItems(library, previous) : [];
  const track = previous ? trackOf(previous) : view;
  // What earlier scans, or an earlier collector, had no way to see is not new. An agent's listing gives no such excuse.
  const widensBaseline =
    isFirstFullView && base.listings.some((listing) => viaOf(listing) !== "live" || listing.redactor < redactor);
  const heldKinds = new Set(base.listings.flatMap((listing) => listedItems(library, listing)).map(({ kind }) => kind));
  // The first complete listing finishes a partial baseline, but a server that never finishes cannot add tools unseen.
  const hasBaseline = (kind: DefinitionKind): boolean =>
    kind === "promptResult"
      ? base.listings.length > 0
      : !widensBaseline &&
        (base.listings.some((listing) => listing.listed.includes(kind)) ||
          (heldKinds.has(kind) && !seen.complete.includes(kind)));
  // A new view is compared with what was accepted, or the honest face of a sleeper would be a change from its other one.
  const elsewhere = others.map((listing) =>
    unapproved.filter((change) => change.track === trackOf(listing)).reduce(undo, listedItems(library, listing)),
  );
  const { differences, items } = compareItems({ held, elsewhere, read, complete, hasBaseline });
  // A client with fewer capabilities may be shown fewer tools, so only a full view can say that one of its own is gone.
  const inFullView = new Set(
    isFullView({ view }) || (seen.view.afterCalls ?? 0) > 0
      ? []
      : others.flatMap((listing, at) => (isFullView(listing) && elsewhere[at]) || []).map((item) => item.fingerprint),
  );
  const isOnlyHidden = ({ before, after }: Difference): boolean => !after && inFullView.has(before?.fingerprint ?? "");

  const launch = sent.find(isLaunch);
  const isAsSent = items.length === read.length;
  const merged: Item[] = launch ? [launch, ...items] : items;
  const listing: HeldListing = {
    view,
    ...(track !== view && { track }),
    manifest: isAsSent ? seen.manifest : (await library.compose(seen.kind, merged)).fingerprint,
    position,
    redactor,
    listed: [...new Set([...(previous?.listed ?? []), ...complete])],
    launch: (launch ?? launchItem(library, base))?.fingerprint,
  };
  const earlier = (previous ?? others[0])?.redactor ?? redactor;
  const redactors = { hasNewerRedactor: redactor > earlier, hasOlderRedactor: redactor < earlier };
  return [
    [listing, ...others].sort((a, b) => b.position - a.position).slice(0, VIEWS_KEPT),
    differences.flatMap((difference) => (isOnlyHidden(difference) ? [] : { ...difference, track, ...redactors })),
  ];
}

/** The launch settings of `seen` must be loaded. */
export function subjectSeen(library: Library, seen: Sighting): string {
  const item = library.manifest(seen.manifest).items.find(isLaunch);
  const definition = item && library.definition(item.fingerprint);
  return subjectOf(seen, definition?.kind === "launch" ? definition.body : undefined);
}

function installationSeen(
  { library, device, now }: Occasion,
  known: Installation | undefined,
  seen: Sighting,
  fingerprint: string,
): Installation {
  const hasLaunch = library.manifest(seen.manifest).items.some(isLaunch);
  // A scan knows more of the place than the proxy does, such as the line and the other agents.
  return Object.assign(placeOf(known && seen.view.via === "live" ? known : seen), {
    id: seen.id,
    device,
    subject: known && !hasLaunch && seen.kind === "server" ? known.subject : subjectSeen(library, seen),
    fingerprint,
    status: seen.status,
    failures: seen.failures,
    serverInfo: seen.serverInfo ?? known?.serverInfo,
    present: true,
    firstSeenAt: known?.firstSeenAt ?? now,
    lastSeenAt: now,
    lastReadAt: seen.status === "inspected" ? now : known?.lastReadAt,
  });
}

export type Advance = {
  record: InstallationRecord;
  differences: TrackedDifference[];
  /** Set when the timeline gains an entry. */
  version?: { event: Version["event"]; manifest: string };
};

/** Moves an installation on by one observation. `base` is its own last state, or that of the entry it replaces. */
export async function advance(
  occasion: Occasion,
  previous: InstallationRecord | undefined,
  base: Holdings,
  seen: Sighting,
  unapproved: Unapproved[],
): Promise<Advance> {
  const { library } = occasion;
  const [launch, launchDifferences] = await advanceLaunch(occasion, base, seen);
  const [listings, listingDifferences] = await advanceListing(occasion, base, seen, unapproved);
  const { fingerprint } = await library.compose(seen.kind, currentItems(library, { launch, listings }));
  const record: InstallationRecord =
    previous && isBehind(occasion, previous)
      ? { ...previous, launch, listings, installation: { ...previous.installation, fingerprint } }
      : {
          sourceId: seen.sourceId,
          position: occasion.position,
          launch,
          listings,
          findingsDigest: previous?.findingsDigest,
          installation: installationSeen(occasion, previous?.installation, seen, fingerprint),
        };
  const differences = [...launchDifferences, ...listingDifferences];
  return { record, differences, version: versionOf(occasion, previous, record, seen, differences) };
}

function versionOf(
  occasion: Occasion,
  previous: InstallationRecord | undefined,
  record: InstallationRecord,
  seen: Sighting,
  differences: Difference[],
): Advance["version"] {
  const ofView = (state: Holdings | undefined): HeldListing | undefined =>
    state?.listings.find((listing) => listing.view === viewKey(seen.view));
  const [was, is] = [ofView(previous), ofView(record)];
  if (isBehind(occasion, was))
    return was?.manifest === seen.manifest ? undefined : { event: "late", manifest: seen.manifest };
  const manifest = is?.position === occasion.position ? is.manifest : record.installation.fingerprint;
  if (!previous?.installation.present) return { event: "baseline", manifest };
  if (differences.length > 0) return { event: "changed", manifest };
  return previous.installation.fingerprint === record.installation.fingerprint
    ? undefined
    : { event: "baseline", manifest };
}
