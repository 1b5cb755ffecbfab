import { expect, onTestFinished, test } from "vitest";
import { LIMITS } from "../../../shared/limits.ts";
import { SnapshotResult } from "../../../shared/result.ts";
import { openEmbeddedWorker } from "../../../worker/hosts/embedded.ts";
import { POISON, server, testDevice, tool } from "../../support/snapshots.ts";

const snapshot = (observation) => JSON.stringify(testDevice(undefined, "laptop").snapshot([observation]));

async function embedded() {
  const { value: worker } = await openEmbeddedWorker({ file: ":memory:", env: {} });
  onTestFinished(worker.close);
  return worker;
}

test.each([
  ["a snapshot", 201, snapshot(server("notes", [tool("save", POISON)]))],
  ["an unknown manifest", 409, snapshot({ ...server("notes", []), definitions: undefined, manifest: "0".repeat(64) })],
  ["a wrong shape", 400, '{"wireVersion":2}'],
  ["deep nesting", 413, "[".repeat(1_000)],
  ["too many bytes", 413, `"${"é".repeat(LIMITS.requestBytes / 2)}"`],
])("an upload within the process is answered as over HTTP: %s", async (_name, status, body) => {
  const response = await (await embedded()).fetch("http://localhost/v1/snapshots", { method: "POST", body });
  expect(response.status).toBe(status);
  expect(await (await embedded()).post("/v1/snapshots", body, {})).toEqual({ status, text: await response.text() });
});

test("an answer within the process is exactly what checking it would give, since the collector does not", async () => {
  const [worker, laptop] = [await embedded(), testDevice(undefined, "laptop")];
  for (const description of ["Saves a note.", POISON]) {
    const body = JSON.stringify(laptop.snapshot([server("notes", [tool("save", description)])]));
    const answer = JSON.parse((await worker.post("/v1/snapshots", body, {})).text);
    expect(answer.changes).toHaveLength(description === POISON ? 1 : 0);
    expect(SnapshotResult.parse(answer)).toEqual(answer);
  }
});
