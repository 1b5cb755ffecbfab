import type { LocatingFormat } from "./format.ts";
import { formatJson } from "./json.ts";

/** What `--format` offers. Each is loaded only when chosen. */
export const FORMATS = {
  text: async () => (await import("./text.ts")).formatTerminal,
  json: async () => formatJson,
  sarif: async () => (await import("./sarif.ts")).formatSarif,
  markdown: async () => (await import("./markdown.ts")).formatMarkdown,
  cyclonedx: async () => (await import("./cyclonedx.ts")).formatCycloneDx,
} satisfies Record<string, () => Promise<LocatingFormat>>;

export type FormatName = keyof typeof FORMATS;
