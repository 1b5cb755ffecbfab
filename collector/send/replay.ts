// Delivers the spool in order, and sets aside what would hold it up for ever.
import { dirname } from "node:path";
import { type Failure, type FailureCode, ok, type Result } from "../../shared/failure.ts";
import { ManifestReceipt } from "../../shared/wire/snapshot.ts";
import type { WorkerClient } from "./client.ts";
import type { Courier } from "./courier.ts";
import { failedAttempts, MOST_ATTEMPTS, saveFailedAttempts, setAside } from "./set-aside.ts";
import { contentIn, readItem, removeItem } from "./spool.ts";

/** Failures that are the item's own fault, so that sending it again would not help. */
const REJECTIONS: readonly string[] = ["invalid-request", "too-large", "not-found"] satisfies FailureCode[];

/** How a worker, or a gateway in front of it, fails when an item crashes it or takes too long. */
const BREAKDOWNS: readonly string[] = [
  "worker-unreachable",
  "worker-answer-invalid",
  "internal-error",
  "analysis-failed",
] satisfies FailureCode[];

export const isRejection = ({ code }: Failure): boolean => REJECTIONS.includes(code);

/** Sends `files` in order, and stops at a failure that a retry may mend. Two processes may replay at once. */
export async function replay(
  client: WorkerClient,
  courier: Courier,
  files: string[],
  onProblem?: (problem: Failure) => void,
): Promise<Result<void>> {
  let hasJustAnswered = false;
  for (const file of files) {
    const read = readItem(file);
    if (!read.ok) {
      const problem = read.failure.code === "state-damaged" ? setAside(file, read.failure.message) : read.failure;
      onProblem?.(problem);
    }
    if (!read.ok || read.value === undefined) continue;
    // An empty upload records nothing, and tells an outage from a failure that the item is to blame for.
    const trial = hasJustAnswered ? undefined : await client.post("/v1/manifests", ManifestReceipt, { manifests: [] });
    if (trial?.ok === false) return trial;

    const [item, folder, content] = [read.value, dirname(file), contentIn(file)];
    // Counted beforehand, so that processes that fail together count as one attempt.
    const attempts = failedAttempts(folder, content) + 1;
    const sent = await (item.kind === "snapshot" ? courier.snapshot(item.body) : courier.refusal(item.body));
    hasJustAnswered = sent.ok;
    if (sent.ok) {
      removeItem(file);
      saveFailedAttempts(folder, content, 0);
      continue;
    }
    const { code } = sent.failure;
    const isBreakdown = BREAKDOWNS.includes(code);
    if (isBreakdown) saveFailedAttempts(folder, content, attempts);
    if (isBreakdown ? attempts < MOST_ATTEMPTS : !isRejection(sent.failure)) return sent;
    const problem = setAside(file, isBreakdown ? `failed ${attempts} times (${code})` : `was refused (${code})`);
    onProblem?.(problem);
  }
  return ok(undefined);
}
