// Turns what a report says of a place into a file and a line of the repository.
import { isAbsolute, posix, resolve } from "node:path";
import { hasPart, isComponent } from "../../../shared/kinds.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { withHome } from "../../../shared/redaction/home.ts";
import type { Change } from "../../../shared/wire/change.ts";
import type { Finding } from "../../../shared/wire/finding.ts";
import { isWithin, readBytes, relativeTo, repositoryOf } from "../../machine/disk.ts";
import type { Machine } from "../../machine/machine.ts";
import { decodeText } from "../../machine/text.ts";
import { entriesOf, type Report, type ReportedEntry, type ReportedFailure } from "../model.ts";
import { LOCKFILE } from "../repository-files.ts";

/** `file` is relative to the repository if it lies inside, and otherwise as the report names it. */
export type Spot = { file: string; line: number };

export type Locator = {
  fileOf(source: string): string;
  ofFinding(finding: Finding): Spot;
  ofChange(change: Change): Spot;
  ofSubject(subject: ReportedFailure["subject"], source?: string): Spot | undefined;
  ofFailure(failure: ReportedFailure): Spot | undefined;
};

const URL_OR_PACKAGE = /^[a-z][\w+-]+:/i;

/** The longest stretch of a value that redaction and a config's quoting have left as it is written. */
const needleOf = (value: string): string =>
  value.split(/\[REDACTED:[\w-]+\]|[~"'\\\n…]/).reduce((a, b) => (b.length > a.length ? b : a));

const firstDifference = (before: string[], after: string[]): number =>
  Math.max(
    after.findIndex((line, index) => line !== before[index]),
    0,
  );

/** `root` is what the report's relative paths start from. */
export function locatorFor(report: Report, machine: Machine, root = machine.cwd): Locator {
  const top = repositoryOf(root) ?? root;
  const entries = entriesOf(report);
  const byInstallation = new Map(entries.map((entry) => [entry.installation, entry]));
  const absolute = (source: string): string => resolve(root, withHome(source, machine.home));
  const fileOf = (source: string): string =>
    (isAbsolute(source) || !URL_OR_PACKAGE.test(source)) && isWithin(absolute(source), top)
      ? relativeTo(top, absolute(source))
      : source.replaceAll("\\", "/");

  const texts = new Map<string, string[]>();
  function linesOf(source: string): string[] {
    if (!texts.has(source)) {
      const bytes = readBytes(absolute(source), LIMITS.configFileBytes);
      texts.set(source, (bytes.ok && decodeText(bytes.value)?.split("\n")) || []);
    }
    return texts.get(source) ?? [];
  }

  /** The first line of a server's entry that holds one of `values`, or else the entry's own. */
  function inEntry({ source, line = 1 }: ReportedEntry, values: string[]): Spot {
    const following = entries.flatMap((other) => (other.source === source && other.line ? [other.line] : []));
    const lines = linesOf(source).slice(line - 1, Math.min(...following.filter((other) => other > line)) - 1);
    const offsets = values
      .map(needleOf)
      .filter((needle) => needle.length > 1)
      .map((needle) => lines.findIndex((text) => text.includes(needle) && !/^\s*(#|\/\/)/.test(text)));
    return { file: fileOf(source), line: line + (offsets.find((offset) => offset !== -1) ?? 0) };
  }

  function inSkill({ kind, path, source, items }: ReportedEntry, item?: string, line = 1): Spot {
    if (isComponent(kind) && path !== undefined) {
      const isMain = item === undefined || path.replaceAll("\\", "/").endsWith(item);
      return { file: isMain ? fileOf(path) : posix.join(fileOf(source), item), line };
    }
    const name = item ?? (items.find((each) => /^skill\.md$/i.test(each.name)) ?? items[0])?.name ?? "";
    return { file: posix.join(fileOf(path ?? source), name), line };
  }

  const keyOf = (field: string): string =>
    field
      .replace(/\[\d+\]$/, "")
      .split(".")
      .at(-1) ?? "";
  const whole = (entry: ReportedEntry): Spot => (hasPart(entry.kind, "file") ? inSkill(entry) : inEntry(entry, []));

  function ofSubject({ kind, name }: ReportedFailure["subject"], source?: string): Spot | undefined {
    const entry = entries.find(
      (one) => one.kind === kind && one.name === name && (source ?? one.source) === one.source,
    );
    return entry && whole(entry);
  }

  return {
    fileOf,
    ofSubject,
    ofFinding({ installation = "", subject, itemKind, item, field, evidence, context }) {
      const entry = byInstallation.get(installation);
      if (entry === undefined) return { file: subject.name, line: 1 };
      if (itemKind === "file") {
        const spot = inSkill(entry, item, field === "text" ? context.line : 1);
        // Only some keys of a file of settings were sent, so its lines are not those of the finding.
        const isPicked = isComponent(entry.kind) && /\.(?:jsonc?|toml)$/.test(item) && entry.path?.endsWith(item);
        const needle = needleOf(evidence.replace(/^"\w+": "/, ""));
        return isPicked
          ? { ...spot, line: linesOf(entry.path ?? "").findIndex((text) => text.includes(needle)) + 1 || 1 }
          : spot;
      }
      if (itemKind === "launch") return inEntry(entry, [evidence, keyOf(field)]);
      // A saved tool list has no entry, and holds the tool's own text.
      return inEntry(entry, entry.line === undefined ? [evidence, item] : []);
    },
    ofChange({ installation, source, kind, itemKind, item, diff }) {
      const entry = byInstallation.get(installation);
      if (entry === undefined)
        return { file: fileOf(report.comparison?.against === "lockfile" ? LOCKFILE : source), line: 1 };
      const [first] = diff;
      if (kind === "removed" || first === undefined) return whole(entry);
      if (itemKind === "file") {
        const [before, after] = [first.before, first.after].map((text) => String(text ?? "").split("\n"));
        // The diff of a very long text starts in its middle.
        const isWhole = first.field === "text" && !after?.[0]?.startsWith("…");
        return inSkill(entry, item, isWhole ? firstDifference(before ?? [], after ?? []) + 1 : 1);
      }
      if (itemKind !== "launch") return whole(entry);
      const had = new Set([first.before].flat());
      const added = [first.after]
        .flat()
        .filter((value): value is string => typeof value === "string" && !had.has(value));
      return inEntry(entry, [...added, keyOf(first.field)]);
    },
    ofFailure({ subject, source, line }) {
      if (subject.kind === "scan") return undefined;
      return ofSubject(subject, source) ?? { file: fileOf(source ?? subject.name), line: line ?? 1 };
    },
  };
}
