import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { RUN_SERVERS, testMachine } from "../support/cli.ts";
import { hasSandbox } from "../support/containment.ts";
import { eventually, sleeperServer } from "../support/proxy.ts";

const configOf = (server) => ({ "home/.cursor/mcp.json": { mcpServers: { server } } });

/** How many processes are `sleep SECONDS`. */
const sleeping = (seconds) =>
  readdirSync("/proc").filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8") === `sleep\0${seconds}\0`;
    } catch {
      return false;
    }
  }).length;

const uniqueSeconds = () => `${90 + Math.random()}`;

describe.runIf(existsSync("/usr/bin/prlimit"))("nothing that a scan starts outlives it", () => {
  test.each([[[]], ...(hasSandbox ? [[["--sandbox"]]] : [])])(
    "when it is killed outright, with flags %j",
    async (flags) => {
      const seconds = uniqueSeconds();
      const script = `trap "" TERM; (env -i setsid sleep ${seconds} <&- >&- 2>&- &); sleep ${seconds}`;
      const scan = testMachine(configOf({ command: "sh", args: ["-c", script] })).spawn([
        "scan",
        RUN_SERVERS,
        ...flags,
      ]);
      await eventually(() => expect(sleeping(seconds)).toBe(2));
      scan.child.kill("SIGKILL");
      await eventually(() => expect(sleeping(seconds)).toBe(0));
    },
  );

  test.skipIf(!hasSandbox)("in the sandbox, not even a daemon that resets its limit", async () => {
    const seconds = uniqueSeconds();
    const script = `ulimit -m unlimited; setsid sleep ${seconds} <&- >&- 2>&- & sleep 0.2; echo $! > ~/out/started`;
    const machine = testMachine({ ...configOf({ command: "sh", args: ["-c", script] }), "home/out/started": "" });
    await machine.scan(["--sandbox-write", "~/out"]);
    expect(readFileSync(join(machine.home, "out/started"), "utf8")).toMatch(/\d/);
    await eventually(() => expect(sleeping(seconds)).toBe(0));
  });

  test("when it is killed in the moment that its server starts", async () => {
    const seconds = uniqueSeconds();
    const script = `sleep ${seconds} <&- >&- 2>&- & echo > ~/started; kill -s KILL $PPID`;
    const machine = testMachine(configOf({ command: "sh", args: ["-c", script] }));
    await machine.spawn(["scan", RUN_SERVERS]);
    await eventually(() => expect(existsSync(join(machine.home, "started"))).toBe(true));
    await eventually(() => expect(sleeping(seconds)).toBe(0));
  });

  test("a container is ended through its runtime", async () => {
    const { command, args } = sleeperServer();
    const machine = testMachine({
      // Stands for the client, whose container would go on running in the daemon.
      "bin/docker": `#!/bin/sh
        case "$3" in
          run) echo "$5" > ~/running; exec ${command} ${args.join(" ")} ;;
          ps) [ "$6" != "label=$(cat ~/running)" ] || echo c0ffee ;;
          kill) echo "$@" > ~/killed ;;
        esac`,
    });
    chmodSync(join(machine.root, "bin/docker"), 0o755);
    machine.write(
      configOf({ command: join(machine.root, "bin/docker"), args: ["--context", "own", "run", "-i", "notes"] }),
    );
    expect((await machine.scan()).json.servers[0].status).toBe("inspected");
    expect(readFileSync(join(machine.home, "killed"), "utf8")).toBe("--context own kill c0ffee\n");
  });
});
