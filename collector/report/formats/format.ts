import type { Collection } from "../../../shared/wire/snapshot.ts";
import type { Machine } from "../../machine/machine.ts";
import type { Style } from "../../terminal/style.ts";
import type { Report } from "../model.ts";

type FormatOptions = {
  /** The definitions behind the report. */
  collection: Collection;
  style: Style;
  /** Whether to show in full what is otherwise summarised or hidden. */
  all: boolean;
  isEnrolled?: boolean;
};

export type Format = (report: Report, options: FormatOptions) => string;

/** A format that points at files. `root` is set where the report's paths are relative to it. */
export type LocatingFormat = (report: Report, options: FormatOptions & { machine: Machine; root?: string }) => string;
