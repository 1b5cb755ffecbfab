import type { Child } from "hono/jsx";
import { codePointOf, UNSEEN } from "../../../shared/text/visible.ts";
import { counted } from "../../../shared/text/words.ts";

const PADDING_LENGTH = 40;
const MOST_CHIPS = 200;
const TAG_OFFSET = 0xe0000;

/** Unicode's tag characters spell ASCII that a model reads and a person does not see. */
const ODDITY = new RegExp(
  `(?<tags>[\\u{E0020}-\\u{E007E}]+)|(?<padding>\\s{${PADDING_LENGTH},})|(?<unseen>(?![\\t\\n])${UNSEEN.source})\\k<unseen>*`,
  "gu",
);

function chipFor(run: string, { tags, unseen }: Record<string, string | undefined>): string {
  const characters = [...run];
  if (tags)
    return `hidden: ${characters.map((tag) => String.fromCharCode((tag.codePointAt(0) ?? 0) - TAG_OFFSET)).join("")}`;
  if (unseen === undefined) return counted(run.length, "space");
  return `${codePointOf(unseen).slice(1, -1)}${characters.length > 1 ? ` ×${characters.length}` : ""}`;
}

/** Scanned text, with what would not be seen drawn as labels. Past the most labels, `render` still writes code points. */
export function Scanned({ text }: { text: string }) {
  const parts: Child[] = [];
  let done = 0;
  for (const match of text.matchAll(ODDITY)) {
    if (parts.length >= 2 * MOST_CHIPS) break;
    parts.push(text.slice(done, match.index), <span class="unseen-text">{chipFor(match[0], match.groups ?? {})}</span>);
    done = match.index + match[0].length;
  }
  return (
    <>
      {parts}
      {text.slice(done)}
    </>
  );
}
