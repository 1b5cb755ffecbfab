// Counts and dates that move by themselves, such as "The shelf holds 412 recipes". Once a reviewer has accepted a move
// at one place, later ones there are no change. So this lists what may move, and errs on the side of a review.

import { sha256 } from "../../shared/data/digest.ts";
import type { FieldDiff } from "../../shared/wire/change.ts";
import type { Fingerprinted } from "../analysis/engine/types.ts";

const MONTH = String.raw`(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?`;
const TIME = String.raw`\d{1,2}:\d\d(?::\d\d(?:\.\d{1,9})?)?(?: ?[ap]m)?(?:Z|[+-]\d\d:?\d\d)?`;
const DAY = String.raw`\d{1,2}(?:st|nd|rd|th)?`;
const WEEKDAY = "(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?";
const CALENDAR = String.raw`\d{4}-\d\d-\d\d|\d{4}/\d\d?/\d\d?|\d\d?/\d\d?/\d{4}|${MONTH} ${DAY},? \d{4}|${DAY} ${MONTH},? \d{4}`;
const DATE = `(?:${WEEKDAY},? )?(?:${CALENDAR})(?:(?:T|,? | at )${TIME})?|${TIME}`;
const COUNT = String.raw`(?:0|[1-9]\d{0,2}(?:,\d{3}){1,2}|[1-9]\d{0,6})`;
/** Only after these does a number say how many there are. After others it may be an order's amount, or name something. */
const STOCK = String.raw`(?<=^|\(|\b(?:there (?:is|are)|currently|now|(?:index|catalog(?:ue)?|library|collection|database|total) of|across|among|ha(?:s|ve)|(?:hold|contain|include|list|cover|track|store|know)s|search(?:es)?|indexes)(?: about| over| all)? )`;
/** What is counted is named after the number. */
const COUNTED = String.raw`(?= (?!(?:and|for|when|then|with|from|the|each|per|into)\b)\p{L}{3})`;
const VALUE = new RegExp(
  String.raw`(?<=^|[\s(])(?:(?<date>${DATE})|${STOCK}${COUNT}${COUNTED}|(?<=(?:s|count|total): )${COUNT})(?=[.,;)]?(?:\s|$))`,
  "giu",
);

/** In a sentence with one of these, a number may be an address, an account, an amount, a port, a version or a limit. */
const NEVER_LIVE =
  /[\p{Sc}%#]|\b(?:port|socket|host|address|street|road|avenue|suite|account|acct|iban|routing|wallet|card|invoice|id|pin|code|phone|call|dial|sms|fax|channel|version|revision|release|build|api|protocol|amount|pay|payment|transfer|send|forward|wire|deposit|withdraw|refund|charge|spend|buy|sell|tip|donate|price|cost|fee|budget|credit|token|coin|dollar|euro|pound|cent|yen|usd[ct]?|eur|gbp|btc|eth|sat|percent|limit|max|maximum|most|least|up to|than|delete|remove|purge|sent|paid|spent|recipient|extension)(?:s|d|r?ed|ing)?\b/iu;

const PROSE_FIELD = /(?:^|\.)(?:description|title)$|^text$/;
const LONGEST_TEXT = 100_000;
/** Each place is hashed with its sentence and stored with the approval. */
const MOST_PLACES = 64;

/** Whether one thing is counted or several is no difference. */
const wordingOf = (sentence: string): string =>
  sentence
    .replace(VALUE, (...match) => (match.at(-1).date ? "\0date" : "\0count"))
    .replace(/(\0count \p{L}+?)s\b/gu, "$1");

/** Each place is a sentence without its values, and the number of one of them. */
function placesIn({ field, before, after }: FieldDiff): unknown[] | undefined {
  if (!PROSE_FIELD.test(field) || typeof before !== "string" || typeof after !== "string") return undefined;
  if (after.length > LONGEST_TEXT) return undefined;
  const [was = [], is = []] = [before, after].map((text) => text.split(/(?<=[.!?] |\n)(?!\d)/));
  if (was.length !== is.length) return undefined;
  const places: unknown[] = [];
  for (const [index, sentence] of is.entries()) {
    const earlier = was[index] ?? "";
    if (earlier === sentence) continue;
    const wording = wordingOf(sentence);
    if (wording !== wordingOf(earlier) || NEVER_LIVE.test(sentence) || sentence.includes("\0")) return undefined;
    const old = earlier.match(VALUE) ?? [];
    const moved = (sentence.match(VALUE) ?? []).flatMap((value, at) => (value === old[at] ? [] : at));
    if (moved.length === 0) return undefined;
    places.push(...moved.map((at) => [field, wording, at]));
  }
  return places;
}

/** The fingerprints of the places at which a definition differs, if nothing but counts and dates does. */
export async function livePlacesOf({ kind, name }: Fingerprinted, diff: FieldDiff[]): Promise<string[]> {
  if (kind === "launch" || (kind === "file" && !/\.(?:md|txt)$/i.test(name))) return [];
  const places = diff.map(placesIn);
  if (places.includes(undefined) || places.flat().length > MOST_PLACES) return [];
  return Promise.all(places.flat().map((place) => sha256(JSON.stringify(["live", kind, name, place]))));
}
