import type * as z from "zod";
import { ok, type Result } from "../../../shared/failure.ts";
import type { Fetch } from "../../../shared/http/fetch.ts";
import type { RemoteAnalyser } from "../engine/types.ts";
import { judgeAll } from "./analyse.ts";
import { type AiBinding, bindingModel, type Complete, endpointModel } from "./models.ts";
import { PROMPT_VERSION } from "./prompt.ts";
import { EndpointSettings, ModelSettings, parseSettings, VARIABLES } from "./settings.ts";

export type { AiBinding } from "./models.ts";

const judgeAt = (place: string, settings: ModelSettings, complete: Complete): RemoteAnalyser => ({
  digest: `judge ${PROMPT_VERSION} ${place} ${settings.model}`,
  analyse: (definitions) => judgeAll(settings, complete, definitions),
});

/** A judge behind an OpenAI-compatible endpoint. Settings from outside go through `judgeFromEnvironment`. */
export function createJudge(input: z.input<typeof EndpointSettings>, fetch: Fetch): RemoteAnalyser {
  const settings = EndpointSettings.parse(input);
  // The digest is stored, and a query string may hold a key.
  const { origin, pathname } = new URL(settings.url);
  return judgeAt(origin + pathname, settings, endpointModel(settings, fetch));
}

export function createWorkersAiJudge(input: z.input<typeof ModelSettings>, ai: AiBinding): RemoteAnalyser {
  const settings = ModelSettings.parse(input);
  return judgeAt("workers-ai", settings, bindingModel(settings.model, ai));
}

/** No judge unless one is asked for. A model with no URL means Workers AI, where the host has that binding. */
export function judgeFromEnvironment(
  env: Record<string, unknown>,
  fetch: Fetch,
  ai?: AiBinding,
): Result<RemoteAnalyser | undefined> {
  // A variable in wrangler.toml can be a number.
  const given = Object.fromEntries(
    Object.entries(VARIABLES).map(([setting, variable]) => [setting, String(env[variable] ?? "").trim() || undefined]),
  );
  const namesEndpoint = given.url !== undefined || given.key !== undefined;
  if (!namesEndpoint && given.model === undefined) return ok(undefined);
  if (!namesEndpoint && ai !== undefined) {
    const settings = parseSettings(ModelSettings, given);
    return settings.ok ? ok(createWorkersAiJudge(settings.value, ai)) : settings;
  }
  const settings = parseSettings(EndpointSettings, given);
  return settings.ok ? ok(createJudge(settings.value, fetch)) : settings;
}
