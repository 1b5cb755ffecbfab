import type { Unsearched } from "../wire/incidents.ts";
import { counted, figure, inWords } from "./words.ts";

const DOUBTS: [keyof Unsearched, string][] = [
  ["unread", "not read in full"],
  ["silent", "silent"],
  ["unknownVersion", "with the package in an unknown version"],
  ["unresolved", "with a local server or a fetched package whose dependencies are not known"],
];

export const doubtsIn = (unsearched: Unsearched): string[] =>
  DOUBTS.filter(([key]) => unsearched[key] > 0).map(([key, words]) => `${figure(unsearched[key])} ${words}`);

/** Says how far an answer reaches, so that an empty one is not taken for safety. */
export function reachOfSearch(unsearched: Unsearched): string {
  if (unsearched.devices === 0) return "No device is in service, so only history was searched.";
  const doubts = doubtsIn(unsearched);
  const searched = `Searched ${counted(unsearched.devices, "device")}`;
  return doubts.length === 0
    ? `${searched}, with nothing unread or out of date.`
    : `${searched}, and cannot rule out: ${inWords(doubts)}.`;
}
