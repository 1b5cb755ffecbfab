import { fail, failure, ok } from "../../../../shared/failure.ts";
import { EXPOSURE_COLUMNS, fields, PAST_COLUMNS } from "../../../../shared/text/tabular.ts";
import { reachOfSearch } from "../../../../shared/text/unsearched.ts";
import { counted, shortFingerprint, timeOf } from "../../../../shared/text/words.ts";
import { RetiredDevice } from "../../../../shared/wire/access.ts";
import { ChangePage } from "../../../../shared/wire/change.ts";
import { DecisionResult } from "../../../../shared/wire/decision.ts";
import {
  DeviceAtTime,
  type Exposure,
  ExposurePage,
  FleetReview,
  type PastInstallation,
  Question,
  ReviewPage,
} from "../../../../shared/wire/incidents.ts";
import type { Device } from "../../../../shared/wire/inventory.ts";
import type { Context } from "../../../context.ts";
import { drawChangesOf } from "../../../report/changes.ts";
import { EXIT } from "../../../report/exit-code.ts";
import { drawDecided } from "../../../report/timeline.ts";
import type { WorkerClient } from "../../../send/client.ts";
import { readPages } from "../../../send/queries.ts";
import { labelled, labelledCommand, paragraph } from "../../../terminal/layout.ts";
import { SEVERITY_INK, type Style } from "../../../terminal/style.ts";
import { itemPath, someOf } from "../../../terminal/words.ts";
import type { Action, Outcome } from "../../command.ts";
import { workerAction } from "../../worker-action.ts";
import { tellProxies } from "../decide.ts";
import { DEVICES, deviceNamed } from "./device-named.ts";
import {
  isForPeople,
  type ListFlags,
  type Presentation,
  pathTo,
  printDone,
  printList,
  printRows,
  tableOf,
} from "./rows.ts";

/** A zero would say that the device was read. */
const reported = (cellOf: (device: Device) => string) => (device: Device) =>
  device.hasReported ? cellOf(device) : undefined;

/** A program that counts the devices that have reported gets no others, unless it asks. */
export const devices = workerAction<ListFlags & { all?: boolean }>((context, input, client) =>
  printList(
    context,
    client,
    input,
    {
      ...DEVICES,
      key: "devices",
      csv: fields<Device>(
        "id",
        "hostname",
        "platform",
        "collectorVersion",
        "firstSeenAt",
        "lastSeenAt",
        "servers",
        "skills",
        "unread",
        "service",
      ),
      draw: tableOf({
        id: (device) => device.id,
        hostname: (device) => device.hostname,
        status: (device) => device.service ?? "",
        "last seen": (device) => (device.hasReported ? timeOf(device.lastSeenAt) : "never"),
        servers: reported((device) => `${device.servers}`),
        skills: reported((device) => `${device.skills}`),
        unread: reported((device) => `${device.unread + device.failures.length}`),
        collector: reported((device) => `${device.collectorVersion} on ${device.platform}`),
      }),
      none: "No device has enrolled or reported yet.",
      beside: ({ neverReported }) => ({ fields: { neverReported } }),
    },
    { all: input.all || isForPeople(input) ? "true" : undefined },
  ),
);

export const retire = workerAction<{ device: string }>(async (context, { device }, client) =>
  printDone(
    context,
    await client.post(pathTo("devices", device, "retire"), RetiredDevice, undefined),
    ({ revokedTokens }) => `Retired ${device} and revoked ${counted(revokedTokens, "token")}. Its history stays.`,
  ),
);

const REVIEWS: Presentation<FleetReview> = {
  key: "reviews",
  csv: {
    ...fields<FleetReview>(
      "review",
      "state",
      "severity",
      "rugPull",
      "kind",
      "itemKind",
      "item",
      "devices",
      "firstSeenAt",
      "lastSeenAt",
    ),
    subject: ({ subject }) => subject.id,
    meanings: ({ meanings }) => meanings.map(({ code }) => code).join(" "),
  },
  draw: tableOf({
    review: ({ review }) => review,
    severity: ({ severity }) => ({ text: severity, ink: SEVERITY_INK[severity] }),
    state: ({ state }) => state,
    devices: (review) => `${review.devices}`,
    change: (review) =>
      `${itemPath(review)}: ${review.rugPull ? "rug pull" : review.meanings.map(({ code }) => code).join(", ")}`,
  }),
  none: "There are no such reviews.",
};

async function showReview(context: Context, client: WorkerClient, flags: ListFlags, id: string): Promise<Outcome> {
  const review = await client.get(pathTo("reviews", id), FleetReview);
  if (!review.ok) return review;
  const feed = { path: "/v1/changes", page: ChangePage, entriesOf: (page: ChangePage) => page.changes };
  const changes = await readPages(client, feed, { review: id });
  if (!changes.ok) return changes;
  const { state, devices: count } = review.value;
  const hostnames = someOf(
    changes.value.map(({ device }) => device.hostname),
    10,
  );
  const draw = (_: unknown, style: Style): string[][] => [
    drawChangesOf(
      changes.value.filter((change) => change.state === state),
      false,
      style,
    ),
    [
      ...labelled("seen", `on ${counted(count, "device")}: ${hostnames}`, style),
      ...(state === "open"
        ? ["block", "approve"].map((verb, index) =>
            labelledCommand(index === 0 ? "next" : "or", `defwatch admin ${verb} ${id}`, style),
          )
        : labelled("state", state, style)),
    ],
  ];
  return printRows(context, flags, [review.value], { ...REVIEWS, draw }, { ...review.value, changes: changes.value });
}

export const reviews = workerAction<ListFlags & { review?: string; state: string }>((context, input, client) => {
  if (input.review !== undefined) return showReview(context, client, input, input.review);
  const state = input.state === "all" ? undefined : input.state;
  const none = `There are no ${state === undefined ? "" : `${state} `}reviews.`;
  const list = { ...REVIEWS, none, path: "/v1/reviews", page: ReviewPage, isLong: true };
  return printList(context, client, input, { ...list, entriesOf: (page) => page.reviews }, { state });
});

type ReviewDecision = { review: string; reason?: string; expires?: string };

export const decideReview = (action: "approve" | "block"): Action<ReviewDecision> =>
  workerAction<ReviewDecision>(async (context, { review, reason, expires }, client) => {
    const result = await client.post("/v1/approvals", DecisionResult, { action, review, reason, expiresAt: expires });
    if (!result.ok) return result;
    await tellProxies(context, client, [result.value.decision ?? []].flat());
    const [target] = result.value.decision?.targets ?? [];
    context.print(result.value, (style) => [drawDecided(result.value, `${target?.subject} › ${target?.item}`, style)]);
    return ok(EXIT.clean);
  });

function drawExposures(exposures: Exposure[], style: Style): string[][] {
  const count = (rows: Exposure[]): string => counted(new Set(rows.map(({ device }) => device)).size, "device");
  const credentials = [...new Set(exposures.flatMap((exposure) => exposure.credentials))].sort();
  const rows = tableOf<Exposure>({
    device: ({ device }) => device,
    hostname: ({ hostname }) => hostname,
    name: ({ name }) => name,
    state: ({ current, match }) => {
      const text = match === "possible" ? `may have ${current ? "it" : "had it"}` : current ? "has it" : "had it";
      return current ? { text, ink: "red" } : text;
    },
    ...(exposures.some(({ versions }) => versions.length > 0) && {
      version: ({ versions, match }) => `${versions.join(" ")}${match === "dependency" ? " (dependency)" : ""}`,
    }),
    "first seen": ({ firstSeenAt }) => timeOf(firstSeenAt),
    "last seen": ({ lastSeenAt }) => timeOf(lastSeenAt),
    credentials: (exposure) => exposure.credentials.join(" "),
  });
  const certain = exposures.filter(({ match }) => match !== "possible");
  const summary = `Seen on ${count(certain)}, and still on ${count(certain.filter(({ current }) => current))}.`;
  return [
    ...rows(exposures, style),
    paragraph(credentials.length > 0 ? `${summary} It was given: ${credentials.join(", ")}.` : summary, style.width),
  ];
}

export const find = workerAction<ListFlags & Question & { device?: string }>(async (context, input, client) => {
  const asked = Question.keyof().options.filter((term) => input[term] !== undefined);
  const [term] = asked;
  if (term === undefined || asked.length > 1 || input[term] === "") {
    const next = "Give exactly one of --fingerprint, --package, --advisory, --url, --text and --subject.";
    return fail(failure("usage", "Say what to look for.", next));
  }
  const device = input.device === undefined ? ok(undefined) : await deviceNamed(client, input.device);
  if (!device.ok) return device;
  return printList(
    context,
    client,
    input,
    {
      path: "/v1/exposures",
      page: ExposurePage,
      entriesOf: (page) => page.exposures,
      key: "exposures",
      csv: EXPOSURE_COLUMNS,
      draw: drawExposures,
      none: "No device has reported it.",
      beside: ({ unsearched }) => ({ fields: { unsearched }, sentence: reachOfSearch(unsearched) }),
    },
    { [term]: input[term], device: device.value },
  );
});

export const state = workerAction<ListFlags & { device: string; at?: string }>(async (context, input, client) => {
  const device = await deviceNamed(client, input.device);
  if (!device.ok) return device;
  const found = await client.get(pathTo("devices", device.value, "state"), DeviceAtTime, { at: input.at });
  if (!found.ok) return found;
  const draw = tableOf<PastInstallation>({
    kind: ({ kind }) => kind,
    name: ({ name }) => name,
    subject: ({ subject }) => subject,
    fingerprint: ({ fingerprint }) => shortFingerprint(fingerprint),
    since: ({ since }) => timeOf(since),
    credentials: ({ credentials }) => credentials.join(" "),
  });
  const none = `It had reported no server or skill as of ${timeOf(found.value.at)}.`;
  return printRows(
    context,
    input,
    found.value.installations,
    { key: "installations", csv: PAST_COLUMNS, draw, none },
    found.value,
  );
});
