import type { ComponentKind } from "../../shared/kinds.ts";
import type { Scope } from "../../shared/wire/snapshot.ts";
import type { ClientIdentity } from "../inspect/types.ts";
import type { Platform } from "../machine/machine.ts";

/**
 * A path with `/` between its parts, `*` for any text in a part and `{a,b}` for alternatives. It starts with one of:
 * - `~`, `/`, or `$NAME` for an environment variable;
 * - `<app>`, `<localApp>`, `<xdg>`, `<system>` or `<programFiles>`, which differ by platform;
 * - `<project>` or `<plugin>`;
 * - `<name>`, for one of the agent's own `folders`.
 */
export type Template = string;

/** Keys into a parsed file. `*` stands for every member, and `KEYS` for the names of those that are not `false`. */
export type KeyPath = readonly string[];
export const KEYS = "<keys>";
/** In a `serversAt` or a switch: a key that is the path of the project that the values below it belong to. */
export const PROJECT_KEY = "<project>";

/** Text that a file holds. As a path it may be a `file:` URL, start with `~`, or be relative to the file's project. */
export type Listed = { file: Template; at: KeyPath; isPathList?: true };
export type Queried = { database: Template; query: string };

/** All alternatives are read, since a variable that moves an agent's home may be set in only some shells. */
export type Paths = Template | Listed | Queried | readonly Paths[] | { on: Partial<Record<Platform, Paths>> };

export type Syntax =
  | "${NAME}"
  | "$NAME"
  | "${env:NAME}"
  | "${input:id}"
  | "${file:path}"
  | "${folder}"
  | "${user_config.key}"
  | "{env:NAME}"
  | "${{ secrets.NAME }}";

/** How an agent reads an entry. */
export type Dialect = {
  placeholders: readonly Syntax[];
  /** Whether a variable that is not set becomes empty text. Otherwise the entry needs input. */
  unsetIsEmpty?: true;
  /** Whether it is left as written instead. */
  unsetIsKept?: true;
  /** What becomes of it in `env` and `headers`, where that differs. `omitted` drops a member that is only that variable. */
  unsetInMaps?: "empty" | "omitted";
  /** Variables that read as empty in a remote server's URL and headers. */
  keptFromRemotes?: RegExp;
  /** The first of these, from the workspace upwards and then in the home, supplies the variables that are not set. */
  envFiles?: readonly string[];
  /** The field that wins when an entry has several URLs. */
  urlField?: string;
  /** Whether a `url` with no type means SSE. */
  urlIsSse?: true;
  /** Whether such a `url` is nevertheless tried as streamable HTTP first. */
  triesHttpFirst?: true;
  /** Whether the agent starts an entry even if it says `disabled`. */
  ignoresOffSwitch?: true;
  /** Whether a file that a placeholder names is relative to the config file, rather than to the project. */
  filesBesideConfig?: true;
};

type Location = {
  scope: Exclude<Scope, "target">;
  path: Paths;
  /** The location is another agent's, or nobody's, and this agent reads it too. */
  borrowed?: true;
};

export type ConfigLocation = Location & {
  /** Where the servers are, by default under `mcpServers`. An empty path is a file that holds nothing else. */
  serversAt?: readonly KeyPath[];
  /** For a file that is not a map or list of entries. */
  layout?: "bundle" | "connectors" | "providers" | "marketplace";
  dialect?: Dialect;
};

export type SkillLocation = Location & {
  /** `commands` are loose Markdown files, each a skill of its own. */
  layout?: "commands";
};

/** A file, or a folder of them. */
export type ComponentLocation = Location & {
  kind: ComponentKind;
  /** The file holds other settings too, so only this kind's keys are taken. */
  isMixed?: true;
};

export type PluginLocation = Location & {
  /** Whether the folder is named for the plugin's version, and its parent for the plugin. */
  versioned?: true;
  /** Only a folder that holds this is a plugin. */
  requires?: string;
  isExtension?: true;
};

/** A setting that switches servers off from outside their entries. `<file>` is the file that holds the entry. */
export type Switch = {
  file: Template;
  at: KeyPath;
  /** Names that are `off`, the only names that are `on`, or `states`: a map from name to whether it is enabled. */
  lists: "off" | "on" | "states";
  /** The names are those of plugins, as `plugin@marketplace`. */
  ofPlugins?: true;
  /** It applies only to config files of this name. */
  fileName?: string;
};

export type Agent = {
  id: string;
  name: string;
  folders?: Readonly<Record<string, Paths>>;
  /** The agent counts as installed if any of these exists. */
  markers: Paths;
  dialect: Dialect;
  /** Whether its configs are JSON5, whatever they are called. */
  usesJson5?: true;
  client?: ClientIdentity;
  configs: readonly ConfigLocation[];
  skills?: readonly SkillLocation[];
  /** A subfolder of a project has skills of its own if it holds a folder of this name. */
  nestedSkillsIn?: string;
  plugins?: readonly PluginLocation[];
  /** The agent's record of the projects that were opened in it. */
  projects?: Paths;
  switches?: readonly Switch[];
  /** Whether it starts servers that a skill declares. */
  startsServersOfSkills?: true;
  /** What the docs say is not read. */
  gaps?: readonly string[];
};

/** The `agent` of a location that many agents read and none owns, such as `~/.agents/skills`. */
export const SHARED_AGENT = "shared";
