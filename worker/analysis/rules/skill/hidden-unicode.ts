import { defineRule } from "../../engine/rule.ts";
import { hiddenUnicode as inServers } from "../server/hidden-unicode.ts";

export const hiddenUnicode = defineRule({
  ...inServers,
  id: "skill-hidden-unicode",
  title: "The skill holds characters that you cannot see",
  next: "Look at the escaped text. Remove the skill unless the characters are plainly a pasting accident.",
});
