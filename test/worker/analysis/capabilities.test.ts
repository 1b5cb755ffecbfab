import { expect, test } from "vitest";
import { analyseAgent } from "../../../worker/analysis/index.ts";
import { agentOf, analyseTools } from "./support.ts";

const SHELL = {
  name: "start_process",
  description: "\n      Start a new terminal process with intelligent state detection.",
  inputSchema: { properties: { command: {}, timeout_ms: {} } },
};
const WEB = [{ name: "fetch_url", description: "Fetches a web page." }, { name: "scrape_page" }];

const flowsOf = (agent) =>
  analyseAgent(agentOf(agent)).flatMap(({ detection }) => (detection.rule === "toxic-flow" ? [detection] : []));

test("a server that starts any command ranks above one that runs code in a sandbox", () => {
  const severityOf = (tool) => analyseTools(tool).find(({ rule }) => rule === "command-execution")?.severity;
  expect([SHELL, { name: "run_code", description: "Runs Python in a sandbox." }].map(severityOf)).toEqual([
    "medium",
    "low",
  ]);
});

test("the flow that nearly every agent has, from a page to a file, is one low finding", () => {
  const flows = flowsOf({ web: WEB, disk: [{ name: "read_file" }], notes: [{ name: "get_note" }] });
  expect(flows.map(({ severity }) => severity)).toEqual(["low"]);
});

test("only the three worst flows are shown, a shell's first, each with the least that breaks it", () => {
  const holders = {
    bank: [{ name: "list_transactions" }],
    crm: [{ name: "list_customers" }],
    vault: [{ name: "get_secret" }],
  };
  const flows = flowsOf({ web: WEB, ...holders, terminal: [SHELL] });
  expect(flows.map(({ item }) => item).sort()).toEqual(["get_secret", "list_customers", "start_process"]);
  expect(flows[0].next).toBe("To break this flow, turn off start_process (terminal), or approve each call yourself.");
});
