import { basename, join } from "node:path";
import { type Account, variableOf } from "../accounts.ts";
import type { Dialect, Syntax } from "../agent.ts";

export type Surroundings = {
  account: Account;
  dialect: Dialect;
  /** The project or, for an entry outside any, the home folder. */
  workspace: string;
  plugin?: string;
  /** Values that the config itself supplies, by `input:id`, `user_config.key` or `secrets.NAME`. */
  supplied: Map<string, string | string[]>;
  readFile: (path: string) => string | undefined;
  /** Variables that read as empty here. */
  withheld?: RegExp;
};

/** What filling in an entry has read, and what it lacked. */
export type Usage = { variables: Map<string, string | undefined>; missing: Set<string> };

export const noUsage = (): Usage => ({ variables: new Map(), missing: new Set() });

const PLACEHOLDER =
  /\$\{\{ {0,8}((?:secrets|inputs)\.[\w./-]{1,256}) {0,8}\}\}|\$\{([^{}]{1,1024})\}|\{((?:env|file):[^{}]{1,1024})\}|\$([A-Za-z_]\w{0,256})/g;

function folderNamed(name: string, { account, workspace, plugin }: Surroundings): string | undefined {
  if (/^(workspace(Folder(:.*)?|Root|Path)|cwd|CLAUDE_PROJECT_DIR)$/.test(name)) return workspace;
  if (/^(\w*PLUGIN_ROOT|extensionPath|__dirname)$/.test(name))
    return plugin ?? (name.endsWith("ROOT") ? workspace : undefined);
  if (name === "workspaceFolderBasename") return basename(workspace);
  if (name === "userHome" || name === "HOME") return account.home;
  if (name === "pathSeparator" || name === "/") return account.platform === "win32" ? "\\" : "/";
  const isUserFolder = plugin !== undefined && /^(DESKTOP|DOCUMENTS|DOWNLOADS)$/.test(name);
  return isUserFolder ? join(account.home, name[0] + name.slice(1).toLowerCase()) : undefined;
}

/** Leaves alone whatever the agent would not take for a placeholder. */
export function fillIn(text: string, around: Surroundings, usage: Usage): string {
  const has = (syntax: Syntax): boolean => around.dialect.placeholders.includes(syntax);
  const use = (name: string, value: string | undefined, label: string, fallback?: string): string => {
    usage.variables.set(name, value);
    if (value === undefined && fallback === undefined) usage.missing.add(label);
    return value || (fallback ?? "");
  };
  const variable = (expression: string): string | undefined => {
    const [, name = expression, fallback] = /^(\w+):-(.*)$/s.exec(expression) ?? [];
    const unset = fallback ?? (around.dialect.unsetIsEmpty ? "" : undefined);
    if (around.withheld?.test(name)) return "";
    const value = variableOf(around.account, name);
    if (value !== undefined || unset !== undefined || !around.dialect.unsetIsKept) {
      return use(name, value, `variable \`${name}\``, unset);
    }
    usage.variables.set(name, undefined);
    return undefined;
  };
  const input = (key: string): string => {
    const name = key.replace(/^\w+[:.]/, "");
    const value =
      around.supplied.get(key) ?? (key.startsWith("secrets.") ? variableOf(around.account, name) : undefined);
    return use(key, Array.isArray(value) ? value.join(",") : value, `input \`${name}\``);
  };
  const file = (path: string): string => use(`file:${path}`, around.readFile(path)?.trim(), `file \`${path}\``);

  const braced = (inner: string): string | undefined => {
    const folder = has("${folder}") ? folderNamed(inner, around) : undefined;
    if (folder !== undefined) return folder;
    if (inner.startsWith("env:")) return has("${env:NAME}") ? variable(inner.slice(4)) : undefined;
    if (inner.startsWith("file:")) return has("${file:path}") ? file(inner.slice(5)) : undefined;
    if (/^(input|command|config):/.test(inner)) return has("${input:id}") ? input(inner) : undefined;
    if (inner.startsWith("user_config.")) return has("${user_config.key}") ? input(inner) : undefined;
    return has("${NAME}") && /^[A-Za-z_]\w*(:-.*)?$/s.test(inner) ? variable(inner) : undefined;
  };
  return text.replace(PLACEHOLDER, (whole, secret?: string, inner?: string, bare?: string, name?: string) => {
    if (secret !== undefined) return has("${{ secrets.NAME }}") ? input(secret) : whole;
    if (inner !== undefined) return braced(inner) ?? whole;
    if (name !== undefined) return has("$NAME") ? (variable(name) ?? whole) : whole;
    if (bare === undefined || !has("{env:NAME}")) return whole;
    return bare.startsWith("env:") ? (variable(bare.slice(4)) ?? whole) : file(bare.slice(5));
  });
}

/** An argument that is one placeholder for a list, such as a bundle's allowed folders, becomes several. */
export function fillInArgument(text: string, around: Surroundings, usage: Usage): string[] {
  const list = text.startsWith("${") && text.endsWith("}") ? around.supplied.get(text.slice(2, -1)) : undefined;
  const filled = fillIn(text, around, usage);
  return Array.isArray(list) ? list : [filled];
}
