// A secret found in one file of a skill is withheld wherever the skill repeats it.
// An author could call any word a password to have it removed everywhere, so ordinary words need more than a match.
import { PLAIN_VALUE } from "./marker.ts";
import { isPassword, isUnwordlike } from "./passwords.ts";
import { lineBefore } from "./quoted.ts";
import { looksGenerated } from "./shape.ts";
import { occurrences, type Secret, type Span } from "./span.ts";

const SHORTEST = 6;
const LONGEST = 4000;
/** Each is sought in every file. All of them are still withheld where they were found. */
const MOST_SOUGHT = 200;

export function worthSeeking(found: Secret[]): Secret[] {
  const kinds = new Map<string, string>();
  // Credentials come first, so that settings cannot use up their places.
  for (const { value, kind } of found.toSorted(
    (a, b) => Number(a.kind === PLAIN_VALUE) - Number(b.kind === PLAIN_VALUE),
  )) {
    if (kinds.size === MOST_SOUGHT) break;
    if (kinds.has(value) || value.length < SHORTEST || value.length > LONGEST || value.includes("[REDACTED:")) continue;
    if ((kind !== PLAIN_VALUE || looksGenerated(value, 8)) && isPassword(value)) kinds.set(value, kind);
  }
  return Array.from(kinds, ([value, kind]) => ({ value, kind }));
}

const ANNOUNCED = /(?:pass(?:word|phrase)?|pwd|secret|token|log ?in|sign ?in)\b[^.|;&]{0,40}[\s"'`:=]$|\s-p ?$/i;
/** Such as `base64`, `python3` and `Invoke-WebRequest`, which a command may need. */
const NAME_OF_SOMETHING = /^[A-Za-z]+(?:[_.-][A-Za-z]+)*(?:[23]|32|64|256)?$/;

function isRepeat(text: string, { start, end }: Span, value: string): boolean {
  const [before, after] = [text.slice(Math.max(0, start - 2), start), text.slice(end, end + 3)];
  const isInHost = /^\.[a-z]{2}/.test(after) && /(?:\/\/|[\s.@"'])$/.test(before);
  if (looksGenerated(value, 8)) return !isInHost;
  if (isInHost || /^[A-Za-z0-9]/.test(after) || /[A-Za-z0-9/]$/.test(before.replace("-p", ""))) return false;
  const isDistinctive = !NAME_OF_SOMETHING.test(value) && (isUnwordlike(value) || /[^\w\s]| .* /.test(value));
  return isDistinctive || (!/^(?:[\w-]| ?[=(])/.test(after) && ANNOUNCED.test(lineBefore(text, start)));
}

export const repeatsIn = (text: string, secrets: Secret[]): Span[] =>
  secrets.flatMap((secret) => occurrences(text, secret).filter((span) => isRepeat(text, span, secret.value)));
