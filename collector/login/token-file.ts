import { readFileSync } from "node:fs";
import * as z from "zod";
import { toDotPath } from "zod/v4/core";
import { isObject } from "../../shared/data/json.ts";
import { fail, failure, messageOf, ok, type Result } from "../../shared/failure.ts";
import { bindingOf } from "./binding.ts";

// Naming `z.core` instead would bundle all of it, every locale included.

const camelCase = (name: string): string => name.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());

/** Agent Scan's file may spell its fields either way. */
const eitherCase = <T extends z.ZodType>(schema: T): z.ZodType<z.output<T>> =>
  z.preprocess(
    (value) =>
      isObject(value) ? Object.fromEntries(Object.entries(value).map(([key, each]) => [camelCase(key), each])) : value,
    schema,
  );

const TokenFile = z.array(
  eitherCase(
    z.object({
      mcpServerUrl: z.string().refine((url) => URL.canParse(url), "must be a URL"),
      token: eitherCase(z.object({ accessToken: z.string().min(1) })),
    }),
  ),
);

const unusable = (path: string, why: string): Result<never> =>
  fail(
    failure(
      "settings-invalid",
      `The token file ${path} cannot be used: ${why}.`,
      'It should hold [{"mcpServerUrl": "https://…", "token": {"accessToken": "…"}}].',
    ),
  );

/** The access tokens in a `--mcp-oauth-tokens-path` file, by the binding of their URL. The first entry for one wins. */
export function readTokenFile(path: string): Result<Map<string, string>> {
  let content: unknown;
  try {
    content = JSON.parse(new TextDecoder().decode(readFileSync(path)));
  } catch (error) {
    // A syntax error quotes the text around it, which is a token.
    return unusable(path, error instanceof SyntaxError ? "it is not valid JSON in UTF-8" : messageOf(error));
  }
  const entries = TokenFile.safeParse(content);
  if (!entries.success) {
    const [issue] = entries.error.issues;
    return unusable(path, `${toDotPath(issue?.path ?? []) || "the top level"}: ${issue?.message}`);
  }
  return ok(
    new Map(entries.data.toReversed().map((entry) => [bindingOf(entry.mcpServerUrl), entry.token.accessToken])),
  );
}
