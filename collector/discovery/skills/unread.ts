// What a skill's report says of the files that were not analysed.
import { type Failure, failure } from "../../../shared/failure.ts";
import { NOT_TEXT } from "../../machine/text.ts";
import type { Content, Gap } from "./content.ts";
import { isManifest } from "./listing.ts";
import type { References } from "./references.ts";

/** `sha256` is set for a container, which may have been sent as text. */
export type ReadFile = Content & { sha256?: string };

const GAPS_NAMED = 5;
/** Further unused files share one failure, since an observation holds only 100 and the serious ones must fit. */
const UNUSED_NAMED_APART = 20;

function sentenceOf(gaps: Gap[]): string {
  const named = gaps.slice(0, GAPS_NAMED).map(({ path, why }) => `${path} ${why}`);
  return [...named, ...(gaps.length > GAPS_NAMED ? [`${gaps.length - GAPS_NAMED} more were not read`] : [])].join("; ");
}

/** A picture or archive that the skill runs as a script counts as unread code, whatever else it holds. */
const gapsOf = ({ file, gaps, holds }: ReadFile, references: References): Gap[] =>
  holds && file.binary && !file.binary.executable && references.run(file.path)
    ? [{ path: file.path, why: "is run as a script, but is not text", canRun: true }, ...gaps]
    : gaps;

/** A file matters if it can run or the skill refers to it. In a container, so does what is referred to by name. */
function matters({ file }: ReadFile, gaps: Gap[], references: References): boolean {
  if (gaps.some(({ canRun, isOverLimit }) => canRun || isOverLimit)) return true;
  return (
    isManifest({ name: file.path }) || references.mention(file.path) || gaps.some(({ path }) => references.name(path))
  );
}

function nextFor(gaps: Gap[]): string {
  const remedy = gaps.some(({ why }) => why === NOT_TEXT) ? "Save it as UTF-8" : "Check it by other means";
  return `${remedy}, remove it, or accept it unread until it changes.`;
}

/** `isOneFile` is for a command, whose only file is what the agent loads. */
export function unreadFailures(files: ReadFile[], references: References, isOneFile: boolean): Failure[] {
  const [mattering, unused]: [Failure[], Failure[]] = [[], []];
  for (const read of files) {
    const gaps = gapsOf(read, references);
    if (gaps.length === 0) continue;
    const about = { file: read.file.path, sha256: read.sha256 ?? read.file.binary?.sha256 };
    const message = `${sentenceOf(gaps)}. It is watched for changes, but was not analysed.`;
    if (isOneFile || matters(read, gaps, references)) {
      const code = gaps.some(({ isOverLimit }) => isOverLimit) ? "limit-exceeded" : "content-not-analysable";
      mattering.push({ ...failure(code, message, nextFor(gaps)), ...about });
    } else unused.push({ ...notReferredTo(message), ...about });
  }
  const rest = unused.splice(UNUSED_NAMED_APART).map(({ file }) => file);
  return [
    ...mattering,
    ...unused,
    ...(rest.length > 0 ? [notReferredTo(`Also not analysed: ${rest.join(", ")}.`)] : []),
  ];
}

const notReferredTo = (message: string): Failure =>
  failure(
    "not-referred-to",
    `${message} Nothing in the skill refers to it.`,
    "Remove it if the skill does not need it.",
  );
