import { isNestedDeeperThan } from "../../../shared/data/json.ts";
import { fail, failure, ok, overLimit } from "../../../shared/failure.ts";
import { readBytes } from "../../machine/disk.ts";
import { decodeText, NOT_TEXT } from "../../machine/text.ts";
import { DISCOVERY_LIMITS } from "../limits.ts";
import { type Parsed, TOO_DEEP } from "./document.ts";

export type Format = "json" | "toml" | "yaml";

/** JSON5 is edited as JSON is, but needs a parser of its own. */
export type Syntax = Format | "json5";

const PARSERS: Record<Syntax, (text: string) => Promise<Parsed>> = {
  json: async (text) => (await import("./json.ts")).parseJson(text),
  json5: async (text) => (await import("./json5.ts")).parseJson5(text),
  toml: async (text) => (await import("./toml.ts")).parseToml(text),
  yaml: async (text) => (await import("./yaml.ts")).parseYaml(text),
};

export function formatOf(path: string): Format {
  if (/\.toml$/i.test(path)) return "toml";
  return /\.ya?ml$/i.test(path) ? "yaml" : "json";
}

const JSON5_PATH = /\.json5$|(?:openclaw|clawdbot|moltbot)(?:\.json$|[\\/][^\\/]+$)/i;

/** `agentUsesJson5` is for an agent's config that may have any name. */
export function syntaxOf(path: string, agentUsesJson5 = false): Syntax {
  const format = formatOf(path);
  return format === "json" && (agentUsesJson5 || JSON5_PATH.test(path)) ? "json5" : format;
}

export async function parseText(text: string, syntax: Syntax): Promise<Parsed> {
  if (text.trim() === "") return ok({ value: undefined, linesOf: async () => [] });
  try {
    const parsed = await PARSERS[syntax](text.replace(/\r\n?/g, "\n"));
    return parsed.ok && isNestedDeeperThan(parsed.value.value, DISCOVERY_LIMITS.configDepth) ? TOO_DEEP : parsed;
  } catch (error) {
    // The parsers recurse, so extreme nesting ends in a stack overflow.
    if (error instanceof RangeError) return TOO_DEEP;
    throw error;
  }
}

function hasMoreLinesThan(bytes: Buffer, most: number): boolean {
  if (bytes.length <= most) return false;
  return [0x0a, 0x0d].some((lineEnd) => {
    let count = 0;
    for (let at = bytes.indexOf(lineEnd); at !== -1 && count <= most; at = bytes.indexOf(lineEnd, at + 1)) count++;
    return count > most;
  });
}

const UNDECODABLE = fail(
  failure("config-invalid", `The file ${NOT_TEXT}, so nothing in it was checked.`, "Save it as UTF-8."),
);

export async function readDocument(path: string, agentUsesJson5?: boolean): Promise<Parsed> {
  const bytes = readBytes(path, DISCOVERY_LIMITS.configBytes);
  if (!bytes.ok) return bytes;
  const { configLines } = DISCOVERY_LIMITS;
  if (hasMoreLinesThan(bytes.value, configLines))
    return fail(overLimit(`The file has over the limit of ${configLines} lines, so it was not read.`));
  const text = decodeText(bytes.value);
  return text === undefined ? UNDECODABLE : parseText(text, syntaxOf(path, agentUsesJson5));
}
