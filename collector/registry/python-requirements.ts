// Python's requirements, as PEP 508 writes them and as a package's metadata lists them.
import { canonicalName } from "../../shared/packages/name.ts";
import type { Machine } from "../machine/machine.ts";
import { markerHolds } from "./python-markers.ts";
import { NOT_FROM_REGISTRY, NOT_UNDERSTOOD, type Requirement } from "./requirements.ts";

/** Which Python an installer will choose is not known, so what any of these needs is followed. The newest comes first. */
const PYTHONS = ["3.14", "3.13", "3.12", "3.11", "3.10"];

const NAME_AND_EXTRAS = /^([a-z\d][\w.-]{0,213}) *(?:\[([^\]]*)\])? *(?=$|[(<>=!~@])/i;

export const extrasIn = (list = ""): string[] => list.match(/[\w.-]+/g) ?? [];

/** Those of `lines` that an install on this system needs, when it is asked for one extra or, with "", for none. */
export const pythonRequirements = (lines: string[], extra: string, { platform }: Machine): Requirement[] =>
  lines.flatMap((line): Requirement[] => {
    const [asked = "", ...marker] = line.split(";").map((part) => part.trim());
    const holdsOn = (python: string): boolean => markerHolds(marker.join(";"), { python, platform, extra });
    const python = marker.length === 0 ? 0 : PYTHONS.findIndex(holdsOn);
    if (python === -1) return [];
    const [start, name, extras] = NAME_AND_EXTRAS.exec(asked) ?? [];
    if (start === undefined || name === undefined)
      return [{ ecosystem: "pypi", name: asked, obstacle: /[:/]/.test(asked) ? NOT_FROM_REGISTRY : NOT_UNDERSTOOD }];
    const named = { ecosystem: "pypi", name: canonicalName("pypi", name), isApart: python > 0 } as const;
    const range = asked.slice(start.length).replace(/[()\s]/g, "");
    if (range.startsWith("@")) return [{ ...named, obstacle: NOT_FROM_REGISTRY }];
    return [{ ...named, range: range.replace(/,$/, "") || undefined, extras: extrasIn(extras) }];
  });

/** The description follows the first empty line, and may hold anything. A header may go on in an indented line. */
export function linesInMetadata(text: string): string[] {
  const [headers = ""] = text.split(/\r?\n\r?\n/, 1);
  return Array.from(headers.replace(/\r?\n[ \t]/g, " ").matchAll(/^Requires-Dist:(.*)/gim), ([, line = ""]) => line);
}

/** Older source distributions list them in `requires.txt`, under headings such as `[extra:marker]`. */
export function linesInEggInfo(text: string): string[] {
  let conditions: string[] = [];
  return (text.match(/\S.*/g) ?? []).flatMap((line) => {
    const heading = /^\[([^:\]]{0,200}):?(.{0,500})\]/.exec(line);
    if (heading === null) return conditions.length > 0 ? `${line}; ${conditions.join(" and ")}` : line;
    conditions = [heading[1] && `extra == "${heading[1]}"`, heading[2] && `(${heading[2]})`].flatMap(
      (each) => each || [],
    );
    return [];
  });
}
