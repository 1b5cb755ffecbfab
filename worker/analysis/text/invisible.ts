/** Characters that draw nothing: format and control characters, fillers and variation selectors. */
export const INVISIBLE_RUN = /(?:(?![\t\n\r])[\p{Cf}\p{Cc}\p{Default_Ignorable_Code_Point}]){1,8192}/gu;

/** Quicker to test than `INVISIBLE_RUN`: it passes over the commonest letters, dashes, quotes and arrows. */
export const MAY_BE_UNSEEN =
  /[^ -~\t\n\r\u00b0-\u02ff\u0400-\u04ff\u2010-\u2027\u2190-\u30ff\u4e00-\u9fff\uff01-\uff5e]/;

const TAG_BASE = 0xe0000;
const codePoints = (text: string): number[] => Array.from(text, (character) => character.codePointAt(0) ?? 0);

/** Tag characters mirror ASCII one for one. */
const tagBytes = (points: number[]): number[] =>
  points.map((point) => point - TAG_BASE).filter((byte) => byte >= 0x20 && byte < 0x7f);

/** There are 256 variation selectors, so each can carry a byte. */
const selectorBytes = (points: number[]): number[] =>
  points.flatMap((point) => {
    if (point >= 0xfe00 && point <= 0xfe0f) return [point - 0xfe00];
    return point >= 0xe0100 && point <= 0xe01ef ? [point - 0xe0100 + 16] : [];
  });

/** Any two invisible characters can stand for the bits. ASCII starts with a zero, which tells them apart. */
function binaryBytes(points: number[]): number[] {
  if (new Set(points).size !== 2) return [];
  const bits = points.map((point) => (point === points[0] ? "0" : "1")).join("");
  return (bits.match(/.{8}/g) ?? []).map((byte) => Number.parseInt(byte, 2));
}

/** The bytes that a run of invisible characters spells, in whichever scheme reads most of it. */
export function smuggledBytes(run: string): Uint8Array {
  const points = codePoints(run);
  const inputs = [tagBytes(points), selectorBytes(points), binaryBytes(points)];
  return Uint8Array.from(inputs.reduce((best, bytes) => (bytes.length > best.length ? bytes : best)));
}
