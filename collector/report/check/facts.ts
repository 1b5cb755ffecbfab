// The top of a check's report: what the package is, and one row for each thing to know of it.
import { describeAdvisoryData } from "../../../shared/advisories/age.ts";
import { groupBy } from "../../../shared/data/collections.ts";
import { KINDS } from "../../../shared/kinds.ts";
import { visible } from "../../../shared/text/visible.ts";
import { counted } from "../../../shared/text/words.ts";
import type { Needed } from "../../../shared/wire/package-check.ts";
import { type CodeSummary, type Destination, POWERS, type Shown } from "../../../shared/wire/package-code.ts";
import { clip, paragraph } from "../../terminal/layout.ts";
import type { Style } from "../../terminal/style.ts";
import { someOf } from "../../terminal/words.ts";
import type { CheckReport } from "./model.ts";

type Row = [label: string, text: string];

const LABEL_COLUMNS = 14;

export const placeOf = ({ file, line }: Shown): string => `${file}:${line}`;

const drawRows = (rows: Row[], style: Style): string[] =>
  rows.flatMap(([label, text]) =>
    paragraph(text, style.width - LABEL_COLUMNS).map(
      (line, at) => style.paint("dim", `  ${at === 0 ? label : ""}`.padEnd(LABEL_COLUMNS)) + line,
    ),
  );

function originOf({ package: { source, integrity = "", isVerified, files } }: CheckReport): string {
  if (source === undefined) return "not fetched";
  const [algorithm, hex = ""] = integrity.split(":");
  const hashed = isVerified ? `${algorithm} verified` : integrity && `${algorithm} ${hex.slice(0, 12)}`;
  return [`from ${source}`, hashed, files && `${counted(files, "file")} read`].filter(Boolean).join(", ");
}

function advisoryRow({ advisories, advisoryData, dependencies }: CheckReport): Row[] {
  if (advisoryData === null) return [];
  const found =
    advisories.length === 0
      ? `None known${dependencies.length > 0 ? " of the package itself" : ""}`
      : someOf(
          advisories.map(({ id }) => id),
          4,
        );
  return [
    [
      "advisories",
      `${found}. ${describeAdvisoryData(advisoryData, new Date()).replace("Advisories:", "Checked against")}`,
    ],
  ];
}

function codeRows(code: Omit<CodeSummary, "detections">, isPackage: boolean, all: boolean): Row[] {
  const listed = (label: string, items: (Shown & { name: string })[], most: number): Row[] => {
    const text = all
      ? items.map((item) => `${item.name}  ${placeOf(item)}`).join("\n")
      : someOf(
          items.map(({ name }) => name),
          most,
        );
    return items.length === 0 ? [] : [[label, text]];
  };
  const { installScripts, powers, destinations, secrets, tools, dependencies, unloaded = [] } = code;
  const isKnown = !code.unread.some(({ file }) => /^(?:package\.json|setup\.py|pyproject\.toml)$/.test(file));
  const hosts = destinations.filter(({ kind }) => kind === "host");
  const isExpected = ({ relation }: Destination): boolean => relation === "own" || relation === "known";
  const scripts = installScripts.map(({ name, code: command }) =>
    command === "" ? name : `${name}: ${visible(command)}`,
  );
  const can = listed(
    "can",
    powers.map((power) => ({ ...power, name: POWERS[power.name] })),
    powers.length,
  );
  const packages = (label: string, isBundled: boolean): Row[] => {
    const names = dependencies.filter((each) => Boolean(each.isBundled) === isBundled).map(({ name }) => name);
    const text = `${counted(names.length, "package")}${isBundled ? "" : ", not read"}: ${someOf(names, all ? names.length : 4)}`;
    return names.length === 0 ? [] : [[label, text]];
  };
  return [
    [
      "on install",
      scripts.slice(0, all ? undefined : 4).join("\n") || (isKnown ? "Nothing of its own runs." : "Not known."),
    ],
    ...can,
    ...listed("hosts", hosts.filter(isExpected), 6),
    ...listed(
      "other hosts",
      hosts.filter((host) => !isExpected(host)),
      6,
    ),
    ...listed(
      "addresses",
      destinations.filter(({ kind }) => kind !== "host"),
      5,
    ),
    ...listed("secrets", secrets, 5),
    ...listed("tools", tools, 6),
    ...(isPackage && tools.length === 0 ? [["tools", "None could be read from its code."] as Row] : []),
    ...packages("bundles", true),
    ...(unloaded.length > 0
      ? [["minified", `Only searched, and loaded by nothing: ${someOf(unloaded, all ? unloaded.length : 3)}`] as Row]
      : []),
    ...packages("depends on", false),
  ];
}

function installsRow({ dependencies }: CheckReport, all: boolean): Row[] {
  const open = dependencies.filter(({ version }) => version === undefined);
  const resolved = dependencies.filter(({ version }) => version !== undefined);
  const named = (some: Needed[]): string =>
    someOf(
      some.map(({ name, version, range }) => [name, version ?? range].filter(Boolean).join(" ")),
      all ? some.length : 4,
    );
  const matched = `${counted(resolved.length, "package")} in all, matched against advisories and bans`;
  return [
    ...(resolved.length > 0 ? [["installs", all ? `${matched}: ${named(resolved)}` : matched] as Row] : []),
    ...(open.length > 0 ? [["unresolved", `Matched only by range, and not followed: ${named(open)}`] as Row] : []),
  ];
}

export function drawFacts(report: CheckReport, all: boolean, style: Style): string[] {
  const { ecosystem, name, version, withdrawn, latest, otherBuilds } = report.package;
  const title = [ecosystem ? `${ecosystem}:${name}` : name, version].filter(Boolean).join(" ");
  const contents = Array.from(
    groupBy(report.contents, ({ kind }) => kind),
    ([kind, own]): Row => {
      const label = kind === "server" ? "starts" : KINDS[kind].noun.replace(/(?<!s)$/, "s");
      return [
        label.length < LABEL_COLUMNS - 2 ? label : kind,
        someOf(
          own.map((each) => each.name),
          all ? own.length : 6,
        ),
      ];
    },
  );
  const rows: Row[] = [
    ...advisoryRow(report),
    ...(latest
      ? [
          [
            "latest",
            `${latest} is deprecated or needs another Node, so npm takes this one. Add @latest to check that.`,
          ] as Row,
        ]
      : []),
    ...(withdrawn ? [["withdrawn", withdrawn] as Row] : []),
    ...(report.code ? codeRows(report.code, ecosystem !== undefined, all) : []),
    ...installsRow(report, all),
    ...contents,
    ...(otherBuilds
      ? [["other builds", `${counted(otherBuilds, "wheel")} for other systems or Pythons, not read`] as Row]
      : []),
  ];
  return [
    `${style.paint("bold", visible(title))}  ${style.paint("dim", clip(originOf(report), 2 * style.width))}`,
    ...drawRows(rows, style),
  ];
}
