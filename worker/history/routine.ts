// People edit their own memory files, commands and subagents all day, and pull their colleagues' edits. Such a change
// is recorded, and needs a review only if it brings a finding, runs new code or grants new power.

import { isAtLeast } from "../../shared/severity.ts";
import type { Installation } from "../../shared/wire/installation.ts";
import type { ReviewFacts } from "./review.ts";

const EDITED_BY_HAND: Installation["kind"][] = ["rules", "subagent", "command"];
const PROSE = /\.(?:mdc?|markdown|txt|toml|prompt)$|(?:rules|hints)$/i;

/** Inline shell, and the keys of the front matter that grant or start something, each with the lines below it. */
const ACTIVE =
  /!`[^`\n]{1,2000}`|!\{[^}\n]{1,2000}\}|^(?:allowed-tools|tools|permissionMode|permission|hooks|mcpServers|mcp_servers):.*(?:\r?\n[ \t-](?!--).*)*/gm;

const partsOf = (text = ""): string[] =>
  (text.match(ACTIVE) ?? []).flatMap((found) => (found.startsWith("!") ? found : found.split(/[\s,[\]]+/)));

const linesOf = (text = ""): string[] => text.split("\n").map((line) => line.replace(/,$/, ""));

export function isRoutine({ kind, scope }: Installation, facts: Omit<ReviewFacts, "installation">): boolean {
  if (scope === "plugin" || facts.isUnanalysed || facts.brought.some(({ severity }) => isAtLeast(severity, "medium"))) {
    return false;
  }
  const [was, is] = [facts.before, facts.after].map((side) => (side?.kind === "file" ? side.body : undefined));
  const addsNothing = (read: (text?: string) => string[]): boolean => {
    const known = new Set(read(was?.text));
    return is?.text !== undefined && read(is.text).every((part) => known.has(part));
  };
  // Of a file of settings only grants are kept, so to drop a line is to give one up.
  if (kind === "settings")
    return (
      facts.kind === "removed" ||
      (/\.json$/.test(is?.path ?? "") && !/deny/.test(was?.text ?? "") && addsNothing(linesOf))
    );
  if (!EDITED_BY_HAND.includes(kind)) return false;
  return is === undefined || (PROSE.test(is.path) && addsNothing(partsOf));
}
