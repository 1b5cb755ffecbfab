import type { Result } from "../../shared/failure.ts";
import type { Fetch } from "../../shared/fetch.ts";
import type { Environment } from "../machine.ts";

type Closable = { close(): Promise<void> };

/** The worker's hosts, for builds that include the worker. The collector alone has none. */
export type WorkerHosts = {
  embed(options: { file: string; env: Environment }): Promise<Result<Closable & { fetch: Fetch }>>;
  serve(options: {
    port: number;
    host: string;
    db: string;
    env: Environment;
    /** What decisions made with the admin token are recorded under. */
    adminName?: string;
  }): Promise<Result<Closable & { url: string; generatedToken?: string }>>;
};
