import type { Command } from "commander";
import type { Result } from "../../shared/failure.ts";
import type { Context, WorkerHosts } from "../context.ts";
import type { Machine } from "../machine/machine.ts";
import type { ExitCode } from "../report/exit-code.ts";

/** Where a command runs: this process, or a stand-in for it in a test. */
export type Invocation = {
  machine: Machine;
  stdout: NodeJS.WriteStream;
  stderr: NodeJS.WriteStream;
  /** Opening standard input takes time, and few commands need it. */
  stdin: () => NodeJS.ReadStream;
  hosts?: WorkerHosts;
};

export type Outcome = Result<ExitCode>;

/** What a command does. `input` holds its arguments and flags by name. A failure is printed for it. */
export type Action<Input> = (context: Context, input: Input) => Promise<Outcome>;

/** Makes a commander handler that loads the action only when it is needed. */
export type Run = (load: () => Promise<Action<never>>) => (this: Command) => Promise<void>;

/** Declares a group of commands. It must import nothing heavy. */
export type Commands = (program: Command, run: Run) => void;
