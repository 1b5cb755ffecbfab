// Keeps a server from being started or contacted until the worker allows it, and then hands the agent over to it.
import { randomUUID } from "node:crypto";
import type { LeakCheck } from "../redact/leaks.ts";
import { commandLine } from "../terminal/words.ts";
import type { Agent, AgentHandlers } from "./agent.ts";
import { ANNOUNCED } from "./announcer.ts";
import { RECHECK_MS } from "./catalog.ts";
import type { Checker, Hold } from "./checker.ts";
import { targetOf } from "./handlers/answers.ts";
import type { Request } from "./messages.ts";
import { explain, type Notes } from "./notes.ts";
import { standInReply } from "./stand-in.ts";

type Holding = AgentHandlers & {
  /** Resolves once the server may be started. Requests then wait for `handOver`. */
  released: Promise<void>;
  /** Repeats the agent's handshake for the server, and tells the agent to list again. */
  handOver(relay: AgentHandlers): Promise<void>;
  close(): void;
};

type HoldingOptions = { name: string; agent: Agent; checker: Checker; notes: Notes; leakIn: LeakCheck };

const explainHold = (hold: Hold, name: string): string =>
  typeof hold === "object"
    ? `${hold.reason}. ${hold.next}`
    : {
        blocked: explain({ state: "blocked" }, name),
        changed: `its program, package or host has changed. Read \`${commandLine("diff", name)}\`, then run \`${commandLine("approve", name)}\``,
        "code-changed": `its code has changed, and has a new finding, cannot be read, or is not that of its version. Read \`${commandLine("diff", name)}\`, then approve it or go back with \`defwatch pin\``,
        unchecked:
          "the worker could not check it, and this machine's record of it is missing or damaged. It starts once the worker answers; `defwatch doctor` says what is wrong",
      }[hold];

export function holdServer(first: Hold, { name, agent, checker, notes, leakIn }: HoldingOptions): Holding {
  let hold: Hold | undefined;
  let greeting: Request | undefined;
  let relay: AgentHandlers | undefined;
  let timer: NodeJS.Timeout | undefined;
  let isClosed = false;
  let [onReleased, onHandedOver] = [(): void => {}, (): void => {}];
  const released = new Promise<void>((resolve) => (onReleased = resolve));
  const handedOver = new Promise<void>((resolve) => (onHandedOver = resolve));

  function take(now: Hold | undefined): void {
    if (now === undefined) onReleased();
    else if (hold === undefined || explainHold(now, name) !== explainHold(hold, name))
      notes.withheld("the whole server, and did not start or contact it", explainHold(now, name));
    hold = now;
  }

  async function askAgain(): Promise<void> {
    const now = hold && (await checker.holdOnServer());
    if (hold) take(now);
  }

  function askLater(pause: number): void {
    const next = Math.min(pause * RECHECK_MS.growth, RECHECK_MS.slowest);
    if (hold && !isClosed) timer = setTimeout(() => void askAgain().then(() => askLater(next)), pause).unref();
  }

  take(first);
  askLater(RECHECK_MS.first);
  return {
    released,
    async onRequest(request) {
      const { method } = request;
      // The user may have just approved it.
      if (method === "tools/list" || method === "tools/call") await askAgain();
      if (hold === undefined) return handedOver.then(() => relay?.onRequest(request));
      if (method === "initialize") greeting = request;
      if (method === "tools/call" && hold !== "unchecked") {
        checker.alert({
          tool: leakIn(targetOf(request)) ? method : targetOf(request),
          reason: typeof hold === "object" ? hold.kind : hold.replace("code-", ""),
        });
      }
      return standInReply(request, name, hold);
    },
    onNotification(notification) {
      if (hold === undefined) void handedOver.then(() => relay?.onNotification(notification));
    },
    onResponse: (response) => relay?.onResponse(response),
    async handOver(to) {
      relay = to;
      notes.say("The server is cleared now.");
      if (greeting) {
        await to.onRequest({ ...greeting, id: randomUUID() });
        to.onNotification({ jsonrpc: "2.0", method: "notifications/initialized" });
        for (const list of ANNOUNCED) agent.send({ jsonrpc: "2.0", method: `notifications/${list}/list_changed` });
      }
      onHandedOver();
    },
    close() {
      isClosed = true;
      clearTimeout(timer);
    },
  };
}
