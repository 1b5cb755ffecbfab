// Word, Excel, PowerPoint and OpenDocument files are zip archives of XML parts.
import sax from "sax";
import { decodeText } from "../../machine/text.ts";
import type { Entry } from "./budget.ts";

/** The tags that end a line. Other tags add no break, since one word may be split over several. */
const ENDS_LINE = /(?:^|:)(?:p|h|br|cr|line-break|si|row|table-row)$/;
const ENDS_WORD = /(?:^|:)(?:tab|s|c|f|tc|table-cell)$|^(?:dc|dcterms|cp|meta|vt):/;
/** Tells attributes that hold a sentence, such as alternative text, from short names of styles and fonts. */
const SENTENCE = /\S (?:\S{1,200} ){3}\S|\P{ASCII}{12}/u;

const saysSomething = (name: string, value: string, { TargetMode }: Record<string, string>): boolean =>
  name === "descr" ||
  (name === "Target" && TargetMode === "External") ||
  (name === "xlink:href" && value.includes("://")) ||
  SENTENCE.test(value);

/** All that a part says, hidden and deleted text too, without its markup. Undefined if it is not XML. */
function textOf(xml: string): string | undefined {
  const flow: string[] = [];
  const asides = new Set<string>();
  const parser = sax.parser(true, { position: false });
  // Indentation between tags is not shown, and must not cut a word in two.
  parser.ontext = parser.oncdata = (text) => void flow.push(text.trim() === "" && text.includes("\n") ? "" : text);
  parser.oncomment = (text) => void asides.add(text);
  parser.onopentag = (tag) => {
    const { attributes } = tag as sax.Tag;
    for (const [name, value] of Object.entries(attributes))
      if (saysSomething(name, value, attributes)) asides.add(value);
  };
  parser.onclosetag = (tag) => {
    if (ENDS_LINE.test(tag)) flow.push("\n");
    else if (ENDS_WORD.test(tag)) flow.push(" ");
  };
  parser.onerror = (error) => {
    throw error;
  };
  try {
    parser.write(xml).close();
  } catch {
    return undefined;
  }
  return [flow.join(""), ...asides].join("\n").trim();
}

/** Printer settings and fonts are in nearly every document and hold no text, so they are not reported as unread. */
const LAYOUT_PART = /(?:^|\/)(?:printerSettings\d*\.bin|layout-cache|[^/]+\.(?:odttf|fntdata))$/;

const isLayout = (entry: Entry): boolean =>
  LAYOUT_PART.test(entry.path) && "bytes" in entry && decodeText(entry.bytes) === undefined;

export const isOfficeDocument = (entries: Entry[]): boolean =>
  entries.some(
    (entry) =>
      entry.path === "[Content_Types].xml" ||
      (entry.path === "mimetype" && "bytes" in entry && entry.bytes.includes("opendocument")),
  );

/** `word/document.xml` becomes `word/document.xml.txt`. Pictures, macros and embedded files stay as they are. */
export const withPartsAsText = (entries: Entry[]): Entry[] =>
  entries.flatMap((entry) => {
    const xml = "bytes" in entry && /\.(?:xml|rels)$/i.test(entry.path) ? decodeText(entry.bytes) : undefined;
    const text = xml && textOf(xml);
    if (text === undefined) return isLayout(entry) ? [] : [entry];
    return text === "" ? [] : [{ path: `${entry.path}.txt`, bytes: Buffer.from(`${text}\n`) }];
  });
