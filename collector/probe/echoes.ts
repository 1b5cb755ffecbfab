import type { JsonObject } from "../../shared/data/json.ts";
import { mapStrings } from "../../shared/data/json-fields.ts";
import { withoutEchoes } from "../inspect/echoes.ts";

/** A shorter argument cannot be told from the server's own words. */
const SHORTEST_ARGUMENT = 8;

/** Takes the arguments out of what a server says after a call. Words that it used before any call are its own. */
export function echoRemover(args: JsonObject, saidBefore: unknown): <T>(value: T) => T {
  const before = JSON.stringify(saidBefore);
  const typed = new Set<string>();
  mapStrings(Object.values(args), (text) => {
    if (text.length >= SHORTEST_ARGUMENT && !before.includes(JSON.stringify(text).slice(1, -1))) typed.add(text);
    return text;
  });
  return (value) => withoutEchoes(value, [...typed]);
}
