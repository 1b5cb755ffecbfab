// Agent Scan prints every field of its MCP models, as null if the server left it out, and scripts index them.
import { isObject, type JsonObject } from "../../shared/data/json.ts";

const FIELDS = {
  tool: "title description outputSchema icons annotations meta execution",
  prompt: "title description arguments icons meta",
  resource: "title description mimeType size icons annotations meta",
  resourceTemplate: "title description mimeType icons annotations meta",
  argument: "description required",
  toolAnnotations: "title readOnlyHint destructiveHint idempotentHint openWorldHint",
  serverInfo: "title websiteUrl icons",
  capabilities: "experimental logging prompts resources tools completions tasks",
};

export function withNulls(model: keyof typeof FIELDS, value: unknown): unknown {
  if (!isObject(value)) return value;
  const { _meta, annotations, arguments: args } = value as JsonObject;
  return {
    ...Object.fromEntries(FIELDS[model].split(" ").map((field) => [field, field === "meta" ? (_meta ?? null) : null])),
    ...value,
    ...(model === "tool" && isObject(annotations) && { annotations: withNulls("toolAnnotations", annotations) }),
    ...(model === "prompt" && Array.isArray(args) && { arguments: args.map((each) => withNulls("argument", each)) }),
  };
}
