import { expect, test } from "vitest";
import { parseCapabilities, parseExpiry } from "../../../collector/cli/options.ts";
import { numberFrom } from "../../../collector/settings/flags.ts";
import { chooseWorker } from "../../../collector/settings/worker-choice.ts";
import { machineWith } from "../../support/found.ts";

test.each([
  ["12h", 12],
  ["30d", 720],
  ["2w", 336],
])("an expiry of %s is %d hours from now", (text, hours) => {
  expect((Date.parse(parseExpiry(text)) - Date.now()) / 3_600_000).toBeCloseTo(hours);
});

test.each(["", "0d", "30", "soon", "2020-01-01", "2999-13-01", "2999-02-30"])("the expiry %j is refused", (text) => {
  expect(() => parseExpiry(text)).toThrow("such as 12h");
});

test.each(["", " ", "-1", "1.5", "65536", "NaN", "80x"])("the port %j is refused", (text) => {
  expect(() => numberFrom(0, 65_535)(text)).toThrow("from 0 to 65535");
});

test("client capabilities are names or a JSON object", () => {
  expect(parseCapabilities("roots, sampling")).toEqual({ roots: {}, sampling: {} });
  expect(parseCapabilities('{"roots":{"listChanged":true}}')).toEqual({ roots: { listChanged: true } });
  for (const text of ["[]", '{"roots":1}', "{"]) expect(() => parseCapabilities(text)).toThrow("roots,sampling");
});

const choose = (worker, env = {}) => chooseWorker({ machine: machineWith({ env }), stateFolder: "/state" }, { worker });

test.each([
  ["http://worker.example", "insecure-worker-url"],
  ["https://ada:made-up@worker.example", "usage"],
  ["https://worker.example/?token=made-up", "usage"],
  ["worker.example", "usage"],
  [undefined, "usage"],
])("the collector alone refuses the worker %s, and repeats no credential", (url, code) => {
  const { failure } = choose(url);
  expect(failure.code).toBe(code);
  expect(JSON.stringify(failure)).not.toContain("made-up");
});

test("--worker outranks the environment, and may have a path", () => {
  const env = { DEFWATCH_WORKER_URL: "https://other.example", DEFWATCH_TOKEN: "made-up\n" };
  expect(choose("https://worker.example/defwatch/", env).value).toMatchObject({
    url: "https://worker.example/defwatch",
    token: "made-up",
  });
});
