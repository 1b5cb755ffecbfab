// The conditions under which a Python package needs another: PEP 508's environment markers.
import { canonicalName } from "../../shared/packages/name.ts";
import { inRange } from "../../shared/packages/versions.ts";
import type { Machine } from "../machine/machine.ts";

/** `extra` is the one that the package was asked for with, or empty. */
export type PythonEnvironment = { python: string; platform: Machine["platform"]; extra: string };

const SYSTEM_NAMES = { linux: "Linux", darwin: "Darwin", win32: "Windows" };

function processorOf(platform: Machine["platform"]): string | undefined {
  if (process.arch === "x64") return platform === "win32" ? "AMD64" : "x86_64";
  return process.arch === "arm64" ? { linux: "aarch64", darwin: "arm64", win32: "ARM64" }[platform] : undefined;
}

function meaningOf(word: string, { python, platform, extra }: PythonEnvironment): string | undefined {
  if (/^["']/.test(word)) return word.slice(1, -1);
  return new Map([
    ["extra", extra],
    ["python_version", python],
    ["python_full_version", `${python}.99`],
    ["sys_platform", platform],
    ["os_name", platform === "win32" ? "nt" : "posix"],
    ["platform_system", SYSTEM_NAMES[platform]],
    ["platform_machine", processorOf(platform)],
    ["platform_python_implementation", "CPython"],
    ["implementation_name", "cpython"],
  ]).get(word);
}

/** What cannot be told counts as true, so that no dependency is passed over. */
function compare([first = "", operator = "", second = ""]: string[], environment: PythonEnvironment): boolean {
  const sides = [first, second].map((word) => meaningOf(word, environment));
  const [left, right] = [first, second].includes("extra")
    ? sides.map((side) => side && canonicalName("pypi", side))
    : sides;
  if (left === undefined || right === undefined) return true;
  if (operator.endsWith("in")) return right.includes(left) === (operator === "in");
  if ([first, second].some((word) => word.startsWith("python_")))
    return inRange("pypi", left, operator + right) !== "no";
  return operator === "!=" ? left !== right : !operator.startsWith("==") || left === right;
}

const LONGEST_MARKER = 2_000;
const WORD = /"[^"]*"|'[^']*'|not\s+in\b|[\w.]+|[<>=!~]+|\S/g;

export function markerHolds(marker: string, environment: PythonEnvironment): boolean {
  if (marker.length > LONGEST_MARKER) return true;
  const words: string[] = marker.match(WORD) ?? [];
  const takes = (word: string): boolean => words[0] === word && words.shift() !== undefined;
  function joinedBy(word: string, part: () => boolean): boolean[] {
    const parts = [part()];
    while (takes(word)) parts.push(part());
    return parts;
  }
  function single(): boolean {
    if (!takes("(")) return compare(words.splice(0, 3), environment);
    const inner = whole();
    return !takes(")") || inner;
  }
  const whole = (): boolean => joinedBy("or", () => joinedBy("and", single).every(Boolean)).some(Boolean);
  return whole() || words.length > 0;
}
