// The one way in for the collector, which redacts what it read, and the worker, which redacts what it receives.
import type { Definition, SkillFile } from "../wire/definition.ts";
import { fileSpans, hasGuessableHash, WITHHELD_HASH } from "./file.ts";
import { redactJson } from "./json.ts";
import { redactLaunch } from "./launch.ts";
import { PLAIN_VALUE } from "./marker.ts";
import { repeatsIn, worthSeeking } from "./repeats.ts";
import { occurrences, replaceSpans, type Secret, type Span } from "./span.ts";
import { redactDefinitionText } from "./text.ts";

type HideHome = (text: string) => string;
const asWritten: HideHome = (text) => text;

/**
 * Redacts all the definitions of one server or skill. `known` are credentials found elsewhere, from `credentialsAmong`.
 * Markers that are already there stay, so a second pass changes nothing. The caller bounds depth.
 */
export function redactDefinitions(
  definitions: Definition[],
  known: Secret[] = [],
  hideHome = asWritten,
  search = fileSpans,
): Definition[] {
  const files = definitions.flatMap(({ kind, body }) => (kind === "file" ? [body] : []));
  const spansOf = new Map(files.map((file) => [file, file.text === undefined ? [] : search(file.path, file.text)]));
  const repeated = worthSeeking([...spansOf].flatMap(([{ text = "" }, spans]) => secretsAt(text, spans)));
  // Everything else in such an archive is sent, so its hash would confirm a guess at what was not.
  const holdingSecrets = new Set(files.flatMap((file) => (spansOf.get(file)?.length ? (file.within ?? []) : [])));
  const prose = (text: string): string => hideHome(redactDefinitionText(text, known));

  function redactFile(file: SkillFile): SkillFile {
    const { text, ...rest } = file;
    const redacted = redactJson(rest, prose) as SkillFile;
    if (file.binary && (hasGuessableHash(file) || holdingSecrets.has(file.path)))
      redacted.binary = { ...file.binary, sha256: WITHHELD_HASH };
    if (text === undefined) return redacted;
    const elsewhere = [...known.flatMap((secret) => occurrences(text, secret)), ...repeatsIn(text, repeated)];
    return { ...redacted, text: hideHome(replaceSpans(text, [...(spansOf.get(file) ?? []), ...elsewhere])) };
  }

  return definitions.map(({ kind, body }) => {
    if (kind === "launch") return { kind, body: redactLaunch(body, hideHome) };
    return { kind, body: kind === "file" ? redactFile(body) : redactJson(body, prose) } as Definition;
  });
}

export const redactDefinition = (definition: Definition, known: Secret[] = [], hideHome = asWritten): Definition =>
  redactDefinitions([definition], known, hideHome)[0] as Definition;

const secretsAt = (text: string, spans: Span[]): Secret[] =>
  spans.map(({ start, end, kind }) => ({ value: text.slice(start, end), kind }));

/** What redaction withholds from a file although it may be no credential, so that a change to it must still count. */
export function withheldSettings(file: SkillFile): string[] {
  if (file.binary) return file.binary.sha256 === WITHHELD_HASH ? [] : [file.binary.sha256];
  const withheld = file.text === undefined ? [] : secretsAt(file.text, fileSpans(file.path, file.text));
  return withheld.filter(({ kind }) => kind === PLAIN_VALUE).map(({ value }) => value);
}
