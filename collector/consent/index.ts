import { groupsOf } from "../../shared/collections.ts";
import { type Failure, failure, ok, type Result } from "../../shared/failure.ts";
import { visible } from "../../shared/visible.ts";
import type { FoundServer } from "../discovery/types.ts";
import type { Machine } from "../machine/machine.ts";
import { redactText } from "../redact/index.ts";
import type { Terminal } from "../terminal/streams.ts";
import { type Answer, openDialogue } from "./dialogue.ts";
import { configurationOf, needsConsent } from "./entry.ts";
import { describe } from "./question.ts";
import { type Recall, recallFrom, rememberConsent } from "./records.ts";

type ConsentOptions = {
  stateFolder: string;
  machine: Machine;
  /** `--dangerously-run-mcp-servers`. */
  runAll: boolean;
  /** Absent when nobody can be asked. */
  terminal?: Terminal;
  preConsented?: (server: FoundServer) => boolean;
};

type ConsentState = Answer | "unanswered" | "damaged";

const REFUSALS: Partial<Record<ConsentState, Failure>> = {
  no: failure("consent-declined", "You declined, so its tools were not checked.", "Scan again and answer yes."),
  never: failure(
    "consent-never",
    "You answered never, so its tools were not checked.",
    "To be asked again, run `defwatch consent revoke NAME`.",
  ),
  unanswered: failure(
    "consent-required",
    "It needs your consent and there was no terminal to ask on, so its tools were not checked.",
    "Scan in a terminal and answer always, run `defwatch consent allow NAME`, or pass --dangerously-run-mcp-servers.",
  ),
  damaged: failure(
    "consent-required",
    "Your remembered answer is damaged, so its tools were not checked.",
    "Answer again in a terminal, or run `defwatch consent allow NAME`.",
  ),
};

function stateOf(server: FoundServer, recall: Recall, { runAll, preConsented }: ConsentOptions): ConsentState {
  if (!needsConsent(server)) return "yes";
  // A damaged record may have said never, so it outranks `runAll` too.
  return recall(server) ?? (runAll || preConsented?.(server) ? "yes" : "unanswered");
}

/** An answer that cannot be saved still holds for this scan. */
function save(server: FoundServer, answer: Answer, terminal: Terminal, options: ConsentOptions): void {
  if (answer === "yes" || answer === "no") return;
  const saved = rememberConsent(server, answer, options);
  if (saved.ok) return;
  const warning = `Your answer holds for this scan only. ${saved.failure.message} ${saved.failure.next}`;
  terminal.output.write(`${visible(redactText(warning, options.machine))}\n`);
}

async function askAbout(servers: FoundServer[], options: ConsentOptions): Promise<Map<FoundServer, Answer>> {
  const answers = new Map<FoundServer, Answer>();
  const { terminal } = options;
  if (terminal === undefined || servers.length === 0) return answers;
  terminal.output.write("To read a server's tools, defwatch has to start or contact it. No tool is called.\n");
  const dialogue = openDialogue(terminal);
  for (const group of groupsOf(servers, configurationOf)) {
    const question = group[0].launch?.transport === "stdio" ? "Start it?" : "Contact it?";
    const answer = await dialogue.ask(describe(group), question);
    for (const server of group) {
      answers.set(server, answer);
      save(server, answer, terminal, options);
    }
  }
  dialogue.close();
  terminal.output.write("\n");
  return answers;
}

/** For each server, why it may not be started or contacted, or `undefined` if nothing stands in the way. */
export async function obtainConsent(
  servers: FoundServer[],
  options: ConsentOptions,
): Promise<Result<(Failure | undefined)[]>> {
  const recall = recallFrom(options.stateFolder);
  if (!recall.ok) return recall;
  const known = servers.map((server) => ({ server, state: stateOf(server, recall.value, options) }));
  const open = known.filter(({ state }) => state === "unanswered" || state === "damaged");
  const answers = await askAbout(
    open.map(({ server }) => server),
    options,
  );
  return ok(known.map(({ server, state }) => REFUSALS[answers.get(server) ?? state]));
}
