import { type Failure, failure, messageOf } from "../../shared/failure.ts";
import { LIMITS } from "../../shared/limits.ts";
import { visible } from "../../shared/text/visible.ts";
import { clip } from "../redact/bounds.ts";
import type { ServerRedactor } from "../redact/index.ts";
import { commandLine } from "../terminal/words.ts";
import { keepStop } from "../verdicts/stopped.ts";
import type { Verdict } from "../verdicts/verdict.ts";

/** The proxy's own words, for the user's log of the server. No model reads them. */
export type Notes = {
  say(text: string): void;
  problem(reason: Failure): void;
  /** These two are also kept for `defwatch diff`, to which a model sends its user. `what` is such as `the tool add`. */
  withheld(what: string, why: Verdict | string): void;
  refused(target: string, why: Verdict | string): void;
  /** What the sandbox refused. It does so even while the proxy only observes, so this is always kept. */
  stopped(text: string): void;
  servingApproved(): void;
  /** A line of the server's own standard error. */
  relay(line: string): void;
};

type NotesOptions = {
  server: string;
  stateFolder: string;
  isObserving: boolean;
  redactor: () => ServerRedactor;
  log(text: string): void;
};

export const bug = (error: unknown): Failure =>
  failure("internal-error", messageOf(error), "This is a bug in defwatch. Please report it.");

export function explain({ state, rule, fingerprint }: Verdict, server: string): string {
  const evidence = fingerprint ? commandLine("show", fingerprint) : commandLine("explain", `${rule}`);
  return {
    blocked: "it is blocked. See `defwatch decisions`",
    finding: `it has a high finding, ${rule}. See \`${evidence}\``,
    changed: `it is new or has changed. See \`${commandLine("diff", server)}\``,
    "too-large": "it is past a size limit",
    unchecked: "the worker has not checked it",
    clear: "it was cleared",
  }[state];
}

export function createNotes({ server, stateFolder, isObserving, redactor, log }: NotesOptions): Notes {
  const safe = (text: string): string => visible(redactor().text(text));
  /** `ours` holds nothing that the server said, and may name a fingerprint, which `safe` would take for a key. */
  const say = (text: string, ours = ""): string => {
    const note = clip(safe(text) + visible(ours), LIMITS.messageLength);
    log(`defwatch [${visible(server)}]: ${note}\n`);
    return note;
  };
  const reason = (why: Verdict | string): string => `: ${typeof why === "string" ? safe(why) : explain(why, server)}.`;
  const keep = (note: string): void => void (isObserving || keepStop(stateFolder, server, note));
  return {
    say,
    stopped: (text) => void keepStop(stateFolder, server, say(text)),
    servingApproved() {
      const serves = `${isObserving ? "would serve" : "serves"} the last approved definitions`;
      keep(say(`An update awaits review. Until then the proxy ${serves}`, `. See \`${commandLine("diff", server)}\`.`));
    },
    relay: (line) => log(`${safe(line)}\n`),
    problem: ({ message, next }) => say(`${message} ${next}`),
    withheld: (what, why) => keep(say(`${isObserving ? "Would withhold" : "Withheld"} ${what}`, reason(why))),
    refused: (target, why) =>
      keep(say(`${isObserving ? "Would refuse" : "Refused"} a request for ${target}`, reason(why))),
  };
}
