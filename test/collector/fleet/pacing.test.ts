import { expect, test } from "vitest";
import { afterDelivery, afterFailure, heldBack, isWorthTelling } from "../../../collector/fleet/pacing.ts";
import { isTransient, selfCommand } from "../../../collector/machine/self.ts";

const HOUR = 3_600_000;
const NOW = Date.UTC(2026, 0, 1);
const FRESH = { version: 1, worker: "https://fleet.invalid", triedAt: 0 };
const OFFLINE = { code: "worker-unreachable", message: "", next: "" };

test("the job's back-off grows to two hours at most, and ends with a delivery", () => {
  let last = afterFailure(FRESH, OFFLINE, 0, NOW);
  expect(heldBack(last, true, NOW + HOUR / 12)).toBeUndefined();
  for (let attempt = 0; attempt < 2_000; attempt++) last = afterFailure(last, OFFLINE, 0, NOW);
  expect([0.99, 2].map((hours) => heldBack(last, true, NOW + hours * HOUR)?.code)).toEqual([OFFLINE.code, undefined]);
  expect(heldBack(afterDelivery(last, NOW), true, NOW)).toBeUndefined();
});

test("neither an absurd Retry-After nor a clock that was ahead silences a machine", () => {
  const last = afterFailure(FRESH, OFFLINE, Number.POSITIVE_INFINITY, NOW);
  const isHeldAt = (hours) => heldBack(last, false, NOW + hours * HOUR) !== undefined;
  expect([23, 24, -1].map(isHeldAt)).toEqual([true, false, false]);
});

test("the job mentions an outage after a day and a revoked token at once, and then once a day", () => {
  const last = afterFailure(FRESH, OFFLINE, 0, NOW);
  const tells = (state, problem, hours) => isWorthTelling(state, [problem], NOW + hours * HOUR);
  expect([23, 24].map((hours) => tells(last, OFFLINE, hours))).toEqual([false, true]);
  const revoked = { ...OFFLINE, code: "unauthenticated" };
  expect(tells(last, revoked, 0)).toBe(true);
  expect([23, 24].map((hours) => tells({ ...last, toldAt: NOW }, revoked, hours))).toEqual([false, true]);
});

test("a job names the standalone executable alone, and never a copy in npx's cache", () => {
  expect(selfCommand({ kind: "executable", execPath: "/opt/defwatch", script: "defwatch" })).toEqual(["/opt/defwatch"]);
  const scripts = ["C:\\npm-cache\\_npx\\1f\\defwatch.js", "/usr/lib/node_modules/defwatch/dist/defwatch.js"];
  expect(scripts.map((script) => isTransient({ script }))).toEqual([true, false]);
});
