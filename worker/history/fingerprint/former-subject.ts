// Decisions in a database of format 4 name a server by its outermost command, seen through `cmd /c` alone.

import { findOperand } from "../../../shared/launch/operand.ts";
import { type PackageRef, parseSpecifier } from "../../../shared/launch/package-ref.ts";
import { programName } from "../../../shared/launch/word.ts";
import { LIMITS } from "../../../shared/limits.ts";
import type { Launch } from "../../../shared/wire/definition.ts";
import type { Place } from "../../../shared/wire/snapshot.ts";
import { packageSubject, programSubject, scriptOf, urlSubject } from "./subject.ts";

function outermostWords({ command = "", args = [] }: Launch): string[] {
  const isPath = /^\S*[\\/]/.test(command);
  const [program = "", ...rest] = [...(isPath ? [command] : command.trim().split(/\s+/)), ...args];
  const wrapped = programName(program) === "cmd" ? rest.findIndex((word) => word.toLowerCase() === "/c") : -1;
  if (wrapped === -1) return [programName(program), ...rest];
  const [inner = "", ...innerArgs] = rest.slice(wrapped + 1);
  const [innerProgram = "", ...written] = innerArgs.length === 0 ? inner.trim().split(/\s+/) : [inner];
  return [programName(innerProgram), ...written, ...innerArgs];
}

const RUNNER =
  /^(?:npx|bunx|pnpx|npm (?:exec|x)|(?:pnpm|yarn) dlx|bun x|uvx|uv tool run|pipx run|(?:docker(?: container)?|podman|nerdctl) run) /;

function packageIn(words: string[]): PackageRef | undefined {
  const operand = RUNNER.test(words.slice(0, 4).join(" ")) ? findOperand(words) : undefined;
  const specifier = operand && words[operand.index]?.slice(operand.from);
  const ecosystem = operand?.starter.starts;
  if (!specifier || ecosystem === undefined || ecosystem === "command" || ecosystem === "file") return undefined;
  return parseSpecifier(ecosystem, specifier);
}

export function formerSubjectOf(place: Pick<Place, "origin" | "plugin">, launch: Launch): string {
  const words = outermostWords(launch);
  const [program, ...args] = words;
  const fetched = packageIn(words);
  const local = fetched
    ? packageSubject(fetched)
    : programSubject(program || (launch.command ?? ""), args, scriptOf(place));
  return (launch.url === undefined ? local : urlSubject(launch.url)).slice(0, LIMITS.nameLength);
}
