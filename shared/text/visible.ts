// Controls, format characters (bidi, zero-width, tags), lone surrogates, private use, line and paragraph
// separators, and whatever else Unicode says a renderer may draw as nothing.

export const UNSEEN = /[\p{Cc}\p{Cf}\p{Cs}\p{Co}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

/** Printable ASCII and the marks that reports draw with: each is one column wide, and none needs Unicode's tables. */
export const isPlain = (text: string): boolean => /^[ -~›→│…]*$/.test(text);

export const codePointOf = (character: string): string =>
  `<U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}>`;

/** Makes hostile text safe to show: what would be unseen, or would steer a terminal, is written as `<U+200B>`. */
export function visible(text: string, { keepNewlines = false }: { keepNewlines?: boolean } = {}): string {
  if (isPlain(text)) return text;
  const lines = keepNewlines ? text.replaceAll("\r\n", "\n") : text;
  return lines.replace(UNSEEN, (character) =>
    keepNewlines && character === "\n" ? character : codePointOf(character),
  );
}
