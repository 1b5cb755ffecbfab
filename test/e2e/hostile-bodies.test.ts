// The built worker with a small heap: a body that it tried to hold would end the process, and every test after it.
import { request } from "node:http";
import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, expect, test } from "vitest";
import { withinSize, withinSnapshot } from "../../collector/redact/bounds.ts";
import { SIGN_IN_LINKS_PATH, SIGN_IN_PATH } from "../../shared/http/dashboard.ts";
import { LIMITS } from "../../shared/limits.ts";
import { createDashboard } from "../../worker/dashboard/index.ts";
import { ENDPOINTS } from "../../worker/endpoints.ts";
import { startNode } from "../support/hosts.ts";
import { server, testDevice } from "../support/snapshots.ts";
import { ADMIN_TOKEN } from "../support/worker.ts";

let [worker, key, cookie] = [];

/** Plain `http`, which uses a connection again after a refusal, as a reverse proxy does. */
const post = (path, body, headers = {}) =>
  new Promise((answered, failed) => {
    const credentials = { Authorization: `Bearer ${path === "/v1/enroll" ? key : ADMIN_TOKEN}`, Cookie: cookie ?? "" };
    const all = { ...credentials, Origin: worker.url, "Transfer-Encoding": "chunked", ...headers };
    const sending = request(worker.url + path, { method: "POST", headers: all }, async (response) => {
      const text = (await response.toArray()).join("");
      answered({ status: response.statusCode, headers: response.headers, text });
      sending.destroy();
    });
    sending.on("error", failed).end(body);
  });

beforeAll(async () => {
  worker = await startNode(":memory:", { NODE_OPTIONS: "--max-old-space-size=128" });
  key = (await worker.api.post("/v1/keys", { name: "laptops" })).secret;
  [cookie] = (await post(SIGN_IN_PATH, `token=${ADMIN_TOKEN}`)).headers["set-cookie"][0].split(";");
});
afterAll(() => worker.stop());

const FORMS = createDashboard({}, async () => undefined).routes.filter(
  ({ method, path }) => method === "POST" && !path.endsWith("*") && path !== SIGN_IN_LINKS_PATH,
);
const PATHS = [...ENDPOINTS.filter(({ body }) => body), ...FORMS].map(({ path }) => path);

const HOSTILE = [
  ["oversized", Buffer.alloc(LIMITS.requestBytes + 1, " ")],
  ["nested", "[".repeat(100_000) + "]".repeat(100_000)],
  // Gzip's members may be joined, so this is a gigabyte.
  ["bomb", Buffer.concat(Array(1024).fill(gzipSync(Buffer.alloc(2 ** 20, " ")))), { "Content-Encoding": "gzip" }],
];

test.each(PATHS)("POST %s refuses an oversized body, a deeply nested one and a gzip bomb", async (path) => {
  for (const [kind, body, headers] of HOSTILE) {
    const { status, text } = await post(path, body, headers);
    expect([kind, status, text]).toEqual([kind, 413, expect.stringMatching(/over the limit of \d+/)]);
  }
});

const times = (count, value) => Array(count).fill(value);
const wrongValues = Object.fromEntries(times(200_000).map((_, n) => [`K${n}`, false]));
const launching = (launch) => ({ servers: [{ name: "a", launch: { transport: "stdio", ...launch } }] });
const agentScan = (servers) => ({ scan_path_requests: [{ path: "~", servers }] });
const [tools, definitions] = [times(5_000, 0), times(5_000, { kind: "tool", body: 0 })];
const observations = times(10, { ...server("a", []), definitions });

test.each([
  ["/v1/analyze", "wrong arguments", 400, () => launching({ args: times(900_000, 0) })],
  ["/v1/analyze", "values", 413, () => launching({ args: times(1_000_000, "") })],
  ["/v1/analyze", "shapes", 413, () => ({ servers: times(490_000).map((_, n) => ({ [`k${n}`]: 0 })) })],
  ["/v1/analyze", "wrong variables", 400, () => launching({ env: wrongValues })],
  ["/hidden/mcp-scan/push", "wrong variables", 400, () => agentScan([{ server: { env: wrongValues } }])],
  ["/v1/import", "wrong columns", 400, () => ({ table: "changes", rows: [wrongValues] })],
  ["/v1/analyze", "definitions", 413, () => ({ servers: times(100, { name: "a", tools }) })],
  ["/v1/manifests", "definitions", 413, () => ({ manifests: times(10, { kind: "server", definitions }) })],
  ["/v1/snapshots", "definitions", 413, () => testDevice(worker.api, "laptop").snapshot(observations)],
  ["/hidden/mcp-scan/push", "definitions", 413, () => agentScan(times(100, { signature: { tools } }))],
])("POST %s refuses a small body of very many %s", async (path, _, status, body) => {
  expect((await post(path, JSON.stringify(body()))).status).toBe(status);
});

test("a small snapshot that names one large manifest very many times is refused", async () => {
  const upload = { manifests: [{ kind: "server", definitions: definitions.slice(0, 500) }] };
  const [manifest] = (await worker.api.post("/v1/manifests", upload)).manifests;
  const named = times(LIMITS.installationsPerSnapshot, { ...server("a", []), definitions: undefined, manifest });
  const { status, text } = await post(
    "/v1/snapshots",
    JSON.stringify(testDevice(worker.api, "laptop").snapshot(named)),
  );
  expect([status, text]).toEqual([413, expect.stringContaining(`${LIMITS.definitionsPerSnapshot} definitions`)]);
});

test("a collector leaves out what the worker would refuse, so that one server cannot hide the others", async () => {
  const dense = times(3, { kind: "tool", body: times(220_000, []) });
  const kept = withinSize({ ...server("a", []), definitions: dense });
  expect([kept.status, kept.definitions.length]).toEqual(["partial", 2]);
  const upload = (sent) =>
    post("/v1/manifests", JSON.stringify({ manifests: [{ kind: "server", definitions: sent }] }));
  expect([(await upload(dense)).status, (await upload(kept.definitions)).status]).toEqual([413, 200]);

  const crowded = withinSnapshot({ observations: times(21, observations[0]), sources: [], failures: [] });
  expect([crowded.observations.length, crowded.failures[0].code]).toEqual([20, "limit-exceeded"]);
});
