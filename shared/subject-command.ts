// Stored decisions name subjects, so a subject must be spelled as it was when they were made: from the outermost
// command, seen through `cmd /c` alone. Everything else reads commands with launch/parse.ts.
import type { Launch } from "./definition.ts";
import { findOperand } from "./launch/operand.ts";
import { programName } from "./launch/word.ts";
import { type PackageRef, parseSpecifier } from "./package-ref.ts";

/** The program's name and its arguments, looking through Windows' `cmd /c` and a command written with its arguments. */
export function subjectWords({ command = "", args = [] }: Launch): string[] {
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

export function subjectPackage(launch: Launch): PackageRef | undefined {
  const words = subjectWords(launch);
  const operand = RUNNER.test(words.slice(0, 4).join(" ")) ? findOperand(words) : undefined;
  const specifier = operand && words[operand.index]?.slice(operand.from);
  const ecosystem = operand?.starter.starts;
  if (!specifier || ecosystem === undefined || ecosystem === "command" || ecosystem === "file") return undefined;
  return parseSpecifier(ecosystem, specifier);
}
