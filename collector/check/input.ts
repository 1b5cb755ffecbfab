import type { Severity } from "../../shared/severity.ts";
import type { WorkerFlags } from "../settings/flags.ts";

export type CheckInput = WorkerFlags & {
  target: string;
  /** Another target, or another version of this one. */
  against?: string;
  failOn: Severity;
  /** False if no registry is to be asked about dependencies. */
  dependencies?: boolean;
  all?: boolean;
};
