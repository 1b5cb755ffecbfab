import * as z from "zod";
import { fail, messageOf, ok, type Result } from "../../../shared/failure.ts";
import { answerJson } from "../../../shared/http/body.ts";
import type { Fetch } from "../../../shared/http/fetch.ts";
import { bindingFailed, notAVerdict, refused, unreachable } from "./failures.ts";
import type { EndpointSettings } from "./settings.ts";

export type Message = { role: "system" | "user"; content: string };

/** Asks a model, and returns the text of its reply. */
export type Complete = (messages: Message[], signal: AbortSignal) => Promise<Result<string>>;

/** The part of Cloudflare's `Ai` binding that the judge uses. */
export type AiBinding = { run: (model: string, inputs: Record<string, unknown>) => Promise<unknown> };

const REPLY_TOKENS = 2_048;
const REPLY_BYTES = 256 * 1024;

const Choice = z.object({ message: z.object({ content: z.string() }) });
const Reply = z.union([
  z.object({ choices: z.tuple([Choice], z.unknown()) }).transform(({ choices }) => choices[0].message.content),
  z.object({ response: z.string() }).transform(({ response }) => response),
  // Workers AI parses a reply that is valid JSON.
  z.object({ response: z.looseObject({}) }).transform(({ response }) => JSON.stringify(response)),
]);

function textOf(answer: unknown): Result<string> {
  const reply = Reply.safeParse(answer);
  return reply.success ? ok(reply.data) : fail(notAVerdict());
}

function completionsUrl(base: string): string {
  const url = new URL(base);
  url.pathname = url.pathname.replace(/(?:\/chat\/completions)?\/?$/, "/chat/completions");
  return url.href;
}

/** Sends only `model` and `messages`: endpoints disagree about every other field, and refuse those they dislike. */
export const endpointModel =
  ({ url, model, key }: EndpointSettings, fetch: Fetch): Complete =>
  async (messages, signal) => {
    const response = await fetch(completionsUrl(url), {
      method: "POST",
      headers: { "content-type": "application/json", ...(key === undefined ? {} : { authorization: `Bearer ${key}` }) },
      body: JSON.stringify({ model, messages }),
      redirect: "manual",
      signal,
    }).catch(() => undefined);
    if (response === undefined) return fail(unreachable());
    if (response.ok) return textOf(await answerJson(response, REPLY_BYTES));
    // An error's body may repeat the key, so it is never read.
    await response.body?.cancel().catch(() => undefined);
    return fail(refused(response.status));
  };

export const bindingModel =
  (model: string, ai: AiBinding): Complete =>
  (messages) =>
    ai
      .run(model, { messages, max_tokens: REPLY_TOKENS, temperature: 0 })
      .then(textOf, (error) => fail(bindingFailed(messageOf(error).slice(0, 200))));
