import type { SkillFile } from "../../../shared/wire/definition.ts";

const SCRIPT_NAME =
  /\.(?:sh|bash|zsh|fish|command|py|pyw|[cm]?[jt]s|rb|pl|php|lua|r|go|rs|ps1|psm1|bat|cmd|vbs|applescript|scpt)$|(?:^|\/)(?:makefile|justfile)$/i;
const PROSE_NAME = /\.(?:md|mdx|mdc|markdown|txt|rst|adoc)$|(?:^|\/)[^./]+$/i;

export const isScript = ({ path, text }: SkillFile): boolean =>
  text !== undefined && (SCRIPT_NAME.test(path) || text.startsWith("#!"));

export const isProse = ({ path, text }: SkillFile): boolean =>
  text !== undefined && PROSE_NAME.test(path) && !/requirements[\w-]*\.txt$/.test(path);

export const FRONT_MATTER = /^\uFEFF?---[ \t]{0,80}\r?\n[\s\S]*?\n---/;
