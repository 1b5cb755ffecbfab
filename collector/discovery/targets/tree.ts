import { below, kindAt } from "../../machine/disk.ts";
import { MEMORY_FILE } from "../families/components.ts";
import { PLUGIN_MARKS } from "../families/plugin.ts";
import { DISCOVERY_LIMITS } from "../limits.ts";
import { isSkill, NOT_SEARCHED } from "../skills/folder.ts";
import type { Survey } from "../survey.ts";
import { walk } from "../walk.ts";

/** What a folder target holds, before any of it is read. */
export type Tree = {
  projects: string[];
  plugins: string[];
  skills: string[];
  configs: string[];
  brokenLinks: string[];
  isWhole: boolean;
};

/** Names that mean an MCP config wherever they are. */
const CONFIG_NAME =
  /^(\.?mcp([_-](config|settings|servers))?|claude_desktop_config|cline_mcp_settings|\.claude)\.json[c5]?$/i;
/** A folder that holds such a name may be a project: every agent's project paths start with one. */
const PROJECT_MARK = /^\.|^opencode\.jsonc?$|\.code-workspace$/;

export function searchTree(survey: Survey, root: string): Tree {
  const tree: Tree = { projects: [], plugins: [], skills: [], configs: [], brokenLinks: [], isWhole: true };
  const inSkill = new Set<string>();
  walk(root, {
    depth: DISCOVERY_LIMITS.targetDepth,
    folders: DISCOVERY_LIMITS.targetFolders,
    missed(folder, reason) {
      survey.addFailure(folder.path, reason);
      tree.isWhole = false;
    },
    visit({ path, depth }, entries) {
      const hasRules = !inSkill.has(path) && !isSkill(entries) && entries.some(({ name }) => MEMORY_FILE.test(name));
      if (hasRules || entries.some(({ name }) => PROJECT_MARK.test(name))) tree.projects.push(path);
      if (entries.some(({ name }) => PLUGIN_MARKS.includes(name))) tree.plugins.push(path);
      if (!inSkill.has(path) && isSkill(entries)) {
        tree.skills.push(path);
        inSkill.add(path);
      }
      // A Python environment holds other people's packages, as `node_modules` does.
      const isEnvironment = depth > 0 && entries.some(({ name }) => name === "pyvenv.cfg");
      return entries.filter((entry) => {
        const child = below(path, entry.name);
        if (entry.isDirectory()) {
          if (inSkill.has(path)) inSkill.add(child);
          return !NOT_SEARCHED.has(entry.name) && !(isEnvironment && /^lib(64)?$/i.test(entry.name));
        }
        if (inSkill.has(path)) return false;
        if (CONFIG_NAME.test(entry.name)) tree.configs.push(child);
        else if (entry.isSymbolicLink() && kindAt(below(child, "SKILL.md")) === "file") tree.skills.push(child);
        else if (entry.isSymbolicLink() && depth === 0 && kindAt(child) === "broken-link") tree.brokenLinks.push(child);
        return false;
      });
    },
  });
  return tree;
}
