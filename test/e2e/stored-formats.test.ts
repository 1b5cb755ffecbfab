// What each release wrote must open, whole, in every later one. The fixtures are never regenerated; their token is made up.
import { mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { recallFrom } from "../../collector/consent/records.ts";
import { createClient } from "../../collector/send/client.ts";
import { sendCollection } from "../../collector/send/send.ts";
import { readMembership } from "../../collector/settings/membership.ts";
import { openStore } from "../../worker/hosts/open-store.ts";
import { foundServer, machineWith } from "../support/found.ts";
import { POISON, server, skill, tool } from "../support/snapshots.ts";
import { restoredMachine } from "../support/stored.ts";
import { testWorker } from "../support/worker.ts";

const CHANGES = ["approved save Saves a note.", `blocked save ${POISON}`, "open SKILL.md Tidies up."];

const brief = (changes) => changes.map(({ state, item, diff }) => `${state} ${item} ${diff[0].after}`);

describe.each(["0.1.0-database-4"])("What %s stored", (release) => {
  const restored = () => restoredMachine(release);

  test("its store and its archive hold the same history and decisions", async () => {
    const machine = restored();
    const [opened, imported] = ["opened", "imported"].map((name) => ({
      env: { DEFWATCH_HOME: join(machine.root, name) },
    }));
    mkdirSync(opened.env.DEFWATCH_HOME);
    renameSync(machine.db, join(opened.env.DEFWATCH_HOME, "history.db"));
    expect((await machine.run(["import", "../archive.ndjson.gz"], imported)).code).toBe(0);
    const { json } = await machine.runJson(["history"], opened);
    expect(brief(json.changes)).toEqual(CHANGES);
    expect(json.decisions.map(({ reason }) => reason)).toEqual(["A rewording.", "Poisoned."]);
    expect((await machine.runJson(["history"], imported)).json).toEqual(json);
  });

  test("its enrolled machine delivers its spool and carries on, and nothing looks changed that is not", async () => {
    const { db, state: stateFolder } = restored();
    const { value: store } = await openStore(db);
    onTestFinished(store.close);
    const admin = await testWorker({ store });
    const { worker: url, token } = readMembership(stateFolder).value;
    const client = createClient({
      url,
      fetch: admin.fetch,
      headers: { authorization: `Bearer ${token}` },
      compress: false,
    });
    const observations = [server("notes", [tool("save", POISON)]), skill("tidy", { "SKILL.md": "Tidies all." })];
    const sent = await sendCollection(
      client,
      { observations, sources: [], failures: [] },
      { machine: machineWith(), stateFolder },
    );
    expect(sent.value.blocked).toMatchObject([{ item: "save" }]);
    const since = ["open SKILL.md Tidies up a file.", "open SKILL.md Tidies all."];
    expect(brief((await admin.get("/v1/changes")).changes)).toEqual([...CHANGES, ...since]);
    expect((await admin.get("/v1/webhooks")).webhooks).toMatchObject([{ name: "siem" }]);
  });

  test("its consent still covers the same entry, and no other", () => {
    const recall = recallFrom(restored().state).value;
    const answers = ["https://wiki.example/mcp", "https://other.example/mcp"].map((url) =>
      recall(foundServer({ url })),
    );
    expect(answers).toEqual(["always", undefined]);
  });

  test("its lockfile passes the project that it was made from, and fails a changed one", async () => {
    const machine = restored();
    const scan = () => machine.runJson(["scan", "--locked", "--no-connect", "--worker", "local"]);
    expect(await scan()).toMatchObject({ code: 0, json: { servers: [{ name: "notes" }], skills: [{ name: "tidy" }] } });
    machine.write({ "project/.claude/skills/tidy/more.md": "More." });
    expect(await scan()).toMatchObject({ code: 1, json: { changes: [{ item: "more.md" }] } });
  });
});
