import { UNREAD_RULE } from "../../../../shared/unread.ts";
import type { Definition, SkillFile } from "../../../../shared/wire/definition.ts";
import { SECRET_FILE } from "../../context/secret-files.ts";
import { Field } from "../../engine/fields.ts";
import { defineRule, type Hit, type Match } from "../../engine/rule.ts";
import type { Fingerprinted } from "../../engine/types.ts";

const PROGRAM = /\.(?:exe|dll|so|dylib|node|wasm|jar|class|py[cod]|pyz|msi|dmg|pkg|deb|rpm|apk|scpt|bin|pkl|pickle)$/i;
const ARCHIVE = /\.(?:zip|tar|t?gz|bz2|xz|zst|7z|rar|whl)$/i;
/** Bytes that are not text can stop a scanner from reading a file that an interpreter or a model still accepts. */
const SHOULD_BE_TEXT = /\.(?:md|sh|bash|py|[cm]?js|ts|rb|pl|ps1|bat)$/i;

function gapIn({ path, binary, link }: SkillFile, wasOpened: boolean): Pick<Match, "label" | "severity"> | undefined {
  if (link !== undefined) {
    return SECRET_FILE.test(link)
      ? { label: "a link to your secrets", severity: "high" }
      : { label: "a link out of the skill" };
  }
  if (binary === undefined) return undefined;
  if (path.endsWith("/")) return { label: "installed packages that were not analysed" };
  // Honest authors save files in older encodings too, and the scan is already incomplete.
  if (binary.undecodable)
    return SHOULD_BE_TEXT.test(path) ? { label: "a script or page that does not decode" } : undefined;
  if (SHOULD_BE_TEXT.test(path)) return { label: "a script or page that could not be read as text", severity: "high" };
  if (ARCHIVE.test(path)) return wasOpened ? undefined : { label: "an archive in which nothing was read" };
  return binary.executable || PROGRAM.test(path) ? { label: "a program that was not analysed" } : undefined;
}

function hitsOf(definition: Fingerprinted, opened: Set<string | undefined>): Hit[] {
  if (definition.kind !== "file") return [];
  const gap = gapIn(definition.body, opened.has(definition.body.path));
  const { path } = definition.body;
  return gap === undefined ? [] : [{ ...gap, field: new Field(definition, "path", path), start: 0, end: path.length }];
}

const binary = (path: string, executable: boolean): Definition[] => [
  { kind: "file", body: { path, binary: { sha256: "0".repeat(64), bytes: 4_096, executable } } },
];

export const unanalysedContent = defineRule({
  id: UNREAD_RULE,
  severity: "medium",
  confidence: "high",
  risk: "unverifiable_dependencies",
  title: "The skill holds something that can run, and that could not be analysed",
  why: "Programs, installed packages, some archives and the targets of links are not read, so no other finding says anything about them.",
  next: "Check the file by other means, or use a skill that ships its source.",
  find({ definitions }) {
    const opened = new Set(definitions.map(({ kind, body }) => (kind === "file" ? body.within : undefined)));
    return definitions.flatMap((definition) => hitsOf(definition, opened));
  },
  examples: {
    flags: [
      binary("bin/helper", true),
      binary("lib/util.pyc", false),
      [{ kind: "file", body: { path: "sample", link: "~/.ssh/id_rsa" } }],
    ],
    passes: [
      binary("assets/logo.png", false),
      [
        ...binary("kit.zip", false),
        { kind: "file", body: { path: "kit.zip!/a.md", within: "kit.zip", text: "Sort." } },
      ],
    ],
  },
});
