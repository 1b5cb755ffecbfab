/** Works out from a pattern's source how its matches can begin. What it does not understand could begin in any way. */

/** At the front of an opening, it says that the match begins at the edge of a word. */
export const WORD_EDGE = "\uffff";

/** Longer openings rule out more places, and take longer to list. */
const LONGEST = 7;
const MOST_AT_ONCE = 48;

const TOKEN =
  /\\(?:u[\da-fA-F]{4}|x[\da-fA-F]{2}|.)|\[(?:\\.|[^\]\\])*\]|\((?:\?(?:[:=!]|<[=!]|<\w+>))?|(?:[?*+]|\{\d+(?:,\d*)?\})\??|./gs;
const MEMBER = /\\(?:u[\da-fA-F]{4}|x[\da-fA-F]{2}|.)|./gs;
const LOOKS_AROUND = /^\(\?<?[=!]/;
const REPEAT = /^(?:[?*+]|\{\d)/;
const OPTIONAL = /^(?:[?*]|\{0)/;
const NOT_UNDERSTOOD = /\(\?[^:=!<]|\\[ck]|\uffff|\\uffff/i;

/** One character stands for all that are alike to an opening: its other case, any digit, any white space. */
export function folded(character: string): string {
  if (/\s/.test(character)) return " ";
  if (/\d/.test(character)) return "0";
  const upper = character.toUpperCase();
  // As in a pattern that ignores case, "ß" is not "SS" and "ſ" is not "S".
  return upper.length === 1 && (upper > "\x7f" || character <= "\x7f") ? upper : character;
}

const FOLDED = new Map<string, string[] | undefined>([
  [".", undefined],
  ...Array.from("stnr", (letter): [string, string[]] => [`\\${letter}`, [" "]]),
  ["\\d", ["0"]],
]);

function listCharacters(token: string): string[] | undefined {
  if (token.length === 1) return [folded(token)];
  if (token.startsWith("[")) {
    if (/^\[\^|.-./s.test(token.slice(0, -1).replace(/^\[(?!\^)/, ""))) return undefined;
    const members = (token.slice(1, -1).match(MEMBER) ?? []).map((one) => (one === "." ? [one] : charactersOf(one)));
    return members.includes(undefined) ? undefined : [...new Set(members.flat() as string[])];
  }
  if (token.length > 2) return [folded(String.fromCharCode(Number.parseInt(token.slice(2), 16)))];
  return /\w/.test(token) ? undefined : [folded(token.slice(1))];
}

/** The folded characters that a token matches, unless they are too many to list. */
function charactersOf(token: string): string[] | undefined {
  if (!FOLDED.has(token)) FOLDED.set(token, listCharacters(token));
  return FOLDED.get(token);
}

/** Every match of `pattern`, folded, begins with one of these. Undefined if a match could begin with anything. */
export function openingsOf({ source, flags }: RegExp): string[] | undefined {
  if (/[uvy]/.test(flags) || NOT_UNDERSTOOD.test(source)) return undefined;
  const tokens = source.match(TOKEN) ?? [];
  const finished = new Set<string>();
  let at = 0;

  // Each step takes the texts that the pattern so far can match in full, and gives those that it can match after it.
  const finish = (texts: string[]): string[] => {
    for (const text of texts) finished.add(text);
    return [];
  };
  const afterAtom = (texts: string[]): string[] => {
    const token = tokens[at++] as string;
    if (token[0] === "(") {
      const isLook = LOOKS_AROUND.test(token);
      const inside = afterChoices(isLook ? [] : texts);
      at += 1;
      return isLook ? texts : inside;
    }
    if (texts.length === 0 || token === "^" || token === "$") return texts;
    if (token === "\\b") return texts.map((text) => text || WORD_EDGE);
    const characters = charactersOf(token);
    if (characters === undefined || texts.length * characters.length > MOST_AT_ONCE) return finish(texts);
    const longer: string[] = [];
    for (const text of texts) {
      if (text.length >= LONGEST) finished.add(text);
      else for (const character of characters) longer.push(text + character);
    }
    return longer;
  };
  const afterTerm = (texts: string[]): string[] => {
    const once = afterAtom(texts);
    const repeat = tokens[at] ?? "";
    if (!REPEAT.test(repeat)) return once;
    at += 1;
    const taken = repeat[0] === "?" ? once : finish(once);
    return OPTIONAL.test(repeat) ? [...texts, ...taken] : taken;
  };
  const afterChoices = (texts: string[]): string[] => {
    const all: string[] = [];
    for (; ; at += 1) {
      let own = texts;
      while (at < tokens.length && tokens[at] !== "|" && tokens[at] !== ")") own = afterTerm(own);
      all.push(...own);
      if (tokens[at] !== "|") return all;
    }
  };

  finish(afterChoices([""]));
  return finished.has("") || finished.has(WORD_EDGE) ? undefined : [...finished];
}
