import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { LIMITS } from "../../../shared/limits.ts";
import { arrivingFrom } from "../../../worker/access/rate-limit.ts";
import { readText } from "../../../worker/api/body.ts";
import { enrolledDevice } from "../../support/fleet.ts";
import { ADMIN_TOKEN, apiClient, testWorker } from "../../support/worker.ts";

const ask = (api) => api.send("GET", "/v1/policy");

async function statuses(api, count) {
  const answers = [];
  while (answers.length < count) answers.push((await ask(api)).status);
  return answers;
}

/** The address is only a label: no socket is opened. */
const from = ({ app }, address, token) =>
  apiClient(
    async (path, init) => app.fetch(arrivingFrom(address, new Request(`http://localhost${path}`, init))),
    token,
  );

test("a device over its limit is told when to come back, and holds up no other", async () => {
  const admin = await testWorker({ env: { DEFWATCH_RATE_LIMIT: "3" } });
  const [noisy, quiet] = [await enrolledDevice(admin), await enrolledDevice(admin)];
  expect(await statuses(noisy.api, 4)).toEqual([200, 200, 200, 429]);
  const { headers, body } = await ask(noisy.api);
  expect([headers.get("Retry-After"), body.error.code]).toEqual(["20", "rate-limited"]);
  expect(body.error.message).toContain("3 requests a minute");
  expect(await statuses(quiet.api, 1)).toEqual([200]);
  expect(await statuses(admin, 5)).toEqual([200, 200, 200, 200, 200]);
  admin.clock.advance({ seconds: 19 });
  expect(await statuses(noisy.api, 1)).toEqual([429]);
  admin.clock.advance({ seconds: 1 });
  expect(await statuses(noisy.api, 2)).toEqual([200, 429]);
});

test("after too many wrong tokens an address learns nothing of a short one, while issued tokens still work", async () => {
  const admin = await testWorker({ env: { DEFWATCH_AUTH_FAILURE_LIMIT: "2" } });
  const device = await enrolledDevice(admin);
  const guesses = await Promise.all([1, 2, 3, 4].map((n) => ask(from(admin, "2001:db8::1", `guess-${n}`))));
  expect(guesses.map(({ status }) => status).sort()).toEqual([401, 401, 429, 429]);
  const right = await ask(from(admin, "2001:db8:0:0:ffff::2", ADMIN_TOKEN));
  expect([right.status, right.headers.get("Retry-After")]).toEqual([429, "30"]);
  expect((await from(admin, "2001:db8::1", `dwk_${"0".repeat(48)}`).send("POST", "/v1/enroll", {})).status).toBe(429);
  expect(await statuses(from(admin, "2001:db8::1", device.token), 1)).toEqual([200]);
  expect(await statuses(from(admin, "2001:db8:1::1", ADMIN_TOKEN), 1)).toEqual([200]);
  admin.clock.advance({ seconds: 30 });
  expect(await statuses(from(admin, "2001:db8::1", ADMIN_TOKEN), 1)).toEqual([200]);
});

test("a limit that is not a number stops the worker from starting", async () => {
  await expect(testWorker({ env: { DEFWATCH_RATE_LIMIT: "lots" } })).rejects.toThrow("DEFWATCH_RATE_LIMIT");
});

test("a body that declares too many bytes is refused with the limit", async () => {
  const headers = { Authorization: `Bearer ${ADMIN_TOKEN}`, "Content-Length": String(LIMITS.requestBytes + 1) };
  const answer = await (await testWorker()).fetch("/v1/snapshots", { method: "POST", headers, body: "{}" });
  expect([answer.status, await answer.text()]).toEqual([413, expect.stringContaining(String(LIMITS.requestBytes))]);
});

test("a comparison of more definitions than one request may hold is refused, whichever side has them", async () => {
  const many = Array(5_000).fill({ kind: "tool", body: { name: "a" } });
  const pairs = Array.from({ length: 7 }, (_, index) => ({
    id: `${index}`,
    kind: "server",
    name: "notes",
    agents: [],
    complete: [],
    ...(index % 2 === 0 ? { before: many, after: [] } : { after: many }),
  }));
  const { status, body } = await (await testWorker()).send("POST", "/v1/compare", { pairs });
  expect([status, body.error.message]).toEqual([413, expect.stringContaining("30000 definitions")]);
});

test.each([
  ["plain text", "identity", Buffer.alloc(0), Buffer.alloc(1_000, " ")],
  ["gzip that expands to nothing", "gzip", gzipSync("").subarray(0, 10), Buffer.from("000000ffff".repeat(200), "hex")],
])("an endless body of %s is cut off", async (_, encoding, start, filler) => {
  const body = new ReadableStream({
    start: (stream) => stream.enqueue(start),
    pull: (stream) => stream.enqueue(filler),
  });
  const init = { method: "POST", body, duplex: "half", headers: { "Content-Encoding": encoding } };
  expect(await readText(new Request("http://localhost/", init), 50_000)).toMatchObject({
    failure: { code: "too-large" },
  });
});
