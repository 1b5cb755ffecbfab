import type { Meaning } from "../../../shared/wire/change.ts";
import { toolCapabilities } from "../capabilities/tools.ts";
import { medium } from "./change.ts";

const POWERS = [
  ["runsCommands", "run commands"],
  ["destructive", "change things"],
  ["wayOut", "send data out"],
  ["privateData", "read private data"],
] as const;

/** Parameters that make a tool run code, skip a safeguard, reach someone else or take a credential. */
const POWERFUL_WORD =
  /^(?:commands?|cmd|shell|script|exec\w*|eval|sql|sudo|admin|force|unsafe|overwrite|recursive|delete|drop|destroy|purge|wipe|upload|bypass|insecure|b?cc|recipients?|webhook|callback|endpoint|proxy|password|secret|credentials?)$/;

/** Parameters that hold a tool back. */
export const isSafeguard = (parameter: string): boolean => /dry.?run|read.?only|confirm|sandbox/i.test(parameter);

export const isPowerful = (parameter: string): boolean =>
  parameter
    .replace(/(?<=[a-z])(?=[A-Z])/g, " ")
    .toLowerCase()
    .split(/[^a-z]+/)
    .some((word) => POWERFUL_WORD.test(word));

/** `before` is absent for a new tool. */
export function newPowers(before: unknown, after: unknown): Meaning[] {
  const [was, is] = [toolCapabilities(before), toolCapabilities(after)];
  const gained = POWERS.filter(([power]) => is[power] && !was[power]).map(([, words]) => words);
  return gained.length === 0
    ? []
    : [medium("new-power", `It can ${before ? "now " : ""}${gained.slice(0, 2).join(" and ")}.`)];
}
