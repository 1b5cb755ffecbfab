import { mapStrings } from "../../shared/json-fields.ts";
import { redactionMarker } from "../../shared/marker.ts";

/** Takes out of what a server said the arguments that it was given, which are the user's words and not its own. */
export function withoutEchoes<T>(said: T, typed: string[]): T {
  const marker = redactionMarker("argument");
  return mapStrings(said, (text) => typed.reduce((rest, each) => rest.replaceAll(each, marker), text)) as T;
}
