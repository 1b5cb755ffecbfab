import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readSequence, takeCounter } from "../../../collector/send/sequence.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { collectionOf, observedServer, toolWith } from "../../support/collections.ts";
import { tempFolder } from "../../support/files.ts";
import { clientOver, recordingWorker, send } from "./support.ts";

const notesSaying = (description) => collectionOf(observedServer("notes", [toolWith({ description })]));
const changedItems = (result) => result.value.changes.map(({ kind, item }) => `${kind} ${item}`);

test("definitions that the worker holds are not uploaded again, and changed ones are", async () => {
  const { client, requests } = await recordingWorker();
  const state = tempFolder();
  const clock = observedServer("clock", [toolWith({ name: "now", description: "Tells the time." })]);
  const first = await send(client, collectionOf(observedServer("notes"), clock), state);
  const edited = observedServer("notes", [toolWith({ description: "Saves a memo." })]);
  const second = await send(client, collectionOf(edited, clock), state);

  expect(requests[0].text).toContain("Tells the time.");
  expect(requests[1].text).not.toContain("Tells the time.");
  expect(requests[1].text).toContain("Saves a memo.");
  expect(second.value.observations[1].items).toEqual(first.value.observations[1].items);
  expect(changedItems(second)).toEqual(["modified save_note"]);
});

test("a worker that has lost its database is sent everything again", async () => {
  const state = tempFolder();
  await send((await recordingWorker()).client, notesSaying("Saves a note."), state);
  const emptied = await recordingWorker();
  const result = await send(emptied.client, notesSaying("Saves a note."), state);

  expect(result.value.observations[0].items.map(({ name }) => name)).toEqual(["launch", "save_note"]);
  expect(emptied.requests.map(({ text }) => text.includes("Saves a note."))).toEqual([false, true]);
});

test("a damaged manifest cache costs only a full upload", async () => {
  const { client, requests } = await recordingWorker();
  const state = tempFolder();
  await send(client, notesSaying("Saves a note."), state);
  for (const file of readdirSync(join(state, "manifests"))) writeFileSync(join(state, "manifests", file), "[[");

  expect(changedItems(await send(client, notesSaying("Saves a note."), state))).toEqual([]);
  expect(requests[1].text).toContain("Saves a note.");
});

const largeReading = () =>
  collectionOf(
    ...Array.from({ length: 7 }, (_, index) =>
      observedServer(`large-${index}`, [toolWith({ _meta: { sizes: Array(30_000).fill(1e9 + index) } })]),
    ),
  );

test("a large snapshot goes in bounded, compressed parts and is recorded as one", async () => {
  const { client, requests } = await recordingWorker();
  const result = await send(client, largeReading(), tempFolder());

  expect(requests.map(({ path }) => path)).toEqual([
    "/v1/manifests",
    "/v1/manifests",
    "/v1/manifests",
    "/v1/snapshots",
  ]);
  for (const { text, sentBytes } of requests) {
    expect(text.length).toBeLessThan(LIMITS.uploadPartBytes + 1_000);
    expect(sentBytes).toBeLessThan(text.length / 2);
  }
  expect(new Set(result.value.observations.map(({ manifest }) => manifest)).size).toBe(7);
});

test("an upload that breaks off records nothing, and the next one resumes it", async () => {
  const { fetch, client, requests } = await recordingWorker();
  const state = tempFolder();
  const breaking = clientOver((url, init) =>
    requests.length < 2 ? fetch(url, init) : Promise.reject(new Error("reset")),
  );
  expect((await send(breaking, largeReading(), state)).failure.code).toBe("worker-unreachable");

  const resumed = await send(client, largeReading(), state);
  expect(requests.slice(2).map(({ path }) => path)).toEqual(["/v1/snapshots"]);
  expect(resumed.value.observations.every(({ isNew }) => isNew)).toBe(true);
});

test("a snapshot whose answer was lost is recorded once", async () => {
  const { fetch, client } = await recordingWorker();
  const state = tempFolder();
  await send(client, notesSaying("Saves a note."), state);
  let answers = 0;
  const lossy = clientOver(async (url, init) => {
    const response = await fetch(url, init);
    return answers++ === 0 ? new Response("", { status: 503 }) : response;
  });

  expect(changedItems(await send(lossy, notesSaying("Saves a memo."), state))).toEqual(["modified save_note"]);
  const history = await (await fetch("http://localhost/v1/history", { headers: {} })).json();
  expect(history.versions.map(({ event }) => event)).toEqual(["baseline", "changed"]);
});

test("a machine restored from a backup starts a new epoch, so what it has now becomes current", async () => {
  const { client } = await recordingWorker();
  const [state, backup] = [tempFolder(), tempFolder()];
  await send(client, notesSaying("Saves a note."), state);
  cpSync(state, backup, { recursive: true });
  await send(client, notesSaying("Saves a note."), state);
  await send(client, notesSaying("Saves a note."), state);

  expect(changedItems(await send(client, notesSaying("Saves a memo."), backup))).toEqual(["modified save_note"]);
  expect(readSequence(backup).device).toBe(readSequence(state).device);
  expect(readSequence(backup).epoch).not.toBe(readSequence(state).epoch);
});

test("a restored machine is noticed even when its next counter was never delivered", async () => {
  const { client } = await recordingWorker();
  const [state, backup] = [tempFolder(), tempFolder()];
  await send(client, notesSaying("Saves a note."), state);
  cpSync(state, backup, { recursive: true });
  await takeCounter(state, "laptop");
  await send(client, notesSaying("Saves a note."), state);

  expect(changedItems(await send(client, notesSaying("Saves a memo."), backup))).toEqual(["modified save_note"]);
});

test("a machine whose clone has gone on to a new epoch still has its changes recorded", async () => {
  const { client } = await recordingWorker();
  const [state, clone] = [tempFolder(), tempFolder()];
  await send(client, notesSaying("Saves a note."), state);
  cpSync(state, clone, { recursive: true });
  await send(client, notesSaying("Saves a note."), state);
  await send(client, notesSaying("Saves a note."), clone);

  expect(changedItems(await send(client, notesSaying("Saves a memo."), state))).toEqual(["modified save_note"]);
});

test("a renamed machine keeps its history", async () => {
  const { client } = await recordingWorker();
  const state = tempFolder();
  await send(client, notesSaying("Saves a note."), state);
  const result = await send(client, notesSaying("Saves a memo."), state, { hostname: "cafe-wifi-17" });
  expect(changedItems(result)).toEqual(["modified save_note"]);
});

test("a damaged device file is refused and kept, since a new identity would accept every change", async () => {
  const { client, requests } = await recordingWorker();
  const state = tempFolder();
  writeFileSync(join(state, "device.json"), '{"device":');

  expect((await send(client, notesSaying("Saves a note."), state)).failure.code).toBe("state-damaged");
  expect(readFileSync(join(state, "device.json"), "utf8")).toBe('{"device":');
  expect(requests).toEqual([]);
});

test("an answer that leaves out a server is not taken for a clean one", async () => {
  const { fetch } = await recordingWorker();
  const forgetful = clientOver(async (url, init) => {
    const answer = await (await fetch(url, init)).json();
    return Response.json({ ...answer, observations: answer.observations.slice(1) });
  });
  const result = await send(forgetful, collectionOf(observedServer("notes"), observedServer("clock")), tempFolder());
  expect(result.failure).toMatchObject({ code: "worker-answer-invalid", message: expect.stringContaining("1 of 2") });
});
