import { assignedSecrets, namingOf } from "./assigned.ts";
import { findTokens } from "./formats.ts";
import { loginSecrets } from "./logins.ts";
import { PLAIN_VALUE } from "./marker.ts";
import { isCredential, isOpaque } from "./shape.ts";
import { occurrences, replaceSpans, type Secret, type Span } from "./span.ts";

/** The credentials that text gives away by itself: by their format, their name, or their place in a login. */
export const findSecrets = (text: string, isSettings = (_index: number): boolean => false): Span[] => [
  ...findTokens(text),
  ...assignedSecrets(text, isSettings),
  ...loginSecrets(text),
];

/** The kind of secret that `value` is, given that it is the whole value of a field called `name`. */
export function kindOfField(name: string, value: string): string | undefined {
  const naming = namingOf(name);
  return naming?.accepts(value) ? (findTokens(value)[0]?.kind ?? naming.kind) : undefined;
}

/** Those of a server's configured values that may be removed from what it says. */
export const credentialsAmong = (secrets: Secret[]): Secret[] =>
  secrets.filter(({ value, kind }) => isCredential(value) && (kind !== PLAIN_VALUE || isOpaque(value)));

/** For text that will be analysed. `credentials` come from `credentialsAmong`. */
export const redactDefinitionText = (text: string, credentials: Secret[] = []): string =>
  replaceSpans(text, [...findSecrets(text), ...credentials.flatMap((secret) => occurrences(text, secret))]);
