import type { Severity } from "../../shared/severity.ts";
import type { Collection } from "../../shared/wire/snapshot.ts";
import type { FormatName } from "../report/formats/index.ts";
import type { Report } from "../report/model.ts";
import type { WorkerFlags } from "../settings/flags.ts";
import type { CollectOptions } from "./collect.ts";

export type ScanInput = CollectOptions &
  WorkerFlags & {
    json?: boolean;
    format: FormatName;
    failOn: Severity;
    all?: boolean;
    machineId?: string;
    base?: string;
    locked?: boolean;
    history?: boolean;
  };

/** `root` is set where paths are relative to it. */
export type Scanned = { collection: Collection; report: Report; root?: string };
