import * as z from "zod";
import { fail, failure, ok, type Result } from "../../../shared/failure.ts";
import { isConfidential } from "../../../shared/http/loopback.ts";

const bounded = (max: number): z.ZodCoercedNumber =>
  z.coerce.number("must be a number").positive("must be above zero").max(max, `must be at most ${max}`);
const count = (max: number): z.ZodCoercedNumber => bounded(max).int("must be a whole number");

export const ModelSettings = z.object({
  model: z.string("is required").min(1, "is required"),
  /** For all the requests of one call together, so that a slow model cannot hold up a scan. */
  timeoutSeconds: bounded(600).default(20),
  concurrency: count(32).default(4),
  /** Requests in one call. */
  maxRequests: count(10_000).default(40),
});
export type ModelSettings = z.output<typeof ModelSettings>;

const Endpoint = z
  .url({ protocol: /^https?$/, error: "must be an http or https URL", abort: true })
  .refine((url) => new URL(url).username + new URL(url).password === "", "must not hold credentials");

const protectsKey = ({ url, key }: { url: string; key?: string }): boolean =>
  key === undefined || !URL.canParse(url) || isConfidential(new URL(url));

export const EndpointSettings = ModelSettings.extend({
  url: Endpoint,
  key: z
    .string()
    .regex(/^[!-~]+$/, "must be printable ASCII with no spaces")
    .optional(),
}).refine(protectsKey, { path: ["url"], error: "must use https when a key is set, unless it is on loopback" });
export type EndpointSettings = z.output<typeof EndpointSettings>;

export const VARIABLES = {
  url: "DEFWATCH_JUDGE_URL",
  model: "DEFWATCH_JUDGE_MODEL",
  key: "DEFWATCH_JUDGE_KEY",
  timeoutSeconds: "DEFWATCH_JUDGE_TIMEOUT",
  concurrency: "DEFWATCH_JUDGE_CONCURRENCY",
  maxRequests: "DEFWATCH_JUDGE_MAX_REQUESTS",
} as const satisfies Record<keyof EndpointSettings, string>;

/** The message names variables and never their values, one of which is a key. */
export function parseSettings<T>(schema: z.ZodType<T>, settings: unknown): Result<T> {
  const parsed = schema.safeParse(settings);
  if (parsed.success) return ok(parsed.data);
  const problems = parsed.error.issues.map(
    ({ path, message }) => `${VARIABLES[path[0] as keyof typeof VARIABLES]} ${message}`,
  );
  return fail(
    failure(
      "settings-invalid",
      `The judge cannot start: ${problems.join("; ")}.`,
      "Correct the setting, or unset the DEFWATCH_JUDGE_ variables to run without the judge.",
    ),
  );
}
