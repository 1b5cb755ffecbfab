import { cpSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { acceptLosses, lossesOf, resend } from "../../../collector/doctor/losses.ts";
import { sendCollection } from "../../../collector/send/send.ts";
import { addItem, SPOOL_LIMITS, spoolFolder, waitingIn } from "../../../collector/send/spool.ts";
import { collectionOf, observedServer, toolWith } from "../../support/collections.ts";
import { tempFolder } from "../../support/files.ts";
import { machineWith } from "../../support/found.ts";
import { fillDisk } from "../full-disk.ts";
import { clientOver, recordingWorker, WORKER_URL } from "./support.ts";

const offline = clientOver(async () => new Response("", { status: 502 }));
const waiting = (state) => waitingIn(spoolFolder(state, WORKER_URL)).value;
const losses = (stateFolder) => lossesOf({ stateFolder, machine: machineWith() }, WORKER_URL);

async function send(client, description, stateFolder, spool = true) {
  const problems = [];
  const collection = collectionOf(observedServer("notes", [toolWith({ description })]));
  const options = { spool, onProblem: (problem) => problems.push(problem) };
  return { ...(await sendCollection(client, collection, { stateFolder, machine: machineWith() }, options)), problems };
}

async function spooled(...descriptions) {
  const state = tempFolder();
  for (const description of descriptions) await send(offline, description, state);
  return state;
}

async function recordedTexts(worker) {
  const { changes } = await (await worker.fetch(`${WORKER_URL}/v1/changes`, { headers: {} })).json();
  return changes.map(({ diff }) => diff[0].after);
}

test("what was read offline is recorded in order and once, before the next scan", async () => {
  const state = await spooled("One.", "Two.", "Two.", "One.");
  expect(waiting(state)).toHaveLength(3);
  expect(statSync(waiting(state)[0]).mode & 0o077).toBe(0);

  const worker = await recordingWorker();
  expect(await send(worker.client, "Three.", state, false)).toMatchObject({ ok: true, problems: [] });
  await send(worker.client, "Three.", state);
  expect(await recordedTexts(worker)).toEqual(["Two.", "One.", "Three."]);
  expect(waiting(state)).toEqual([]);
});

test("senders that spool and replay at the same time lose nothing and repeat nothing", async () => {
  const state = await spooled("One.", "Two.", "Three.");
  const worker = await recordingWorker();
  const sent = await Promise.all([1, 2, 3].map(() => send(worker.client, "Three.", state)));
  expect(sent).toMatchObject(Array(3).fill({ ok: true, problems: [] }));
  expect(await recordedTexts(worker)).toEqual(["Two.", "Three."]);

  await Promise.all(["a", "b", "c", "d"].map((text) => send(offline, text, state)));
  expect(waiting(state)).toHaveLength(4);
});

test("an upload whose answer was lost is not recorded twice", async () => {
  const [state, worker] = [await spooled("One.", "Two."), await recordingWorker()];
  const deaf = clientOver((url, init) => worker.fetch(url, init).then(() => new Response("", { status: 502 })));
  expect((await send(deaf, "Three.", state)).failure.code).toBe("worker-unreachable");
  await send(worker.client, "Three.", state);
  expect(await recordedTexts(worker)).toEqual(["Two.", "Three."]);
});

test("a damaged item is set aside with a message, a newer version's is left, and the rest are delivered", async () => {
  const state = await spooled("One.", "Two.", "Three.", "Four.");
  const [, damaged, newer] = waiting(state);
  writeFileSync(damaged, readFileSync(damaged, "utf8").slice(0, 50));
  writeFileSync(newer, JSON.stringify({ version: 2 }));
  const worker = await recordingWorker();
  const { problems } = await send(worker.client, "Five.", state);

  const aside = join(spoolFolder(state, WORKER_URL), "set-aside");
  expect(problems.map(({ code }) => code)).toEqual(["state-damaged", "store-too-new"]);
  expect(problems[0].message).toContain(join(aside, readdirSync(aside)[0]));
  expect(waiting(state)).toEqual([newer]);
  expect(await recordedTexts(worker)).toEqual(["Four.", "Five."]);
});

const refusal = (code, status = 400) => Response.json({ error: { code, message: "No.", next: "" } }, { status });

/** The worker, except that `answer` meets each upload that says "Heavy". */
function chokingOn(worker, answer) {
  const attempts = [];
  const fetch = async (url, init) =>
    init.body.includes("Heavy") ? answer(attempts.push(url)) : worker.fetch(url, init);
  return { attempts, client: clientOver(fetch, { compress: false }) };
}

test.each([
  ["drops the connection", () => Promise.reject(new Error("socket hang up"))],
  ["times out at a gateway", () => new Response("", { status: 504 })],
  ["fails", () => refusal("internal-error", 500)],
  ["is refused", () => refusal("too-large")],
])("an upload that always %s is set aside, holds up no other, and can be sent again", async (_, answer) => {
  const [stateFolder, worker] = [await spooled("One.", "Heavy.", "Two."), await recordingWorker()];
  const { client, attempts } = chokingOn(worker, answer);
  for (let pushes = 0; pushes < 5; pushes++) await send(client, "Three.", stateFolder);
  expect(attempts.length).toBeLessThanOrEqual(3);
  expect(await recordedTexts(worker)).toEqual(["Two.", "Three."]);
  expect(losses(stateFolder)).toMatchObject([{ next: expect.stringContaining("--resend") }]);

  expect((await resend({ stateFolder, machine: machineWith() }, worker.client)).ok).toBe(true);
  expect(worker.requests.at(-1).text).toContain("Heavy.");
  expect([losses(stateFolder), waiting(stateFolder)]).toEqual([[], []]);
});

test("a machine that still holds what stops the worker does not send it with every push", async () => {
  const [state, worker] = [tempFolder(), await recordingWorker()];
  const { client, attempts } = chokingOn(worker, () => Promise.reject(new Error("socket hang up")));
  for (let pushes = 0; pushes < 8; pushes++) expect((await send(client, "Heavy.", state)).ok).toBe(false);
  expect(attempts).toHaveLength(4);
  expect((await send(client, "Light.", state)).ok).toBe(true);
});

test.each(["unauthenticated", "internal-error", "not-found", "store-unavailable"])(
  "a worker that answers everything with %s has nothing set aside",
  async (code) => {
    const [state, broken] = [await spooled("One.", "Two."), clientOver(async () => refusal(code))];
    for (let pushes = 0; pushes < 6; pushes++) await send(broken, "Three.", state);
    expect([waiting(state).length, losses(state)]).toEqual([3, []]);
  },
);

test("a deleted spool is reported until the loss is accepted", async () => {
  const [stateFolder, worker] = [await spooled("One.", "Two."), await recordingWorker()];
  rmSync(join(stateFolder, "spool"), { recursive: true });
  await send(worker.client, "Three.", stateFolder);
  expect(losses(stateFolder)).toMatchObject([{ message: expect.stringContaining("2 uploads that were deleted") }]);
  acceptLosses({ stateFolder, machine: machineWith() }, WORKER_URL);
  expect(losses(stateFolder)).toEqual([]);
});

test("with a full disk the worker still gets each change in order, and so it does once there is room", async () => {
  const [state, worker] = [await spooled("One.", "Two."), await recordingWorker()];
  const free = fillDisk(state);
  for (const text of ["Three.", "Four.", "Five."]) {
    expect((await send(worker.client, text, state)).problems[0].code).toBe("state-unwritable");
  }
  free();
  expect(await send(worker.client, "Six.", state)).toMatchObject({ ok: true, problems: [] });
  expect(await recordedTexts(worker)).toEqual(["Two.", "Three.", "Four.", "Five.", "Six."]);
});

test("what was meant for one worker is not given to another", async () => {
  const [state, worker] = [await spooled("One."), await recordingWorker()];
  await send(clientOver(worker.fetch, { url: "https://other.example" }), "Two.", state);
  expect(worker.requests).toHaveLength(1);
  expect(waiting(state)).toHaveLength(1);
});

test("what a restored machine spooled is recorded as current, in order", async () => {
  const [state, backup, worker] = [tempFolder(), tempFolder(), await recordingWorker()];
  await send(worker.client, "One.", state);
  cpSync(state, backup, { recursive: true });
  for (let scans = 0; scans < 4; scans++) await send(worker.client, "One.", state);
  for (const text of ["Two.", "Three."]) await send(offline, text, backup);
  await send(worker.client, "Four.", backup);
  expect(await recordedTexts(worker)).toEqual(["Two.", "Three.", "Four."]);
});

test("a full spool says so and keeps what it has, and refused calls cannot crowd out a reading", async () => {
  const state = tempFolder();
  const add = (id) => addItem(spoolFolder(state, WORKER_URL), { kind: "refusal", body: { id } });
  for (let count = 0; count < SPOOL_LIMITS.refusal; count++) await add(`call-${count}`);
  expect((await add("one-more")).failure.message).toContain("is full");
  expect(JSON.parse(readFileSync(waiting(state)[0], "utf8"))).toMatchObject({ version: 1, body: { id: "call-0" } });

  const item = { kind: "snapshot", body: collectionOf(observedServer("notes")) };
  expect((await addItem(spoolFolder(state, WORKER_URL), item)).ok).toBe(true);
});
