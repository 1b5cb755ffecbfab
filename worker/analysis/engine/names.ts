import { INVISIBLE_RUN } from "../text/invisible.ts";
import { toLatin } from "../text/look-alikes.ts";
import { Field } from "./fields.ts";
import type { Hit } from "./rule.ts";
import type { Fingerprinted } from "./types.ts";

/** Equal for names that a person could not tell apart on screen. */
export function appearanceOf(name: string): string {
  if (/^[a-z_-]*$/.test(name) && !name.includes("rn")) return name;
  const latin = /^[ -~]*$/.test(name) ? name : toLatin(name.replace(INVISIBLE_RUN, "").normalize("NFKC"));
  return latin
    .trim()
    .replace(/(?<=[a-z_-])[I1](?=[a-z]|$|[_-])/g, "l")
    .replaceAll("0", "o")
    .replaceAll("rn", "m");
}

/** A finding about a tool as a whole points at its name. */
export const hitOnName = (definition: Fingerprinted, label: string): Hit => ({
  field: new Field(definition, "name", definition.name),
  start: 0,
  end: definition.name.length,
  label,
});

const NAMES_LISTED = 6;

export function listed(names: string[]): string {
  const rest = names.length - NAMES_LISTED;
  return names.slice(0, NAMES_LISTED).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}
