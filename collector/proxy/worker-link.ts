import { type Failure, fail, failure, type Result } from "../../shared/failure.ts";
import { within } from "../machine/within.ts";
import type { WorkerClient } from "../send/client.ts";
import type { Notes } from "./notes.ts";

/** The worker, as something that an agent is waiting for. */
export type WorkerLink = {
  client: WorkerClient;
  /** Fails once the agent has waited long enough, though `question` goes on. */
  promptly<T>(question: Promise<Result<T>>): Promise<Result<T>>;
  /** Resolves when no question is left unanswered. */
  idle(): Promise<unknown>;
};

/** A worker that has just kept an agent waiting is given only long enough to show that it is back. */
const PATIENCE_WHEN_DOWN_MS = 500;

const tooSlow = (): Failure =>
  failure("worker-unreachable", "The worker did not answer in time.", "If it is only slow, raise --worker-timeout.");

export function linkWorker(client: WorkerClient, timeoutSeconds: number, notes: Notes): WorkerLink {
  const unanswered = new Set<Promise<unknown>>();
  let isSlow = false;
  /** The code of the failure that was last reported. */
  let reported: string | undefined;

  return {
    client,
    async promptly(question) {
      unanswered.add(question);
      const answered = question.then((answer) => {
        unanswered.delete(question);
        isSlow &&= !answer.ok;
        // Any other fault, such as a full disk, may fail only some questions, so one answer does not show its end.
        if (answer.ok && reported === "worker-unreachable") {
          notes.say("The worker answers again.");
          reported = undefined;
        }
        return answer;
      });
      const patience = Math.min(timeoutSeconds * 1000, isSlow ? PATIENCE_WHEN_DOWN_MS : Number.POSITIVE_INFINITY);
      const timely = await within(patience, answered);
      isSlow ||= timely === undefined;
      const outcome = timely ?? fail(tooSlow());
      if (!outcome.ok && outcome.failure.code !== reported) {
        reported = outcome.failure.code;
        notes.problem(outcome.failure);
        notes.say("Until that is mended, only what the worker has cleared before counts as checked.");
      }
      return outcome;
    },
    idle: () => Promise.allSettled(unanswered),
  };
}
