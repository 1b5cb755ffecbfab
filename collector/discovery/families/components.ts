// Where each agent keeps what it obeys besides servers and skills. Supporting one more file is adding a row.
import type { ComponentKind } from "../../../shared/kinds.ts";
import type { ComponentLocation, Paths } from "../agent.ts";
import { MANIFESTS } from "./plugin.ts";

type Scope = ComponentLocation["scope"];
type ByKind = Partial<Record<ComponentKind, Paths>>;

const at = (scope: Scope, paths: ByKind, more: Partial<ComponentLocation> = {}): ComponentLocation[] =>
  Object.entries(paths).map(([kind, path]) => ({ kind: kind as ComponentKind, scope, path, ...more }));

/** A file of general settings, of which only the hooks and the keys that grant power are taken. */
const mixed = (scope: Scope, path: Paths): ComponentLocation[] =>
  at(scope, { hook: path, settings: path }, { isMixed: true });

const SHARED_RULES = at("project", { rules: "<project>/{AGENTS,AGENT}.md" }, { borrowed: true });

const OPENCODE_PROJECT = "<project>/{,.opencode/}opencode.{json,jsonc}";

const opencodeIn = (scope: Scope, folder: string, config: string): ComponentLocation[] => [
  ...at(scope, {
    rules: { file: config, at: ["instructions"] },
    subagent: `${folder}/{agent,agents}`,
    command: `${folder}/{command,commands}`,
    hook: `${folder}/{plugin,plugins}`,
  }),
  ...at(scope, { settings: config, subagent: config, command: config }, { isMixed: true }),
];

const geminiLike = (folder: string, memory: string): ComponentLocation[] => [
  ...mixed("system", "<managed>/{settings,system-defaults}.json"),
  ...mixed("user", "<home>/settings.json"),
  ...mixed("project", `<project>/${folder}/settings.json`),
  ...at("user", {
    rules: `<home>/${memory}`,
    subagent: "<home>/agents",
    command: "<home>/commands",
    settings: "<home>/policies",
  }),
  ...at("project", {
    rules: [`<project>/${memory}`, { file: `<project>/${folder}/settings.json`, at: ["context", "fileName"] }],
    subagent: `<project>/${folder}/agents`,
    command: `<project>/${folder}/commands`,
    settings: `<project>/${folder}/policies`,
  }),
];

/** By the agent's id. Named folders are the agent's own. */
export const COMPONENT_LOCATIONS: Readonly<Record<string, ComponentLocation[]>> = {
  "claude-code": [
    ...mixed("system", "<managed>/{managed-settings.json,managed-settings.d/*.json}"),
    ...mixed("user", "<home>/settings{,.local}.json"),
    ...mixed("project", "<project>/.claude/settings{,.local}.json"),
    ...at("system", { rules: "<managed>/CLAUDE.md" }),
    ...at("user", {
      rules: "<home>/{CLAUDE.md,rules,output-styles}",
      subagent: "<home>/agents",
      command: "<home>/commands",
    }),
    ...at("project", {
      rules: "<project>/{CLAUDE.md,CLAUDE.local.md,.claude/CLAUDE.md,.claude/rules,.claude/output-styles}",
      subagent: "<project>/.claude/agents",
      command: "<project>/.claude/commands",
    }),
  ],
  codex: [
    ...mixed("system", "<managed>/{config,managed_config}.toml"),
    ...mixed("user", "<home>/config.toml"),
    ...mixed("project", "<project>/.codex/config.toml"),
    ...at("user", {
      rules: "<home>/AGENTS{,.override}.md",
      subagent: "<home>/agents",
      command: "<home>/prompts",
      hook: "<home>/hooks.json",
      settings: "<home>/rules",
    }),
    ...at("project", {
      rules: "<project>/AGENTS.override.md",
      subagent: "<project>/.codex/agents",
      command: "<project>/.codex/prompts",
      hook: "<project>/.codex/hooks.json",
      settings: "<project>/.codex/rules",
    }),
    ...SHARED_RULES,
  ],
  cursor: [
    ...at("system", { hook: "<system>/{cursor,Cursor}/hooks.json" }),
    ...at("user", { settings: "~/.cursor/cli-config.json" }, { isMixed: true }),
    ...at("project", { settings: "<project>/.cursor/cli.json" }, { isMixed: true }),
    ...at("user", {
      rules: "~/.cursor/rules",
      subagent: "~/.cursor/agents",
      command: "~/.cursor/commands",
      hook: "~/.cursor/hooks.json",
    }),
    ...at("project", {
      rules: "<project>/{.cursorrules,.cursor/rules}",
      subagent: "<project>/.cursor/agents",
      command: "<project>/.cursor/commands",
      hook: "<project>/.cursor/hooks.json",
    }),
    ...SHARED_RULES,
  ],
  "gemini-cli": geminiLike(".gemini", "GEMINI.md"),
  "qwen-code": geminiLike(".qwen", "QWEN.md"),
  copilot: [
    ...at("user", {
      rules: "<home>/{copilot-instructions.md,instructions}",
      subagent: "<home>/agents",
      hook: "<home>/hooks/*.json",
    }),
    ...at("project", {
      rules: "<project>/.github/{copilot-instructions.md,instructions}",
      subagent: "<project>/.github/{agents,chatmodes}",
      command: "<project>/.github/prompts",
      hook: "<project>/.github/hooks/*.json",
    }),
    ...SHARED_RULES,
  ],
  vscode: [
    ...at("user", { settings: "<data>/User/{,profiles/*/}settings.json" }, { isMixed: true }),
    ...at("project", { settings: "<project>/.vscode/settings.json" }, { isMixed: true }),
    ...at("user", { command: "<data>/User/prompts" }),
  ],
  opencode: [
    ...opencodeIn("user", "<home>", "<config>"),
    ...opencodeIn("project", "<project>/.opencode", OPENCODE_PROJECT),
    ...at("user", { rules: "<home>/AGENTS.md" }),
    ...SHARED_RULES,
  ],
  windsurf: [
    ...at("system", { hook: "<system>/{windsurf,Windsurf}/hooks.json" }),
    ...at("project", { settings: "<project>/.devin/config.json" }, { isMixed: true }),
    ...at("user", {
      rules: "~/.codeium/windsurf/memories/global_rules.md",
      command: "~/.codeium/windsurf/global_workflows",
      hook: "~/.codeium/windsurf/hooks.json",
    }),
    ...at("project", {
      rules: "<project>/{.windsurfrules,.windsurf/rules,.devin/rules}",
      subagent: "<project>/.devin/agents",
      command: "<project>/{.windsurf,.devin}/workflows",
      hook: "<project>/{.windsurf/hooks.json,.devin/hooks.v1.json}",
    }),
  ],
  kiro: (["user", "project"] as const).flatMap((scope) => {
    const folder = scope === "user" ? "~/.kiro" : "<project>/.kiro";
    return [
      ...at(scope, {
        rules: `${folder}/steering`,
        subagent: `${folder}/agents`,
        command: `${folder}/prompts`,
        hook: `${folder}/hooks/*.{json,hook}`,
        settings: `${folder}/settings/permissions.yaml`,
      }),
    ];
  }),
  cline: [
    ...at("user", { rules: "~/Documents/Cline/Rules", command: "~/Documents/Cline/Workflows" }),
    ...at("project", { rules: "<project>/.clinerules" }),
  ],
  "roo-code": [
    ...at("user", { rules: "~/.roo/rules*", command: "~/.roo/commands" }),
    ...at("project", { rules: "<project>/{.roorules,.roo/rules*}", command: "<project>/.roo/commands" }),
  ],
  continue: at("project", { rules: "<project>/.continue/rules", command: "<project>/.continue/prompts" }),
  "amazon-q": at("project", { rules: "<project>/.amazonq/rules" }),
  goose: at("project", { rules: "<project>/.goosehints" }),
  junie: at("project", { rules: "<project>/.junie/guidelines.md" }),
  warp: at("project", { rules: "<project>/WARP.md" }),
  zed: at("project", { rules: "<project>/.rules" }),
};

const listed = (key: string): Paths => ({ file: MANIFESTS, at: [key] });

export const PLUGIN_COMPONENTS: ComponentLocation[] = [
  ...at("plugin", {
    rules: [
      "<plugin>/{rules,output-styles,GEMINI.md,QWEN.md,steering}",
      listed("rules"),
      { file: "<plugin>/{gemini,qwen}-extension.json", at: ["contextFileName"] },
    ],
    subagent: ["<plugin>/agents", listed("agents")],
    command: ["<plugin>/commands", listed("commands")],
    hook: ["<plugin>/{hooks/,}hooks.json", listed("hooks")],
    settings: "<plugin>/policies",
  }),
  ...at("plugin", { hook: MANIFESTS, settings: "<plugin>/settings.json" }, { isMixed: true }),
];

/** A folder that holds one of these has rules of its own, however deep in a repository it lies. */
export const MEMORY_FILE = /^(?:CLAUDE(?:\.local)?|AGENTS?(?:\.override)?|GEMINI|QWEN|WARP)\.md$/;
