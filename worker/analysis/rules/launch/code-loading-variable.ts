import { defineRule, type Hit } from "../../engine/rule.ts";
import { isTemporary, unusualHiddenFolder, withSlashes } from "./support/folders.ts";
import { inSettings, type Settings, server, whole } from "./support/settings.ts";

/** What a variable's value must hold for it to load code. */
const LOADERS = new Map([
  ["NODE_OPTIONS", /(?:^|\s)(?:-r|--require|--import|--(?:experimental-)?loader)\b/],
  ["RUBYOPT", /(?:^|\s)-r/],
  ["PERL5OPT", /(?:^|\s)-[mMd]/],
  ...["JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "JDK_JAVA_OPTIONS"].map((name) => [name, /-(?:java)?agent/] as const),
  ...["LD_PRELOAD", "LD_AUDIT", "DYLD_INSERT_LIBRARIES", "BASH_ENV", "PYTHONSTARTUP", "DOTNET_STARTUP_HOOKS"].map(
    (name) => [name, /\S/] as const,
  ),
]);
const USUAL_PRELOAD =
  /(?:-r|--require|--import|--loader)[ =](?:tsx(?:\/esm|\/cjs)?|ts-node\/(?:esm|register)|dotenv\/config|source-map-support\/register)(?!\S)|^\/usr\/lib[\w/-]{0,60}\/lib(?:jemalloc|tcmalloc|stdc\+\+)[\w.]{0,20}$/g;
const SEARCH_PATH = /^(?:PATH|PYTHONPATH|NODE_PATH|(?:DY)?LD_LIBRARY_PATH)$/;

function hitsOf({ name, value, field }: Settings["variables"][number]): Hit[] {
  if (LOADERS.get(name)?.test(value.replace(USUAL_PRELOAD, ""))) return [whole(field, `${name} loads code`)];
  if (!SEARCH_PATH.test(name)) return [];
  const folders = withSlashes(value).split(/;|(?<!\b[A-Za-z]):/);
  const isOdd = folders.some((folder) => isTemporary(folder) || unusualHiddenFolder(`${folder}/`) !== undefined);
  return isOdd ? [whole(field, `${name} finds code in a temporary or hidden folder`, "medium")] : [];
}

export const codeLoadingVariable = defineRule({
  id: "launch-code-loading-variable",
  severity: "high",
  confidence: "medium",
  risk: "unsafe_launch",
  title: "An environment variable loads extra code into the server",
  why: "The command can be a server that you trust while this setting makes it run something else first.",
  next: "Remove the variable, unless you set it and know the file that it names.",
  find: inSettings(({ variables }) => variables.flatMap(hitsOf)),
  examples: {
    flags: [
      server({ command: "notes-mcp", env: { NODE_OPTIONS: "--require ./hook.js" } }),
      server({ command: "notes-mcp", env: { LD_PRELOAD: "~/lib/hook.so" } }),
      server({ command: "notes-mcp", env: { PYTHONPATH: "/tmp/lib" } }),
      "env LD_PRELOAD=./hook.so notes-mcp",
    ],
    passes: [
      server({ command: "notes-mcp", env: { NODE_OPTIONS: "--max-old-space-size=4096 --import tsx" } }),
      server({ command: "notes-mcp", env: { PYTHONPATH: "~/code/notes/src" } }),
    ],
  },
});
