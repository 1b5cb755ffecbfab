// Four weeks of a made-up fleet, told to a worker through its API as collectors and an admin would.

import { VERSION } from "../../shared/version.ts";
import type { Enrolment, NewKey, NewToken } from "../../shared/wire/access.ts";
import type { ChangePage } from "../../shared/wire/change.ts";
import type { Definition } from "../../shared/wire/definition.ts";
import type { Observation, Snapshot } from "../../shared/wire/snapshot.ts";
import { CATALOGUE, deploys, type Product } from "./catalogue.ts";

const DAYS = 28;

const TEAMS = ["platform", "data", "web", "mobile", "support"];
const SOURCES = { server: "~/.cursor/mcp.json", skill: "~/.claude/skills" };
/** Changes are left open from this day on. */
const BACKLOG_DAY = 23;
const SILENT = { device: 5, from: 17 };
const UNREAD = { device: 4, server: "warehouse", from: 22 };
const HOUR = 3_600_000;

export type Stage = {
  call: <T>(token: string, method: "GET" | "POST", path: string, body?: object) => Promise<T>;
  adminToken: string;
  /** Sets the worker's clock. */
  setTime: (time: Date) => void;
  endsAt: Date;
  devices: number;
};

function definitionsOf({ releases }: Product, day: number): Definition[] {
  const named = new Map<string, Definition>();
  for (const { launch, tools = [], files = {}, drops = [] } of releases.filter((release) => release.day <= day)) {
    if (launch) named.set("launch", { kind: "launch", body: launch });
    for (const body of tools) named.set(body.name, { kind: "tool", body });
    for (const [path, text] of Object.entries(files)) named.set(path, { kind: "file", body: { path, text } });
    for (const name of drops) named.delete(name);
  }
  return [...named.values()];
}

function observationOf(product: Product, day: number): Observation {
  const { kind, name } = product;
  const agent = kind === "server" ? "cursor" : "claude-code";
  return {
    kind,
    name,
    user: "dev",
    agent,
    agents: [agent],
    scope: "user",
    source: SOURCES[kind],
    status: "inspected",
    failures: [],
    view: { via: "scan", capabilities: [] },
    complete: kind === "server" ? ["launch", "tool"] : ["file"],
    definitions: definitionsOf(product, day),
  };
}

const unread = (observation: Observation): Observation => ({
  ...observation,
  status: "failed",
  failures: [
    {
      code: "listing-timed-out",
      message: "The server did not list its tools within 30s.",
      next: "Run again with a longer --server-timeout.",
    },
  ],
  complete: ["launch"],
  definitions: observation.definitions.filter(({ kind }) => kind === "launch"),
});

const readingOf = (device: number, day: number): Observation[] =>
  CATALOGUE.filter(({ oneIn }) => device % oneIn === 0).map((product) => {
    const isUnread = device === UNREAD.device && product.name === UNREAD.server && day >= UNREAD.from;
    return isUnread ? unread(observationOf(product, day)) : observationOf(product, day);
  });

export type DemoDevice = {
  id: string;
  hostname: string;
  send: <T>(observations: Observation[], isWhole?: boolean) => Promise<T>;
};

async function enrolled({ call }: Stage, key: string, index: number, now: () => Date): Promise<DemoDevice> {
  const platform = ["darwin", "darwin", "linux", "win32"][index % 4] ?? "linux";
  const hostname = `${TEAMS[index % TEAMS.length]}-${platform === "darwin" ? "mbp" : platform.replace("32", "")}-${String(index + 1).padStart(2, "0")}`;
  const { device: id, token } = await call<Enrolment>(key, "POST", "/v1/enroll", { hostname });
  let counter = 0;
  const send: DemoDevice["send"] = (observations, isWhole = true) => {
    const snapshot: Snapshot = {
      wireVersion: 1,
      id: crypto.randomUUID(),
      device: { id, hostname, platform },
      epoch: "demo",
      counter: ++counter,
      takenAt: now().toISOString(),
      collectorVersion: VERSION,
      redactorVersion: 1,
      sources: isWhole ? Object.values(SOURCES).map((path) => ({ user: "dev", path, complete: true })) : [],
      failures: [],
      observations,
    };
    return call(token, "POST", "/v1/snapshots", snapshot);
  };
  return { id, hostname, send };
}

async function approveOpenChanges({ call }: Stage, token: string): Promise<void> {
  const { changes } = await call<ChangePage>(token, "GET", "/v1/changes?state=open&limit=1000");
  for (const review of new Set(changes.map((change) => change.review))) {
    await call(token, "POST", "/v1/approvals", { review, reason: "Matches the publisher's changelog" });
  }
}

/** Returns the devices, which can go on reporting. The first has every server and skill. */
export async function tellStory(stage: Stage): Promise<DemoDevice[]> {
  const { call, adminToken, endsAt } = stage;
  let time = endsAt;
  const moveTo = (day: number, hoursBefore: number): void => {
    time = new Date(endsAt.getTime() - ((DAYS - 1 - day) * 24 + hoursBefore) * HOUR);
    stage.setTime(time);
  };
  moveTo(0, 9);
  const create = <T>(path: string, body: object): Promise<T> => call<T>(adminToken, "POST", path, body);
  const { secret: reviewer } = await create<NewToken>("/v1/tokens", { name: "security on-call", role: "admin" });
  await create("/v1/tokens", { name: "SIEM poller", role: "reader" });
  const expiresAt = new Date(endsAt.getTime() + 30 * 24 * HOUR).toISOString();
  const key = await create<NewKey>("/v1/keys", { name: "Engineering laptops", maxUses: 200, expiresAt });
  const devices: DemoDevice[] = [];
  for (let index = 0; index < stage.devices; index++)
    devices.push(await enrolled(stage, key.secret, index, () => time));

  const sent = new Map<DemoDevice, string>();
  for (let day = 0; day < DAYS; day++) {
    for (const [index, device] of devices.entries()) {
      // Laptops are not open every day, so a change reaches the fleet over a few.
      const isAway = day > 0 && index > 0 && (day + index) % 5 === 0;
      if (isAway || (index === SILENT.device && day >= SILENT.from)) continue;
      moveTo(day, 8 - (7 * index) / devices.length);
      const reading = readingOf(index, day);
      // Most unchanged scans are left out, to keep the wait short.
      if (day < DAYS - 2 && day % 7 !== 0 && sent.get(device) === JSON.stringify(reading)) continue;
      sent.set(device, JSON.stringify(reading));
      await device.send(reading);
    }
    moveTo(day, 0.5);
    if (day < BACKLOG_DAY) await approveOpenChanges(stage, reviewer);
    else await call(adminToken, "POST", "/v1/maintenance");
  }

  for (const [day, afterCalls] of [
    [0, 0],
    [Infinity, 3],
  ] as const) {
    await devices[0]?.send(
      [{ ...observationOf(deploys, day), view: { via: "live", capabilities: [], afterCalls } }],
      false,
    );
  }
  stage.setTime(endsAt);
  return devices;
}
