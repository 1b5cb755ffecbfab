// The packages that the commands in a skill or a component fetch. Advisories and bans change while the files do not, so
// these are kept with the analysis and matched when it is used.
import { lazy } from "../../shared/data/memo.ts";
import type { SubjectKind } from "../../shared/kinds.ts";
import { inlineCommandsIn } from "../../shared/launch/written.ts";
import { LIMITS } from "../../shared/limits.ts";
import { canonicalName } from "../../shared/packages/name.ts";
import { commandsInText, type Fetched, withoutJsonEscapes } from "../../shared/packages/named.ts";
import { USES, type Used } from "../../shared/packages/used.ts";
import { VERSION_LENGTH } from "../../shared/packages/versions.ts";
import { Layout } from "./context/layout.ts";
import { Site } from "./context/site.ts";
import { type Page, skillOf } from "./context/skill.ts";
import { isForbidden, isTaught } from "./context/stance.ts";
import { type Place, placeOf } from "./engine/detection.ts";
import type { RuleInput } from "./engine/rule.ts";
import { original } from "./text/rewrite.ts";
import { countUpTo, type Span } from "./text/span.ts";

export type PackageUse = Used & { place: Place };

const NAME = /^[@\w][\w./:~-]{0,213}$/;
const PLAIN_WORD = /^[a-z]+$/i;
/** What stands before a command, unlike the words of a sentence that only speaks of one. */
const COMMAND_START = /(?:^|[\n`"'(;&|:$!{>]|\b(?:sudo|exec|RUN|then|do)|-m)[ \t]*$/;
const IN_COMMENT = /\n[ \t]*(?:#|\/\/)[^\n]*$/;
/** A setting's key, such as that of a rule which denies the command. */
const ENDS_AS_KEY = /^" ?:/;

/** Exposing reads a digit as the letter that it resembles, which would make another package of a look-alike's name. */
function asWritten(page: Page): Page {
  if (page.passage.encoding !== undefined) return page;
  const { text } = page.field;
  const written = page.role === "script" ? text : withoutJsonEscapes(text);
  return {
    ...page,
    passage: original(written),
    layout: new Layout(written, page.layout.isProse),
  };
}

function spanOfName(text: string, { start, end }: Span, { name }: Fetched): Span {
  const plain = (words: string): string =>
    words.replace(/[A-Z_.]/g, (one) => (/[_.]/.test(one) ? "-" : one.toLowerCase()));
  const at = plain(text.slice(start, end)).indexOf(plain(name));
  return { start, end: at === -1 ? Math.min(end, start + 100) : start + Math.min(at + name.length, 300) };
}

/**
 * Gathers them from the pieces of one skill or component. Each version is kept once, where it is used most strongly.
 * It stops at one more than the limit, which shows that there are more.
 */
export function gatherPackagesUsed(kind: SubjectKind): { read(input: RuleInput): void; all(): PackageUse[] } {
  const found = new Map<string, PackageUse>();

  function readPage(input: RuleInput, page: Page): void {
    const { text } = page.passage;
    const inline = lazy(() => (page.role === "main" ? inlineCommandsIn(text).filter(({ isRun }) => isRun) : []));
    const inlineStarts = lazy(() => inline().map(({ start }) => start));
    for (const command of commandsInText(text)) {
      const { start, end } = command;
      if (page.role === "data" && ENDS_AS_KEY.test(text.slice(end, end + 3))) continue;
      const isAutomatic = kind === "hook" || kind === "settings";
      const isInline = start < (inline()[countUpTo(inlineStarts(), start) - 1]?.end ?? 0);
      const isInSentence = !COMMAND_START.test(text.slice(Math.max(0, start - 20), start).replace(/^(?=.{20})/s, "…"));
      const isComment = IN_COMMENT.test(text.slice(Math.max(0, start - 200), start));
      const isProse = (isComment || !page.layout.isCodeAt(start)) && !/ (?:-y|--yes) /.test(text.slice(start, end));
      for (const fetched of command.packages) {
        const { ecosystem, isRun } = fetched;
        const [name, version] = [canonicalName(ecosystem, fetched.name), fetched.version?.slice(0, VERSION_LENGTH)];
        // Such as "run npm install and try again", where malware may have taken any of the words for its name.
        if (!NAME.test(name) || (isInSentence && !version && PLAIN_WORD.test(name) && (isProse || !isRun))) continue;
        const use = isAutomatic || isInline ? "unasked" : isRun ? "run" : "installed";
        const key = `${ecosystem}:${name}@${version}`;
        const known = found.get(key);
        if (known ? USES.indexOf(known.use) >= USES.indexOf(use) : found.size > LIMITS.packagesPerFiles) continue;
        const span = spanOfName(text, command, fetched);
        const site = new Site(skillOf(input), page, span);
        const isCertainlyRun = isInline || (isAutomatic && page.role === "data");
        if (!isCertainlyRun && (isForbidden(site) || isTaught(site))) continue;
        found.set(key, {
          ecosystem,
          name,
          version,
          use,
          place: placeOf({ field: page.field, ...page.passage.locate(span) }),
        });
      }
    }
  }

  return {
    read(input) {
      for (const page of skillOf(input).pages) readPage(input, asWritten(page));
    },
    all: () => [...found.values()],
  };
}
