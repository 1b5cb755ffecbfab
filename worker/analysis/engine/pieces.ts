// Reading text takes dozens of times its size in memory, so rules are shown a large server or skill a piece at a time.
// Every character is in some piece: padding can push an attack into a later one, but not out of sight.
import { eachField, Field } from "./fields.ts";
import type { Fingerprinted } from "./types.ts";

/** In characters of exposed text. Nearly every real server and skill is one piece. */
const PIECE_SIZE = 256_000;
/** What a passage costs before its first character, counted in characters. */
const PASSAGE_SIZE = 50;
/** Each file of a skill is also read as a whole, which costs as much as this many characters. */
const FILE_SIZE = 500;
const STRETCH_LENGTH = 128_000;
/** Anything shorter than this is whole in at least one stretch. */
const OVERLAP = 8_000;

const ENCODED_CHARACTER = /[\w+/-]/;

/** The start of a line at or shortly before `near`. Failing that, a place from which base64 and hex still decode. */
function cutBefore(text: string, near: number, from: number): number {
  const lineBreak = text.slice(near - OVERLAP, near).lastIndexOf("\n");
  if (lineBreak !== -1) return near - OVERLAP + lineBreak + 1;
  let runStart = near;
  while (runStart > from && ENCODED_CHARACTER.test(text.charAt(runStart - 1))) runStart -= 1;
  return near - ((near - runStart) % 4);
}

function* stretchesOf(field: Field): Generator<Field> {
  const { definition, path, text, isKey } = field;
  for (let offset = 0; ; offset = cutBefore(text, offset + STRETCH_LENGTH - OVERLAP, offset)) {
    const end = offset + STRETCH_LENGTH;
    yield new Field(definition, path, text.slice(offset, end), isKey, { text, offset });
    if (end >= text.length) return;
  }
}

function* boundedFields(definitions: Iterable<Fingerprinted>): Generator<Field> {
  for (const definition of definitions) {
    for (const field of eachField(definition)) {
      if (field.text.length > STRETCH_LENGTH) yield* stretchesOf(field);
      else yield field;
    }
  }
}

function sizeOf({ definition, path, passages }: Field): number {
  const own = definition.kind === "file" && path === "text" ? FILE_SIZE : 0;
  return passages.reduce((size, { text }) => size + PASSAGE_SIZE + text.length, own);
}

/** What a skill says that it is for decides how its other files are weighed, so every piece has the start of SKILL.md. */
function openingOf(definitions: Iterable<Fingerprinted>): Field | undefined {
  const main = [...definitions].filter(({ kind, name }) => kind === "file" && name.toLowerCase() === "skill.md");
  for (const field of boundedFields(main)) if (field.path === "text") return field;
  return undefined;
}

const isSameStretch = (a: Field, b: Field): boolean =>
  a.definition === b.definition && a.path === b.path && a.within?.offset === b.within?.offset;

/** The strings of `definitions`, in order, in pieces of bounded size. There is always at least one piece. */
export function* piecesOf(definitions: Fingerprinted[] | Set<Fingerprinted>): Generator<Field[]> {
  const opening = openingOf(definitions);
  const withOpening = (piece: Field[]): Field[] =>
    opening === undefined || piece.some((field) => isSameStretch(field, opening)) ? piece : [opening, ...piece];
  let piece: Field[] = [];
  let room = PIECE_SIZE;
  for (const field of boundedFields(definitions)) {
    const size = sizeOf(field);
    if (size > room && piece.length > 0) {
      yield withOpening(piece);
      [piece, room] = [[], PIECE_SIZE];
    }
    piece.push(field);
    room -= size;
  }
  yield withOpening(piece);
}
