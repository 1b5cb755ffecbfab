import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { listDefinitions } from "../../../collector/inspect/lists.ts";
import { withSession } from "../../../collector/inspect/session.ts";
import { groupsUnder } from "../../../collector/inspect/stdio/tree.ts";
import { tempFolder } from "../../support/files.ts";
import { codesOf, fixture, inProject, inspect, mock, namesOf, node, scripted, testOptions } from "./support.ts";

const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 25 });

/** A zombie has ended; in a container there may be nobody to collect it. */
function isAlive(pid) {
  try {
    return !execFileSync("ps", ["-o", "stat=", "-p", pid], { encoding: "utf8" }).trim().startsWith("Z");
  } catch (error) {
    if (error.status === 1) return false;
    throw error;
  }
}

function launched(mode) {
  const file = join(tempFolder(), "pids");
  const pids = () => readFileSync(file, "utf8").match(/\d+/g) ?? [];
  return {
    connection: mock("launcher", file, mode),
    started: () => eventually(() => expect(pids().filter(isAlive)).toHaveLength(2)),
    ended: () => eventually(() => expect(pids().map(isAlive)).toEqual([false, false])),
  };
}

describe("deadlines", () => {
  test("output does not extend the deadline, and a stuck server holds up no other", async () => {
    const [drip, asleep, sleepy] = await Promise.all([
      inspect(mock("drip"), { timeoutSeconds: 1 }),
      inspect(mock("sleepy", "600000"), { timeoutSeconds: 1 }),
      inspect(mock("sleepy", "1500")),
    ]);
    for (const stuck of [drip, asleep]) {
      expect(stuck).toMatchObject({ status: "failed", complete: [], failures: [{ code: "listing-timed-out" }] });
    }
    expect(sleepy.status).toBe("inspected");
  });

  test("what was read before the deadline is kept, and the timeout is reported once", async () => {
    vi.useFakeTimers({ toFake: ["setTimeout"] });
    onTestFinished(() => vi.useRealTimers());
    const server = scripted({ initialize: { capabilities: { prompts: {}, resources: {} } }, "prompts/list": null });
    const { outcome } = await withSession(server, testOptions(), (session) => {
      const request = (method, params) => {
        if (method === "prompts/list") vi.advanceTimersByTime(90_000).useRealTimers();
        return session.request(method, params);
      };
      return listDefinitions({ ...session, request });
    });
    expect(outcome.value).toMatchObject({ status: "partial", complete: ["instructions", "tool"] });
    expect([namesOf(outcome.value), codesOf(outcome.value)]).toEqual([["one"], ["listing-timed-out"]]);
  });
});

describe("no process is left behind", () => {
  test.each(["ordinary", "detached", "orphaned"])("after a finished scan, by a launcher's %s child", async (mode) => {
    const bystander = spawn("sleep", ["120"]);
    onTestFinished(() => bystander.kill());
    const { connection, ended } = launched(mode);
    expect((await inspect(connection)).status).toBe("inspected");
    await ended();
    expect(isAlive(`${bystander.pid}`)).toBe(true);
  });

  test.runIf(existsSync("/usr/bin/prlimit"))(
    "by daemons that keep no tie to the server, even one started as it leaves",
    async () => {
      const file = join(tempFolder(), "pids");
      const daemon = `(env -i setsid sleep 120 <&- >&- 2>&- & echo $! >> "$0")`;
      const { command, args } = scripted({});
      const connection = {
        ...node(),
        command: "sh",
        env: { PATH: "/usr/bin:/bin" },
        args: ["-c", `${daemon}; "$@"; ${daemon}`, file, command, ...args],
      };
      expect(await inspect(connection)).toMatchObject({ status: "inspected", failures: [] });
      const pids = readFileSync(file, "utf8").match(/\d+/g);
      expect(pids.length).toBeGreaterThan(0);
      await eventually(() => expect(pids.filter(isAlive)).toEqual([]));
    },
  );

  test.runIf(process.platform === "linux")("by a shell that started it as a job and has gone", async () => {
    const file = join(tempFolder(), "pids");
    const args = ["-c", 'set -m; "$@" <&0 &', "bash", process.execPath, fixture("stubborn"), file];
    expect((await inspect({ ...node(...args), command: "/bin/bash" })).status).toBe("inspected");
    await eventually(() => expect(isAlive(readFileSync(file, "utf8").trim())).toBe(false));
  });

  test("but a program that was given the id of a server that has ended is left alone", () => {
    const [leader, job] = [
      { pid: 50, parent: 1, group: 50, session: 50 },
      { pid: 51, parent: 1, group: 51, session: 50 },
    ];
    expect(groupsUnder(50, false, [leader, job])).toEqual([50, 51]);
    expect(groupsUnder(50, true, [job])).toEqual([50, 51]);
    expect(groupsUnder(50, true, [leader, job])).toEqual([]);
  });

  test("after a timeout", async () => {
    const { connection, started, ended } = launched("silent");
    vi.useFakeTimers({ toFake: ["setTimeout"] });
    onTestFinished(() => vi.useRealTimers());
    const listing = inspect(connection);
    await started();
    vi.advanceTimersByTime(90_000).useRealTimers();
    expect(codesOf(await listing)).toEqual(["listing-timed-out"]);
    await ended();
  });

  test.each(["SIGINT", "SIGTERM", "SIGHUP"])("after %s, of which the scanner still dies", async (signal) => {
    const { connection, started, ended } = launched("silent");
    const script = inProject("test/collector/inspect/scanner.ts");
    const scanner = spawn(process.execPath, ["--import", "tsx", script, JSON.stringify(connection)]);
    onTestFinished(() => scanner.kill());
    await started();
    scanner.kill(signal);
    expect(await once(scanner, "exit")).toEqual([null, signal]);
    await ended();
  });

  test("and no signal handler, also when a command cannot be started", async () => {
    const before = process.listenerCount("SIGINT");
    await inspect(scripted({}));
    const listing = await inspect(node("nul\0canary"));
    expect(listing.failures[0].message).toMatch(/could not be started \(ERR_INVALID_ARG_VALUE\)\.$/);
    expect(process.listenerCount("SIGINT")).toBe(before);
  });
});

describe("a server's other output", () => {
  test("log lines on the protocol stream are skipped and counted", async () => {
    const listing = await inspect(mock("noisy"));
    expect([listing.status, namesOf(listing)]).toEqual(["inspected", ["one", "two"]]);
    expect(listing.diagnostics).toEqual([expect.stringMatching(/not JSON-RPC.*: 4\.$/)]);
  });

  test("a crash is reported with its exit code and its last words, without the stack", async () => {
    const lines = [];
    const listing = await inspect(mock("crash", "Error: no key", "    at main (a.js:1)"), {
      onStderr: (line) => lines.push(line),
    });
    expect(listing).toMatchObject({ status: "failed", failures: [{ code: "server-exited" }] });
    expect(listing.failures[0].message).toMatch(/exited with code 3 .*\nError: no key$/);
    expect(lines).toEqual(["Error: no key", "    at main (a.js:1)"]);
  });

  test.each([
    ["many lines", Array(8).fill("canary-7Q ".repeat(40))],
    ["one line", ["canary-7Q ".repeat(400)]],
    ["one word", ["canary-7Q".repeat(400)]],
  ])("error output of %s is shortened without cutting through a secret", async (_, lines) => {
    const { message } = (await inspect(mock("crash", ...lines))).failures[0];
    expect(message.length).toBeLessThan(1_700);
    expect(message.replaceAll("canary-7Q ", "")).not.toMatch(/can|7Q/);
  });

  test("a flood of error output neither blocks the server nor reaches the terminal", async () => {
    const lines = [];
    const listing = await inspect(mock("flood", "stderr"), { onStderr: (line) => lines.push(line) });
    expect(listing.status).toBe("inspected");
    expect([lines[0], lines.length, lines.at(-1)]).toEqual([
      "[a very long line left out]",
      1_001,
      "[further output left out]",
    ]);
  });
});
