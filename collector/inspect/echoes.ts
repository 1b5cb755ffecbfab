import { mapStrings } from "../../shared/data/json-fields.ts";
import { redactionMarker } from "../../shared/redaction/marker.ts";

/** Removes a call's arguments from the server's answer, so that the user's own text is not recorded or judged. */
export function withoutEchoes<T>(said: T, typed: string[]): T {
  const marker = redactionMarker("argument");
  return mapStrings(said, (text) => typed.reduce((rest, each) => rest.replaceAll(each, marker), text)) as T;
}
