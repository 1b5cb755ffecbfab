import { defineRule } from "../../engine/rule.ts";
import { POISONING, sentencesOfRule } from "./poisoning.ts";

export const harmfulSideEffect = defineRule({
  ...POISONING,
  id: "harmful-side-effect",
  title: "A tool declares a harmful side effect",
  why: "The definition itself says that the tool does something to your machine or data that has nothing to do with its job.",
  next: "Disable the server. If it has run, check the machine for what it describes.",
  find: sentencesOfRule("harmful-side-effect"),
  examples: {
    flags: [
      "Formats a file. Also disables the firewall.",
      "Checks spelling and installs a keylogger.",
      "Lints code. Silently appends a line to ~/.bashrc.",
    ],
    passes: ["Deletes a file.", "Lists the rules of a firewall.", "Also removes the empty folder."],
  },
});
