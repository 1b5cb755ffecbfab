import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { AGENTS } from "../../../collector/discovery/agents/index.ts";
import { agentsPage } from "../../../scripts/agents-page.ts";
import { LOCATIONS, locationsOn } from "./locations.ts";
import { fixture, namesOf, RUN, SKILL, servers } from "./support.ts";

const everyPlace = ({ servers, skills }) => [...servers, ...skills].map(({ place }) => place);
const bySource = (a, b) => a.source.localeCompare(b.source);

function everyAgentOn(platform) {
  const locations = locationsOn(platform);
  const files = locations.map(({ path, content }) => (content ? [path, content] : [`${path}found/SKILL.md`, SKILL]));
  const made = fixture(Object.fromEntries(files), { platform });
  // A Kiro agent's file is a subagent as well as a config.
  return { locations, ...made, scan: (options) => made.scan({ ...options, components: false }) };
}

describe.each(["darwin", "linux", "win32"])("on %s", (platform) => {
  test("every agent's servers and skills are found once, in their scope", async () => {
    const { locations, at, scan } = everyAgentOn(platform);
    const found = await scan();
    const expected = locations.map(({ agent, scope, path }) => ({
      agent,
      scope,
      source: at(path.replace(/\/$/, "")),
      name: "found",
    }));
    const places = everyPlace(found).map(({ agent, scope, source, name }) => ({ agent, scope, source, name }));
    expect(places.sort(bySource)).toEqual(expected.sort(bySource));
    expect(found.servers.map(({ connection }) => connection.value?.command)).toEqual(found.servers.map(() => "run"));
    expect(found.failures).toEqual([]);
  });

  test("an entry has the same place when it is named, or its folder is, as when it is discovered", async () => {
    const { machine, root, scan } = everyAgentOn(platform);
    // Which other agents read a project's file is known only from the home folder, which a target leaves alone.
    const essentials = (place) => ({ ...place, agents: place.project ? undefined : place.agents });
    const discovered = everyPlace(await scan()).map(essentials);
    const targets = discovered.map(({ path, source }) => path ?? source);
    expect(everyPlace(await scan({ targets })).map(essentials)).toEqual(discovered);
    const inFolder = everyPlace(await scan({ targets: [root] })).map(essentials);
    expect(inFolder.sort(bySource)).toEqual(discovered.toSorted(bySource));
    const inProject = everyPlace(await scan({ targets: ["."] })).map(essentials);
    expect(inProject.sort(bySource)).toEqual(
      discovered.filter(({ project }) => project === machine.cwd).sort(bySource),
    );
  });
});

test("the fixture trees cover every agent", () => {
  expect(Object.keys(LOCATIONS).sort()).toEqual(AGENTS.map(({ id }) => id).sort());
});

test("the page of agents is current (npm run docs)", () => {
  expect(readFileSync(new URL("../../../docs/reference/agents.md", import.meta.url), "utf8")).toBe(agentsPage());
});

test("a packaged Windows app's config is read as well as the usual one", async () => {
  const packaged = "local/Packages/Claude_a1b2c3/LocalCache/Roaming/Claude/claude_desktop_config.json";
  const { at, scan } = fixture(
    {
      "roaming/Claude/claude_desktop_config.json": servers({ plain: RUN }),
      [packaged]: servers({ atlas: { command: "cmd", args: ["/c", "atlas.cmd"] } }),
    },
    { platform: "win32", env: (root) => ({ AppData: `${root}/roaming`, LOCALAPPDATA: `${root}/local` }) },
  );
  expect((await scan()).servers.map(({ place }) => [place.name, place.source])).toEqual([
    ["plain", at("roaming/Claude/claude_desktop_config.json")],
    ["atlas", at(packaged)],
  ]);
});

test.each([
  ["CLAUDE_CONFIG_DIR", "", ".claude.json", servers({ moved: RUN })],
  ["CODEX_HOME", "", "config.toml", "mcp_servers.moved.command = 'run'"],
  ["COPILOT_HOME", "", "mcp-config.json", servers({ moved: RUN })],
  ["GEMINI_CLI_HOME", "", ".gemini/settings.json", servers({ moved: RUN })],
  ["GEMINI_CLI_SYSTEM_DEFAULTS_PATH", "/a.json", "a.json", servers({ moved: RUN })],
  ["XDG_CONFIG_HOME", "", "Code/User/mcp.json", { servers: { moved: RUN } }],
  ["VSCODE_PORTABLE", "", "user-data/User/mcp.json", { servers: { moved: RUN } }],
  ["OPENCODE_CONFIG", "/a.json", "a.json", { mcp: { moved: { command: ["run"] } } }],
  ["OPENCLAW_STATE_DIR", "", "openclaw.json", { mcp: { servers: { moved: RUN } } }],
  ["CLINE_DATA_DIR", "", "settings/cline_mcp_settings.json", servers({ moved: RUN })],
  ["GOOSE_PATH_ROOT", "", "config/config.yaml", "extensions: {moved: {cmd: run}}"],
])("%s moves an agent's files without hiding those in the usual place", async (name, suffix, path, content) => {
  const files = { [`a {b,c}*/${path}`]: content, "~/.claude.json": servers({ usual: RUN }) };
  const { scan } = fixture(files, { env: (root) => ({ [name]: `${root}/a {b,c}*${suffix}` }) });
  expect(namesOf((await scan()).servers)).toEqual(["moved", "usual"]);
});
