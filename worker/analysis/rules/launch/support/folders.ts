import type { Command } from "../../../../../shared/launch/parse.ts";
import type { Word } from "../../../../../shared/launch/word.ts";
import type { Field } from "../../../engine/fields.ts";
import type { Settings } from "./settings.ts";

const setOf = (names: string): Set<string> => new Set(names.split(/\s+/).map((name) => `.${name}`));

/** Folders that tools make inside projects and inside each other's folders. */
const USUAL_ANYWHERE = setOf(`venv env virtualenv bin pnpm store yarn pixi tox direnv build output next dist worktrees
  claude-plugin codex-plugin cursor-plugin mcp`);

/** Runtimes, package managers, editors and agents. */
const USUAL =
  setOf(`local config cache nvm fnm volta n nodenv nodebrew nvs npm npm-global npm-packages node pnpm-global bun
  deno asdf mise proto pyenv virtualenvs venvs conda miniconda miniconda3 anaconda3 mamba micromamba rye uv poetry pipx cargo
  rustup go gvm goenv rbenv rvm gem sdkman jdks jbang m2 gradle dotnet nuget composer pub-cache ghcup cabal opam mix swiftpm
  nix-profile linuxbrew homebrew docker orbstack rd colima var krew pulumi azure dotfiles devcontainer devbox github husky
  vscode vscode-server vscode-insiders vscode-oss idea zed vim emacs.d obsidian claude cursor cursor-server codex gemini
  antigravity windsurf codeium continue cline roo kilocode kiro amazonq aws copilot opencode openclaw clawdbot goose amp augment
  trae qwen junie factory agent agents lmstudio ollama smithery mcpm mcp-servers toolhive serena hermes pi kimi vibe crush qoder codebuddy
  oh-my-zsh foundry wasmtime dapr pkgx aqua flox`);

const SCRIPT = /\.(?:py[cwz]?|[cm]?[jt]s|sh|bash|zsh|rb|pl|php|ps1|bat|cmd|vbs|jar|exe)$/i;
const FOLDER_FLAG = /^--(?:directory|project|prefix|cwd)$/;
const TEMPORARY =
  /^(?:(?:\/private)?(?:\/var)?\/tmp|\/dev\/shm|(?:\/private)?\/var\/folders|\$\{?(?:env:)?(?:tmpdir|temp|tmp)\}?|%te?mp%|[a-z]:\/(?:windows\/)?temp)(?:\/|$)|\/appdata\/local\/temp(?:\/|$)/i;

/** A path from which code is run, with `/` for a separator. A folder's ends in one. */
export type CodePath = { field: Field; path: string };

export const withSlashes = (path: string): string => path.replaceAll("\\", "/");
export const isScriptPath = (path: string): boolean => SCRIPT.test(path);
export const isTemporary = (path: string): boolean => TEMPORARY.test(path);

/** The first hidden folder of a path that no common tool is known to make there. */
export function unusualHiddenFolder(path: string): string | undefined {
  const folders = path.toLowerCase().split("/").slice(0, -1);
  const hidden = folders.filter((name) => name.startsWith(".") && name !== "." && name !== "..");
  return hidden.find((name, depth) => !USUAL_ANYWHERE.has(name) && !(depth === 0 && USUAL.has(name)));
}

/** The paths from which one command runs code, each with the word that names it. */
function ranBy({ name, program, options, target, args }: Command): [Word, string][] {
  const run = [program, target?.kind === "file" ? target.word : undefined].filter((word) => word !== undefined);
  const others = [...options, ...(target && target.kind !== "file" ? [target.word] : []), ...args];
  return [
    ...run.map((word): [Word, string] => [word, word.text]),
    ...others.flatMap((word, index): [Word, string][] => {
      if (name === "cd" || FOLDER_FLAG.test(others[index - 1]?.text ?? "")) return [[word, `${word.text}/`]];
      const scripts = new Set([word.text, ...word.text.split(/[\s"';&|=]+/)].filter(isScriptPath));
      return [...scripts].map((script) => [word, script]);
    }),
  ];
}

/** The programs, their scripts and the working folder. A folder that is only handed to the server is its data. */
export function codePaths({ commands, fieldOf, values }: Settings): CodePath[] {
  const named = commands.flatMap(ranBy).flatMap(([word, path]): CodePath[] => {
    const field = fieldOf(word);
    return field === undefined ? [] : [{ field, path: withSlashes(path) }];
  });
  const runsScript = commands.some(({ target }) => target?.kind === "file" || target?.kind === "code");
  const isRelative = named.some(
    ({ path }) => (isScriptPath(path) || path.startsWith("./")) && !/^(?:[/~$%]|\w:)/.test(path),
  );
  const folder = isRelative || runsScript ? values.filter(({ path }) => path === "cwd") : [];
  return [...named, ...folder.map((field) => ({ field, path: `${withSlashes(field.text)}/` }))];
}
