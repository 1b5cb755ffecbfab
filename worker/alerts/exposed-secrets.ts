// What to tell an admin to rotate. Names are read from the redacted text, so that none can hold a value.
import { uniqueBy } from "../../shared/data/collections.ts";
import { diffFields } from "../../shared/diff/fields.ts";
import { PLAIN_VALUE, REDACTION_MARKER } from "../../shared/redaction/marker.ts";
import { type Definition, itemName } from "../../shared/wire/definition.ts";
import { idOf } from "../history/fingerprint/identity.ts";
import type { NewAlert } from "../store/queries/alerts.ts";
import type { SecretName } from "../store/queries/exposed-manifests.ts";

const NAMES_KEPT = 20;
/** The variable, key or flag in front of a marker. */
const LEADING_NAME = /([\w.-]{2,40})[^\w\n\]/]{0,6}$/;
const LEAD_LENGTH = 46;

const textOf = (value: unknown): string =>
  Array.isArray(value) ? value.map(textOf).join(" ") : typeof value === "string" ? value : JSON.stringify(value ?? "");

function namesIn(sent: Definition, redacted: Definition): SecretName[] {
  const item = itemName(redacted).slice(0, 100);
  return diffFields(sent.body, redacted.body).flatMap(({ field, before, after }) => {
    const [was, is] = [textOf(before), textOf(after)];
    const names: SecretName[] = [];
    // Markers that the sender put there stand for secrets that never left it.
    const leadOf = (text: string, at: number): string =>
      LEADING_NAME.exec(text.slice(Math.max(0, at - LEAD_LENGTH), at))?.[1] ?? "";
    const known = new Set(Array.from(was.matchAll(REDACTION_MARKER), ({ index }) => leadOf(was, index)));
    for (const { 1: kind, index } of is.matchAll(REDACTION_MARKER)) {
      const lead = leadOf(is, index);
      if (known.has(lead) && lead !== "") continue;
      const place = [redacted.kind === "file" ? "" : field.slice(0, 100), lead].join(" ").trim();
      names.push({ name: place === "" ? item : `${item}: ${place}`, isCredential: kind !== PLAIN_VALUE });
      if (names.length === NAMES_KEPT) break;
    }
    return names;
  });
}

/** Where `redacted` lacks something that `sent` had. Both are in the same order. */
export function secretNames(sent: Definition[], redacted: Definition[]): SecretName[] {
  const names = redacted.flatMap((definition, index) => namesIn(sent[index] ?? definition, definition));
  const credentialsFirst = names.toSorted((a, b) => Number(b.isCredential) - Number(a.isCredential));
  return uniqueBy(credentialsFirst, ({ name }) => name).slice(0, NAMES_KEPT);
}

type Holder = { device: { id: string; hostname: string }; name: string; subject: string };

/** One alert for each set of secrets of an installation, whether they were stored or are still being sent. */
export async function exposureAlert({ device, name, subject }: Holder, secrets: SecretName[]): Promise<NewAlert> {
  const names = secrets.map((secret) => secret.name);
  const isCredential = secrets.some((secret) => secret.isCredential);
  const more = names.length === NAMES_KEPT ? ", and perhaps more" : "";
  return {
    id: await idOf("exposed-secret", device.id, name, names),
    kind: "exposed-secret",
    severity: isCredential ? "high" : "medium",
    summary: `The worker was sent ${isCredential ? "secrets" : "values that may be secret"} of "${name}" on "${device.hostname}", and has removed them. Rotate: ${names.join("; ")}${more}.`,
    next: "Rotate them, and upgrade defwatch on the device if it is older than the worker. Older backups may hold them.",
    device,
    subject,
  };
}
