import { expect, test } from "vitest";
import * as z from "zod";
import { decisions } from "../../../collector/send/queries.ts";
import { SnapshotResult } from "../../../shared/wire/result.ts";
import { clientOver } from "./support.ts";

const endless = () => {
  const chunk = new Uint8Array(2 ** 20);
  return new ReadableStream({ pull: (controller) => controller.enqueue(chunk) });
};

test.each([
  ["a captive portal's page", () => new Response("<html>Sign in to the Wi-Fi</html>"), "worker-answer-invalid"],
  ["an empty body", () => new Response(null, { status: 204 }), "worker-answer-invalid"],
  ["JSON of another shape", () => Response.json({ findings: "none" }), "worker-answer-invalid"],
  ["a body that never ends", () => new Response(endless()), "worker-answer-invalid"],
  ["a redirect", () => Response.redirect("https://elsewhere.example/"), "worker-answer-invalid"],
  ["another site's 404", () => new Response("Not found", { status: 404 }), "worker-answer-invalid"],
  ["a gateway's error", () => new Response("Bad gateway", { status: 502 }), "worker-unreachable"],
])("%s from the worker is a failure with a next step", async (_, respond, code) => {
  const result = await clientOver(async () => respond()).post("/v1/snapshots", SnapshotResult, {});
  expect(result.failure).toMatchObject({ code, message: expect.stringContaining("worker.example") });
  expect(result.failure.next).not.toBe("");
});

test("the worker's own refusal is passed on, even with a code that this collector does not know", async () => {
  const error = { code: "quota-spent", message: "The quota is spent.", next: "Ask your admin." };
  const result = await clientOver(async () => Response.json({ error }, { status: 403 })).get("/v1/rules", z.object({}));
  expect(result.failure).toEqual(error);
});

function busyFor(refusals, retryAfter) {
  const waits = [];
  const refusal = () => new Response("", { status: 429, headers: { "retry-after": retryAfter } });
  const client = clientOver(async () => (waits.length < refusals ? refusal() : Response.json({})), {
    wait: async (milliseconds) => waits.push(milliseconds),
  });
  return { waits, ask: () => client.get("/healthz", z.object({})) };
}

test("a busy worker is asked again after as long as it says", async () => {
  const { waits, ask } = busyFor(2, "7");
  expect((await ask()).ok).toBe(true);
  expect(waits).toEqual([7_000, 7_000]);
});

test.each([
  ["stays busy", "1", 4],
  ["asks for an hour", "3600", 0],
])("a worker that %s is given up on", async (_, retryAfter, retries) => {
  const { waits, ask } = busyFor(Number.POSITIVE_INFINITY, retryAfter);
  expect((await ask()).failure.code).toBe("worker-unreachable");
  expect(waits).toHaveLength(retries);
});

test("a list that never ends is a failure, not a hang", async () => {
  const decision = { id: "1", action: "approve", by: "ada", at: "2026-03-02T14:10:00Z", reason: "", targets: [] };
  const result = await decisions(clientOver(async () => Response.json({ decisions: [decision], nextCursor: "1" })));
  expect(result.failure.code).toBe("worker-answer-invalid");
});

test("an answer of countless empty objects is refused before it is parsed", async () => {
  const client = clientOver(async () => new Response(`[${"{},".repeat(2_000_000)}{}]`));
  expect((await client.get("/v1/rules", z.unknown())).failure.message).toContain("lists and objects");
});
