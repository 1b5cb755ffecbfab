import { InvalidArgumentError, Option } from "commander";

export const skipSslVerifyOption = (): Option =>
  new Option("--skip-ssl-verify", "do not check TLS certificates (prefer NODE_EXTRA_CA_CERTS)");

export type WorkerFlags = {
  worker?: string;
  db?: string;
  workerHeaders?: Record<string, string>;
  skipSslVerify?: boolean;
  onRetryAfter?: (milliseconds: number) => void;
};

export const workerOption = (): Option =>
  new Option("--worker <url>", "use this worker, or `local` for the built-in one (or set DEFWATCH_WORKER_URL)");

export function numberFrom(least: number, most: number, kind: "whole number" | "number" = "whole number") {
  return (text: string): number => {
    const value = text.trim() === "" ? Number.NaN : Number(text);
    if (value >= least && value <= most && (kind === "number" || Number.isInteger(value))) return value;
    throw new InvalidArgumentError(`It must be a ${kind} from ${least} to ${most}.`);
  };
}
