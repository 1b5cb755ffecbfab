import type { Result } from "../shared/failure.ts";
import type { Fetch } from "../shared/http/fetch.ts";
import type { FindInjections } from "../shared/wire/screening.ts";
import type { Environment, Machine } from "./machine/machine.ts";
import type { Output, Terminal } from "./terminal/streams.ts";
import type { Style } from "./terminal/style.ts";

/** All that an action knows of the process that runs it. */
export type Context = {
  machine: Machine;
  stateFolder: string;
  hosts?: WorkerHosts;
  /** Results go to stdout; questions, progress and errors go to stderr. */
  stdout: Output;
  stderr: Output;
  /** Absent when there is nobody to ask. */
  terminal?: Terminal;
  /** Prints a command's result: `value` under `--json`, otherwise the blocks of lines that `draw` gives. */
  print(value: unknown, draw: (style: Style) => string[][]): void;
};

type Closable = { close(): Promise<void> };

/** The worker's hosts, for builds that include the worker. The collector alone has none. */
export type WorkerHosts = {
  embed(options: { file: string; env: Environment; keyFolder?: string }): Promise<Result<Closable & { fetch: Fetch }>>;
  serve(options: {
    port: number;
    host: string;
    db: string;
    env: Environment;
    /** What decisions made with the admin token are recorded under. */
    adminName?: string;
    /** Where the key that seals a Postgres database is kept, if no setting gives one. */
    keyFolder?: string;
  }): Promise<Result<Closable & { url: string; generatedToken?: string }>>;
  /** What screens tool results in this process, whichever worker keeps the history. */
  resultAnalyser(): Promise<FindInjections>;
};
