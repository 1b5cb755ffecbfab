import { lazy } from "../../shared/data/memo.ts";
import { type DefinitionKind, hasPart } from "../../shared/kinds.ts";
import type { Installation, Version } from "../../shared/wire/installation.ts";
import { type ObservationByManifest, placeOf } from "../../shared/wire/snapshot.ts";
import { advanceCode, CODE_TRACK, packageItem, runningNow } from "./code.ts";
import { areSameItems, compareItems, type Difference, undo } from "./compare.ts";
import { subjectOf } from "./fingerprint/subject.ts";
import {
  type Contents,
  currentItems,
  type InstallationRecord,
  isConnection,
  isFullView,
  isLaunch,
  type LastListing,
  type LastRead,
  launchItem,
  listedItems,
  type Position,
  trackOf,
  viaOf,
  viewKey,
} from "./record.ts";
import { isOnlyRedaction, type Redactors } from "./redaction-only.ts";

/** An observation with its identity worked out. */
export type IdentifiedObservation = ObservationByManifest & { id: string; sourceId: string; dependencyList?: string };

/** What all the observations of one snapshot share. */
export type SnapshotContext = {
  contents: Contents;
  device: string;
  position: Position;
  redactor: number;
  now: string;
};

/** The track of launch settings and of an installation's own coming and going. Other tracks are views. */
export const EVERY_VIEW = "*";

export type TrackedDifference = Difference & Redactors & { track: string };

type Unapproved = Difference & { track: string };

type LastReads = Pick<InstallationRecord, "launch" | "listings" | "code">;

/** Old views are forgotten, so that a client cannot grow a record without end by varying its capabilities. */
const VIEWS_KEPT = 12;

const isBehind = (context: SnapshotContext, held: { position: Position } | undefined): boolean =>
  held !== undefined && held.position > context.position;

function advanceLaunch(
  context: SnapshotContext,
  base: LastReads,
  seen: IdentifiedObservation,
): [LastRead | undefined, TrackedDifference[]] {
  const { contents, position, redactor } = context;
  const after = contents.manifest(seen.manifest).items.find(isLaunch);
  if (after === undefined || isBehind(context, base.launch)) return [base.launch, []];
  const before = launchItem(contents, base);
  const hasNewerRedactor = redactor > (base.launch?.redactor ?? redactor);
  const differs = before !== undefined && before.fingerprint !== after.fingerprint;
  const redactors = { hasNewerRedactor, hasOlderRedactor: redactor < (base.launch?.redactor ?? redactor) };
  if (before !== undefined && redactors.hasOlderRedactor) {
    // An older collector shows less. Were its reading kept, a change to what it hides would pass for the next upgrade.

    const [was, is] = [contents.definition(before.fingerprint), contents.definition(after.fingerprint)];
    if (isOnlyRedaction(was, is, redactors)) return [base.launch, []];
  }
  return [
    { manifest: seen.manifest, position, redactor },
    differs ? [{ before, after, track: EVERY_VIEW, ...redactors }] : [],
  ];
}

async function advanceListing(
  context: SnapshotContext,
  base: LastReads,
  seen: IdentifiedObservation,
  unapproved: Unapproved[],
): Promise<[LastListing[], TrackedDifference[]]> {
  const { contents, position, redactor } = context;
  const view = viewKey(seen.view);
  const sent = contents.manifest(seen.manifest).items;
  const read = listedItems(contents, seen);
  const complete = seen.complete.filter((kind) => kind !== "launch");
  const isFirstFullView = isFullView({ view }) && !base.listings.some(isFullView);
  // It takes over from the scans that declared fewer capabilities, whose listing would otherwise stay current for ever.
  const previous = base.listings.find((listing) =>
    isFirstFullView ? viaOf(listing) === seen.view.via : listing.view === view,
  );
  if (read.length + complete.length === 0 || isBehind(context, previous)) return [base.listings, []];

  const others = base.listings.filter((listing) => listing !== previous);
  const held = previous ? listedItems(contents, previous) : [];
  const track = previous ? trackOf(previous) : view;
  // What earlier scans, or an earlier collector, had no way to see is not new. An agent's listing gives no such excuse.
  const widensBaseline =
    isFirstFullView && base.listings.some((listing) => viaOf(listing) !== "live" || listing.redactor < redactor);
  const heldKinds = lazy(
    () => new Set(base.listings.flatMap((listing) => listedItems(contents, listing)).map(({ kind }) => kind)),
  );
  // The first complete listing finishes a partial baseline, but a server that never finishes cannot add tools unseen.
  const hasBaseline = (kind: DefinitionKind): boolean => {
    if (kind === "connection") return true;
    if (kind === "promptResult") return base.listings.length > 0;
    const wasListed = base.listings.some((listing) => listing.listed.includes(kind));
    return !widensBaseline && (wasListed || (heldKinds().has(kind) && !seen.complete.includes(kind)));
  };
  // A new view is compared with what was accepted, or the honest face of a sleeper would be a change from its other one.
  const elsewhere = others.map((listing) =>
    unapproved.filter((change) => change.track === trackOf(listing)).reduce(undo, listedItems(contents, listing)),
  );
  const { differences, items } = compareItems({ held, elsewhere, read, complete, hasBaseline });
  // A client with fewer capabilities may be shown fewer tools, so only a full view can say that one of its own is gone.
  const inFullView = new Set(
    isFullView({ view }) || (seen.view.afterCalls ?? 0) > 0
      ? []
      : others.flatMap((listing, at) => (isFullView(listing) && elsewhere[at]) || []).map((item) => item.fingerprint),
  );
  const isOnlyHidden = ({ before, after }: Difference): boolean => !after && inFullView.has(before?.fingerprint ?? "");
  // A second definition of a known name, which the server shows in its other revision, is as newly seen as a new name.
  const isNewlySeen = ({ before }: Difference): boolean => widensBaseline && !before;

  const launch = sent.find(isLaunch);
  const isAsSent = items.length === read.length;
  const listing: LastListing = {
    view,
    ...(track !== view && { track }),
    manifest: isAsSent
      ? seen.manifest
      : (await contents.compose(seen.kind, launch ? [launch, ...items] : items)).fingerprint,
    position,
    redactor,
    listed: [...new Set([...(previous?.listed ?? []), ...complete])],
    launch: (launch ?? launchItem(contents, base))?.fingerprint,
  };
  const earlier = (previous ?? others[0])?.redactor ?? redactor;
  const redactors = { hasNewerRedactor: redactor > earlier, hasOlderRedactor: redactor < earlier };
  return [
    [listing, ...others].sort((a, b) => b.position - a.position).slice(0, VIEWS_KEPT),
    differences.flatMap((difference) =>
      isOnlyHidden(difference) || isNewlySeen(difference) ? [] : { ...difference, track, ...redactors },
    ),
  ];
}

/** The launch settings of `seen` must be loaded. */
export function subjectSeen(contents: Contents, seen: IdentifiedObservation): string {
  const item = contents.manifest(seen.manifest).items.find(isLaunch);
  const definition = item && contents.definition(item.fingerprint);
  return subjectOf(seen, definition?.kind === "launch" ? definition.body : undefined);
}

function installationSeen(
  { contents, device, now }: SnapshotContext,
  known: Installation | undefined,
  seen: IdentifiedObservation,
  fingerprint: string,
  isSameLaunch: boolean,
): Installation {
  const hasLaunch = contents.manifest(seen.manifest).items.some(isLaunch);
  // A refused connection says nothing of how much of the server was read.
  const read = known && contents.manifest(seen.manifest).items.some(isConnection) ? known : seen;
  // A scan knows more of the place than the proxy does, such as the line and the other agents.
  return Object.assign(placeOf(known && seen.view.via === "live" ? known : seen), {
    id: seen.id,
    device,
    subject: known && !hasLaunch && hasPart(seen.kind, "launch") ? known.subject : subjectSeen(contents, seen),
    fingerprint,
    status: read.status,
    failures: read.failures,
    proxy: seen.proxy,
    enforces: seen.proxy && (seen.enforces ?? known?.enforces),
    serverInfo: seen.serverInfo ?? known?.serverInfo,
    ...runningNow(known, seen, isSameLaunch),
    present: true,
    firstSeenAt: known?.firstSeenAt ?? now,
    lastSeenAt: now,
    lastReadAt: seen.status === "inspected" ? now : known?.lastReadAt,
  });
}

type Advance = {
  record: InstallationRecord;
  differences: TrackedDifference[];
  /** Set when the timeline gains an entry. */
  version?: { event: Version["event"]; manifest: string };
};

/** Moves an installation on by one observation. `base` is its own last state, or that of the entry it replaces. */
export async function advance(
  context: SnapshotContext,
  previous: InstallationRecord | undefined,
  base: LastReads,
  seen: IdentifiedObservation,
  unapproved: Unapproved[],
): Promise<Advance> {
  const { contents } = context;
  const [launch, launchDifferences] = advanceLaunch(context, base, seen);
  const [listings, listingDifferences] = await advanceListing(context, base, seen, unapproved);
  const [sent, current] = [contents.manifest(seen.manifest), currentItems(contents, { launch, listings })];
  const isAsSent = sent.kind === seen.kind && areSameItems(current, sent.items);
  const { fingerprint } = isAsSent ? sent : await contents.compose(seen.kind, current);
  const isLate = previous !== undefined && isBehind(context, previous);
  const installation = installationSeen(
    context,
    previous?.installation,
    seen,
    fingerprint,
    launchDifferences.length === 0,
  );
  const read = { subject: installation.subject, redactor: context.redactor };
  const { code, hasChanged } = await advanceCode(base.code, isLate ? {} : seen, read);
  const record: InstallationRecord = isLate
    ? { ...previous, launch, listings, installation: { ...previous.installation, fingerprint } }
    : {
        sourceId: seen.sourceId,
        position: context.position,
        launch,
        listings,
        findings: previous?.findings,
        code,
        spanDigest: previous?.spanDigest,
        installation,
      };
  const differences = [...launchDifferences, ...listingDifferences];
  if (hasChanged && base.code && code) {
    const sides = { before: packageItem(base.code), after: packageItem(code) };
    differences.push({ ...sides, track: CODE_TRACK, hasNewerRedactor: false, hasOlderRedactor: false });
  }
  return { record, differences, version: versionOf(context, previous, record, seen, differences) };
}

function versionOf(
  context: SnapshotContext,
  previous: InstallationRecord | undefined,
  record: InstallationRecord,
  seen: IdentifiedObservation,
  differences: Difference[],
): Advance["version"] {
  const ofView = (state: LastReads | undefined): LastListing | undefined =>
    state?.listings.find((listing) => listing.view === viewKey(seen.view));
  const [was, is] = [ofView(previous), ofView(record)];
  if (isBehind(context, was))
    return was?.manifest === seen.manifest ? undefined : { event: "late", manifest: seen.manifest };
  const manifest = is?.position === context.position ? is.manifest : record.installation.fingerprint;
  if (!previous?.installation.present) return { event: "baseline", manifest };
  if (differences.length > 0) return { event: "changed", manifest };
  const isSame = (["fingerprint", "subject"] as const).every(
    (key) => previous.installation[key] === record.installation[key],
  );
  return isSame ? undefined : { event: "baseline", manifest };
}
