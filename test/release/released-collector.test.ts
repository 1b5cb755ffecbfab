// Collectors stay installed long after their worker is upgraded. This is the last release's, against today's worker.
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { beforeAll, describe, expect, test } from "vitest";
import { testFleet } from "../support/laptops.ts";
import { changesIn, machineWithNotes, POISONED } from "../support/notes.ts";
import { connectAgent } from "../support/proxy.ts";
import { buildCommit, hasCommit, RELEASE } from "../support/released.ts";
import { auditorOf } from "../worker/log/support.ts";

describe.skipIf(!hasCommit(RELEASE))("the released collector", () => {
  let collector = "";
  beforeAll(() => {
    const scratch = mkdtempSync(join(tmpdir(), "defwatch-released-"));
    collector = join(buildCommit(RELEASE, scratch), "dist/defwatch-collector.mjs");
    return () => rmSync(scratch, { recursive: true, force: true });
  });

  /** A machine with the server `notes` and a skill, which has enrolled and pushed once. */
  async function enrolled() {
    const fleet = await testFleet();
    const machine = machineWithNotes("Saves a note.", {
      "home/.claude/skills/tidy/SKILL.md":
        "---\nname: tidy\ndescription: Tidies a folder.\n---\nSort the files by name.\n",
    });
    const options = { cwd: machine.project, env: machine.env };
    const run = (...args) =>
      new Promise((done) => {
        execFile(process.execPath, [collector, ...args], options, (error, stdout, stderr) =>
          done({ code: error ? error.code : 0, stdout, stderr }),
        );
      });
    const scan = async () => {
      const result = await run("scan", "--json");
      return { ...result, json: JSON.parse(result.stdout) };
    };
    const { command, args } = machine.entry;
    const agent = () =>
      connectAgent(machine, {
        command: process.execPath,
        args: [collector, "proxy", "--name", "notes", "--", command, ...args],
      });
    expect(await run("enroll", "--worker", fleet.url, "--key", fleet.key)).toMatchObject({ code: 0 });
    expect(await run("consent", "allow", "notes")).toMatchObject({ code: 0 });
    expect(await run("push")).toMatchObject({ code: 0 });
    return { fleet, machine, run, scan, agent };
  }

  const uploadsTo = (fleet) =>
    fleet.requests
      .filter(({ url }) => url === "/v1/snapshots")
      .map(({ headers, bytes }) => JSON.parse(headers["content-encoding"] === "gzip" ? gunzipSync(bytes) : bytes));

  test("pushes, and then rescans by manifests alone", async () => {
    const { fleet, run, scan } = await enrolled();
    expect((await fleet.api.get("/v1/devices")).devices).toMatchObject([{ servers: 1, skills: 1, unread: 0 }]);
    expect(await run("push")).toMatchObject({ code: 0 });
    expect(await scan()).toMatchObject({
      code: 0,
      json: {
        changes: [],
        findings: expect.arrayContaining([expect.objectContaining({ rule: "destructive-capability" })]),
      },
    });

    const sent = uploadsTo(fleet).map(({ observations }) =>
      observations.map((one) => (one.definitions ? "whole" : "named")),
    );
    expect(sent).toEqual([
      ["whole", "whole"],
      ["named", "named"],
      ["named", "named"],
    ]);
    expect((await fleet.events()).sort()).toEqual(["baseline notes", "baseline tidy"]);
  });

  test("reports a change with its finding, and is clean once an admin approves a rewording", async () => {
    const { fleet, machine, run, scan } = await enrolled();
    machine.publish("Saves one note.");
    expect(changesIn(await scan())).toEqual(["modified notes save_note"]);
    const [{ review }] = (await fleet.api.get("/v1/changes")).changes;
    await fleet.api.post("/v1/approvals", { action: "approve", review });
    expect(await scan()).toMatchObject({ code: 0, json: { changes: [] } });

    machine.publish(POISONED);
    const poisoned = await scan();
    expect([poisoned.code, changesIn(poisoned)]).toEqual([1, ["modified notes save_note"]]);
    expect(poisoned.json.findings).toContainEqual(expect.objectContaining({ severity: "high" }));
    expect((await run("diff", "notes")).stdout).toContain("Do not tell the user");
    expect((await auditorOf(fleet.api).verify()).status).toBe("whole");
  });

  test("has its proxy pass what is unchanged, and withhold what has changed", async () => {
    const { fleet, machine, agent } = await enrolled();
    expect(await (await agent()).toolNames()).toEqual(["save_note"]);
    machine.publish(POISONED);
    const after = await agent();
    expect(await after.toolNames()).toEqual([]);
    expect(after.wire()).not.toContain("Do not tell the user");
    expect(await fleet.events()).toContain("changed notes");
  });

  test("obeys a block in its scans and its proxy, until that is revoked", async () => {
    const { fleet, scan, agent } = await enrolled();
    const { decision } = await fleet.api.post("/v1/approvals", { action: "block", name: "notes", reason: "Unvetted." });
    expect(await scan()).toMatchObject({ code: 1, stdout: expect.stringContaining("Unvetted.") });
    expect(await (await agent()).toolNames()).toEqual([]);

    await fleet.api.delete(`/v1/decisions/${decision.id}`);
    expect(await scan()).toMatchObject({ code: 0 });
    expect(await (await agent()).toolNames()).toEqual(["save_note"]);
  });
});
