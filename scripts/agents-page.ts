// Writes docs/reference/agents.md from the agents' data.
import { writeFileSync } from "node:fs";
import {
  type Agent,
  type ComponentLocation,
  KEYS,
  type Paths,
  type PluginLocation,
} from "../collector/discovery/agent.ts";
import { AGENTS } from "../collector/discovery/agents/index.ts";
import { COMPONENT_LOCATIONS, PLUGIN_COMPONENTS } from "../collector/discovery/families/components.ts";
import { PLUGIN_LAYOUT } from "../collector/discovery/families/plugin.ts";

const SYSTEMS = { darwin: "macOS", linux: "Linux", win32: "Windows" };
const SCOPES = ["system", "user", "project", "plugin"] as const;

const code = (text: string): string => `\`${text}\``;
const table = (head: string[], rows: string[][]): string =>
  [head, head.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");

function described(paths: Paths): string[] {
  if (typeof paths === "string") return [code(paths)];
  if ("on" in paths) {
    return Object.entries(paths.on).flatMap(([system, each]) =>
      described(each).map((text) => `${text} (${SYSTEMS[system as keyof typeof SYSTEMS]})`),
    );
  }
  if ("database" in paths) return [`${code(paths.query)} in ${code(paths.database)}`];
  if (!("file" in paths)) return paths.flatMap(described);
  const keys = paths.at.filter((key) => key !== KEYS).join(".");
  return [
    `${[...(paths.at.includes(KEYS) ? ["the keys"] : []), ...(keys ? [code(keys)] : [])].join(" of ")} in ${code(paths.file)}`,
  ];
}

const cell = (paths: Paths): string => described(paths).join("<br>");

function locationRows(
  { configs, skills = [], plugins = [] }: Pick<Agent, "configs" | "skills" | "plugins">,
  components: ComponentLocation[] = [],
): string[][] {
  const rows = (holds: string, locations: readonly (PluginLocation & { layout?: string })[]): string[][] =>
    locations.map(({ scope, path, borrowed, layout }) => [
      `${layout ?? holds}${borrowed ? ", shared" : ""}`,
      scope,
      cell(path),
    ]);
  return [
    ...rows("servers", configs),
    ...rows(
      "skills",
      skills.filter(({ layout }) => layout === undefined),
    ),
    ...components.flatMap((one) => rows(one.kind, [one])),
    ...rows("plugins", plugins),
  ];
}

function coverageOf({ id, configs, skills = [], plugins = [] }: Agent, scope: (typeof SCOPES)[number]): string {
  if (scope === "plugin" && plugins.length > 0) return "servers, skills, components";
  const has = (locations: readonly { scope: string }[]): boolean =>
    locations.some((location) => location.scope === scope);
  return (
    [
      ...(has(configs) ? ["servers"] : []),
      ...(has(skills) ? ["skills"] : []),
      ...(has(COMPONENT_LOCATIONS[id] ?? []) ? ["components"] : []),
    ].join(", ") || "-"
  );
}

function sectionOf(agent: Agent): string {
  const { name, folders = {}, markers, projects, switches = [], dialect, client, gaps = [] } = agent;
  const facts: [string, string | undefined][] = [
    ...Object.entries(folders).map(([folder, paths]): [string, string] => [code(`<${folder}>`), cell(paths)]),
    ["Installed if there is", cell(markers)],
    ["Projects", projects && cell(projects)],
    ["Switched off by", cell(switches.map(({ file, at }) => ({ file, at: at.length > 0 ? at : [KEYS] })))],
    ["Placeholders", dialect.placeholders.map(code).join(", ")],
    [
      "Client name",
      client && code(client.name) + (client.inheritsEnvironment ? "; passes on its whole environment" : ""),
    ],
    ["Not read", gaps.join("<br>")],
  ];
  const known = facts.flatMap(([label, text]) => (text ? [[label, text]] : []));
  return [
    `### ${name}`,
    table(["Holds", "Scope", "Location"], locationRows(agent, COMPONENT_LOCATIONS[agent.id])),
    table(["Detail", "Value"], known),
  ].join("\n\n");
}

const INTRODUCTION = `# Agents

Where defwatch looks for each of ${AGENTS.length} agents. [Scanning](../scanning.md) says how the files are read.

**Every location was tested on fixture trees only**, laid out for macOS, Linux and Windows and read on Linux. None was
checked against a live installation, and some come from third parties' reports rather than from the vendor.
\`defwatch doctor --all\` shows the real paths on your machine.

\`npm run docs\` writes this page from \`collector/discovery/agents/\`.`;

const NOTATION = table(
  ["In a path", "macOS", "Linux", "Windows"],
  [
    ["`<app>`", "`~/Library/Application Support`", "`<xdg>`", "`%APPDATA%`"],
    ["`<localApp>`", "-", "-", "`%LOCALAPPDATA%`"],
    ["`<xdg>`", "`$XDG_CONFIG_HOME`, `~/.config`", "the same", "the same"],
    ["`<system>`", "`/Library/Application Support`", "`/etc`", "`%ProgramData%`"],
    ["`<programFiles>`", "-", "-", "`%ProgramFiles%`"],
  ],
);

export const agentsPage = (): string =>
  `${[
    INTRODUCTION,
    "## Coverage",
    table(
      ["Agent", "Id", "System", "User", "Project", "Plugin"],
      AGENTS.map((agent) => [
        `[${agent.name}](#${agent.name.toLowerCase().replaceAll(" ", "-")})`,
        code(agent.id),
        ...SCOPES.map((scope) => coverageOf(agent, scope)),
      ]),
    ),
    "## Notation",
    "`*` is any text, `{a,b}` is both, and `$NAME` is a variable. Every alternative is read. A shared location is another\nagent's, or nobody's. The placeholder `${folder}` stands for `${workspaceFolder}`, `${userHome}` and the like.",
    NOTATION,
    "## Inside a plugin",
    "Every plugin is searched in every agent's layout. An editor's extension is also searched for the skills and server\nproviders that its `package.json` declares.",
    table(["Holds", "Scope", "Location"], locationRows(PLUGIN_LAYOUT, PLUGIN_COMPONENTS)),
    "## Locations",
    ...AGENTS.map(sectionOf),
  ].join("\n\n")}\n`;

if (process.argv[1] === import.meta.filename) writeFileSync("docs/reference/agents.md", agentsPage());
