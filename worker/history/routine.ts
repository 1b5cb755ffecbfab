// People edit their own memory files, commands and subagents all day, and pull their colleagues' edits. Such a change
// is recorded, and needs a review only if it brings a finding, runs new code or grants new power.

import { isAtLeast } from "../../shared/severity.ts";
import type { Installation } from "../../shared/wire/installation.ts";
import type { ReviewFacts } from "./review.ts";

const EDITED_BY_HAND: Installation["kind"][] = ["rules", "subagent", "command"];
const PROSE = /\.(?:mdc?|markdown|txt|toml|prompt)$|(?:rules|hints|readme)$/i;

/** Inline shell, and the keys of the front matter that grant or start something, each with the lines below it. */
const ACTIVE =
  /!`[^`\n]{1,2000}`|!\{[^}\n]{1,2000}\}|```![^`]{1,20000}|^["']?(?:allowed-tools|tools|permissionMode|permission|hooks|mcpServers|mcp[_-]servers)["']? ?:.*(?:\r?\n[ \t-](?!--).*)*/gm;
/** Without such a key, a subagent has every tool. */
const LIMITS_TOOLS = /^["']?(?:tools|disallowedTools)["']? ?:/gm;
/** The keys that only hold words, in a subagent that is sent as JSON. */
const WORDING = /^ {2}"(?:name|description|prompt|(?:developer_)?instructions|model\w*)": "/;

const partsOf = (text = ""): string[] =>
  (text.match(ACTIVE) ?? []).flatMap((found) => (/^[!`]/.test(found) ? found : found.split(/[\s,[\]]+/)));

const linesOf = (text = ""): string[] => text.split("\n").map((line) => line.replace(/,$/, ""));

/** What Codex, Gemini and VS Code write down when their user says "always" to one program. */
const NARROW_GRANT =
  /^prefix_rule\(pattern=\["([\w-]+)"(?:, ?"[^"\n]*")*\], decision="allow"\)$|^\[\[rule\]\](?=[^#]*\ndecision ?= ?"allow")[^#]*\ncommandPrefix ?= ?\[? ?"([\w-]+)[^"\n]*" ?\]?(?:\n|$)|^ {4}"([a-z][a-z\d -]*)": true$/;
const RUNS_ANYTHING = /^(?:(?:ba|z)?sh|pwsh|powershell|cmd|python3?|node|eval|sudo|rm|curl|wget|nc|ssh|scp|env)\b/;

function wideGrantsOf(text = ""): string[] {
  const grants = text.includes("[[rule]]") ? text.split(/^(?=\[\[rule\]\])/m).map((one) => one.trim()) : linesOf(text);
  return grants.filter((grant) => {
    const program = NARROW_GRANT.exec(grant)?.slice(1).find(Boolean);
    return program === undefined || RUNS_ANYTHING.test(program);
  });
}

export function isRoutine({ kind, scope }: Installation, facts: Omit<ReviewFacts, "installation">): boolean {
  if (scope === "plugin" || facts.isUnanalysed || facts.brought.some(({ severity }) => isAtLeast(severity, "medium"))) {
    return false;
  }
  const [was, is] = [facts.before, facts.after].map((side) => (side?.kind === "file" ? side.body : undefined));
  const addsNothing = (read: (text?: string) => string[]): boolean => {
    const known = new Set(read(was?.text));
    return is?.text !== undefined && read(is.text).every((part) => known.has(part));
  };
  const keeps = (read: (text?: string) => string[]): boolean =>
    read(was?.text).join("\n") === read(is?.text).join("\n");
  if (
    kind === "settings" &&
    scope === "user" &&
    is?.text !== undefined &&
    keeps((text) => wideGrantsOf(text).filter(Boolean))
  )
    return true;
  // Of a file of settings only grants are kept, so to drop a line is to give one up.
  if (kind === "settings")
    return (
      facts.kind === "removed" ||
      (/\.json$/.test(is?.path ?? "") && !/deny/.test(was?.text ?? "") && addsNothing(linesOf))
    );
  if (!EDITED_BY_HAND.includes(kind)) return false;
  if (is === undefined) return true;
  if (kind === "subagent" && /\.(?:json|toml)$/i.test(is.path))
    return keeps((text) => linesOf(text).filter((line) => !WORDING.test(line) && !/^[{}]?$/.test(line)));
  const liftsLimit = (was?.text?.match(LIMITS_TOOLS)?.length ?? 0) > (is.text?.match(LIMITS_TOOLS)?.length ?? 0);
  return PROSE.test(is.path) && addsNothing(partsOf) && !liftsLimit;
}
