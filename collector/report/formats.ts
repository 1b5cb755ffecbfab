import type { Reading } from "../../shared/snapshot.ts";
import type { Machine } from "../machine.ts";
import { formatJson } from "./json.ts";
import type { Report } from "./model.ts";
import type { Style } from "./style.ts";

export type FormatOptions = {
  /** The definitions behind the report. */
  reading: Reading;
  style: Style;
  /** Whether to show in full what is otherwise summarised or hidden. */
  all: boolean;
  isEnrolled?: boolean;
};

export type Format = (report: Report, options: FormatOptions) => string;

/** A format that points at files. `root` is set where the report's paths are relative to it. */
export type LocatingFormat = (report: Report, options: FormatOptions & { machine: Machine; root?: string }) => string;

/** What `--format` offers. Each is loaded only when chosen. */
export const FORMATS = {
  text: async () => (await import("./terminal.ts")).formatTerminal,
  json: async () => formatJson,
  sarif: async () => (await import("../gate/formats/sarif.ts")).formatSarif,
  markdown: async () => (await import("../gate/formats/markdown.ts")).formatMarkdown,
  cyclonedx: async () => (await import("../gate/formats/cyclonedx.ts")).formatCycloneDx,
} satisfies Record<string, () => Promise<LocatingFormat>>;

export type FormatName = keyof typeof FORMATS;
