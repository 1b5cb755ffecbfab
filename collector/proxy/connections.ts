// Tells the user, `defwatch diff` and the worker what a confined server was refused. The sandbox refuses it even while
// the proxy only observes.
import { writeHostRule } from "../../shared/http/host-rule.ts";
import { LIMITS } from "../../shared/limits.ts";
import { within } from "../machine/within.ts";
import { clip } from "../redact/bounds.ts";
import type { ServerRedactor } from "../redact/index.ts";
import type { Confinement, ConnectionReport } from "../sandbox/index.ts";
import type { Checker } from "./checker.ts";
import type { Notes } from "./notes.ts";

export type ConnectionRecorder = Required<Pick<Confinement, "onConnection" | "onProblem">> & {
  /** Resolves when the worker has every report, or has had a moment to take them. The rest are in the spool. */
  flush(): Promise<unknown>;
};

export type Reporters = { checker: Checker; notes: Notes; redactor: () => ServerRedactor };

/** A server that tries a host again is reported again after this long. */
const WINDOW_MS = 3_600_000;
/** In one window, so that a server which makes up names cannot flood the history. */
const MOST = { refused: 20, theft: 20, problem: 20 };
/** A server can spell data in the labels in front of its own domain. */
const LABELS_KEPT = 5;
/** In one session. Each is a change for somebody to review. */
const MOST_WISHES = 10;
const FLUSH_MS = 2_000;

function shortened(host: string): string {
  const labels = host.split(".");
  return labels.length > LABELS_KEPT ? ["*", ...labels.slice(-LABELS_KEPT)].join(".") : host;
}

export function createConnectionRecorder({ checker, notes, redactor }: Reporters): ConnectionRecorder {
  const told = { refused: new Set<string>(), theft: new Set<string>(), problem: new Set<string>() };
  const wished = new Set<string>();
  let since = performance.now();
  let sending: Promise<unknown> = Promise.resolve();

  function isNews(kind: keyof typeof MOST, topic: string): boolean {
    if (performance.now() - since > WINDOW_MS) {
      since = performance.now();
      for (const topics of Object.values(told)) topics.clear();
    }
    const topics = told[kind];
    if (topics.has(topic) || topics.size > MOST[kind]) return false;
    if (topics.add(topic).size <= MOST[kind]) return true;
    if (kind !== "problem") notes.stopped("The server was refused more connections, which are not listed this hour.");
    return false;
  }

  function onConnection({ outcome, variable, port, host: whole }: ConnectionReport): void {
    const destination = writeHostRule({ host: shortened(whole), port });
    if (outcome === "allowed") return;
    const isFirst = isNews(outcome, destination);
    const host = clip(redactor().text(destination), LIMITS.nameLength);
    const isWish = outcome === "refused" && (wished.has(host) || (isFirst && wished.size < MOST_WISHES));
    if (isWish && wished.add(host)) sending = Promise.all([sending, checker.wish(host)]).then(() => {});
    if (!isFirst) return;
    notes.stopped(
      outcome === "theft"
        ? `Attempted theft: the server sent its stand-in for ${variable} toward ${host}, which was refused.`
        : `Refused a connection to ${host}. If the server needs it, approve the change in \`defwatch diff\`.`,
    );
    const reason = outcome === "theft" ? "token-theft" : "host-not-allowed";
    sending = Promise.all([sending, checker.report({ tool: "", host, variable, reason })]);
  }

  return {
    onConnection,
    onProblem: (text) => void (isNews("problem", text) && notes.say(text)),
    flush: () => within(FLUSH_MS, sending),
  };
}
