import type { Meaning } from "../../../shared/wire/change.ts";
import type { SkillFile } from "../../../shared/wire/definition.ts";
import { FRONT_MATTER, isScript } from "../context/files.ts";
import { low, medium, missingFrom, naming, quoted } from "./change.ts";

const DESCRIPTIVE_KEY = /^(?:name|description|version|license|author)\s*:/;
const CODE = /^[ \t]*(?:```|~~~)[\s\S]*?(?:\n[ \t]*(?:```|~~~)|(?![\s\S]))|!`[^`\n]{1,1000}`/gm;

const SETTINGS_FILE =
  /(?:hooks|settings|config|opencode|cli|permissions|plugin)[\w.-]*\.(?:jsonc?|toml|ya?ml)$|(?:hooks|policies|agents)\/[^/]*\.(?:json|toml|hook)$|\.rules$/;

const linesOf = (text: string): string[] =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => /[\p{L}\p{N}]/u.test(line) && !/^(?:```|~~~)/.test(line));

const settingsOf = (text = ""): string[] =>
  linesOf(FRONT_MATTER.exec(text)?.[0] ?? "").filter((line) => !DESCRIPTIVE_KEY.test(line));
const commandsOf = (text = ""): string[] => (text.match(CODE) ?? []).flatMap(linesOf);

export function addedFileMeaning(file: SkillFile): Meaning {
  const path = quoted(file.path);
  if (file.link !== undefined) return medium("new-link", `${path} is a new link to ${quoted(file.link)}.`);
  if (file.binary?.executable) return medium("new-executable", `${path} is a new program that cannot be read.`);
  if (isScript(file)) return medium("new-script", `${path} is a new script.`);
  return low("new-file", `${path} is a new file.`);
}

export function fileMeanings(before: SkillFile, after: SkillFile): Meaning[] {
  if (after.link !== undefined) return [medium("link-changed", `It now links to ${quoted(after.link)}.`)];
  if (after.binary !== undefined) {
    return [(after.binary.executable ? medium : low)("binary-changed", "Its contents changed, and are not text.")];
  }
  if (isScript(after)) return [medium("script-changed", "The code of this script changed.")];
  if (SETTINGS_FILE.test(after.path)) return [medium("settings-changed", "Its hooks or settings changed.")];
  const [settingsBefore, settingsAfter] = [settingsOf(before.text), settingsOf(after.text)];
  return [
    ...naming([...missingFrom(settingsBefore, settingsAfter), ...missingFrom(settingsAfter, settingsBefore)], (list) =>
      medium("front-matter-changed", `Its front matter, which sets tools and hooks, differs in ${list}.`),
    ),
    ...naming(missingFrom(commandsOf(before.text), commandsOf(after.text)), (list) =>
      medium("new-command", `It holds new code or commands: ${list}.`),
    ),
  ];
}
