import { type Failure, type FailureCode, fail, failure } from "../../shared/failure.ts";
import type { Context } from "../context.ts";
import { stateFolder } from "../machine/state/folder.ts";
import { redactText } from "../redact/index.ts";
import { EXIT, type ExitCode } from "../report/exit-code.ts";
import { drawError } from "../report/failures.ts";
import { formatJson } from "../report/formats/json.ts";
import { page } from "../terminal/layout.ts";
import { outputTo } from "../terminal/streams.ts";
import { withUpgradedState } from "../upgrade/index.ts";
import type { Action, Invocation } from "./command.ts";

const WRONG_USAGE: readonly string[] = [
  "usage",
  "not-found",
  "invalid-request",
  "fingerprint-mismatch",
  "insecure-worker-url",
] satisfies FailureCode[];

const bug = (error: unknown): Failure =>
  failure(
    "internal-error",
    error instanceof Error ? (error.stack ?? error.message) : String(error),
    "This is a bug in defwatch, and not a clean result. Please report it with the lines above.",
  );

/** Runs an action and reports what stopped it. A crash exits 3, as Node's own 1 would read as a finding. */
export async function execute(
  action: Action<never>,
  input: { json?: boolean; format?: string },
  { machine, stdout, stderr, stdin, hosts }: Invocation,
): Promise<ExitCode> {
  const wantsJson = input.json === true || input.format === "json";
  const output = outputTo(stdout, machine);
  const context: Context = {
    machine,
    stateFolder: stateFolder(machine),
    hosts,
    stdout: output,
    stderr: outputTo(stderr, machine),
    terminal: stderr.isTTY && stdin().isTTY ? { input: stdin(), output: stderr } : undefined,
    print: (value, draw) => output.write(wantsJson ? formatJson(value) : page(draw(output.style))),
  };
  const redacted = (reason: Failure): Failure => ({ ...reason, message: redactText(reason.message, context.machine) });
  const report = (reason: Failure): void =>
    context.stderr.write(page([drawError(redacted(reason), context.stderr.style)]));
  const outcome = await withUpgradedState(context.stateFolder, report, () => action(context, input as never)).catch(
    (error) => fail(bug(error)),
  );
  if (outcome.ok) return outcome.value;

  const error = redacted(outcome.failure);
  if (wantsJson) context.stdout.write(formatJson({ error }));
  report(outcome.failure);
  return WRONG_USAGE.includes(error.code) ? EXIT.usage : EXIT.incomplete;
}
