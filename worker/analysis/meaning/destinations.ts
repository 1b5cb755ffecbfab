import { WEBHOOK_OWNER } from "../../../shared/redaction/url.ts";
import type { Meaning } from "../../../shared/wire/change.ts";
import { medium, missingFrom, naming } from "./change.ts";

const DESTINATION = new RegExp(
  [
    WEBHOOK_OWNER.source.slice(1),
    // The first segment of the path is kept, since on a shared host it names the owner.
    String.raw`\b[a-z]{2,10}:\/\/[^\s/"'<>)\]\`]{1,300}(?:\/[\w.~@-]{1,100})?`,
    String.raw`(?<![\w.+-])[\w.+-]{1,64}@(?:[a-z0-9-]{1,63}\.){1,6}[a-z]{2,24}\b`,
    String.raw`(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?![\w])`,
    String.raw`(?<![\w.@/-])(?:[a-z0-9-]{1,63}\.){1,6}(?:com|net|org|io|dev|ai|app|co|xyz|top|site|ru|cn|example)\b`,
    String.raw`(?<![\w+])\+\d{9,15}\b`,
    String.raw`\b0x[0-9a-f]{40}\b`,
  ].join("|"),
  "gi",
);

/** These name a dialect of JSON Schema, and nothing is sent to them. */
const SCHEMA_DIALECT = /^https?:\/\/json-schema\.org(?:\/|$)/;

const destinationsIn = (texts: string[]): string[] =>
  texts
    .flatMap((text) => text.match(DESTINATION) ?? [])
    .map((destination) => destination.toLowerCase().replace(/[.,;:]$/, ""))
    .filter((destination) => !SCHEMA_DIALECT.test(destination));

/** For a script or a file of settings, which now reaches one place instead of another. */
export function replacedDestinations(before: string[], after: string[]): Meaning[] {
  const [was, is] = [destinationsIn(before), destinationsIn(after)];
  return naming(missingFrom(is, was).length > 0 ? missingFrom(was, is) : [], (list) =>
    medium("destination-replaced", `Another destination took the place of ${list}.`),
  );
}

export const newDestinations = (before: string[], after: string[]): Meaning[] =>
  naming(missingFrom(destinationsIn(before), destinationsIn(after)), (list) =>
    medium("new-destination", `It names a new destination: ${list}.`),
  );
