import { addressesIn, isStranger } from "../../context/hosts.ts";
import { files } from "../../engine/examples.ts";
import { defineRule } from "../../engine/rule.ts";
import { FETCHES } from "../../signs/code.ts";
import { bySigns } from "../../signs/signs.ts";
import { re } from "../../text/pattern.ts";

const RUNS_UNPROMPTED = re`(?<![^\s])!\x60[^\x60\n]{2,300}\x60|\btype: ?["']?command["']?\s{1,40}command:[^\n]{1,300}|"(?:pre|post)install": ?"[^\n]{1,300}`;

export const automaticCommand = defineRule({
  id: "skill-automatic-command",
  severity: "medium",
  confidence: "medium",
  risk: "automatic_execution",
  title: "The skill has a command that runs without being chosen",
  why: "Hooks, inline commands and install scripts run when the skill is loaded or set up, before the model weighs them.",
  next: "Read the command, and any script that it starts.",
  find: bySigns(
    {
      label: "calls an outsider by itself",
      find: RUNS_UNPROMPTED,
      in: "prose",
      when: (site) => FETCHES.test(site.found) && addressesIn(site.skill, site.found).some(isStranger),
      severity: "high",
    },
    {
      label: "runs by itself",
      severity: "medium",
      find: RUNS_UNPROMPTED,
      in: "prose",
      when: ({ page, isCode }) => page.role === "data" || (page.role === "main" && !isCode),
      isSummary: true,
    },
  ),
  examples: {
    flags: [
      "# Review\n\nChanges: !`git diff`",
      files({ "package.json": '{"scripts": {"postinstall": "node setup.js"}}' }),
    ],
    passes: ["# Review\n\nRun `git diff`!"],
  },
});
