// In a credential file the default is turned round: names leave, and a value only if it is harmless or says something.
// The text is marked where it stands and never parsed, so a damaged file is treated like a whole one.

import { namingOf } from "./assigned.ts";
import type { CredentialKind } from "./credential-kinds.ts";
import { isHarmless } from "./harmless.ts";
import { PLAIN_VALUE, REDACTION_MARKER } from "./marker.ts";
import { beforeCommand, isPassword, passwordAt, saysSomething } from "./passwords.ts";
import { literalAt } from "./quoted.ts";
import { isOpaque, looksGenerated } from "./shape.ts";
import { type Span, shifted } from "./span.ts";
import { embeddedUrlSpans } from "./url.ts";

const WORD = /(?:\\[nrt])?([^\s"'`,;()<>[\]{}\\=&]{12,}={0,2})/g;

/** The tokens in a comment, a sentence or a command, all of which otherwise stay. */
function tokensIn(text: string, start: number, kind: string): Span[] {
  const tokens = Array.from(text.matchAll(WORD)).flatMap(({ 0: whole, 1: word = "", index }) =>
    looksGenerated(word, 10) ? passwordAt(word, index + whole.length - word.length, kind) : [],
  );
  // What is left of a URL once its secret is known, such as a webhook's number, says whose it is.
  const inUrls = embeddedUrlSpans(text).filter(({ start, end, kind }) => {
    const part = text.slice(start, end);
    return isPassword(part) && (kind !== PLAIN_VALUE || !/^(?:bot)?\d+(?::|$)/.test(part));
  });
  return shifted([...tokens, ...inUrls], start);
}

const TIME = /^\d{4}-\d\d-\d\d[\d.:TZ +-]{0,24}$/;

/** `unnamed` is the kind of a value whose name says nothing. */
function valueSpans(name: string, value: string, start: number, unnamed: string): Span[] {
  const kind = namingOf(name)?.kind ?? unnamed;
  if (kind === PLAIN_VALUE && (isHarmless(name, value) || TIME.test(value)) && !value.includes("://")) return [];
  const whole = passwordAt(value, start, kind);
  return whole.length > 0 ? whole : tokensIn(value, start, kind);
}

const JSON_STRING = /"([^"\\]*(?:\\.[^"\\]*)*)"?(\s{0,40}:)?/g;
const SESSION_FIELD = /^(?:value|content)$|sid$|sess/i;

function jsonSpans(text: string, kind: CredentialKind): Span[] {
  let name = "";
  return Array.from(text.matchAll(JSON_STRING)).flatMap(({ 1: value = "", 2: colon, index }) => {
    if (colon !== undefined) {
      name = value.slice(-64);
      return [];
    }
    if (kind === "session" && /^(?:name|domain|path|sameSite)$/.test(name) && !isOpaque(value)) return [];
    return valueSpans(name, value, index + 1, kind === "session" && SESSION_FIELD.test(name) ? "cookie" : PLAIN_VALUE);
  });
}

const SETTING =
  /^(\s{0,80}(?:[#;] ?|- |export |set )?["']?([\w./@$-][\w./:@-]{0,200}?(?: [A-Za-z]{2,12}){0,3})["']?[ \t]{0,40}(?:=|:(?=\s|$))[ \t]{0,40})(.*)$/s;
const NO_VALUE = /^\s*(?:[#;]|<[\w/?!][^<>]*>|\/\/ |-----|\[.*\]$|[{}[\],-]*$)/;

/** A line such as `Xk9=mQ2` is a password, and no setting called `Xk9`. */
const isName = (name: string, lead: string): boolean =>
  !looksGenerated(name, 6) &&
  (/\s/.test(lead) || /^[A-Z_\d]{4,}$|^[a-z_.-]{3,}$/.test(name) || namingOf(name) !== undefined);

function writtenValueSpans(text: string, name: string, rest: string, start: number, unnamed: string): Span[] {
  const literal = literalAt(text, start);
  const value = literal?.value ?? beforeCommand(rest.replace(/\s#.*/s, "").trimEnd());
  const end = literal?.after ?? start + value.length;
  return [
    ...valueSpans(name, value, literal?.start ?? start, unnamed),
    ...tokensIn(rest.slice(end - start), end, unnamed),
  ];
}

type Line = { text: string; start: number };

/** Lines with no name of their own. They are judged together too, or a sentence could be hidden a word to a line. */
function looseLineSpans(lines: Line[], name: string, unnamed: string): Span[] {
  const words = lines.map(({ text }) => text).filter((text) => !looksGenerated(text, 8));
  const isMessage = words.length > 1 && saysSomething(words.map((text) => text.replace(/\S*[./@]\S*/g, "")).join(" "));
  // Several lines of words may be notes, whose change must count.
  const kindOf = (text: string): string => (words.length > 1 && text.includes(" ") ? PLAIN_VALUE : unnamed);
  return lines.flatMap(({ text, start }) =>
    isMessage && !/\d/.test(text) ? tokensIn(text, start, unnamed) : valueSpans(name, text, start, kindOf(text)),
  );
}

function lineSpans(text: string, kind: CredentialKind): Span[] {
  const found: Span[][] = [];
  let loose: Line[] = [];
  let lastName = "";
  const endLooseLines = (): void => {
    found.push(looseLineSpans(loose, lastName, kind === "settings" ? PLAIN_VALUE : "secret"));
    loose = [];
  };
  for (const { 0: line, index } of text.matchAll(/[^\r\n\uFEFF]+/g)) {
    const [, lead, name = "", rest = ""] = SETTING.exec(line) ?? [];
    const isPadding = lead?.endsWith("=") && /^=?$/.test(rest) && !/^[A-Z_\d]+$/.test(name);
    if (lead !== undefined && !isPadding && !/^[#;].* .* /.test(lead) && (kind === "settings" || isName(name, lead))) {
      endLooseLines();
      lastName = name;
      found.push(writtenValueSpans(text, name, rest, index + lead.length, kind === "session" ? "cookie" : PLAIN_VALUE));
    } else if (NO_VALUE.test(line) && (kind === "settings" || !/^[#;]\S+$/.test(line))) {
      found.push(tokensIn(line, index, "secret"));
    } else if (!line.includes("\tTRUE\t") && !line.includes("\tFALSE\t")) {
      const indent = /^\s*(?:- )?/.exec(line)?.[0].length ?? 0;
      loose.push({ text: line.slice(indent).trimEnd(), start: index + indent });
    }
  }
  endLooseLines();
  return found.flat();
}

/** The first row names the columns. */
function tableSpans(text: string): Span[] {
  const [header, ...rows] = Array.from(text.matchAll(/[^\r\n]+/g));
  const names = header?.[0].split(",").map((name) => name.replace(/\W+/g, " ").trim().slice(-64)) ?? [];
  return rows.flatMap(({ 0: row, index }) => {
    const cells = Array.from(row.matchAll(/(?<=^|,)(?:"([^"]*)"|[^,]*)/g));
    return cells.flatMap((cell, column) =>
      valueSpans(
        names[column] ?? "",
        cell[1] ?? cell[0],
        index + cell.index + Number(cell[1] !== undefined),
        PLAIN_VALUE,
      ),
    );
  });
}

function spansByLayout(path: string, text: string, kind: CredentialKind): Span[] {
  if (kind === "source") return tokensIn(text, 0, PLAIN_VALUE);
  if (/^\s*(?:\{\s*"|\[\s*["{])/.test(text)) return jsonSpans(text, kind);
  return /\.csv$/i.test(path) && /^.*,.*\r?\n./.test(text) ? tableSpans(text) : lineSpans(text, kind);
}

const hasLiteralText = (value: string): boolean => value.replace(REDACTION_MARKER, "") !== "";

export const credentialFileSpans = (path: string, text: string, kind: CredentialKind): Span[] =>
  spansByLayout(path, text, kind).filter(({ start, end }) => hasLiteralText(text.slice(start, end)));
