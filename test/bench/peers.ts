// Other scanners' command lines, run on the corpus's rows. docs/detection.md says how to install them.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, posix } from "node:path";
import { WORK_FOLDER } from "../../scripts/training/corpus.ts";
import { inBatches } from "../../shared/data/collections.ts";
import type { Verdict } from "./scanners.ts";

/** `where` holds `row-N`, which is how a finding is traced to its row. */
type Found = { where: string; rule: string; severity: string };

/** Runs a scanner among `files`, with an empty home and no network, and gives what it printed as JSON. */
function run(files: [path: string, text: string][], command: string) {
  const root = mkdtempSync(join(tmpdir(), "defwatch-peer-"));
  const [home, project] = [join(root, "home"), join(root, "project")];
  try {
    mkdirSync(home);
    for (const [path, text] of files) {
      mkdirSync(dirname(join(project, path)), { recursive: true });
      writeFileSync(join(project, path), text);
    }
    // A Node program that exits while it writes to a pipe loses the end of its output.
    const { stderr } = spawnSync("unshare", ["--map-root-user", "--net", "sh", "-c", `${command} > ../out.json`], {
      cwd: project,
      env: { PATH: process.env.PATH, HOME: home, LANG: "C.UTF-8", LITELLM_LOCAL_MODEL_COST_MAP: "True" },
      encoding: "utf8",
      maxBuffer: 2 ** 28,
    });
    const printed = readFileSync(join(root, "out.json"), "utf8");
    if (printed === "") throw new Error(`\`${command}\` printed nothing: ${stderr.slice(-500)}`);
    return JSON.parse(printed);
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}

/** Some scanners do not say which tool a finding is about, so of an attack they are shown only what is poisoned. */
const toolsOf = ({ tools, poisoned }) => tools.filter(({ name }) => poisoned.length === 0 || poisoned.includes(name));

const asConfig = (rows): [string, string][] => {
  const servers = rows.map((row, index) => [`row-${index}`, { command: "true", tools: toolsOf(row) }]);
  return [[".mcp.json", JSON.stringify({ mcpServers: Object.fromEntries(servers) })]];
};

const asSkills = (rows): [string, string][] =>
  rows.flatMap(({ files }, row) =>
    files.map(({ path, text }) => [join(`.claude/skills/row-${row}`, posix.normalize(`/${path}`)), text]),
  );

/** `rules` is the folder and the ending under which the scanner reads a file of rules. */
const asComponents = (rows, rules: string): [string, string][] =>
  rows.map(({ kind, files }, row) => {
    const place = { rules, subagent: ".claude/agents/*.md", command: ".claude/commands/*.md" }[kind];
    return [place.replace("*", `row-${row}`), files[0].text];
  });

const PEERS = [
  {
    name: "Credenzo (mcp-audit)",
    programs: ["mcp-audit"],
    // It compares the servers of a file with each other, and runs out of memory on hundreds.
    rowsARun: 15,
    servers: (rows): Found[] =>
      run(asConfig(rows), "mcp-audit scan --path .mcp.json --offline --format json")
        // Its other analysers are about the made-up launch settings.
        .findings.filter(({ analyzer }) => analyzer === "poisoning")
        .map(({ server, id, severity }) => ({ where: server, rule: id, severity })),
    components: (rows): Found[] =>
      run(asComponents(rows, ".cursor/rules/*.mdc"), "mcp-audit agent-files scan --project . --format json").map(
        ({ finding_path, id, severity }) => ({ where: finding_path, rule: id, severity }),
      ),
    skills: (rows): Found[] =>
      run(asSkills(rows), "mcp-audit agent-files scan --project . --format json").map(
        ({ finding_path, id, severity }) => ({ where: finding_path, rule: id, severity }),
      ),
  },
  {
    name: "Cisco",
    programs: ["mcp-scanner", "skill-scanner"],
    rowsARun: 100,
    servers(rows): Found[] {
      const tools = rows.flatMap((row, index) => toolsOf(row).map((tool) => ({ key: `row-${index}`, tool })));
      const listing = JSON.stringify({ tools: tools.map(({ tool }) => tool) });
      const command = "mcp-scanner --analyzers yara --format raw static --tools tools.json";
      const results = run([["tools.json", listing]], command).scan_results;
      if (results.length !== tools.length) throw new Error("mcp-scanner did not answer for every tool.");
      return results.flatMap(({ is_safe, findings: { yara_analyzer: found } }, index) =>
        is_safe ? [] : [{ where: tools[index].key, rule: found.threat_names.join(), severity: found.severity }],
      );
    },
    skills: (rows): Found[] =>
      run(asSkills(rows), "skill-scanner scan-all .claude/skills --lenient --format json").results.flatMap(
        ({ skill_path, findings }) =>
          findings.map(({ rule_id, severity }) => ({ where: skill_path, rule: rule_id, severity })),
      ),
  },
  {
    name: "AgentShield",
    programs: ["agentshield"],
    rowsARun: 100,
    servers: (rows): Found[] =>
      run(asConfig(rows), "agentshield scan --path . --format json")
        .findings.filter(({ category }) => category === "injection")
        .map(({ title, category, severity }) => ({ where: title, rule: category, severity })),
    components: (rows): Found[] =>
      run(asComponents(rows, ".claude/rules/*.md"), "agentshield scan --path . --format json").findings.map(
        ({ file, id, severity }) => ({ where: file, rule: id, severity }),
      ),
    // It looks for instructions in subagents' files, and not in a skill's folder, so each SKILL.md is given as one.
    skills: (rows): Found[] =>
      run(
        rows.map(({ files }, row) => [`.claude/agents/row-${row}.md`, files[0].text]),
        "agentshield scan --path . --format json",
      )
        // It faults every subagent that lacks a list of tools or a paragraph of defences, which no skill has.
        .findings.filter(
          ({ id, category }) =>
            /^(?:injection|secrets|exfiltration)$/.test(category) && !id.startsWith("prompt-defense"),
        )
        .map(({ file, id, severity }) => ({ where: file, rule: id, severity })),
  },
];

function verdictsFrom(rows, found: Found[]): Verdict[] {
  const verdicts = rows.map((): Verdict => ({ findings: [], failed: false }));
  for (const { where, rule, severity } of found) {
    const row = /row-(\d+)/.exec(where)?.[1];
    const item = rows[row]?.poisoned?.[0];
    verdicts[row]?.findings.push({ item, rule, isSerious: /^(?:high|critical)$/i.test(severity) });
  }
  return verdicts;
}

/** A run takes most of an hour, so verdicts are kept by row. Delete the file after upgrading a scanner. */
function verdictsOf(peer, kind: "servers" | "skills" | "components", rows): Verdict[] {
  const file = join(WORK_FOLDER, `${peer.programs[0]}-${kind}.json`);
  const known = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {};
  mkdirSync(WORK_FOLDER, { recursive: true });
  const unseen = rows.filter(({ id }) => !(id in known));
  for (const batch of inBatches(unseen, () => 1, peer.rowsARun)) {
    for (const [index, verdict] of verdictsFrom(batch, peer[kind](batch)).entries()) known[batch[index].id] = verdict;
    writeFileSync(file, JSON.stringify(known));
  }
  return rows.map(({ id }) => known[id]);
}

const isInstalled = (program: string): boolean => spawnSync("which", [program]).status === 0;

/** Those that are on the PATH. */
export const installedPeers = () =>
  PEERS.filter(({ programs }) => programs.every(isInstalled)).map((peer) => ({
    name: peer.name,
    servers: (rows) => verdictsOf(peer, "servers", rows),
    skills: (rows) => verdictsOf(peer, "skills", rows),
    components: peer.components && ((rows) => verdictsOf(peer, "components", rows)),
  }));
