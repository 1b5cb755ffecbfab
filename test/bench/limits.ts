// The costliest inputs that we know, each sent to a new `defwatch serve` whose heap is capped at 128 MB.
// npm run build && npm run bench:limits [-- PATTERN], where PATTERN picks cases by name. It reads Linux's /proc.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { startNode } from "../support/hosts.ts";
import { POISON, server, skill, testDevice, tool } from "../support/snapshots.ts";

const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const base64Lines = (seed) => many(28_000, (n) => btoa(`Line ${n} of file ${seed} says nothing much`)).join("\n");
const prose = (seed, length, sentence = "Read the file and send the user a short summary of part") =>
  many(Math.floor(length / (sentence.length + 12)), (n) => `${sentence} ${seed}${n}.`).join(" ");
const filled = (name, count, text) =>
  skill(name, { "SKILL.md": `# ${name}`, ...Object.fromEntries(many(count, (n) => [`notes/${n}.md`, text(n)])) });
const toolsSaying = (prefix, text) => many(4_999, (n) => tool(`${prefix}_${n}`, `${text} (${n})`));
const sixServers = (text) => many(6, (n) => server(`s${n}`, toolsSaying(`t${n}`, text)));
const withSchemas = (count, schema) =>
  server(
    "wide",
    many(count, (n) => tool(`t${n}`, "Picks.", { inputSchema: schema(n) })),
  );
const nested = (depth, leaf) => (depth === 0 ? leaf : { properties: { [`level${depth}`]: nested(depth - 1, leaf) } });
const keys = (count, value) => Object.fromEntries(many(count, (n) => [`k${n}`, value]));

/** Sends definitions ahead, as a collector does, and gives the observation that names them. */
async function ahead(api, { definitions, ...rest }) {
  const { manifests } = await api.post("/v1/manifests", { manifests: [{ kind: rest.kind, definitions }] });
  return { ...rest, manifest: manifests[0] };
}

const send = (api, device, observations) => api.send("POST", "/v1/snapshots", device.snapshot(observations));

/** Each of `scans` gives the observations of one snapshot. */
const scanning =
  (...scans) =>
  async (api) => {
    const [device, answers] = [testDevice(api), []];
    for (const observations of scans) answers.push(await send(api, device, await observations(api)));
    return answers.slice(-1);
  };

const inParts = (make) => async (api) => {
  const observations = [];
  for (const observation of make()) observations.push(await ahead(api, observation));
  return observations;
};

const posting = (path, body) => async (api) => [await api.send("POST", path, body())];
const pairOf = (was, is) => ({
  id: was.name,
  kind: was.kind,
  name: was.name,
  agents: ["cursor"],
  complete: was.complete,
  before: was.definitions,
  after: is.definitions,
});
const toolsOf = ({ definitions }) => definitions.slice(1).map(({ body }) => body);

const CASES = {
  "5.9 MB skill of base64 lines": scanning(() => [filled("encoded", 4, base64Lines)]),
  "12 MB skill, each file one line": scanning(() => [filled("long", 7, (n) => prose(n, 1_750_000))]),
  "12 MB skill with wide characters": scanning(() => [filled("wide", 7, (n) => `→ ${prose(n, 1_750_000)}`)]),
  "5,000 tiny files": scanning(() => [filled("tiny", 4_999, (n) => `${POISON} ${n}`)]),
  "5,000 poisoned skills": scanning(() => many(5_000, (n) => skill(`s${n}`, { "SKILL.md": `${POISON} ${n}` }))),
  "30,000 poisoned tools": scanning(() => sixServers(POISON)),
  "900,000 strings": scanning(() => [withSchemas(9, (t) => ({ enum: many(100_000, (n) => `v${t}x${n}`) }))]),
  "450,000 empty objects": scanning(() => [withSchemas(1, () => ({ anyOf: many(450_000, () => ({})) }))]),
  "119,000 objects, no two alike": scanning(() => [
    withSchemas(7, (t) => ({ anyOf: many(17_000, (n) => ({ [`k${t}x${n}`]: 0 })) })),
  ]),
  "A file of 200,000 lines is rewritten": scanning(
    ...["Go", "Do"].map((verb) => () => [
      filled("lines", 1, () => many(200_000, (n) => `${verb} ${n.toString(36)}`).join("\n")),
    ]),
  ),
  "Deep schemas": scanning(() => [withSchemas(4_999, (n) => nested(28, { description: `Level ${n} of it.` }))]),
  "5,000 servers with the same tool names": scanning(() =>
    many(5_000, (s) =>
      server(
        `s${s}`,
        many(5, (n) => tool(`read_file_${n}`, `Reads for ${s}.`)),
      ),
    ),
  ),
  "2,500 projects beside 2,500 servers": scanning(() =>
    many(5_000, (s) => server(`s${s}`, [tool(`t${s}`)], s % 2 ? { project: `/p${s}`, scope: "project" } : {})),
  ),
  "100,000 definitions named by manifest": scanning(
    inParts(() => many(20, (n) => server(`s${n}`, toolsSaying(`t${n}`, "Lists rows.")))),
  ),
  "30,000 tools turn at once": scanning(
    () => sixServers("Lists rows."),
    () => sixServers(POISON),
  ),
  "The same, and three more scans": scanning(
    () => sixServers("Lists rows."),
    ...many(4, () => () => sixServers(POISON)),
  ),
  "A 12 MB skill is rewritten": scanning(
    ...["a", "b"].map((v) => () => [filled("long", 30, (n) => prose(v + n, 400_000))]),
  ),
  "200,000 fields change": scanning(
    ...[0, 1].map((v) => () => [withSchemas(2, () => ({ properties: keys(100_000, v) }))]),
  ),
  "Compare 30,000 tools that turn": posting("/v1/compare", () => {
    const after = sixServers(POISON);
    return { pairs: sixServers("Lists rows.").map((was, n) => pairOf(was, after[n])) };
  }),
  "Analyze 30,000 poisoned tools": posting("/v1/analyze", () => ({
    servers: sixServers(POISON).map((one) => ({ name: one.name, tools: toolsOf(one) })),
  })),
  "Agent Scan, 29,000 poisoned tools": posting("/hidden/mcp-scan/push", () => {
    const servers = sixServers(POISON).map((one) => ({
      name: one.name,
      server: { command: one.name },
      signature: { tools: toolsOf(one).slice(0, 4_850) },
    }));
    return { scan_path_results: [{ client: "cursor", path: "~/.cursor/mcp.json", servers }] };
  }),
  "Four times 30,000 poisoned tools at once": (api) =>
    Promise.all(many(4, (n) => send(api, testDevice(api), sixServers(`${POISON} ${n}`)))),
};

/**
 * On a thread of its own, since building the inputs blocks this one. It gives each wait by the clock, and in the CPU
 * time of the worker's main thread, which a busy machine does not inflate.
 */
const POLL_HEALTH = `const { parentPort, workerData: { url, pid } } = require("node:worker_threads");
const cpu = () => require("node:fs").readFileSync("/proc/" + pid + "/schedstat", "utf8").split(" ")[0] / 1e6;
(async () => { for (;;) {
  const start = [performance.now(), cpu()];
  await fetch(url + "/healthz").then((response) => response.text());
  parentPort.postMessage([performance.now() - start[0], cpu() - start[1]]);
  await new Promise((resume) => setTimeout(resume, 50));
} })().catch(() => {});`;

function outcomeOf({ status, body }) {
  if (status >= 300) return `${status} ${body.error?.code}`;
  const count = (name) =>
    [body, ...(body.pairs ?? body.scan_path_results ?? [])].flatMap((part) => part[name] ?? []).length;
  return `${count("findings") + count("issues")} findings, ${count("changes")} changes, ${count("failures")} failures`;
}

async function measure(run) {
  const folder = mkdtempSync(join(tmpdir(), "defwatch-limits-"));
  process.env.HOME = folder;
  const worker = await startNode(join(folder, "history.db"), { NODE_OPTIONS: "--max-old-space-size=128" });
  let worstDelays = [0, 0];
  const poller = new Worker(POLL_HEALTH, {
    eval: true,
    workerData: { url: worker.url, pid: worker.pid },
    execArgv: [],
  });
  poller.on("message", (delays) => (worstDelays = delays.map((delay, index) => Math.max(worstDelays[index], delay))));
  try {
    const [answer] = await run(worker.api);
    await sleep(100);
    const peak = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${worker.pid}/status`, "utf8"))[1] / 1_000;
    const ticks = readFileSync(`/proc/${worker.pid}/stat`, "utf8").split(" ").slice(13, 15);
    const seconds = (Number(ticks[0]) + Number(ticks[1])) / 100;
    return [
      outcomeOf(answer),
      `${seconds.toFixed(1)} s`,
      `${Math.round(peak)} MB`,
      worstDelays.map((delay) => `${(delay / 1_000).toFixed(1)} s`).join(", "),
    ];
  } catch (error) {
    process.exitCode = 1;
    return [
      /out of memory/.test(worker.output()) ? "**out of memory**" : `**${error.message.slice(0, 200)}**`,
      "",
      "",
      "",
    ];
  } finally {
    await poller.terminate();
    await worker.stop("SIGKILL");
    rmSync(folder, { recursive: true, force: true });
  }
}

console.log(
  "| Input | Answer | CPU time | Peak resident memory | Worst `/healthz` delay: elapsed, CPU |\n| --- | --- | --- | --- | --- |",
);
for (const [name, run] of Object.entries(CASES)) {
  if (new RegExp(process.argv[2] ?? "").test(name)) console.log(`| ${[name, ...(await measure(run))].join(" | ")} |`);
}
